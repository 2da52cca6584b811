"""How each operator's cost grows with its input, when all rows have one key."""

from measure import Bench, Usage

# `v` visits its values in no order. `latest` updates each of its rows twice.
TABLES = """
    CREATE TABLE t (
        n BIGINT, k AS n / 1000000000, v AS MOD(n * 2654435761, 1000000007),
        ts AS TO_TIMESTAMP_LTZ(n * 10, 3), WATERMARK FOR ts AS ts - INTERVAL '1' SECOND
    ) WITH ('connector' = 'datagen', 'rows-per-second' = '1000000000',
            'fields.n.kind' = 'sequence', 'fields.n.start' = '0', 'fields.n.end' = '{}');
    CREATE VIEW latest AS SELECT n / 3 AS n, MIN(k) AS k, MAX(v) AS v FROM t GROUP BY n / 3;
    CREATE TABLE nowhere (x BIGINT) WITH ('connector' = 'blackhole');
    INSERT INTO nowhere """


def windows(kind: str, *sizes: int) -> str:
    intervals = ", ".join(f"INTERVAL '{size}' SECOND(4)" for size in sizes)
    return f"{kind}(TABLE t, DESCRIPTOR(ts), {intervals})"


def grouped(source: str) -> str:
    return f"SELECT MAX(v) FROM {source} GROUP BY window_start, window_end, k"


def ranked(call: str, source: str, bound: str = "10", partition: str = "k") -> str:
    place = f"{call}() OVER (PARTITION BY {partition} ORDER BY v) AS place"
    return f"SELECT n + place FROM (SELECT *, {place} FROM {source}) WHERE place <= {bound}"


def over(call: str, window: str, source: str = "t") -> str:
    return f"SELECT {call} OVER (PARTITION BY k {window}) FROM {source}"


def pattern(text: str, measure: str = "FIRST(A.n) + B.n") -> str:
    return f"""SELECT x FROM t MATCH_RECOGNIZE (
        PARTITION BY k ORDER BY ts MEASURES {measure} AS x {text})"""


def joined(condition: str, kind: str = "", source: str = "t") -> str:
    return f"SELECT a.n + b.n FROM {source} a {kind} JOIN {source} b ON a.k = b.k AND {condition}"


def exists(condition: str) -> str:
    return (
        f"SELECT n FROM t a WHERE EXISTS (SELECT * FROM latest b WHERE a.k = b.k AND {condition})"
    )


