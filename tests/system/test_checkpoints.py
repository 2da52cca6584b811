"""Resuming, editing and damaging the state of `weir run`, and savepoints."""

import os
import shutil
import signal
import subprocess
from collections import Counter

import pytest

from conftest import ROOT, wait_until
from files_support import lines_of, published, table

FIXTURES = ROOT / "tests/fixtures"
EVENTS = (
    "id BIGINT, k BIGINT, v BIGINT, s STRING, ts AS TO_TIMESTAMP_LTZ(id * 1000, 3), "
    "WATERMARK FOR ts AS ts - INTERVAL '3' SECOND"
)
PRINT = "CREATE TABLE shown (k BIGINT, n BIGINT) WITH ('connector' = 'print');"
SUMS = f"{PRINT} INSERT INTO shown SELECT k, SUM(v) FROM events GROUP BY k;"
HALF = 60
LOSE = ("--set", "execution.state-recovery.ignore-unclaimed-state=true")


def add_events(weir, half):
    (weir.folder / "in").mkdir(exist_ok=True)
    ids = range(half * HALF, (half + 1) * HALF)
    rows = (f"{i},{i * i % 7},{(i * 37 + i // 5) % 11},s{i % 13}" for i in ids)
    (weir.folder / f"in/.{half}").write_text(lines_of(rows))
    (weir.folder / f"in/.{half}").rename(weir.folder / f"in/{half}.csv")


def events(endless=False):
    return table("events", EVENTS, "in", {"source.monitor-interval": "10 ms"} if endless else {})


def checkpoints(weir):
    done = (path.parent for path in weir.folder.glob("state/job/chk-*/manifest"))
    return sorted(done, key=lambda path: int(path.name[4:]))


def start_endless(weir, sql, *flags):
    """Returns once a checkpoint covers the files that are there."""
    marker = f"/{max(path.name for path in weir.folder.glob('in/*.csv'))}".encode()
    with open(weir.folder / "printed", "a") as printed:
        process = weir.start(
            *("run", "--state-dir", "state", "--set", "execution.checkpointing.interval=20ms"),
            *(*flags, "-e", events(endless=True) + sql),
            stdout=printed,
        )

    def number_that_knows_the_file():
        assert process.poll() is None
        try:
            newest = checkpoints(weir)[-1]
            return marker in (newest / "manifest").read_bytes() and int(newest.name[4:])
        except (IndexError, FileNotFoundError):
            return 0

    first = wait_until(number_that_knows_the_file)
    wait_until(lambda: number_that_knows_the_file() > first + 1)
    return process


def run_first_half(weir, sql, *flags):
    add_events(weir, 0)
    process = start_endless(weir, sql, *flags)
    process.terminate()
    assert process.wait() == 0
    add_events(weir, 1)
    return (weir.folder / "printed").read_text()


def resume(weir, sql, *flags, command="run"):
    return weir(command, "--state-dir", "state", *flags, "-e", events() + sql)


def output(done):
    assert done.returncode == 0, done.stderr
    return done.stdout


def folded(text):
    rows = Counter()
    for line in text.splitlines():
        rows[line[2:]] += 1 if line[0] == "+" else -1
        assert rows[line[2:]] >= 0, line
    return +rows


def undisturbed(weir, sql):
    return folded(output(weir("run", "-e", events() + sql)))


@pytest.mark.parametrize("copies", [(1, 3), (4, 2)])
def test_every_operator_goes_on_at_another_parallelism(weir, copies):
    sql = (FIXTURES / "operators.sql").read_text()
    first, second = (("--set", f"parallelism.default={n}") for n in copies)
    before = run_first_half(weir, sql, *first)
    assert folded(before + output(resume(weir, sql, *second))) == undisturbed(weir, sql)


@pytest.mark.parametrize("backend", ["hashmap", "rocksdb"])
@pytest.mark.parametrize("name", ["checkpoint-1", "checkpoint-1-rocksdb"])
def test_a_checkpoint_of_an_earlier_release_opens_whole(weir, name, backend):
    """WEIR_NEW_FIXTURE=NAME writes a fixture that is not there yet."""
    fixture = FIXTURES / name
    flags = "--set", "parallelism.default=2", "--set", f"state.backend.type={backend}"
    if os.environ.get("WEIR_NEW_FIXTURE") == name and not fixture.exists():
        sql = (FIXTURES / "operators.sql").read_text()
        writer = f"state.backend.type={'rocksdb' if 'rocksdb' in name else 'hashmap'}"
        printed = run_first_half(weir, sql, *flags, "--set", writer)
        shutil.move(weir.folder / "state", fixture / "state")
        (fixture / "printed").write_text(printed)
        (fixture / "job.sql").write_text(sql)
    shutil.copytree(fixture / "state", weir.folder / "state")
    add_events(weir, 0)
    add_events(weir, 1)
    sql, before = ((fixture / part).read_text() for part in ("job.sql", "printed"))
    assert folded(before + output(resume(weir, sql, *flags))) == undisturbed(weir, sql)


