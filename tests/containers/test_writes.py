"""Writes are atomic, under real failures."""

import errno
import json
import os
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

import pytest

import benchlint
from support import RECORDS, cli, process, put, text_of

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals, limits, modes or links")
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="only Linux has leases")

LINE = '{"question_id": "1", "answer": "yes"}\n'
LATE_LINE = '{"question_id": 2, "answer": "no"}\n'
BROKEN = [{"question_id": str(key), "answer": "yes"} for key in range(2000)]
WRITE_AND_WAIT = """
import time
from benchlint.containers import writer
from benchlint_cli.main import main

def stalling(run, lines):
    yield b"x" * 100_000
    print("writing", flush=True)
    for _ in range(6000):  # in short naps, as a signal that comes just before one waits for its end
        time.sleep(0.01)

writer._json_chunks = stalling
main()
"""
BREAK_THE_LEASE = """
import contextlib, fcntl, os
from benchlint_cli.main import main

real = fcntl.fcntl

def contested(descriptor, command, argument=0):
    result = real(descriptor, command, argument)
    if (command, argument) == (fcntl.F_SETLEASE, fcntl.F_RDLCK):
        with contextlib.suppress(BlockingIOError):
            os.open("run.jsonl", os.O_WRONLY | os.O_NONBLOCK)
    return result

fcntl.fcntl = contested
main()
"""


@posix_only
@pytest.mark.parametrize(
    ("command", "target"), [("check run.json --fix", "run.json"), ("convert run.json -o old.csv", "old.csv")]
)
def test_running_out_of_room_leaves_the_old_file(command, target):
    import resource

    put("run.json", BROKEN), put("old.csv", "old")
    before = text_of(target)
    done = process(command, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096)))
    assert (done.code, done.err) == (2, f"error: cannot write {target}: file too large\n")
    assert (text_of(target), sorted(os.listdir())) == (before, ["old.csv", "run.json"])


