"""Writes are atomic, under real failures."""

import os
import resource
import signal
import subprocess
import sys

import pytest

import benchlint
from support import RECORDS, cli, process, put, text_of

BROKEN = [{"question_id": str(key), "answer": "yes"} for key in range(2000)]
WRITE_AND_WAIT = """
import time
from benchlint.vqa import writer
from benchlint_cli.main import main

def stalling(run, lines):
    yield b"x" * 100_000
    print("writing", flush=True)
    for _ in range(6000):  # in short naps, as a signal that comes just before one waits for its end
        time.sleep(0.01)

writer.json_chunks = stalling
main()
"""


@pytest.mark.parametrize(
    ("command", "target"), [("check run.json --fix", "run.json"), ("convert run.json -o old.csv", "old.csv")]
)
def test_running_out_of_room_leaves_the_old_file(command, target):
    put("run.json", BROKEN), put("old.csv", "old")
    before = text_of(target)
    done = process(command, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096)))
    assert (done.code, done.err) == (2, f"error: cannot write {target}: file too large\n")
    assert (text_of(target), sorted(os.listdir())) == (before, ["old.csv", "run.json"])


@pytest.mark.parametrize(("sent", "code"), [(signal.SIGINT, 130), (signal.SIGTERM, 143), (signal.SIGKILL, -9)])
def test_a_signal_in_mid_write_leaves_the_old_file(sent, code):
    put("run.json", RECORDS), put("old.json", "old")
    with subprocess.Popen(
        [sys.executable, "-c", WRITE_AND_WAIT, "convert", "run.json", "-o", "old.json"],
        stdout=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as child:
        assert child.stdout.readline() == b"writing\n"
        child.send_signal(sent)
        assert child.wait(20) == code
    assert text_of("old.json") == "old"
    assert sent == signal.SIGKILL or sorted(os.listdir()) == ["old.json", "run.json"]


def test_mode_and_symlink_stay():
    os.chmod(put("store/run.json", BROKEN), 0o640)
    os.symlink("store/run.json", "link.json")
    assert cli("check link.json --fix").code == 0
    assert (os.path.islink("link.json"), os.stat("link.json").st_mode & 0o777) == (True, 0o640)
    assert text_of("store/run.json").startswith('[{"question_id": 0,')


@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_an_input_is_never_the_output_under_any_name(link):
    link(put("run.json", RECORDS), "other.json")
    with pytest.raises(benchlint.UsageError, match="one of the inputs"):
        benchlint.convert("run.json", "other.json")
    with pytest.raises(benchlint.UsageError, match="one of the inputs"):
        benchlint.convert(RECORDS, "other.json", questions="run.json")
    assert "one of the inputs" in cli("score run.json --truth t.json --per-item other.json").err
