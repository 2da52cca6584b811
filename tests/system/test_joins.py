"""Random joins, subqueries and set operations over changing tables, against SQLite."""

import json
import random
import sqlite3
from collections import Counter

import pytest

TABLES, COLUMNS = "abc", "xyz"
COMPARISONS = ["=", "=", "=", "=", "<>", "<", "<=", ">", ">="]
SETTINGS = [
    "pipeline.name=plain",
    "parallelism.default=3",
    "weir.batch-size=1",
    "weir.batch-size=5",
    "execution.runtime-mode=batch",
    "table.exec.state.ttl=1d",
]


class Queries:
    """Each method takes the aliases in scope: `own` of the query at hand, `outer` of those round
    it. An aggregate without keys is always correlated, since in a stream it has no row otherwise.
    """

    def __init__(self, chance):
        self.chance = chance
        self.aliases = 0

    def column(self, aliases):
        return f"{self.chance.choice(aliases)}.{self.chance.choice(COLUMNS)}"

    def value(self, own, outer, depth):
        kind = self.chance.randrange(8)
        if kind == 0 and depth:
            return f"({self.total(own + outer, depth - 1)})"
        if kind == 1:
            return f"({self.column(own)} + {self.column(own + outer)})"
        return f"COALESCE({self.column(own)}, 1)" if kind == 2 else self.column(own)

    def link(self, own, outer):
        return f"{self.column(own)} {self.chance.choice(COMPARISONS)} {self.column(outer)}"

    def condition(self, own, outer, depth):
        kind = self.chance.randrange(7) if depth else 6
        maybe_not = self.chance.choice(["", "NOT "])
        if kind == 0:
            first, second = (self.condition(own, outer, depth - i) for i in range(2))
            return f"{maybe_not}({first} {self.chance.choice(['AND', 'OR'])} {second})"
        if kind <= 2:
            return f"{maybe_not}EXISTS ({self.query(own + outer, 1, depth - 1)})"
        if kind <= 4:
            width = self.chance.choice([1, 1, 2])
            operands = ", ".join(self.value(own, outer, 0) for _ in range(width))
            return f"({operands}) {maybe_not}IN ({self.query(own + outer, width, depth - 1)})"
        if kind == 5:
            return f"{self.column(own)} <= ({self.total(own + outer, depth - 1)})"
        return self.link(own, own + outer)

    def table(self, outer, depth):
        self.aliases += 1
        alias = f"t{self.aliases}"
        if depth and self.chance.random() < 0.2:
            return f"({self.query(outer, 3, depth - 1)}) {alias}", alias
        return f"{self.chance.choice(TABLES)} {alias}", alias

    def tables(self, outer, depth):
        text, left = self.table(outer, depth)
        if self.chance.random() < 0.7:
            return text, [left]
        other, right = self.table(outer, depth)
        kind = self.chance.choice(["INNER", "LEFT"])
        on = self.link([right], [left])
        if self.chance.random() < 0.4:
            on += f" AND {self.condition([right], outer, min(depth, 1))}"
        return f"{text} {kind} JOIN {other} ON {on}", [left, right]

    def total(self, outer, depth):
        tables, own = self.tables(outer, depth)
        call = self.chance.choice(["COUNT(*)", "COUNT({}) + 1", "MAX({})", "COALESCE(SUM({}), 2)"])
        where = f"{self.link(own, outer)} AND {self.condition(own, outer, depth)}"
        having = self.chance.choice(["", "", " HAVING COUNT(*) <> 1"])
        return f"SELECT {call.format(self.column(own))} FROM {tables} WHERE {where}{having}"

    def select(self, outer, width, depth):
        tables, own = self.tables(outer, depth)
        where = self.condition(own, outer, depth)
        kind = self.chance.randrange(6)
        if kind == 0:
            key = self.column(own)
            items = [key, "COUNT(*)", f"MIN({self.column(own)})"]
            where += f" GROUP BY {key}"
        else:
            items = [self.value(own, outer, depth) for _ in COLUMNS]
        if kind == 1 and depth:
            items[0] = f"CAST({self.condition(own, outer, depth)} AS INT)"
        named = ", ".join(f"{items[i]} AS {COLUMNS[i]}" for i in range(width))
        return f"SELECT {'DISTINCT ' * (kind == 2)}{named} FROM {tables} WHERE {where}"

    def query(self, outer, width, depth):
        first = self.select(outer, width, depth)
        if self.chance.random() < 0.8:
            return first
        word = self.chance.choice(["UNION", "UNION ALL", "INTERSECT", "EXCEPT"])
        return f"{first} {word} {self.select(outer, width, 0)}"


