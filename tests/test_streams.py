"""Standard streams, terminals and odd file names."""

import os
import shlex
import subprocess
import sys

import pytest

from support import COMMAND, cli, put, put_examples, text_of

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs a POSIX shell, terminals and file names")
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs /proc, or file names that are not UTF-8")


@pytest.fixture(autouse=True)
def _examples(_empty_folder):
    put_examples()


def shell(arguments):
    """Run a command line with redirections."""
    return subprocess.run(f"{shlex.join(COMMAND)} {arguments}", shell=True, capture_output=True, text=True, timeout=60)


@pytest.mark.parametrize(
    "target",
    [
        "/dev/stdout >>",
        "/dev/stderr 2>>",
        "/dev/fd/7 7>>",
        "link >>",
        pytest.param("/proc/self/fd/1 >>", marks=linux_only),
    ],
)
def test_a_named_descriptor_appends(target):
    put("all.jsonl", "earlier\n")
    os.symlink("/dev/stdout", "link")
    assert shell(f"convert good.json --to jsonl -o {target} all.jsonl").returncode == 0
    assert text_of("all.jsonl").startswith("earlier\n" + cli("convert good.json --to jsonl -o -").out)


def test_a_descriptor_that_is_open_for_reading_is_not_written():
    put("other.txt", "kept")
    done = shell("convert good.json --to jsonl -o /dev/stdin < other.txt")
    assert (done.returncode, text_of("other.txt")) == (2, "kept")
