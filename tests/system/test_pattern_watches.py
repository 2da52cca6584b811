"""Attempts that sleep through long loops, against the same pattern with every row tried on each."""

import random

import pytest

FORMS = [
    "{}",
    "{}",
    "CAST({} AS STRING)",
    "CAST({} AS DECIMAL(20, 1)) / 4",
    "CAST({} AS DOUBLE) * (2 - {} % 5) / ({} % 7)",  # with both zeros, infinities and NaN
]
PATTERNS = ["A L*? Z", "A L* Z", "A+ L+? Z", "L+? Y? Z", "L{12,} Z", "A? L+? Y Z", "A L+ Y+? Z"]


def random_conditions(chance, text):
    form = chance.choice(FORMS)
    pasts = ["FIRST(L.v)", "FIRST(v)", "FIRST(L.v, 9)"]
    pasts += ["A.v", "A.v", "A.n / 9", "AVG(A.v)"] * ("A" in text)

    def compare(relations, shift=0):
        sides = [chance.choice(["v", "v", "LAST(v, 2)"]), f"({chance.choice(pasts)} + {shift})"]
        left, right = (form.replace("{}", side) for side in sides)
        relation = chance.choice(relations)
        mirrored = relation if relation == "<>" else relation.translate(str.maketrans("<>", "><"))
        return chance.choice([f"{left} {relation} {right}", f"{right} {mirrored} {left}"])

    rare = chance.choice([20, 600])
    own = [
        "SUM(L.v) % 3 = 0",
        "COUNT(*) % 2 = 0",
        "AVG(v) > 50",
        "MAX(L.w) > w",
        "FIRST(w) % 2 = 1",
    ]
    loops = [
        "TRUE",
        f"w % {rare} > 0",
        f"w % {rare} > 0 AND COALESCE({compare(['<>'])}, TRUE)",
        compare(["<>", "=", "<", "<=", ">", ">="]),
        f"{compare(['>', '>='], -9)} AND {compare(['<', '<='], 20)} AND w > 1",
    ]
    exits = [
        compare(["<>", "=", "<", "<=", ">", ">="], chance.choice([-6, 0, 6])),
        f"{compare(['<', '<='], -6)} OR {compare(['>', '>='], 15)} AND {chance.choice(own)}",
        f"w % {rare} = 0 AND {chance.choice(own)}",
        f"w % 7 > 0 AND 9 / (w % 7) < 3 AND {compare(['=', '<'])}",
        f"(FIRST(w) + 1) * (w % 7) > 0 AND 9 / (w % 7) < 2 AND {compare(['=', '<'])}",
    ]
    conditions = {"A": chance.choice(["TRUE", "TRUE", "w % 5 > 0"]), "L": chance.choice(loops)}
    conditions |= {"Y": chance.choice(exits + loops), "Z": chance.choice(exits)}
    return {name: sql for name, sql in conditions.items() if name in text}


def aggregate_condition(chance):
    """Near its limit, so that attempts leave the loop a few at a time."""
    form, column = chance.choice(FORMS), chance.choice(["L.v", "L.v", "v"])
    value = form.replace("{}", column)
    level = chance.choice(["50", "50.5", "v", "LAST(v, 2)", "50" if "%" in form else "5e1"])
    sign, relation = chance.choice(["+<", "->"])
    relation += chance.choice(["", "="])
    bound = form.replace("{}", f"({level} {sign} {chance.choice([1, 3, 8])})")
    function = chance.choice(["MIN", "MAX"] + ["AVG"] * 2 * ("STRING" not in form))
    return chance.choice(
        [
            f"{function}({value}) {relation} {bound}",
            f"{function}({value}) {relation} {bound}",
            f"{bound} {relation.translate(str.maketrans('<>', '><'))} {function}({value})",
            f"AVG(L.w) {relation} 300 {sign} {chance.choice([0, 20, 60])}",
            f"AVG(w) {relation} 300 {sign} 40",
            f"AVG(L.w) {relation} v * 6 {sign} 60",
            f"SUM(L.w - 300) {relation} {sign}1000",
            f"COUNT({column}) {chance.choice(['<', '<>'])} w + 20",
            f"COUNT({column}) > IF(w < 9, 30, 0)",
        ]
    )


def check(weir, rows, text, conditions, skip="TO NEXT ROW", within="", settings=""):
    """A term that is never true, and that no watch can read, keeps every attempt awake."""
    lines = (f"{n},{k},{v},{w}\n" for n, (k, v, w) in enumerate(rows))
    (weir.folder / "t.csv").write_text("".join(lines))

    def matches(settings, more):
        script = f"""{settings}
            CREATE TABLE t (n BIGINT, k INT, v INT, w INT,
                            ts AS TO_TIMESTAMP_LTZ(n, 0), WATERMARK FOR ts AS ts)
            WITH ('connector' = 'filesystem', 'path' = 't.csv', 'format' = 'csv',
                  'csv.null-literal' = '');
            SELECT * FROM t MATCH_RECOGNIZE (
              PARTITION BY k ORDER BY ts
              MEASURES FIRST(n) AS head, FIRST(L.n) AS entered, L.n AS left_at, Z.n AS tail,
                       MATCH_ROWTIME(ts) AS emitted
              AFTER MATCH SKIP {skip} PATTERN ({text}) {within}
              DEFINE {", ".join(f"{x} AS ({sql}) {more}" for x, sql in conditions.items())});"""
        done = weir("run", "--format", "csv", "-e", script)
        assert done.returncode == 0, done.stderr
        return sorted(done.stdout.splitlines())

    expected = matches("", "OR FIRST(n) + n < 0")
    assert matches(settings, "") == expected, (text, conditions)
    return expected[:-1]


