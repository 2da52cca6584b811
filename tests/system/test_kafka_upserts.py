"""The upsert-kafka connector against a real broker."""

import pytest

from kafka_support import (
    BOUNDED,
    EARLIEST,
    OFTEN,
    STATE,
    UPSERT,
    WHOLE,
    Job,
    Topic,
    parallelism,
    select,
)

KEYED = "k INT, n BIGINT, PRIMARY KEY (k) NOT ENFORCED"
DRILL = "--set", "weir.drill.rows=1", "--set", "weir.batch-size=2"
CSV = {"key.format": "csv", "value.format": "csv", "value.fields-include": "EXCEPT_KEY"}
COUNTS = "INSERT INTO t SELECT n, COUNT(*) FROM s GROUP BY n;"


def keyed(topic, records):
    """Each is KEY|VALUE, and an empty value is a tombstone."""
    topic.produce(records, "-K", "|", "-Z")


@pytest.mark.parametrize("flags", [(), ("--set", "weir.batch-size=1")])
@pytest.mark.parametrize("include", ["ALL", "EXCEPT_KEY"])
def test_a_record_replaces_its_key_and_a_tombstone_deletes_it(weir, broker, include, flags):
    topic = Topic(broker)
    records = [(1, 10), (2, 20), (1, 11), (3, None), (2, None), (2, 21)]
    keyed(topic, [f'{{"k":{k}}}|' + (f'{{"k":{k},"n":{n}}}' if n else "") for k, n in records])
    table = topic.table("t", KEYED, UPSERT, BOUNDED, {"value.fields-include": include})
    expected = ["1,10", "2,20", "-U,1,10", "+U,1,11", "-D,2,20", "2,21"]
    assert select(weir, table + "SELECT * FROM t;", *flags) == expected
    assert select(weir, table + "SELECT SUM(n) FROM t;", *flags)[-1].endswith("32")


def test_a_raw_tombstone_deletes_its_key_and_no_other(weir, broker):
    topic = Topic(broker)
    keyed(topic, ["a|x", "|", "a|"])
    raw = CSV | {"key.format": "raw", "value.format": "raw"}
    table = topic.table("t", "k STRING PRIMARY KEY NOT ENFORCED, v STRING", UPSERT, BOUNDED, raw)
    assert select(weir, table + "SELECT * FROM t;") == ["a,x", "-D,a,x"]


def test_a_versioned_table_takes_tombstones_though_they_have_no_time(weir, broker):
    rates, orders = Topic(broker), Topic(broker)
    day = "2025-01-0{} 00:00:00".format
    keyed(rates, [f"1|10,{day(1)}", f"2|20,{day(1)}", "2|", f"1|11,{day(3)}"])
    orders.produce([f"1,{day(2)}", f"1,{day(4)}"])
    timed = "ts TIMESTAMP(3), WATERMARK FOR ts AS ts - INTERVAL '1' SECOND"
    sql = rates.table("r", f"k INT PRIMARY KEY NOT ENFORCED, n INT, {timed}", UPSERT, BOUNDED, CSV)
    sql += orders.table("o", f"k INT, {timed}", WHOLE, {"format": "csv"})
    sql += "SELECT n FROM o JOIN r FOR SYSTEM_TIME AS OF o.ts ON o.k = r.k;"
    assert select(weir, sql) == ["10", "11"]


def test_updates_are_written_as_records_and_deletes_as_tombstones(weir, broker):
    topic = Topic(broker)
    insert = """INSERT INTO t SELECT k, COUNT(*) FROM (VALUES (7), (7), (7)) AS v (k)
        GROUP BY k HAVING COUNT(*) < 3;"""
    select(weir, topic.table("t", KEYED, UPSERT, CSV) + insert)
    assert topic.read("%k %s") == ["7 1", "7 2", "7 NULL"]


def ranked(columns, partition, order, places):
    numbered = f"SELECT *, ROW_NUMBER() OVER ({partition} ORDER BY {order}) AS place FROM s"
    return f"SELECT {columns} FROM ({numbered}) WHERE place <= {places}"