ONE_WINDOW = "(SELECT * FROM TUMBLE(TABLE t, DESCRIPTOR(ts), INTERVAL '1' DAY))"
OVERLAPS = "PATTERN (A+? B) DEFINE B AS B.n + 1 = POWER(2, FLOOR(LOG2(B.n + 1)))"
FREE_THEIR_STATE = {
    "TUMBLE": grouped(windows("TUMBLE", 10)),
    "HOP": grouped(windows("HOP", 1, 600)),
    "CUMULATE": grouped(windows("CUMULATE", 1, 600)),
    "SESSION": grouped("SESSION(TABLE t PARTITION BY k, DESCRIPTOR(ts), INTERVAL '1' SECOND)"),
    "window Top-N": ranked("ROW_NUMBER", windows("TUMBLE", 10), "3", "window_start, window_end"),
    "window join": f"""SELECT a.n + b.n FROM (SELECT * FROM {windows("TUMBLE", 1)}) a
        JOIN (SELECT * FROM {windows("TUMBLE", 1)} WHERE MOD(n, 50) = 0) b
        ON a.k = b.k AND a.window_start = b.window_start AND a.window_end = b.window_end""",
    "interval join": joined("b.ts BETWEEN a.ts AND a.ts + INTERVAL '0.05' SECOND", "LEFT"),
    "OVER by time": over("MAX(v)", "ORDER BY ts RANGE INTERVAL '10' MINUTE PRECEDING"),
    "pattern with WITHIN": pattern(
        "PATTERN (A+ B) WITHIN INTERVAL '10' MINUTE DEFINE A AS A.v >= 0, B AS B.v < 0"
    ),
    "pattern that often ends": pattern("PATTERN (A+ B) DEFINE A AS MOD(A.n, 100) > 0"),
}
KEEP_THEIR_STATE = {
    "aggregates": "SELECT MIN(v) + MAX(v) + COUNT(DISTINCT v) FROM latest GROUP BY k",
    "Top-N": ranked("ROW_NUMBER", "latest"),
    "Top-N up to a column": ranked("ROW_NUMBER", "t", "k + 10"),
    "RANK": ranked("RANK", "latest"),
    "DENSE_RANK": ranked("DENSE_RANK", "t"),
    "RANK of ties": over("RANK()", "ORDER BY n / 1000000"),
    "OVER a sliding frame": over("SUM(v)", "ORDER BY v ROWS 10 PRECEDING", "latest"),
    "OVER from the start": over("MAX(n)", "ORDER BY v"),
    "OVER a partition": over("MAX(v)", ""),
    "EXCEPT ALL": "SELECT k FROM t EXCEPT ALL SELECT k FROM latest",
    "EXISTS": exists("TRUE"),
    "EXISTS a greater value": exists("b.v > a.v"),
    "EXISTS another value": exists("b.v <> a.v"),
    "join on a band in one window": f"""SELECT a.n + b.n FROM {ONE_WINDOW} a JOIN {ONE_WINDOW} b
        ON a.k = b.k AND a.window_start = b.window_start AND a.window_end = b.window_end
        AND a.v BETWEEN b.v AND b.v + 5""",
    "join on an inequality": joined("a.v < b.v - 1000000007"),
    "join on a band": joined("a.v BETWEEN b.v AND b.v + MOD(b.n, 100)"),
    "join on a distance": joined("ABS(a.v - b.v) <= 5"),
    "join on a difference": joined("a.v - b.v > 1000000007"),
    "join on a difference of times": joined(
        "TIMESTAMPDIFF(MILLISECOND, a.ts, b.ts) BETWEEN 5 AND 25"
    ),
    "join on a band in one interval": joined(
        "b.ts BETWEEN a.ts AND a.ts + INTERVAL '1' DAY AND a.v BETWEEN b.v AND b.v + 5"
    ),
    "join on an OR": joined("(a.v = b.n OR a.n = b.n + 1 OR b.v IS NULL)", "LEFT", "latest"),
    "EXISTS with an OR": "SELECT n FROM t a WHERE EXISTS "
    "(SELECT * FROM t b WHERE a.k = b.k AND (a.v = b.n OR a.n > b.n + 9))",
    "updating join on a band": joined("a.v > b.v - 9 AND a.v < b.v + 9", "FULL", "latest"),
    "pattern over one long run": pattern(
        "PATTERN (S A+ B) DEFINE A AS A.v >= 0, B AS B.v < 0",
    ),
    "matches that overlap": pattern(OVERLAPS),
    "their sums and extremes": pattern(OVERLAPS, "SUM(A.v) + CHAR_LENGTH(MAX(CAST(v AS STRING)))"),
    "their medians and distinct values": pattern(
        OVERLAPS, "CAST(PERCENTILE(A.v, 0.5) AS BIGINT) + APPROX_COUNT_DISTINCT(A.v)"
    ),
    "attempts that differ in their first row": pattern(
        "PATTERN (A S*? B) DEFINE S AS S.n > A.n, B AS B.n < A.n OR B.v = A.n"
    ),
    "attempts that wait for a lower value": pattern("PATTERN (A S*? B) DEFINE B AS B.v < A.v"),
    "attempts that differ in their sums": pattern(
        "PATTERN (A+ B) DEFINE A AS A.n + 1 <> POWER(2, FLOOR(LOG2(A.n + 1))), "
        "B AS COUNT(A.v) > 3 AND SUM(A.v) > B.v"
    ),
    "attempts that differ in their means": pattern(
        "PATTERN (A+ B) DEFINE A AS AVG(A.v) < 900000000 AND MAX(A.n) >= A.n, B AS B.v < 0"
    ),
    "attempts that wait in two loops": pattern(
        "PATTERN (A S*? B T*? C) DEFINE B AS B.n = A.n + 20, C AS C.n < A.n"
    ),
    "matches that wait": pattern("PATTERN (A S*? B) DEFINE B AS A.n > 0"),
}


def growth(bench: Bench) -> None:
    def usage(query: str, rows: int) -> Usage:
        return bench.median_weir("-e", TABLES.format(rows - 1) + query)

    for name, query in (FREE_THEIR_STATE | KEEP_THEIR_STATE).items():
        rows = 500_000 if name in FREE_THEIR_STATE else 100_000
        small, large = usage(query, rows), usage(query, 10 * rows)
        cost = large.cpu_seconds / small.cpu_seconds
        text = f"{name}: {cost:.1f} times the time"
        if name in FREE_THEIR_STATE:
            more = (large.peak_bytes - small.peak_bytes) / 1e6
            bench.judge(f"{text}, {more:+.1f} MB; the targets are 15 and 2", cost < 15 and more < 2)
        else:
            # State outgrows the caches, and a square would be 100.
            bench.judge(f"{text}; the target is 30", cost < 30)
