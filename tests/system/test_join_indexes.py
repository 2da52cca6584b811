"""Joins of busy keys, which search by index, against the same joins tried on every pair."""

import random

import pytest

from test_joins import SETTINGS, final_rows, make_table

KINDS = ["INNER", "LEFT", "RIGHT", "FULL", "EXISTS", "NOT EXISTS"]
ACROSS = [
    "a.x = b.x",
    "b.y = a.x + 1",
    "CAST(a.y AS STRING) = CAST(b.x AS STRING)",
    "a.y = b.y AND a.z <> b.z",
    "ABS(a.x - b.y) <= 1",
    "a.y BETWEEN b.x AND b.x + 2",
    "a.x > b.x + 280",
    "a.x - b.y > 290",
]
ONLY_IN_AN_OR = [
    "a.x = 7",
    "b.y IS NULL",
    "a.y < 2 AND b.z > 100",
    "a.z = 9 AND a.x + b.x = 50",
    "COALESCE(a.x, 0) * (b.y % 40) <> 0 AND a.x = 280 / (b.y % 40)",
]
# Their values fail for rows that the first term turns away.
SHIELDED = [
    "COALESCE(b.x, 0) * (a.y % 9) <> 0 AND b.x BETWEEN 99 / (a.y % 9) AND 99 / (a.y % 9) + 1",
    "COALESCE(b.x, 0) * (a.y % 9) <> 0 AND b.x < 9 / (a.y % 9)",
]
VALUES = [None] * 5 + [*range(300)]


def check(weir, chance, script, sides, key, condition, kinds, settings):
    a, b = sides
    kind = chance.choice(kinds)

    def query(test):
        if "EXISTS" in kind:
            return f"SELECT x, y FROM {a} a WHERE {kind} (SELECT * FROM {b} b WHERE {key} {test})"
        return f"SELECT a.x, a.y, b.x, b.y FROM {a} a {kind} JOIN {b} b ON {key} {test}"

    plain = query(f"CASE WHEN {condition} THEN 1 ELSE 0 END > 0")
    expected = final_rows(weir, SETTINGS[0], script + plain)
    setting = chance.choice([*settings, "weir.drill.rows=211"])
    assert final_rows(weir, setting, script + query(f"({condition})")) == expected, condition


def random_condition(chance, branches):
    terms = chance.sample(ACROSS * 2 + ONLY_IN_AN_OR + SHIELDED, branches - 1)
    return " OR ".join([chance.choice(ACROSS + SHIELDED), *terms])


@pytest.mark.parametrize("seed", range(120))
def test_an_or_loses_no_pair_and_repeats_none(weir, seed):
    chance = random.Random(seed)
    script = "".join(
        make_table(weir, chance, name, 900, VALUES, chance.choice([0, 0.2, 0.48]))[0]
        for name in "ab"
    )
    key = chance.choice(["", "a.z % 2 = b.z % 2 AND"])
    condition = random_condition(chance, chance.choice([1, 2, 2, 3, 5]))
    check(weir, chance, script, "ab", key, condition, KINDS, SETTINGS)


def timed_tables(weir, chance):
    """One file, so that each row finds the same watermark in every run. Times repeat, and some
    rows are late."""
    lines = []
    for n in range(3000):
        time = (n - chance.choice([0, 0, 0, 5, 300])) // chance.choice([7] * 9 + [8]) + 100
        row = [chance.randrange(2), time, *(chance.choice(VALUES) for _ in "xyz")]
        lines.append(",".join("" if value is None else str(value) for value in row))
    (weir.folder / "t").write_text("\n".join(lines + lines[-40:]))
    return """
        CREATE TABLE t (side INT, ms BIGINT, x INT, y INT, z INT,
          ts AS TO_TIMESTAMP_LTZ(ms * 1000, 3), WATERMARK FOR ts AS ts - INTERVAL '2' SECOND
        ) WITH ('connector' = 'filesystem', 'path' = 't', 'format' = 'csv',
                'csv.null-literal' = '');
        CREATE VIEW l AS SELECT * FROM t WHERE side = 0;
        CREATE VIEW r AS SELECT * FROM t WHERE side = 1;"""


@pytest.mark.parametrize("seed", range(60))
def test_a_long_interval_is_searched_by_value(weir, seed):
    chance = random.Random(seed)
    low, high = chance.choice([(-30, 30), (0, 70), (-99, -20)])
    key = f"b.ts BETWEEN a.ts + INTERVAL '{low}' SECOND AND a.ts + INTERVAL '{high}' SECOND AND"
    condition = random_condition(chance, chance.choice([1, 1, 2, 3]))
    check(weir, chance, timed_tables(weir, chance), "lr", key, condition, KINDS[:4], SETTINGS[:4])


@pytest.mark.parametrize("seed", range(40))
def test_a_full_window_is_searched_by_value(weir, seed):
    chance = random.Random(seed)
    sides = [
        f"(SELECT * FROM TUMBLE(TABLE {t}, DESCRIPTOR(ts), INTERVAL '5' MINUTE))" for t in "lr"
    ]
    key = "a.window_start = b.window_start AND a.window_end = b.window_end AND"
    condition = random_condition(chance, chance.choice([1, 2, 3]))
    check(weir, chance, timed_tables(weir, chance), sides, key, condition, KINDS, SETTINGS[:4])


@pytest.mark.parametrize("first", [100, -9000])
@pytest.mark.parametrize(
    "condition", ["a.x < 9 / b.x", "ABS(a.x - 9 / b.x) < 2", "a.x = 9 / b.x OR a.x = -b.x"]
)
def test_a_value_that_fails_in_a_long_list_fails_the_job(weir, condition, first):
    """The row that fails finds the other side's rows, or comes before them and is found."""
    script = "SET 'weir.batch-size' = '50';"
    for name, values in ("a", range(first, 1100)), ("b", range(-999, 1)):
        (weir.folder / name).write_text("".join(f"{n}\n" for n in values))
        script += f"""CREATE TABLE {name} (x INT)
                      WITH ('connector' = 'filesystem', 'path' = '{name}', 'format' = 'csv');"""
    done = weir("run", "-e", f"{script} SELECT * FROM a JOIN b ON a.x >= 100 AND ({condition})")
    assert done.returncode == 1
    assert "division by zero" in done.stderr
