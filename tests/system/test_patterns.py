"""Random patterns over random disordered rows, against a model that tries each start by itself."""

import random
import statistics
from collections import Counter
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import pairwise

import pytest

MANY = 10**9
QUANTIFIERS = {"": (1, 1), "?": (0, 1), "*": (0, MANY), "+": (1, MANY), "{2}": (2, 2)}
QUANTIFIERS |= {"{2,}": (2, MANY), "{1,3}": (1, 3), "{0,2}": (0, 2)}


@dataclass
class Variable:
    name: str
    quantifier: str
    reluctant: bool
    sql: str
    holds: object  # of the values of each variable's rows, and of "*", with the tried row last

    def __post_init__(self):
        self.least, self.most = QUANTIFIERS[self.quantifier]
        self.varies = self.least != self.most and self.quantifier != "?"
        self.greedy = self.varies and not self.reluctant

    def __str__(self):
        return self.name + self.quantifier + "?" * (self.varies and self.reluctant)


def random_condition(chance, x, y):
    n = chance.randint(2, 7)
    return chance.choice(
        [
            ("TRUE", lambda m: True),
            (f"{x}.v < {n}", lambda m: m[x][-1] < n),
            (f"v >= {n}", lambda m: m[x][-1] >= n),
            (f"{x}.v > {y}.v", lambda m: m[y] and m[x][-1] > m[y][-1]),
            (f"{x}.v <> FIRST({y}.v)", lambda m: m[y] and m[x][-1] != m[y][0]),
            (f"{x}.v >= COALESCE(LAST({x}.v, 1), 0)", lambda m: m[x][-1] >= [0, *m[x]][-2]),
            ("v <= COALESCE(LAST(v, 2), 9)", lambda m: m[x][-1] <= [9, 9, *m["*"]][-3]),
            (f"SUM({x}.v) < {3 * n}", lambda m: sum(m[x]) < 3 * n),
            (f"COUNT({y}.v) < {n}", lambda m: len(m[y]) < n),
            ("MAX(CAST(v AS STRING)) < '9'", lambda m: max(m["*"]) < 9),
        ]
    )


def random_pattern(chance, quantifiers):
    """One that Flink accepts."""
    while True:
        names = "ABCD"[: chance.randint(2, 4)]
        pattern = [
            Variable(
                name,
                chance.choice(quantifiers),
                chance.random() < 0.5,
                *random_condition(chance, name, chance.choice(names[: max(i, 1)])),
            )
            for i, name in enumerate(names)
        ]
        follows = any(a.greedy and b.least == 0 for a, b in pairwise(pattern))
        if not follows and not pattern[-1].greedy and any(x.least for x in pattern):
            return pattern


def successors(pattern, taken, value):
    """The ways to add a row to an attempt, which is the values that each variable has."""
    current = max((i for i, x in enumerate(pattern) if taken[x.name]), default=0)
    for x in pattern[current:]:
        tried = taken | {x.name: [*taken[x.name], value], "*": [*taken["*"], value]}
        if x.holds(tried):
            if len(taken[x.name]) < x.most:
                yield tried
            if x.greedy:
                return
        if len(taken[x.name]) < x.least:
            return


def outcome(pattern, rows, within):
    """The match that starts at the first row; else None, or "open" if the input ends too soon."""
    attempts = [{name: [] for name in "ABCD*"}]
    for time, _, value in rows:
        if within and time - rows[0][0] >= within:
            return None
        attempts = [after for a in attempts for after in successors(pattern, a, value)]
        for attempt in attempts:
            if all(len(attempt[x.name]) >= x.least for x in pattern):
                return attempt
    return "open" if attempts and not within else None


def matches(pattern, rows, within, past_last):
    start = 0
    while start < len(rows) and (match := outcome(pattern, rows[start:], within)) != "open":
        if match:
            counts = ",".join(str(len(match[x.name])) for x in pattern)
            yield f"{rows[start][1]},{sum(match['*'])},{counts}"
        start += len(match["*"]) if match and past_last else 1


