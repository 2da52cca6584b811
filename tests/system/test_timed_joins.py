"""Random disordered rows through the joins that time bounds, against models of them."""

import random
from collections import Counter
from subprocess import PIPE

import pytest

from conftest import TIMEOUT_SECONDS
from test_windows import interval, shown, with_marks

KINDS = ["INNER", "LEFT", "RIGHT", "FULL"]


def random_rows(chance, disorder):
    """Rows of a key, a number and a time. The even numbers are the left side's."""
    rows, now = [], chance.choice([-300, 1_700_000_000_000])
    for number in chance.sample(range(200), 200):
        now += chance.choice([0, 0, 1, 2, 3, 25])
        time = now - chance.randint(0, disorder) * (chance.random() < 0.3)
        rows.append((chance.choice(["a", "a", "a", "b", "c", ""]), number, time))
    return rows


def run(weir, chance, rows, delay, query, apart=False):
    """The sides are two files, or else one, which fixes the watermark that each row finds."""
    files = {"t": rows} | {side: [r for r in rows if r[1] % 2 == i] for i, side in enumerate("lr")}
    script = f"""
        SET 'weir.batch-size' = '{chance.choice([1, 7, 1024])}';
        SET 'parallelism.default' = '{chance.choice([1, 2])}';"""
    for name in "lr" if apart else "t":
        lines = (f"{k},{n},{shown(t)}\n" for k, n, t in files[name])
        (weir.folder / f"{name}.csv").write_text("".join(lines))
        script += f"""
            CREATE TABLE {name} (
              k STRING, n INT, ts TIMESTAMP(3), WATERMARK FOR ts AS ts - {interval(delay)}
              {", PRIMARY KEY (k) NOT ENFORCED" if name == "r" and "SYSTEM_TIME" in query else ""}
            ) WITH ('connector' = 'filesystem', 'path' = '{name}.csv', 'format' = 'csv',
                    'csv.null-literal' = '');"""
    if not apart:
        script += """
            CREATE VIEW l AS SELECT * FROM t WHERE MOD(n, 2) = 0;
            CREATE VIEW r AS SELECT * FROM t WHERE MOD(n, 2) = 1;"""
    done = weir("run", "--format", "csv", "-e", script + query)
    assert done.returncode == 0, done.stderr
    return Counter(done.stdout.splitlines()[1:]), done.stderr


def joined(kind, rows, fits):
    lefts, rights = ([row for row in rows if row[1] % 2 == side] for side in range(2))
    pairs = [(a, b) for a in lefts for b in rights if a[0] and a[0] == b[0] and fits(a, b)]
    lines = [f"+I,{a[1]},{b[1]}" for a, b in pairs]
    if kind in ("LEFT", "FULL"):
        lines += [f"+I,{a[1]}," for a in set(lefts) - {a for a, _ in pairs}]
    if kind in ("RIGHT", "FULL"):
        lines += [f"+I,,{b[1]}" for b in set(rights) - {b for _, b in pairs}]
    return Counter(lines)


@pytest.mark.parametrize("seed", range(60))
def test_a_late_row_misses_only_the_partners_that_have_expired(weir, seed):
    chance = random.Random(seed)
    delay, kind = chance.choice([0, 5, 40]), chance.choice(KINDS)
    rows = random_rows(chance, chance.choice([0, 8, 150]))
    low = chance.choice([-30, -4, 0, 6])
    high = low + chance.choice([0, 3, 50])

    def fits(a, b):
        kept = a[2] + high >= b[3] and b[2] - low >= a[3]
        return low <= b[2] - a[2] <= high and kept and (a[1] + b[1]) % 3 > 0

    query = f"""SELECT l.n, r.n FROM l {kind} JOIN r ON l.k = r.k AND MOD(l.n + r.n, 3) > 0
                AND r.ts BETWEEN l.ts + {interval(low)} AND l.ts + {interval(high)}"""
    marked = list(with_marks(rows, delay))
    got, notes = run(weir, chance, rows, delay, query)
    assert got == joined(kind, marked, fits)
    if kind == "INNER":
        late = sum(bool(k) and time + high - low < mark for k, _, time, mark in marked)
        assert (f" {late} late row" in notes) if late else (notes == ""), notes


@pytest.mark.parametrize("seed", range(20))
def test_no_row_of_an_outer_interval_join_is_late_for_a_window(weir, seed):
    chance = random.Random(seed)
    rows, reach = random_rows(chance, 8), chance.choice([0, 4, 30])
    query = f"""
        CREATE VIEW v AS SELECT l.ts, l.n AS a, r.n AS b FROM l LEFT JOIN r
        ON l.k = r.k AND r.ts BETWEEN l.ts - {interval(3)} AND l.ts + {interval(reach)};
        SELECT a, b FROM TUMBLE(TABLE v, DESCRIPTOR(ts), {interval(1)})
        GROUP BY a, b, window_start, window_end"""
    expected = joined("LEFT", rows, lambda a, b: -3 <= b[2] - a[2] <= reach)
    assert run(weir, chance, rows, 9, query, apart=chance.random() < 0.5) == (expected, "")