def make_table(weir, chance, name, changes=None, values=(0, 1, 1, 2, 2, 3, 4, None), churn=0.25):
    """Writes rows, and perhaps deletions of some. Returns the DDL and the rows that are left."""
    deletes, rows, lines = chance.random() < 2 * churn, [], []
    for _ in range(changes or chance.choice([1, 8, 20, 20])):
        if deletes and rows and chance.random() < churn:
            gone = rows.pop(chance.randrange(len(rows)))
            lines.append({"op": "d", "before": dict(zip(COLUMNS, gone, strict=True))})
            continue
        rows.append(tuple(chance.choice(values) for _ in COLUMNS))
        row = dict(zip(COLUMNS, rows[-1], strict=True))
        lines.append({"op": "c", "after": row} if deletes else row)
    (weir.folder / name).write_text("".join(json.dumps(line) + "\n" for line in lines))
    form = "debezium-json" if deletes else "json"
    return (
        f"CREATE TABLE {name} (x INT, y INT, z INT) "
        f"WITH ('connector' = 'filesystem', 'path' = '{name}', 'format' = '{form}');"
    ), rows


def final_rows(weir, setting, script):
    done = weir("run", "--format", "csv", "--set", setting, "-e", script)
    assert done.returncode == 0, done.stderr
    rows: Counter[tuple[int | None, ...]] = Counter()
    for line in done.stdout.splitlines()[1:]:
        kind, *fields = line.split(",")
        row = tuple(int(field) if field else None for field in fields)
        rows[row] += 1 if kind[0] == "+" else -1
        assert rows[row] >= 0, f"{line} takes away a row that is not there"
    return +rows


@pytest.mark.parametrize("seed", range(200))
def test_subqueries_agree_with_sqlite(weir, seed):
    chance = random.Random(seed)
    oracle, script = sqlite3.connect(":memory:"), ""
    for name in TABLES:
        ddl, rows = make_table(weir, chance, name)
        script += ddl
        oracle.execute(f"CREATE TABLE {name} (x, y, z)")
        oracle.executemany(f"INSERT INTO {name} VALUES (?, ?, ?)", rows)
    query = Queries(chance).query([], 3, chance.choice([1, 2, 2]))
    expected = Counter(oracle.execute(query))
    oracle.close()
    assert final_rows(weir, chance.choice(SETTINGS), script + query) == expected, query


@pytest.mark.parametrize("seed", range(20))
def test_set_operations_with_all_count_copies(weir, seed):
    chance = random.Random(seed)
    tables = [make_table(weir, chance, name) for name in TABLES]
    a, b, c = (Counter(row[:1] for row in rows) for _, rows in tables)
    for word, expected in ("INTERSECT", a & b & c), ("EXCEPT", a - b - c):
        query = f" {word} ALL ".join(f"SELECT x FROM {name}" for name in TABLES)
        script = "".join(ddl for ddl, _ in tables) + query
        assert final_rows(weir, chance.choice(SETTINGS), script) == expected