@contextmanager
def stalled_write(number, inherited_handler):
    def inherit():
        if number != signal.SIGKILL:
            signal.signal(number, inherited_handler)

    command = [sys.executable, "-c", WRITE_AND_WAIT, "convert", "run.json", "-o", "old.json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, preexec_fn=inherit) as child:
        assert child.stdout.readline() == b"writing\n"
        yield child


@posix_only
def test_a_hangup_stays_ignored_under_nohup():
    put("run.json", RECORDS)
    with stalled_write(signal.SIGHUP, signal.SIG_IGN) as child:
        child.send_signal(signal.SIGHUP)
        child.send_signal(signal.SIGTERM)
        assert child.wait(20) == 128 + signal.SIGTERM


@posix_only
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGUSR1", "SIGXCPU", "SIGKILL"])
def test_a_signal_in_mid_write_leaves_the_old_file(name):
    sent = signal.Signals[name]
    code = -sent if name == "SIGKILL" else 128 + sent
    put("run.json", RECORDS), put("old.json", "old")
    with stalled_write(sent, signal.SIG_DFL) as child:
        child.send_signal(sent)
        assert child.wait(20) == code
    assert text_of("old.json") == "old"
    assert sent == signal.SIGKILL or sorted(os.listdir()) == ["old.json", "run.json"]


@posix_only
def test_mode_and_symlink_stay():
    os.chmod(put("store/run.json", BROKEN), 0o640)
    os.symlink("store/run.json", "link.json")
    assert cli("check link.json --fix").code == 0
    assert (os.path.islink("link.json"), os.stat("link.json").st_mode & 0o777) == (True, 0o640)
    assert text_of("store/run.json").startswith('[{"question_id": 0,')


@posix_only
@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_an_input_is_never_the_output_under_any_name(link):
    link(put("run.json", RECORDS), "other.json")
    with pytest.raises(benchlint.UsageError, match="one of the inputs"):
        benchlint.convert("run.json", "other.json")
    with pytest.raises(benchlint.UsageError, match="one of the inputs"):
        benchlint.convert(RECORDS, "other.json", questions="run.json")
    assert "one of the inputs" in cli("score run.json --truth t.json --per-item other.json").err


def assert_fix_refused(reason, content):
    done = cli("check run.jsonl --fix")
    assert (done.code, done.out) == (2, "")
    assert reason in done.err
    assert (text_of("run.jsonl"), os.listdir()) == (content, ["run.jsonl"])


def while_the_draft_is_written(monkeypatch, action):
    fsync = os.fsync

    def interrupted(descriptor):
        action()
        fsync(descriptor)

    monkeypatch.setattr(os, "fsync", interrupted)


@pytest.mark.parametrize("wrong", [LINE.replace('"1"', "7"), LINE.replace('"1"', "1").replace("yes", "no"), "{"])
def test_a_fix_that_reads_back_as_another_run_is_refused(wrong, monkeypatch):
    put("run.jsonl", LINE)
    monkeypatch.setattr("benchlint.jobs.fix.apply_edits", mock.Mock(return_value=wrong.encode()))
    assert_fix_refused("does not read back as the same run", LINE)


@pytest.mark.parametrize("command", ["check run.jsonl --fix", "convert good.json -o run.jsonl"])
def test_a_read_only_file_is_refused_even_for_root(command):
    put("good.json", RECORDS)
    os.chmod(put("run.jsonl", LINE), 0o444)
    assert cli(command) == (2, "", "error: cannot write run.jsonl: the file is read-only\n")
    assert text_of("run.jsonl") == LINE


def test_a_record_that_is_appended_during_the_fix_stays(monkeypatch):
    def append():
        with open("run.jsonl", "ab") as file:
            file.write(LATE_LINE.encode())

    put("run.jsonl", LINE)
    while_the_draft_is_written(monkeypatch, append)
    assert_fix_refused("changed while it was being fixed", LINE + LATE_LINE)


def test_a_file_that_is_swapped_for_one_of_equal_size_and_age_stays(monkeypatch):
    other = LINE.replace("yes", "red")

    def swap():
        old = os.stat("run.jsonl")
        os.utime(put("other", other), ns=(old.st_atime_ns, old.st_mtime_ns))
        os.replace("other", "run.jsonl")

    put("run.jsonl", LINE)
    while_the_draft_is_written(monkeypatch, swap)
    assert_fix_refused("changed while it was being fixed", other)


def test_a_file_that_is_removed_during_the_fix_does_not_come_back(monkeypatch):
    while_the_draft_is_written(monkeypatch, Path(put("run.jsonl", LINE)).unlink)
    assert "changed while it was being fixed" in cli("check run.jsonl --fix").err
    assert os.listdir() == []


@linux_only
def test_a_file_that_a_job_holds_open_for_writing_is_refused():
    with open(put("run.jsonl", LINE), "a") as job:
        assert_fix_refused("is open for writing", LINE)
        assert "+" in cli("check run.jsonl --diff").out
        job.write(LATE_LINE)
    assert text_of("run.jsonl") == LINE + LATE_LINE
    with open("run.jsonl"):  # a reader loses nothing
        assert cli("check run.jsonl --fix").code == 0


@linux_only
@pytest.mark.parametrize("reason", [errno.EACCES, errno.EINVAL, errno.ENOLCK])
def test_a_lease_that_cannot_be_asked_for_does_not_block_the_fix(reason):
    with mock.patch("fcntl.fcntl", side_effect=OSError(reason, os.strerror(reason))):
        assert cli(f"check {put('run.jsonl', LINE)} --fix").code == 0
    assert json.loads(text_of("run.jsonl"))["question_id"] == 1


@linux_only
@pytest.mark.parametrize(("file_system", "code"), [("nfs4", 0), ("cifs", 0), ("ext4", 2)])
def test_a_network_file_system_denies_leases_with_no_writer_in_sight(file_system, code, monkeypatch):
    device = os.stat(put("run.jsonl", LINE)).st_dev
    mount = f"36 35 {os.major(device)}:{os.minor(device)} / /data rw shared:1 - {file_system} store rw\n"
    monkeypatch.setattr("benchlint.containers.output.MOUNT_TABLE", put("mounts", mount))
    with mock.patch("fcntl.fcntl", side_effect=BlockingIOError):
        assert cli("check run.jsonl --fix").code == code


@linux_only
def test_a_writer_that_breaks_the_lease_does_not_kill_the_process():
    put("run.jsonl", LINE)
    command = [sys.executable, "-c", BREAK_THE_LEASE, "check", "run.jsonl", "--fix"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert (done.returncode, "is open for writing" in done.stderr) == (2, True)
    assert (text_of("run.jsonl"), os.listdir()) == (LINE, ["run.jsonl"])
