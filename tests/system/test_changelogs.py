"""Random inserts, updates and deletes through random compositions of operators. The changelog must
be valid, and must fold to what SQLite's shell answers on the final tables."""

import json
import random
from collections import Counter

import pytest

from conftest import run_to_end

TABLES, COLUMNS = "abc", "xyz"
SEEDS = range(250)


class Composer:
    """Each operator takes relations of the columns x, y and z, and gives another."""

    def __init__(self, chance):
        self.chance = chance
        self.pick = chance.choice

    def relation(self, depth):
        if depth == 0:
            return self.pick(TABLES)
        operator = self.pick(
            [self.calc, self.group, self.join, self.exists, self.combine, self.top, self.over]
        )
        return f"({operator(lambda: self.relation(self.chance.randrange(depth // 2, depth)))})"

    def shuffled(self):
        return self.chance.sample(COLUMNS, 3)

    def calc(self, source):
        x, y, z = self.shuffled()
        test = self.pick([f"{x} <> {y}", f"{x} IS NULL OR {z} < 3", "TRUE"])
        distinct = self.pick(["", "DISTINCT"])
        return (
            f"SELECT {distinct} {x} AS x, ({y} + {z}) % 4 AS y, COALESCE({z}, 0) AS z "
            f"FROM {source()} t WHERE {test}"
        )

    def aggregate(self, column, other):
        call = self.pick(
            ["COUNT(*)", "COUNT(DISTINCT {})", "SUM({})", "SUM(DISTINCT {})", "MIN({})", "MAX({})"]
        )
        return call.format(column) + self.pick(["", "", f" FILTER (WHERE {other} > 1)"])

    def group(self, source):
        x, y, z = self.shuffled()
        having = self.pick(["", "", "HAVING COUNT(*) > 1"])
        return (
            f"SELECT t.{x} AS x, CAST({self.aggregate(f't.{y}', f't.{z}')} AS INT) AS y, "
            f"CAST({self.aggregate(f't.{z}', f't.{y}')} AS INT) AS z "
            f"FROM {source()} t GROUP BY t.{x} {having}"
        )

    def link(self):
        rest = self.pick(["", f" AND l.{self.pick(COLUMNS)} <= r.{self.pick(COLUMNS)}"])
        return f"l.{self.pick(COLUMNS)} = r.{self.pick(COLUMNS)}{rest}"

    def join(self, source):
        kind = self.pick(["INNER", "LEFT", "RIGHT", "FULL"])
        return (
            f"SELECT l.x AS x, r.y AS y, {self.pick('lr')}.z AS z "
            f"FROM {source()} l {kind} JOIN {source()} r ON {self.link()}"
        )

    def exists(self, source):
        test = self.pick(
            [
                f"EXISTS (SELECT * FROM {source()} r WHERE {self.link()})",
                f"l.y IN (SELECT r.z FROM {source()} r)",
            ]
        )
        return f"SELECT * FROM {source()} l WHERE {self.pick(['', 'NOT'])} {test}"

    def combine(self, source):
        word = self.pick(["UNION ALL", "UNION", "INTERSECT", "EXCEPT"])
        return f"SELECT * FROM {source()} l {word} SELECT * FROM {source()} r"

    def order(self, *columns):
        return ", ".join(f"t.{c} {self.pick(['ASC', 'DESC'])}" for c in columns)

    def top(self, source):
        """Rows that tie are equal, so it does not matter which of them wins."""
        x, y, z = self.shuffled()
        if self.chance.random() < 0.25:
            return f"SELECT * FROM {source()} t ORDER BY {self.order(x, y, z)} LIMIT 4"
        return (
            f"SELECT x, y, {self.pick(['z', 'CAST(n AS INT)'])} AS z FROM (SELECT *, ROW_NUMBER() "
            f"OVER (PARTITION BY t.{x} ORDER BY {self.order(y, z)}) AS n FROM {source()} t) ranked "
            f"WHERE n <= {self.pick([1, 2, 3])}"
        )

    def over(self, source):
        x, y, z = self.shuffled()
        frame = self.pick(["2 PRECEDING", "UNBOUNDED PRECEDING"])
        return (
            f"SELECT t.{x} AS x, t.{y} AS y, CAST({self.pick(['SUM', 'MAX', 'COUNT'])}(t.{z}) "
            f"OVER (PARTITION BY t.{x} ORDER BY {self.order(y, z)} "
            f"ROWS BETWEEN {frame} AND CURRENT ROW) AS INT) AS z FROM {source()} t"
        )