def random_job(chance, crowded):
    """Returns a file of rows, a script that reads it, and the lines that it should print. Loops
    over long runs of one value keep a crowd of attempts open."""
    pattern = random_pattern(chance, ["", *(["+", "+", "*"] if crowded else [""]), *QUANTIFIERS])
    within = chance.choice([0, 0, 25, 50] if crowded else [0, 0, 6, 25])
    past_last, lines, kept = chance.random() < 0.5, "", {}
    now, mark, value = 100, -1, 0
    for number in range(120):
        now += chance.choice([0, 1, 1, 2])
        time = now - chance.choice([0, 0, 0, 1, 3, 5])
        key = "a" if crowded else chance.choice("aaabc")
        value = value if crowded and chance.random() < 0.92 else chance.randint(0, 9)
        lines += f"{number},{key},{value},{datetime(2024, 1, 1) + timedelta(seconds=time)}\n"
        if time > mark:
            kept.setdefault(key, []).append((time, number, value))
        mark = max(mark, time - 4)
    script = f"""
        CREATE TABLE t (id INT, k STRING, v INT, ts TIMESTAMP(3),
                        WATERMARK FOR ts AS ts - INTERVAL '4' SECOND)
        WITH ('connector' = 'filesystem', 'path' = 't.csv', 'format' = 'csv');
        SELECT * FROM t MATCH_RECOGNIZE (
          PARTITION BY k ORDER BY ts
          MEASURES FIRST(id) AS head, SUM(v) AS total,
                   {", ".join(f"COUNT({x.name}.id) AS n{x.name}" for x in pattern)}
          AFTER MATCH SKIP {"PAST LAST ROW" if past_last else "TO NEXT ROW"}
          PATTERN ({" ".join(map(str, pattern))}) {f"WITHIN INTERVAL '{within}' SECOND" * bool(within)}
          DEFINE {", ".join(f"{x.name} AS {x.sql}" for x in pattern)});"""
    expected = [
        f"+I,{key},{match}"
        for key, rows in kept.items()
        for match in matches(pattern, sorted(rows), within, past_last)
    ]
    return lines, script, expected


@pytest.mark.parametrize("crowded", [False, True])
@pytest.mark.parametrize("seed", [*range(150), 504, 1391])  # in these, held matches have followers
def test_matches_agree_with_a_model(weir, seed, crowded):
    chance = random.Random(seed)
    lines, script, expected = random_job(chance, crowded)
    (weir.folder / "t.csv").write_text(lines)
    settings = f"""SET 'weir.batch-size' = '{chance.choice([1, 7, 1024])}';
                   SET 'parallelism.default' = '{chance.choice([1, 2])}';"""
    settings += chance.choice(["", "", "SET 'weir.drill.rows' = '41';"])

    done = weir("run", "--format", "csv", "-e", settings + script)
    assert done.returncode == 0, done.stderr
    assert Counter(done.stdout.splitlines()[1:]) == Counter(expected), script


MEASURES = {
    "SUM(A.v)": sum,
    "COUNT(*) - 1": len,
    "MIN(LPAD(CAST(A.v AS STRING), 4, '0'))": lambda run: f"{min(run):04}",
    "FIRST_VALUE(A.v)": lambda run: run[0],
    "LAST_VALUE(A.v)": lambda run: run[-1],
    "CAST(2 * PERCENTILE(A.v, 0.5) AS INT)": lambda run: int(2 * statistics.median(run)),
    "CAST(PERCENTILE(A.v, A.v % 2) AS INT)": lambda run: max(run) if run[0] % 2 else min(run),
    "APPROX_COUNT_DISTINCT(A.v)": lambda run: len(set(run)),
    "CARDINALITY(COLLECT(A.v))": lambda run: len(set(run)),
}


@pytest.mark.parametrize("seed", range(12))
def test_aggregates_of_long_overlapping_matches(weir, seed):
    """A match ends at the next row that calls its first row's colour, so ends come in no order."""
    chance = random.Random(seed)
    colours, within = chance.choice([1, 3]), chance.choice([600, 10**5])
    calls = [*(chance.randrange(400) for _ in range(1500)), *range(colours)]
    rows = [(chance.randrange(2000), n // 50 % colours, call) for n, call in enumerate(calls)]
    (weir.folder / "t.csv").write_text(
        "".join(f"{n},{v},{colour},{call}\n" for n, (v, colour, call) in enumerate(rows))
    )
    expected = []
    for first, (_, colour, _) in enumerate(rows):
        ends = (n for n in range(first + 1, len(rows)) if rows[n][2] == colour)
        if (end := next(ends, MANY)) - first < within:
            run = [v for v, _, _ in rows[first:end]]
            expected.append(",".join(["+I", *(str(f(run)) for f in MEASURES.values())]))
    script = f"""
        SET 'weir.batch-size' = '{chance.choice([1, 100, 1024])}';
        {chance.choice(["", "SET 'weir.drill.rows' = '410';"])}
        CREATE TABLE t (n BIGINT, v INT, colour INT, calls INT,
                        ts AS TO_TIMESTAMP_LTZ(n, 0), WATERMARK FOR ts AS ts)
        WITH ('connector' = 'filesystem', 'path' = 't.csv', 'format' = 'csv');
        SELECT * FROM t MATCH_RECOGNIZE (
          ORDER BY ts MEASURES {", ".join(f"{sql} AS m{i}" for i, sql in enumerate(MEASURES))}
          PATTERN (A+? B) WITHIN INTERVAL '{within}' SECOND(6)
          DEFINE B AS B.calls = FIRST(A.colour));"""

    done = weir("run", "--format", "csv", "-e", script)
    assert done.returncode == 0, done.stderr
    assert done.stdout.splitlines()[1:] == expected