@pytest.mark.parametrize("seed", range(120))
def test_ranges_over_long_lists_agree_with_sqlite(weir, seed):
    chance = random.Random(seed)
    oracle, script = sqlite3.connect(":memory:"), ""
    values = [None, *range(-8, 9), -1000, 70, 2**31 - 1]
    for name in "ab":
        ddl, rows = make_table(weir, chance, name, chance.choice([12, 150, 150]), values)
        script += ddl
        oracle.execute(f"CREATE TABLE {name} (x, y, z)")
        oracle.executemany(f"INSERT INTO {name} VALUES (?, ?, ?)", rows)
    form = chance.choice(
        [
            "{}",
            "{}",
            "CAST({} AS DECIMAL(30, 2))",
            "-CAST({} AS DOUBLE) * ({} % 2)",
            "CAST({} AS CHAR(12))",
        ]
    )
    ax, ay, bx, by = (form.replace("{}", column) for column in ("a.x", "a.y", "b.x", "b.y"))
    on = chance.choice(["", "a.z % 2 = b.z % 2 AND "]) + chance.choice(
        [
            f"{ax} BETWEEN {bx} AND {by}",
            f"{bx} > {ax} AND {bx} < {ay}",
            f"{ax} < {by} AND {bx} <= {ay}",
            f"{ax} > {bx}",
        ]
    )
    query = chance.choice(
        [
            f"SELECT a.x, a.y, b.z FROM a {chance.choice(['', 'LEFT'])} JOIN b ON {on}",
            f"SELECT * FROM a WHERE {chance.choice(['', 'NOT'])} EXISTS (SELECT * FROM b WHERE {on})",
        ]
    )
    expected = Counter(oracle.execute(query))
    oracle.close()
    setting = chance.choice([*SETTINGS, "weir.drill.rows=37"])
    assert final_rows(weir, setting, script + query) == expected, query


@pytest.mark.parametrize("seed", range(150))
def test_the_extremes_decide_exists_as_every_row_would(weir, seed):
    """Against the same condition in a CASE. Few rows are alive at once, so answers often change."""
    chance = random.Random(seed)
    values = chance.choice([[None, 0, 1], [None, -1, 0, 1, 255, 256], [None, *range(-20, 20)]])
    script = make_table(weir, chance, "a", 100, values)[0]
    script += make_table(weir, chance, "b", 150, values, chance.choice([0.25, 0.5, 0.7]))[0]
    form = chance.choice(["{}", "{} / 2", "CAST({} AS STRING)", "CAST({} AS DOUBLE) / ({} % 3)"])
    sides = (form.replace("{}", column) for column in chance.sample(["a.x", "b.x"], 2))
    test = chance.choice([" <> ", " <> ", " < ", " <= ", " > ", " >= "]).join(sides)
    key, maybe_not = chance.choice(["", "a.z % 2 = b.z % 2 AND"]), chance.choice(["", "NOT"])
    script += f"SELECT * FROM a WHERE {maybe_not} EXISTS (SELECT * FROM b WHERE {key} "
    expected = final_rows(weir, SETTINGS[0], f"{script} CASE WHEN {test} THEN 1 ELSE 0 END > 0)")
    setting = chance.choice([*SETTINGS, "weir.drill.rows=37"])
    assert final_rows(weir, setting, f"{script} {test})") == expected, test


NUMBERS = [
    "CAST({} AS TINYINT)",
    "{}",
    "CAST({} AS BIGINT) * 4294967296 + {} % 3",
    "CAST({} AS DECIMAL(12, 2)) / 3",
    "CAST({} AS FLOAT) / 10",
    "CAST({} AS DOUBLE) / 10 * EXP({} - {} % 1000)",
]
TIMES = [
    ("MILLISECOND", "TO_TIMESTAMP_LTZ(CAST({} AS BIGINT) * 2, 3)"),
    ("SECOND", "TO_TIMESTAMP_LTZ(CAST({} AS BIGINT) * 700, 3)"),
    ("SECOND", "CAST(TO_TIMESTAMP_LTZ(CAST({} AS BIGINT) * 2000, 3) AS TIMESTAMP(6))"),
    ("WEEK", "CAST(TO_TIMESTAMP_LTZ({} % 1000 * 200000, 0) AS DATE)"),
]


