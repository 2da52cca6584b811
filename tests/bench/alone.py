"""Figures of weir's own."""

import subprocess
import time
from itertools import pairwise
from pathlib import Path
from statistics import median

from measure import Bench, peak_bytes
from workload import QUERIES, insert, script

STATELESS = "q0", "q1", "q2", "q14", "q21", "q22"
WINDOWED = "q5", "q8", "q11", "q12"
BLACKHOLE = "WITH ('connector' = 'blackhole')"


def numbers(count: int) -> str:
    return f"""CREATE TABLE numbers (n BIGINT) WITH (
        'connector' = 'datagen', 'rows-per-second' = '1000000000',
        'fields.n.kind' = 'sequence', 'fields.n.start' = '0', 'fields.n.end' = '{count - 1}');
        CREATE TABLE counts (k BIGINT, n BIGINT) {BLACKHOLE};"""


def footprint(bench: Bench) -> None:
    def peak(groups: int) -> int:
        query = "INSERT INTO counts SELECT n, COUNT(*) FROM numbers GROUP BY n"
        return bench.run_weir("-e", numbers(groups) + query).peak_bytes

    # A whole doubling of the table, from just after it has grown.
    sizes = [(peak(n) - peak(1)) / n for n in range(6_300_000, 12_600_000, 1_250_000)]
    bench.judge(
        f"a group takes {min(sizes):.0f} to {max(sizes):.0f} bytes; the target is 48",
        max(sizes) <= 48,
    )
    with subprocess.Popen([bench.weir, "serve", "--data-dir", bench.work / "data"]) as daemon:
        time.sleep(2)
        idle = peak_bytes(daemon.pid) / 1e6
        daemon.terminate()
    bench.judge(f"the idle daemon takes {idle:.1f} MB; the target is under 20", idle < 20)
    start = 1000 * median(bench.run_weir("-e", "SELECT 1").seconds for _ in range(21))
    bench.judge(f"SELECT 1 takes {start:.0f} ms; the target is 50", start <= 50)
    subprocess.run(["strip", "-o", bench.work / "stripped", bench.weir], check=True)
    size = (bench.work / "stripped").stat().st_size / 1e6
    bench.judge(f"the stripped binary has {size:.1f} MB; the target is under 5", size < 5)


def seconds_of(bench: Bench, data: Path, sql: str, copies: int = 1) -> float:
    """Until that many processes, started together, have all ended."""
    command = [bench.weir, "run", str(script(bench.work, data, sql))]
    start = time.monotonic()
    for process in [subprocess.Popen(command) for _ in range(copies)]:
        if process.wait():
            raise subprocess.CalledProcessError(process.returncode, command)
    return time.monotonic() - start


def two_workers(bench: Bench, name: str, data: Path) -> tuple[float, float]:
    """Their gain over one, and that of two processes that share nothing, which is what the host
    allows. A turn runs each, so that a slow spell slows all. Best times would favour short runs."""
    alone, gains, allowed = "SET 'parallelism.default' = '1';" + insert(name), [], []
    for _ in range(25):
        one = seconds_of(bench, data, alone)
        gains.append(one / seconds_of(bench, data, insert(name)))
        allowed.append(2 * one / seconds_of(bench, data, alone, copies=2))
    return median(gains), median(allowed)


def scaling(bench: Bench) -> None:
    whole, tenth = bench.data(), bench.data(bench.events // 10)
    results = {name: two_workers(bench, name, whole) for name in STATELESS}
    shown = ", ".join(f"{name} {gain:.2f}" for name, (gain, _) in results.items())
    least = min(gain for gain, _ in results.values())
    bench.judge(f"two workers over one: {shown}; the target is 1.7", least >= 1.7)
    shown = ", ".join(f"{name} {allowed:.2f}" for name, (_, allowed) in results.items())
    print(f"{'':7}two processes over one: {shown}")
    in_one_file, _ = two_workers(bench, "q0", bench.data(files=1))
    print(f"{'':7}with all the events in one file: q0 {in_one_file:.2f}")

    def cost(sql: str) -> float:
        return median(
            seconds_of(bench, whole, sql) / seconds_of(bench, tenth, sql) for _ in range(11)
        )

    costs = {name: cost(insert(name)) for name in QUERIES}
    shown = ", ".join(f"{name} {ratio:.1f}" for name, ratio in costs.items())
    bench.judge(
        f"time for ten times the events: {shown}; the target is 12", max(costs.values()) <= 12
    )


def longest_stall_ms(bench: Bench) -> tuple[float, int]:
    """Between two rows that read the clock, once the state has stopped growing; and its size."""
    keys, state = 28_000_000, bench.work / "large"
    sql = f"""{numbers(6 * keys)}
        CREATE TABLE ticks (n BIGINT, ms BIGINT) WITH ('connector' = 'print');
        EXECUTE STATEMENT SET BEGIN
        INSERT INTO counts SELECT n % {keys}, COUNT(*) + MAX(n) FROM numbers GROUP BY n % {keys};
        INSERT INTO ticks SELECT n, EXTRACT(EPOCH FROM PROCTIME()) * 1000
            + EXTRACT(MILLISECOND FROM PROCTIME()) % 1000 FROM numbers WHERE n % 1024 = 0;
        END;"""
    every = "execution.checkpointing.interval=3s"
    command = [bench.weir, "run", "--state-dir", str(state), "--set", every, "-e", sql]
    times, saved = [], 0
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as weir:
        assert weir.stdout
        for line in weir.stdout:
            number, ms = map(int, line[3:-2].split(","))
            if number < keys:
                continue
            times.append(ms)
            if len(times) % 1000 == 0:
                done = state.glob("job/chk-*/manifest")
                saved = max(saved, *(path.with_name("state").stat().st_size for path in done), 0)
    return max(later - earlier for earlier, later in pairwise(times)), saved


def checkpoints(bench: Bench) -> None:
    count, costs = 4 * bench.events, {}
    for name in WINDOWED:
        plain, saving = [], []
        for turn in range(5):
            path = script(bench.work, bench.data(count), insert(name))
            state = bench.work / f"{name}-{turn}"
            plain.append(bench.run_weir(path).seconds)
            every = "execution.checkpointing.interval=1s"
            saving.append(bench.run_weir("--state-dir", state, "--set", every, path).seconds)
        costs[name] = median(saving) / median(plain) - 1
    shown = ", ".join(f"{name} {cost:+.1%}" for name, cost in costs.items())
    bench.judge(
        f"a checkpoint a second costs {shown}; the target is 10%", max(costs.values()) < 0.1
    )

    stall, saved = longest_stall_ms(bench)
    bench.judge(
        f"checkpoints of {saved / 1e9:.2f} GB stall rows for {stall:.0f} ms at most; the target is 100",
        stall < 100 and saved >= 1e9,
    )