@pytest.mark.parametrize("seed", range(40))
def test_a_window_join_takes_the_rows_that_come_before_their_window_closes(weir, seed):
    chance = random.Random(seed)
    delay, size, kind = chance.choice([0, 40]), chance.choice([5, 100]), chance.choice(KINDS)
    rows = random_rows(chance, chance.choice([0, 8, 150]))
    in_time = [row for row in with_marks(rows, delay) if (row[2] // size + 1) * size - 1 > row[3]]
    a, b = (
        f"(SELECT * FROM TUMBLE(TABLE {side}, DESCRIPTOR(ts), {interval(size)}))" for side in "lr"
    )
    query = f"""SELECT a.n, b.n FROM {a} a {kind} JOIN {b} b ON a.k = b.k AND a.n < b.n
                AND a.window_start = b.window_start AND a.window_end = b.window_end"""
    expected = joined(kind, in_time, lambda a, b: a[2] // size == b[2] // size and a[1] < b[1])
    assert run(weir, chance, rows, delay, query)[0] == expected


RANGES = {
    "a.n <= b.n - 150": lambda a, b: a <= b - 150,
    "NULLIF(a.n % 7, 0) > NULLIF(b.n % 5, 0) + 3": lambda a, b: b % 5 and a % 7 > b % 5 + 3,
    "ABS(NULLIF(a.n % 50, 4) - NULLIF(b.n % 40, 3)) < 2": lambda a, b: (
        a % 50 != 4 and b % 40 != 3 and abs(a % 50 - b % 40) < 2
    ),
}


@pytest.mark.parametrize("kind", [*KINDS, "EXISTS", "NOT EXISTS"])
@pytest.mark.parametrize("condition", RANGES)
def test_a_window_join_searches_long_lists_by_their_range(weir, condition, kind):
    chance = random.Random(condition + kind)
    rows = random_rows(chance, 0)
    a, b = (
        f"(SELECT * FROM TUMBLE(TABLE {side}, DESCRIPTOR(ts), {interval(800)}))" for side in "lr"
    )
    on = f"""a.k = b.k AND a.window_start = b.window_start AND a.window_end = b.window_end
             AND {condition}"""

    def fits(a, b):
        return a[2] // 800 == b[2] // 800 and RANGES[condition](a[1], b[1])

    if kind in KINDS:
        query = f"SELECT a.n, b.n FROM {a} a {kind} JOIN {b} b ON {on}"
        expected = joined(kind, rows, fits)
    else:
        query = f"SELECT n FROM {a} a WHERE {kind} (SELECT * FROM {b} b WHERE {on})"
        pairs = (line.rsplit(",", 1) for line in joined("LEFT", rows, fits))
        expected = Counter({left for left, right in pairs if bool(right) == (kind == "EXISTS")})
    assert run(weir, chance, rows, 1, query)[0] == expected


@pytest.mark.parametrize("seed", range(30))
def test_a_temporal_join_finds_the_version_of_each_time(weir, seed):
    chance = random.Random(seed)
    disorder, kind = chance.choice([0, 0, 8, 150]), chance.choice(KINDS[:2])
    rows = [row for row in random_rows(chance, disorder) if row[0] or row[1] % 2 == 0]

    def fits(a, b):
        begun = [v for v in rows if v[1] % 2 and v[0] == a[0] and v[2] <= a[2]]
        return b is max(reversed(begun), key=lambda v: v[2], default=None) and b[1] % 3 > 0

    query = f"""SELECT l.n, r.n FROM l {kind} JOIN r FOR SYSTEM_TIME AS OF l.ts
                ON l.k = r.k AND MOD(r.n, 3) > 0"""
    assert run(weir, chance, rows, disorder, query, apart=True) == (joined(kind, rows, fits), "")


def test_a_lookup_table_is_read_again_when_it_changes(weir):
    def publish(name, text):
        (weir.folder / "names/.new").write_text(text)
        (weir.folder / "names/.new").rename(weir.folder / "names" / name)

    def ask(key):
        process.stdin.write(f"{key}\n")
        process.stdin.flush()
        return process.stdout.readline()

    (weir.folder / "names").mkdir()
    publish("a", "".join(f"{i},name{i}\n" for i in range(50_000)))
    sql = """
        CREATE TABLE ids (id INT, pt AS PROCTIME())
        WITH ('connector' = 'filesystem', 'path' = '-', 'format' = 'csv');
        CREATE TABLE names (id INT, name STRING)
        WITH ('connector' = 'filesystem', 'path' = 'names', 'format' = 'csv',
              'lookup.full-cache.periodic-reload.interval' = '0 s');
        CREATE TABLE shown (name STRING) WITH ('connector' = 'print');
        INSERT INTO shown
        SELECT name FROM ids LEFT JOIN names FOR SYSTEM_TIME AS OF pt ON ids.id = names.id"""
    process = weir.start("run", "-e", sql, stdin=PIPE, stdout=PIPE, stderr=PIPE)
    assert ask(49_999) == "+I[name49999]\n"
    publish("a", "1,one\n")
    assert (ask(49_999), ask(1)) == ("+I[null]\n", "+I[one]\n")
    publish("b", "2,two\n")
    (weir.folder / "names/a").unlink()
    assert (ask(1), ask(2)) == ("+I[null]\n", "+I[two]\n")
    publish("b", "2,two\nthree,3\n")
    assert ask(2) == ""
    assert process.wait(TIMEOUT_SECONDS) == 1
    assert "names/b:2" in process.stderr.read()
