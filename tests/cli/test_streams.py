"""Standard streams, terminals and odd file names."""

import os
import shlex
import shutil
import subprocess
import sys
from contextlib import suppress
from functools import partial

import orjson
import pandas as pd
import pytest

from support import COMMAND, cli, process, put, put_examples, records, text_of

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


@pytest.mark.parametrize(
    "arguments",
    [
        "check good.json",
        "check good.json --output-format sarif",
        "convert good.json -o -",
        "score good.json --truth truth.json --per-item -",
        "--help",
    ],
)
def test_output_for_a_closed_stdout_is_an_error(arguments):
    done = shell(f"{arguments} >&-")
    assert (done.returncode, done.stderr) == (2, "error: cannot write to stdout: it is closed\n")


def test_input_from_a_closed_stdin_is_an_error():
    done = shell("check good.json - <&-")
    assert (done.returncode, done.stderr) == (2, "error: cannot read <stdin>: bad file descriptor\n")


def test_a_job_that_needs_no_standard_stream_runs_without_them():
    assert shell("convert good.json -o out.csv <&- >&- 2>&-").returncode == 0
    assert text_of("out.csv") == cli("convert good.json -o - --to csv").out


@pytest.mark.parametrize(("name", "code"), [("good.json", 0), ("nowhere.json", 2)])
def test_a_closed_stderr_changes_neither_exit_code_nor_stdout(name, code):
    done = shell(f"check {name} 2>&-")
    assert (done.returncode, done.stdout) == (code, cli(f"check {name}").out)


def test_a_failure_that_nobody_listens_to_still_exits_2():
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*COMMAND, "rule", "no-such-rule"], stderr=writer, timeout=60)
    os.close(writer)
    assert done.returncode == 2


ODD_NAME, SHOWN_NAME = "caf\udce9.json", "caf\\udce9.json"
COMPARE_ODD = f"compare good.json {ODD_NAME} --truth truth.json"


@linux_only
@pytest.mark.parametrize(
    "arguments",
    [
        *(f"check {ODD_NAME} --output-format {name}" for name in ("full", "concise", "github", "json", "sarif")),
        *(f"{COMPARE_ODD} --output-format {name}" for name in ("table", "markdown", "json")),
        f"{COMPARE_ODD} --per-item -",
        f"check {ODD_NAME} --fix --unsafe-fixes",
        f"check no-{ODD_NAME} --output-format sarif",
    ],
)
def test_a_name_that_is_not_utf8_is_shown_with_escapes(arguments):
    put(ODD_NAME, records("Yes", "2", "t-shirt"))
    done = cli(arguments)
    assert "internal fault" not in done.err
    assert "udce9" in done.out or "caf%E9.json" in done.out
    if done.out.startswith("{"):
        orjson.loads(done.out)  # unlike json, it refuses half a surrogate pair


@linux_only
@pytest.mark.parametrize(
    ("name", "read"),
    [("a.csv", pd.read_csv), ("a.json", pd.read_json), ("a.xlsx", partial(pd.read_excel, engine="openpyxl"))],
)
def test_a_name_that_is_not_utf8_in_a_per_item_file(name, read):
    put(ODD_NAME, text_of("good.json"))
    assert cli(f"{COMPARE_ODD} --per-item {name}").code == 0
    assert set(read(name)["run"]) == {"good.json", SHOWN_NAME}


@linux_only
@pytest.mark.parametrize(
    "arguments",
    [f"{COMPARE_ODD} --plot \udce9.svg", f"{COMPARE_ODD} --plot a.png", f"convert good.json -o {ODD_NAME}.zip"],
)
def test_a_name_that_is_not_utf8_in_a_plot_or_an_archive(arguments):
    put(ODD_NAME, text_of("good.json"))
    assert cli(arguments).code == 0


@pytest.mark.parametrize("tool", ["patch -p0 --batch", "git apply -p0"])
@pytest.mark.parametrize(
    "name",
    [
        "my run.json",
        "old runs/run 2020-01-01 10:00:00",
        " edges.json ",
        '"quoted".json',
        "back\\slash.json",
        "tab\tand\nline\x1b.json",
        "猫.json",
        pytest.param(ODD_NAME, marks=linux_only),
    ],
)
def test_a_diff_applies_whatever_the_name(name, tool):
    if not shutil.which(tool.split()[0]):
        pytest.skip("the program is not installed")
    if sys.platform != "linux" and tool.startswith("patch") and name not in ("my run.json", "猫.json"):
        pytest.skip("only GNU patch is known to read quoted names")
    put(name, '[{"question_id": "1", "answer": "yes"}]\n')
    diff = cli(f"check {shlex.quote(name)} --diff").out
    subprocess.run(tool.split(), input=diff.encode(), check=True, timeout=60)
    assert text_of(name) == '[{"question_id": 1, "answer": "yes"}]\n'


def on_terminal(arguments):
    """The exit code, and all that reaches a terminal of the command's own. {tty} stands for its path."""
    import fcntl
    import termios

    screen, terminal = os.openpty()

    def control():
        fcntl.ioctl(1, termios.TIOCSCTTY, 0)

    command = COMMAND + arguments.format(tty=os.ttyname(terminal)).split()
    streams = {"stdout": terminal, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, start_new_session=True, preexec_fn=control, **streams) as child:
        os.close(terminal)
        shown = b""
        with suppress(OSError):  # Linux ends a terminal's output with an error
            while chunk := os.read(screen, 4096):
                shown += chunk
    os.close(screen)
    return child.returncode, shown


@pytest.mark.parametrize(
    "arguments",
    [
        "score run.json --truth truth.json --per-item -",
        "convert run.json --to csv -o -",
        "convert run.json --to csv -o /dev/stdout",
        "convert run.json --to csv -o /dev/tty",
        "convert run.json --to csv -o {tty}",
    ],
)
def test_a_terminal_gets_escapes_for_control_characters(arguments):
    put("run.json", records("猫\x1b]0;title\x07", "\x9b2J\u202e", "a\rb"))
    code, shown = on_terminal(arguments)
    assert code == 0
    for text in ('"猫\\x1b]0;title\\x07"', '"\\x9b2J\\u202e"', '"a\\rb"'):
        assert text.encode() in shown
    assert (b"\x1b]" in shown, shown.count(b"\n")) == (False, 4)


@pytest.mark.parametrize("target", ["-", "/dev/stdout", "/dev/tty"])
def test_a_terminal_gets_no_workbook(target):
    assert on_terminal(f"convert good.json --to xlsx -o {target}") == (2, b"")


@pytest.mark.parametrize("target", ["-", "/dev/stdout"])
def test_a_pipe_gets_control_characters_as_they_are(target):
    put("run.json", records("\x1b[2J\u202e"))
    assert process(f"convert run.json --to csv -o {target}").out == '"question_id","answer"\n1,"\x1b[2J\u202e"\n'