@pytest.mark.parametrize("aggregates", [False, True])
@pytest.mark.parametrize("seed", range(250))
def test_a_sleeping_attempt_misses_no_row_that_matters(weir, seed, aggregates):
    chance = random.Random(seed)
    text, value, rows = chance.choice(PATTERNS), 50, []
    keys, moves, nulls = chance.choice([1, 1, 2]), chance.choice([0.05, 0.5]), chance.random() < 0.5
    for _ in range(400 if "?" in text.replace("L*?", "") else 900):
        value += chance.choice([-2, -1, 1, 2]) * (chance.random() < moves)
        shown = "" if nulls and chance.random() < 0.01 else value
        rows.append((chance.randrange(keys), shown, chance.randrange(600)))
    conditions = random_conditions(chance, text)
    if aggregates:
        more = chance.choice(["TRUE", "TRUE", conditions["L"], aggregate_condition(chance)])
        conditions["L"] = f"{aggregate_condition(chance)} AND {more}"
    within = chance.choice(["", "WITHIN INTERVAL '1' MINUTE", "WITHIN INTERVAL '1' HOUR"])
    skip = chance.choice(["PAST LAST ROW", "TO NEXT ROW", "TO NEXT ROW"])
    settings = f"SET 'weir.batch-size' = '{chance.choice([1, 30, 1024])}';"
    settings += chance.choice(["", "", "SET 'weir.drill.rows' = '170';"])
    check(weir, rows, text, conditions, skip, within, settings)


@pytest.mark.parametrize("seed", range(80))
def test_attempts_with_one_first_row_sleep_together(weir, seed):
    """Y is rare, and each one starts another attempt in M beside that which stays in L."""
    chance = random.Random(seed)
    rows = [(0, chance.randrange(40), chance.randrange(600)) for _ in range(400)]
    text = chance.choice(["A L*? Y M*? Z", "A L+? Y M+ Z", "A L*? Y+? M+? Z"])
    past = chance.choice(["A.v", "Y.v", "(A.v + Y.w) % 40"])
    conditions = {
        "L": chance.choice(["TRUE", "v <> A.v OR w > 99", "AVG(L.w) < 400", "w + 9 > A.v"]),
        "Y": chance.choice(["v = A.v", "w < 20", "w < A.v"]),
        "M": chance.choice(["w > 9", f"w > {past}", "AVG(M.w) < 330", "MAX(M.v) < w + 30"]),
        "Z": chance.choice(
            [f"v = {past} AND w < 200", f"w < {past} - 25", f"w < 9 AND v > {past}"]
        ),
    }
    within = chance.choice(["WITHIN INTERVAL '100' SECOND(3)", "WITHIN INTERVAL '1' HOUR"])
    skip = chance.choice(["PAST LAST ROW", "TO NEXT ROW", "TO NEXT ROW"])
    settings = chance.choice(["", "SET 'weir.batch-size' = '7';", "SET 'weir.drill.rows' = '170';"])
    check(weir, rows, text, conditions, skip, within, settings)


def test_nan_ends_every_loop(weir):
    rows = [(0, n, int(n != 60)) for n in range(70)]
    conditions = {"L": "CAST(v AS DOUBLE) * w / w > CAST(A.v AS DOUBLE)", "Z": "TRUE"}
    assert len(check(weir, rows, "A L+ Z", conditions)) == 59


def test_a_sleeper_keeps_its_place_among_attempts_that_are_tried_as_one(weir):
    """The attempts that begin at 9 leave the loop at 5. Those at 1 between them leave it at 0."""
    values = [9, 1] * 20 + [9] * 30 + [5] * 30 + [0] * 3
    rows = [(0, v, n % 2 if n < 40 else 2) for n, v in enumerate(values)] + [(0, 0, 3)]
    conditions = {"A": "w < 2", "L": "IF(w < 2, 9, v) >= A.v", "Y": "w < 3", "Z": "TRUE"}
    assert len(check(weir, rows, "A L+ Y+ Z", conditions, "TO FIRST L")) == 40


def test_the_ends_are_those_of_the_loop_and_not_of_the_match(weir):
    """Attempts that begin later leave A sooner. A burst ends just the shortest stays in L."""
    levels = [*range(30), *range(29, -2, -1)] * 4
    rows = [(0, 0, w) for w in levels] + [(0, 0, -1)] * 20 + [(0, 30, -1)] + [(0, 999, -1)] * 2
    conditions = {"A": "w >= FIRST(w) AND w >= 0", "L": "AVG(L.v) < 1", "Z": "TRUE"}
    assert len(check(weir, rows, "A+ L+ Z", conditions)) == 240