def random_distance(chance):
    unit, form = chance.choice([*TIMES, *((None, form) for form in NUMBERS)])
    x, y = (form.replace("{}", column) for column in chance.sample(["a.x", "b.x"], 2))
    apart = f"TIMESTAMPDIFF({unit}, {x}, {y})" if unit else f"({x}) - ({y})"
    apart = chance.choice([apart, apart, apart, f"CAST({apart} AS FLOAT)"])
    bounds = ["0", "1", "3", "-2", "0.3", "0.3e0", "a.y", "b.y", "a.y % 5", "2147483647"]
    low, high = chance.choices(bounds, k=2)
    return chance.choice(
        [
            f"ABS({apart}) <= {high}",
            f"{high} > ABS({apart})",
            f"{apart} BETWEEN {low} AND {high}",
            f"{apart} = {high}",
            f"{apart} {chance.choice(['<', '<=', '>', '>='])} {high}",
        ]
    )


@pytest.mark.parametrize("seed", range(200))
def test_a_bound_on_a_difference_loses_no_pair(weir, seed):
    """Against the same condition in a CASE, which is tried on every pair. Differences of the values
    wrap, round and overflow, and some lie at the ends of the circle of integers."""
    chance = random.Random(seed)
    edges = [0, 0, 0, 64, 128, 1000, 2**30, -(2**30), -(2**25), 2**31 - 2**25, 2**31]
    near = [edge + step for edge in edges for step in range(-4, 5)]
    values = [None, *((value + 2**31) % 2**32 - 2**31 for value in near)]
    script = "".join(make_table(weir, chance, name, 200, values)[0] for name in "ab")
    script += f"SELECT a.x, a.y, b.x, b.y FROM a {chance.choice(['', 'FULL'])} JOIN b ON "
    on, setting = random_distance(chance), chance.choice([*SETTINGS, "weir.drill.rows=37"])
    expected = final_rows(weir, SETTINGS[0], f"{script} CASE WHEN {on} THEN 1 ELSE 0 END > 0")
    assert final_rows(weir, setting, script + on) == expected, on


@pytest.mark.parametrize("kind", ["INNER", "LEFT", "RIGHT", "FULL"])
@pytest.mark.parametrize("seed", range(6))
def test_a_broadcast_hint_changes_no_result(weir, seed, kind):
    chance = random.Random(seed)
    ddl = "".join(make_table(weir, chance, name)[0] for name in "ab")
    plain, *hinted = (
        final_rows(
            weir,
            "parallelism.default=3",
            f"{ddl} SELECT {hint} * FROM a {kind} JOIN b ON a.x = b.x AND a.y <= b.y",
        )
        for hint in ["", "/*+ BROADCAST(a) */", "/*+ BROADCAST(b) */"]
    )
    assert hinted == [plain, plain]


def test_a_broadcast_hint_is_ignored_under_checkpoints(weir):
    script = (
        "CREATE TABLE t (x INT) WITH ('connector' = 'datagen');"
        "SELECT /*+ BROADCAST(b) */ * FROM t a JOIN t b ON a.x = b.x"
    )
    plain = weir("check", "-e", script)
    checkpointed = weir("check", "--set", "execution.checkpointing.interval=1s", "-e", script)
    assert "broadcast" in plain.stdout
    assert "join" in checkpointed.stdout
    assert "broadcast" not in checkpointed.stdout


def test_a_correlated_aggregate_changes_once_for_a_batch(weir):
    (weir.folder / "t").write_text("1\n" * 500)
    script = (
        "CREATE TABLE t (x INT) WITH ('connector' = 'filesystem', 'path' = 't', 'format' = 'csv');"
        "SELECT (SELECT COUNT(*) FROM t WHERE t.x = a.x) AS n FROM (SELECT DISTINCT x FROM t) a"
    )
    changes = weir("run", "--format", "csv", "-e", script).stdout.splitlines()[1:]
    assert changes[-1] == "+I,500"
    assert len(changes) <= 3