def test_a_finished_job_adds_nothing(weir):
    add_events(weir, 0)
    assert output(resume(weir, SUMS))
    again = resume(weir, SUMS)
    assert output(again) == ""
    assert "all its input was read before" in again.stderr


def test_a_leader_is_retracted_whole_though_its_first_sink_took_no_retractions(weir):
    leaders = """SELECT k, id FROM
        (SELECT *, ROW_NUMBER() OVER (PARTITION BY k ORDER BY id / 2 DESC) AS place FROM events)
        WHERE place = 1;"""
    run_first_half(weir, f"{PRINT.replace('print', 'blackhole')} INSERT INTO shown {leaders}")
    printing = f"{PRINT} INSERT INTO shown {leaders}"
    resumed = output(resume(weir, printing)).splitlines()
    whole = output(weir("run", "-e", events() + printing)).splitlines()
    assert resumed[0].startswith("-U")
    assert resumed == whole[-len(resumed) :]


def test_an_edit_keeps_the_state_whose_meaning_is_unchanged(weir):
    before = run_first_half(weir, SUMS)
    edited = f"""{PRINT} CREATE TABLE other (s STRING, n BIGINT) WITH ('connector' = 'blackhole');
        EXECUTE STATEMENT SET BEGIN
        INSERT INTO other SELECT s, COUNT(*) FROM events GROUP BY s;
        INSERT INTO shown SELECT e.k AS renamed, SUM(e.v) AS total FROM events e
            GROUP BY e.k HAVING SUM(e.v) >= 0;
        END;"""
    fates = output(resume(weir, edited, command="check"))
    assert "kept  source events" in fates
    assert "kept  aggregate: by k" in fates
    assert "new   aggregate: by s" in fates
    assert "lost" not in fates
    assert folded(before + output(resume(weir, edited))) == undisturbed(weir, SUMS)


@pytest.mark.parametrize(
    "change", [("SUM(v)", "SUM(v + 1)"), ("SUM(v)", "SUM(id)"), ("GROUP", "WHERE v > 1 GROUP")]
)
def test_state_is_discarded_only_on_the_users_word(weir, change):
    run_first_half(weir, SUMS)
    edited, saved = SUMS.replace(*change), checkpoints(weir)
    assert "lost  aggregate: by k" in output(resume(weir, edited, command="check"))
    refused = resume(weir, edited)
    assert (refused.returncode, refused.stdout) == (1, "")
    assert "state would be lost" in refused.stderr
    assert checkpoints(weir) == saved

    allowed = resume(weir, edited, *LOSE)
    assert "discarding the state of aggregate" in allowed.stderr
    (weir.folder / "in/0.csv").unlink()
    assert folded(output(allowed)) == undisturbed(weir, edited)


def flip_a_byte(path):
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    path.write_bytes(content)


DAMAGES = {
    "state flipped": lambda folder: flip_a_byte(folder / "state"),
    "state cut": lambda folder: os.truncate(folder / "state", 10),
    "state gone": lambda folder: (folder / "state").unlink(),
    "manifest flipped": lambda folder: flip_a_byte(folder / "manifest"),
    "manifest empty": lambda folder: os.truncate(folder / "manifest", 0),
}


@pytest.mark.parametrize("damage", DAMAGES)
def test_a_damaged_checkpoint_gives_way_to_an_older_one(weir, damage):
    before = run_first_half(weir, SUMS, "--set", "execution.checkpointing.num-retained=2")
    older, newest = checkpoints(weir)
    DAMAGES[damage](newest)
    done = resume(weir, SUMS)
    assert f'{newest.name}" is damaged' in done.stderr
    assert f'falling back to "state/job/{older.name}"' in done.stderr
    assert folded(before + output(done)) == undisturbed(weir, SUMS)


def test_a_job_whose_only_checkpoint_is_damaged_does_not_start(weir):
    run_first_half(weir, SUMS)
    flip_a_byte(checkpoints(weir)[0] / "state")
    done = resume(weir, SUMS)
    assert (done.returncode, done.stdout) == (1, "")
    assert "is damaged" in done.stderr


@pytest.mark.parametrize("damage", [DAMAGES["manifest flipped"], shutil.rmtree])
def test_there_is_no_falling_back_past_committed_output(weir, damage):
    sql = table("out", "id BIGINT", "out") + "INSERT INTO out SELECT id FROM events;"
    retained = ("--set", "execution.checkpointing.num-retained=2")
    run_first_half(weir, sql, *retained)
    output(resume(weir, sql, *retained))
    damage(checkpoints(weir)[-1])
    done = resume(weir, sql)
    assert done.returncode == 1
    assert "would repeat committed output" in done.stderr
    assert len(published(weir.folder / "out")) == 2 * HALF


def test_the_state_folder_is_locked(weir):
    add_events(weir, 0)
    first = start_endless(weir, SUMS)
    second = resume(weir, SUMS)
    assert second.returncode == 1
    assert "is locked" in second.stderr
    first.send_signal(signal.SIGKILL)
    first.wait()
    assert output(resume(weir, SUMS)) == ""