@pytest.mark.parametrize("flags", [(), STATE])
@pytest.mark.parametrize(
    "query",
    [
        "SELECT k, MAX(n) FROM s GROUP BY k",
        ranked("k, n", "PARTITION BY k", "n % 7 DESC", 1),
        ranked("k, n / 20", "PARTITION BY k", "p DESC", 1),
        ranked("place, n", "", "n % 7 DESC", 3),
    ],
)
def test_the_records_are_the_changelog_without_its_old_rows(weir, broker, query, flags):
    """The key stays a key though the sink's is wider, so no tombstone comes between them."""
    source, topic = Topic(broker), Topic(broker)
    source.number(range(60))
    sql = source.table("s", "n BIGINT, k AS CAST(n % 4 AS INT), p AS PROCTIME()", WHOLE)
    changelog = select(weir, f"{sql} {query};")
    expected = [line.removeprefix("+U,") for line in changelog if not line.startswith("-U")]
    sink = topic.table("t", "k BIGINT PRIMARY KEY NOT ENFORCED, n BIGINT", UPSERT, CSV)
    select(weir, f"{sql} {sink} INSERT INTO t {query};", *flags)
    assert len(expected) < len(changelog)
    assert topic.read("%k,%s") == expected


@pytest.mark.parametrize("batch_size", [1, 1024])
def test_a_row_that_an_update_takes_out_of_a_join_is_deleted(weir, broker, batch_size):
    source, topic = Topic(broker), Topic(broker)
    keyed(source, ["1|10", "2|10", "1|20", "2|30"])
    insert = """INSERT INTO t SELECT k, n FROM s
        WHERE n IN (SELECT m FROM (VALUES (10), (20)) AS v (m));"""
    table = topic.table("t", KEYED, UPSERT, CSV, BOUNDED)
    sql = source.table("s", KEYED, UPSERT, CSV, BOUNDED) + table + insert
    select(weir, sql, "--set", f"weir.batch-size={batch_size}")
    batch_mode = "--set", "execution.runtime-mode=batch"
    assert select(weir, table + "SELECT * FROM t;", *batch_mode) == ["1,20"]


@pytest.mark.parametrize("flags", [STATE, (*STATE, *parallelism(3)), DRILL])
def test_exactly_once_writes_each_change_once_and_in_order(weir, broker, flags):
    source, topic = Topic(broker, 2), Topic(broker, 2)
    for partition in 0, 1:
        source.number([1, 2, 1], partition)
    sql = source.table("s", "n INT", WHOLE)
    sql += topic.table("t", KEYED, UPSERT, CSV, BOUNDED, topic.exactly_once())
    select(weir, sql + COUNTS, *flags)
    written = topic.await_records(6, "%k:%s")
    assert sorted(written, key=lambda record: record[0]) == [
        "1:1",
        "1:2",
        "1:3",
        "1:4",
        "2:1",
        "2:2",
    ]


def test_the_buffer_keeps_each_keys_last_row_until_it_is_full(weir, broker):
    source, topic = Topic(broker), Topic(broker)
    source.number([1, 1, 1, 2, 1, 1])
    held = {"sink.buffer-flush.max-rows": 2, "sink.buffer-flush.interval": "1 h"}
    select(
        weir,
        source.table("s", "n INT", WHOLE) + topic.table("t", KEYED, UPSERT, CSV, held) + COUNTS,
    )
    *first, last = topic.read("%k:%s")
    assert (sorted(first), last) == (["1:3", "2:1"], "1:5")


@pytest.mark.parametrize(("interval", "flags"), [("100 ms", ()), ("1 h", OFTEN)])
def test_time_or_a_checkpoint_empties_the_buffer(weir, broker, interval, flags):
    source, topic = Topic(broker), Topic(broker)
    source.number([1, 1, 1])
    held = {"sink.buffer-flush.max-rows": 100, "sink.buffer-flush.interval": interval}
    sql = source.table("s", "n INT", EARLIEST) + topic.table("t", KEYED, UPSERT, CSV, held)
    job = Job(weir, sql + COUNTS, *flags)
    assert job.await_true(lambda: topic.read("%k:%s")) == ["1:3"]