def make_changes(chance):
    """Returns Debezium events of all the tables, interleaved, and the rows that they leave."""
    events, rows = [], []
    for _ in range(chance.choice([10, 40, 70])):
        before = rows.pop(chance.randrange(len(rows))) if rows and chance.random() < 0.45 else None
        after = None
        if not before or chance.random() < 0.6:
            after = {c: chance.choice([0, 1, 1, 2, 2, 3, 4, None]) for c in COLUMNS}
            after["name"] = before["name"] if before else chance.choice(TABLES)
            rows.append(after)
        kind = "u" if before and after else "d" if before else "c"
        events.append({"op": kind, "before": before, "after": after})
    return events, rows


def declare(weir, chance, events):
    """One file fixes the interleaving; one for each table leaves it to the tasks."""
    apart = chance.random() < 0.4
    script = ""
    for name in TABLES if apart else ["all"]:
        own = (e for e in events if name in ("all", (e["before"] or e["after"])["name"]))
        (weir.folder / name).write_text("".join(json.dumps(event) + "\n" for event in own))
        script += (
            f"CREATE TABLE {name}_changes (name STRING, x INT, y INT, z INT) "
            f"WITH ('connector' = 'filesystem', 'path' = '{name}', 'format' = 'debezium-json');"
        )
    for name in TABLES:
        script += (
            f"CREATE VIEW {name} AS SELECT x, y, z "
            f"FROM {name if apart else 'all'}_changes WHERE name = '{name}';"
        )
    return script


def ask_sqlite(rows, query):
    script = "".join(f"CREATE TABLE {name} (x INT, y INT, z INT);" for name in TABLES)
    for row in rows:
        values = ", ".join(json.dumps(row[c]) for c in COLUMNS)
        script += f"INSERT INTO {row['name']} VALUES ({values});"
    done = run_to_end(["sqlite3", "-batch", "-bail", "-csv"], input=f"{script}\n{query};")
    assert done.returncode == 0, done.stderr
    return Counter(done.stdout.split())


def as_flags(settings):
    return [word for setting in settings for word in ("--set", setting)]


def choose_settings(chance):
    settings = [
        f"weir.batch-size={chance.choice([1, 2, 7, 1024])}",
        f"parallelism.default={chance.choice([1, 2, 3])}",
        chance.choice(
            [
                "execution.runtime-mode=streaming",
                "execution.runtime-mode=batch",
                "table.exec.mini-batch.enabled=true",
                "weir.drill.rows=5",
            ]
        ),
    ]
    return as_flags(settings)


def fold(weir, settings, script):
    """The rows that the script's changelog leaves."""
    done = weir("run", "--format", "csv", *settings, "-e", script)
    assert done.returncode == 0, done.stderr
    table = Counter()
    for line in done.stdout.splitlines()[1:]:
        kind, row = line.split(",", 1)
        table[row] += 1 if kind in ("+I", "+U") else -1
        assert table[row] >= 0, f"{line} takes away a row that is not there: {script}"
    return +table


@pytest.mark.parametrize("seed", SEEDS)
def test_a_composition_folds_to_what_sqlite_answers(weir, seed):
    chance = random.Random(seed)
    events, rows = make_changes(chance)
    query = f"SELECT * FROM {Composer(chance).relation(chance.choice([1, 2, 3, 3]))} result"
    script = declare(weir, chance, events) + query

    assert fold(weir, choose_settings(chance), script) == ask_sqlite(rows, query), query


@pytest.mark.parametrize("seed", range(60))
def test_an_upsert_sink_ends_with_each_keys_row(weir, seed):
    """A row's retraction and its replacement may take different paths to it."""
    chance = random.Random(seed)
    events, rows = make_changes(chance)
    keyed = "(SELECT x, MAX(y) AS y FROM a WHERE x >= 0 GROUP BY x) l"
    other = "(SELECT x, MIN(z) AS z FROM b GROUP BY x) r"
    query = chance.choice(
        [
            f"SELECT l.x, l.y, r.z FROM {keyed} LEFT JOIN {other} ON l.y = r.x",
            f"SELECT l.x, l.y, r.z FROM {keyed} JOIN {other} ON l.x = r.x",
            f"SELECT x, y, SUM(x) OVER (PARTITION BY y ORDER BY x) FROM {keyed}",
        ]
    )
    script = declare(weir, chance, events) + (
        "CREATE TABLE sink (x INT PRIMARY KEY NOT ENFORCED, y INT, z INT) "
        f"WITH ('connector' = 'print'); INSERT INTO sink {query}"
    )

    done = weir("run", *choose_settings(chance), "-e", script)
    assert done.returncode == 0, done.stderr
    by_key = {}
    for line in done.stdout.splitlines():
        row = line[3:-1].replace(" ", "").replace("null", "")
        by_key[row.split(",")[0]] = row if line[0] == "+" else None
    assert Counter(filter(None, by_key.values())) == ask_sqlite(rows, query)