def test_the_state_folder_may_be_a_file_url_and_no_other(weir):
    add_events(weir, 0)
    script = f"SET 'state.checkpoints.dir' = 'file://{weir.folder}/kept';" + events() + SUMS
    assert output(weir("run", "-e", script))
    assert (weir.folder / "kept/insert-into_shown/chk-1/manifest").exists()
    assert output(weir("run", "-e", script)) == ""
    refused = weir("run", "--state-dir", "s3://bucket/state", "-e", events() + SUMS)
    assert refused.returncode == 1
    assert '"s3" is not supported' in refused.stderr


def test_a_jobs_name_cannot_lead_out_of_the_state_folder(weir):
    add_events(weir, 0)
    output(resume(weir, SUMS, "--set", "pipeline.name=../x"))
    assert [path.name for path in (weir.folder / "state").iterdir()] == ["%2E.%2Fx"]


WINDOWS = f"""{PRINT} INSERT INTO shown SELECT MIN(id), COUNT(*)
    FROM TUMBLE(TABLE events, DESCRIPTOR(ts), INTERVAL '50' SECOND) GROUP BY window_start, window_end;
"""


def take_savepoint(weir, server, sql, how=""):
    """Returns its path and what the job printed."""
    add_events(weir, 0)
    source = events(endless=True).replace("'in'", f"'{weir.folder}/in'")
    server.rows(
        f"SET 'execution.checkpointing.savepoint-dir' = '{weir.folder}/saved';"
        f"SET 'pipeline.name' = 'j'; {source} {sql}"
    )
    wait_until(lambda: "+I[0, " in server.log())
    (path,) = server.rows(f"STOP JOB 'j' WITH SAVEPOINT {how}")
    add_events(weir, 1)
    server.stop()
    return path, "".join(line for line in server.log().splitlines(True) if line[0] in "+-")


def restore(weir, path, sql, *flags):
    source = events().replace("'in'", f"'{weir.folder}/in'")
    recovery = f"execution.state-recovery.path={path}"
    return weir("run", "--set", recovery, *flags, "-e", source + sql)


def test_a_savepoint_is_restored_any_number_of_times_at_any_parallelism(weir, server):
    path, before = take_savepoint(weir, server, WINDOWS)
    assert before == "+I[0, 50]\n"
    for copies in 1, 5:
        after = output(restore(weir, path, WINDOWS, "--set", f"parallelism.default={copies}"))
        assert folded(before + after) == undisturbed(weir, WINDOWS)


def test_a_job_goes_on_from_its_own_checkpoints_and_not_its_savepoint_again(weir, server):
    path, _ = take_savepoint(weir, server, WINDOWS)
    assert output(restore(weir, path, WINDOWS, "--state-dir", "state"))
    assert output(restore(weir, path, WINDOWS, "--state-dir", "state")) == ""


def test_a_drain_closes_the_open_windows(weir, server):
    path, before = take_savepoint(weir, server, WINDOWS, "WITH DRAIN")
    assert before == "+I[0, 50]\n+I[50, 10]\n"
    assert output(restore(weir, path, WINDOWS)) == "+I[60, 40]\n+I[100, 20]\n"


def test_a_missing_savepoint_is_named(weir):
    add_events(weir, 0)
    done = restore(weir, "nowhere", SUMS)
    assert done.returncode == 1
    assert 'no savepoint or checkpoint at "nowhere"' in done.stderr


def restarting(*settings):
    flags = (word for setting in settings for word in ("--set", f"restart-strategy.{setting}"))
    return ["run", "--state-dir", "state", *flags, "-e", events() + SUMS]


@pytest.mark.parametrize(
    ("settings", "waits"),
    [
        ([], []),
        (["type=fixed-delay", "fixed-delay.attempts=2", "fixed-delay.delay=3ms"], [3, 3]),
        (["type=failure-rate", "failure-rate.delay=2ms"], [2]),
        (
            [
                "type=exponential-delay",
                "exponential-delay.initial-backoff=2ms",
                "exponential-delay.max-backoff=20ms",
                "exponential-delay.backoff-multiplier=3",
                "exponential-delay.jitter-factor=0",
                "exponential-delay.attempts-before-reset-backoff=4",
            ],
            [2, 6, 18, 20],
        ),
    ],
)
def test_a_failed_job_restarts_as_its_strategy_says(weir, settings, waits):
    add_events(weir, 0)
    (weir.folder / "in/bad.csv").write_text("not a row\n")
    done = weir(*restarting(*settings))
    assert done.returncode == 1
    notices = (line for line in done.stderr.splitlines() if "restarting in" in line)
    assert [int(line.split()[-2]) for line in notices] == waits


def test_a_restarted_job_ends_well_once_the_fault_is_gone(weir):
    add_events(weir, 0)
    (weir.folder / "in/0.bad").write_text("not a row\n")
    process = weir.start(
        *restarting("type=exponential-delay", "exponential-delay.initial-backoff=10ms"),
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
    )
    assert "restarting in" in process.stderr.readline()
    (weir.folder / "in/0.bad").unlink()
    printed, _ = process.communicate()
    assert process.returncode == 0
    assert folded(printed) == undisturbed(weir, SUMS)