@pytest.mark.parametrize(
    ("narrow", "wide", "too_narrow"),
    [
        ("INT", "BIGINT", "SMALLINT"),
        ("INT", "DOUBLE", "FLOAT"),
        ("BIGINT", "DECIMAL(19, 0)", "DOUBLE"),
        ("DECIMAL(5, 1)", "DECIMAL(6, 2)", "DECIMAL(6, 0)"),
        ("DECIMAL(5, 1)", "DECIMAL(6, 1)", "DECIMAL(5, 2)"),
        ("FLOAT", "DOUBLE", "BIGINT"),
        ("CHAR(5)", "STRING", "VARCHAR(4)"),
        ("VARCHAR(5)", "VARCHAR(6)", "CHAR(6)"),
        ("TIMESTAMP(3)", "TIMESTAMP(6)", "TIMESTAMP_LTZ(6)"),
    ],
)
def test_a_key_stays_one_through_a_cast_that_merges_no_values(weir, narrow, wide, too_narrow):
    for to in wide, too_narrow:
        script = f"""CREATE TABLE s (k {narrow}) WITH ('connector' = 'datagen');
            CREATE TABLE t (k {to} PRIMARY KEY NOT ENFORCED, n BIGINT) WITH ('connector' = 'print');
            EXPLAIN INSERT INTO t SELECT CAST(k AS {to}), COUNT(*) FROM s GROUP BY k"""
        done = weir("run", "-e", script)
        assert done.returncode == 0, done.stderr
        assert ("materialize" in done.stdout) == (to == too_narrow)


@pytest.mark.parametrize("kind", ["INNER", "LEFT", "RIGHT", "FULL"])
@pytest.mark.parametrize("key", ["a.x, a.y", "b.x, b.y", "a.y, a.x", "a.x, b.y", "a.x", "a.x, a.z"])
def test_a_partition_of_a_joins_rows_meets_in_one_copy(weir, kind, key):
    """Some lie there already. Padded rows have the same NULLs whichever copy made them."""
    chance = random.Random(kind + key)
    rows = [
        {"name": chance.choice("ab"), "z": chance.randrange(3)}
        | {c: chance.randrange(8) for c in "xy"}
        for _ in range(120)
    ]
    events = [{"op": "c", "before": None, "after": row} for row in rows]
    query = f"SELECT {key}, COUNT(*) FROM a {kind} JOIN b ON a.x = b.x AND a.y = b.y GROUP BY {key}"
    settings = as_flags(["parallelism.default=3", "weir.drill.rows=50"])

    assert fold(weir, settings, declare(weir, chance, events) + query) == ask_sqlite(rows, query)


@pytest.mark.parametrize("parallelism", [1, 2])
def test_a_padded_row_is_retracted_after_a_restore(weir, parallelism):
    """The other side ends before the row comes, and a restored join has yet to hear that."""
    rows = [{"x": x} for x in range(40)]
    events = [{"op": "c", "after": row} for row in rows] + [
        {"op": "d", "before": row} for row in rows
    ]
    (weir.folder / "a").write_text("".join(json.dumps(event) + "\n" for event in events))
    (weir.folder / "b").write_text("-1\n")
    settings = ["weir.drill.rows=3", "weir.batch-size=1", f"parallelism.default={parallelism}"]
    script = (
        "CREATE TABLE a (x INT) WITH ('connector' = 'filesystem', 'path' = 'a', "
        "'format' = 'debezium-json');"
        "CREATE TABLE b (x INT) WITH ('connector' = 'filesystem', 'path' = 'b', 'format' = 'csv');"
        "SELECT * FROM a LEFT JOIN b ON a.x = b.x"
    )

    assert fold(weir, as_flags(settings), script) == Counter()


@pytest.mark.parametrize("updates", [False, True])
def test_many_filters_over_one_distinct_column_keep_apart(weir, updates):
    """There are more of them than share one set of values."""
    calls = ", ".join(
        f"{'COUNT' if n % 2 else 'SUM'}(DISTINCT y) FILTER (WHERE (y + z * {n % 7}) % {n + 2} < 2)"
        for n in range(40)
    )
    query = f"SELECT x, {calls} FROM a GROUP BY x"
    for seed in range(12):
        chance = random.Random(seed)
        values = [0, 1, 2, 3, 2**23, 2**23 - 1, 10**7, None]
        rows = [
            {"name": "a", "x": chance.choice([0, 0, 0, 1, n]), "y": chance.choice(values), "z": n}
            for n in range(300)
        ]
        events = [{"op": "c", "after": row} for row in rows] if updates else rows
        for _ in range(250 * updates):
            events.append({"op": "d", "before": rows.pop(chance.randrange(len(rows)))})
        (weir.folder / "a").write_text("".join(json.dumps(event) + "\n" for event in events))
        script = f"""CREATE TABLE a (x INT, y INT, z INT) WITH ('connector' = 'filesystem',
            'path' = 'a', 'format' = '{"debezium-json" if updates else "json"}'); {query}"""
        assert fold(weir, choose_settings(chance), script) == ask_sqlite(rows, query), seed
