"""Folders, configuration and the hooks."""

import gzip
import os
import shutil
import subprocess
import sys
import zipfile
from unittest import mock

import pytest

from benchlint.config import shortest_path
from benchlint.reading import shelf
from support import GOOD_JSON, RECORDS, ROOT, cli, cli_json, needs_git, process, put, put_examples, text_of

BAD = '[{"question_id": "1", "answer": "yes"}]'
LOOKALIKES = {
    "package.json": '{"name": "demo"}',
    "id2label.json": '{"0": "yes"}',
    "prompts.jsonl": '{"question_id": "a1", "text": "On?"}',
    "log.json": '[{"question_id": "a1", "answer": "yes", "image": "a.png"}]',
    "train.json": '[{"image": "cat.png", "answer": 2}]',
    "loss.txt": "epoch 0.5 1\r\n",
    "labels.txt": ("img" + " 0 1" * 10 + "\r\n") * 2,
    "labels.csv": "img" + ",0,1" * 12 + "\n",
    "features.txt": "img" + " 0.5 0.25" * 12 + "\r\n",
    "patients.txt": "id age" + "".join(f" has_{name}" for name in "abcdefghijklmnopqrs") + "\np1 34" + " 1" * 19 + "\n",
    "sparse.csv": "x,0.5" + ",0.0" * 29 + "\n",
    "words.txt": "31336" + " 0" * 30 + " Neural_Networks\r\n",
    "weights.bin": bytes(range(256)),
    "broken.gz": b"\x1f\x8bxx",
    "empty.json": "",
}


def checked(arguments):
    return {file["path"]: file["counts"] for file in cli_json(f"check {arguments}")["files"]}


def test_a_folder_is_searched_for_what_begins_like_a_run():
    runs = {
        "cut.json": GOOD_JSON[:60],
        "deep/utf16.json": GOOD_JSON.encode("utf-16"),
        "run.csv": "question_id,answer\n1,yes\n",
        "run.json.gz": gzip.compress(BAD.encode()),
        "vizwiz.csv": "image,answer\nVizWiz_val_00000000.jpg,yes\n",
        "gqa.json": '[{"questionId": 1, "prediction": "yes"}]',
        "swapped.txt": "a" + " 1 0.5" * 10,
        "unscored.txt": "a" + " 0 1" * 95,
        "run.res": "a" + " 0.5 1" * 10 + " nan 0\n",
    }
    hidden = {".cache/run.json": BAD, "env/run.json": BAD, "env/pyvenv.cfg": ""}
    for name, content in (runs | LOOKALIKES | hidden).items():
        put(name, content)
    assert sorted(checked(".")) == sorted(runs)
    assert checked(f"--only-runs --fix {' '.join(LOOKALIKES)}") == {}
    assert cli("check package.json").code == 1


def test_a_folder_without_runs_says_so():
    assert cli("check .") == (0, "No runs found, so nothing was checked.\n", "")


def test_a_file_name_from_a_hook_may_begin_with_a_dash():
    assert process(f"check --only-runs {put('-x.json', BAD)}").out.startswith("-x.json:1:18: error[id-type]")


def test_configuration_is_relative_to_its_file_and_flags_win(monkeypatch):
    put_examples()
    put(
        "benchlint.toml",
        'ignore = ["answer-style"]\nexclude = ["old"]\n'
        '[[runs]]\nfiles = ["out/**/*.json"]\nquestions = "truth.json"\nanswer-key = "text"\n',
    )
    put("out/a/run.json", [{"question_id": 1, "text": "Yes"}])
    put("out/old/run.json", BAD)
    put("out/pyproject.toml", '[project]\nname = "says nothing of the linter"\n')
    monkeypatch.chdir("out")
    assert checked(".") == {"a/run.json": {"missing-id": 2}}
    assert checked("a --ignore missing-id") == {"a/run.json": {"answer-style": 1}}
    assert checked("a --select answer-style") == {"a/run.json": {"answer-style": 1}}
    assert cli_json("score a/run.json --truth ../truth.json --partial")["accuracy"] == 100


@pytest.mark.parametrize(
    ("table", "reason"),
    [
        ('ignroe = ["encoding"]', 'unknown key "ignroe"; did you mean "ignore"?'),
        ('select = ["encodin"]', 'unknown rule "encodin"; did you mean "encoding"?'),
        ('runs = [{files = ["*"], answer_key = "a"}]', 'did you mean "answer-key"?'),
        ('runs = [{files = ["*"], split = "vqa2-tst"}]', 'did you mean "vqa2-test"?'),
        ('runs = [{split = "vqa2-val"}]', "runs.files: field required"),
        ('strict = "yes"', "strict: input should be a valid boolean"),
        ("strict = ", "line 2"),
    ],
)
def test_a_wrong_configuration_exits_2(table, reason):
    put("pyproject.toml", f"[tool.benchlint]\n{table}\n")
    done = cli(f"check {put('run.json', GOOD_JSON)}")
    assert (done.code, done.err.startswith("error: pyproject.toml: "), reason in done.err) == (2, True, True)


def test_ignoring_a_rule_never_lets_a_broken_run_be_used():
    put_examples()
    put("benchlint.toml", 'ignore = ["conflicting-id"]')
    put("run.json", [*RECORDS, {"question_id": 1, "answer": "no"}])
    commands = ("check run.json", "score run.json --truth truth.json", "convert run.json -o a.csv")
    assert [cli(command).code for command in commands] == [0, 1, 1]


def test_runs_that_are_configured_differently_are_not_compared_as_if_alike():
    put_examples()
    put("benchlint.toml", '[[runs]]\nfiles = ["good.txt"]\nconcepts = "concepts.txt"\n')
    done = cli(f"compare good.txt {put('other.txt', text_of('good.txt'))} --truth truth.txt")
    assert (done.code, "different values of concepts" in done.err) == (2, True)


def test_a_reference_is_loaded_once():
    put_examples()
    with mock.patch.object(shelf, "read_reference", side_effect=shelf.read_reference) as reading:
        assert cli(f"check good.json {put('b.json', GOOD_JSON)} --questions truth.json").code == 0
        assert cli("compare good.json b.json --truth truth.json").code == 0
    assert reading.call_count == 2


def test_the_seventh_run_for_a_split_is_one_too_many():
    for number in range(7):
        put(f"runs/{number}.txt", "a" + " 0.5 1" * 95)
    counts = checked(
        f"runs --submission --ids {put('ids.txt', 'a')} --concepts {put('names', list(map(str, range(95))))}"
    )
    assert list(counts.values()) == [{}] * 6 + [{"run-quota": 1}]


def git(*arguments):
    subprocess.run(["git", "-c", "user.name=test", "-c", "user.email=test@example.com", *arguments], check=True)


@needs_git
def test_the_hooks_under_the_real_pre_commit(tmp_path, monkeypatch):
    # A repository of its own holds the sources as they are now, committed or not.
    for name in ("formats", "cli"):
        shutil.copytree(ROOT / name, f"source/{name}", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", ".pre-commit-hooks.yaml"):
        shutil.copy(ROOT / name, "source")
    for variable in [name for name in os.environ if name in ("GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE")]:
        monkeypatch.delenv(variable)
    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path / "cache"))
    for step in (["init", "-q"], ["add", "."], ["commit", "-qm", "sources"], ["tag", "v0"]):
        git("-C", "source", *step)
    hooks = [{"repo": str(tmp_path / "source"), "rev": "v0", "hooks": [{"id": "benchlint"}, {"id": "benchlint-fix"}]}]
    others = {name: content for name, content in LOOKALIKES.items() if isinstance(content, str)}
    for name, content in {
        ".pre-commit-config.yaml": {"repos": hooks},
        "run.json": BAD.replace("yes", "Yes"),
        **others,
    }.items():
        put(f"lab/{name}", content)
    monkeypatch.chdir("lab")
    git("init", "-q")

    def hook(name):
        git("add", ".")
        done = subprocess.run(
            [sys.executable, "-m", "pre_commit", "run", name], capture_output=True, text=True, check=False
        )
        return done.returncode, done.stdout

    code, output = hook("benchlint")
    assert (code, "run.json:1:18: error[id-type]" in output) == (1, True), output
    assert hook("benchlint-fix")[0] == 1
    assert text_of("run.json") == '[{"question_id": 1, "answer": "Yes"}]'
    code, output = hook("benchlint")
    assert (code, "warning[answer-style]" in output) == (0, True)
    assert {name: text_of(name) for name in others} == others

    declaration = '[benchmarks.xray]\nlike = "choice"\nid = "uid"\n'
    put("benchlint.toml", declaration + '[[runs]]\nfiles = ["xray/*"]\nbenchmark = "xray"\nquestions = "ids.jsonl"\n')
    put("ids.jsonl", {"uid": "a"}), put("xray/run.json", [{"uid": "b", "answer": "A"}])
    code, output = hook("benchlint")
    assert (code, "xray/run.json:1:10: error[unknown-id]" in output) == (1, True), output


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("pairs.csv", "p0" + ",0.5,0" * 10 + "\n"),
        ("counts.txt", "p0" + " 7 0" * 10 + "\r\n"),
        ("data.jsonl", '{"question_id": "1", "answer": "%s", "image": "a.png"}\n' % ("x" * 70_000)),
        ("spaces.json", " " * 70_000 + "x"),
    ],
    ids=lambda value: value[:10],
)
def test_the_hook_rewrites_only_what_is_certainly_a_run(name, content):
    cli(f"check --only-runs --fix {put(name, content)}")
    assert text_of(name) == content


@pytest.mark.parametrize(
    "glob", ["out/*/*.{json,jsonl}", "**.json", "out/**", "{**/out/a/run.json,x}", "{x,out/**}", "./out/[a-c]/r?n.json"]
)
def test_globs(glob):
    put("benchlint.toml", f'exclude = ["run[9-1]"]\n[[runs]]\nfiles = ["{glob}"]\nsplit = "okvqa-val"\n')
    assert checked(put("out/a/run.json", GOOD_JSON)) == {"out/a/run.json": {"record-count": 1}}


def test_an_entry_that_matches_nothing_is_named():
    put("benchlint.toml", '[[runs]]\nfiles = ["reslts/*.json"]\n'), put("results/run.json", GOOD_JSON)
    assert (cli("check .").code, "reslts" in cli("check .").err, cli("check . --strict").code) == (0, True, 2)
    assert cli("check results --strict")[::2] == (0, "")


def test_a_pyproject_whose_tool_is_no_table():
    put("pyproject.toml", 'tool = "benchlint"')
    assert cli(f"check {put('run.json', GOOD_JSON)}").code == 0


def test_options_for_both_kinds_of_run_serve_each_its_own():
    put_examples()
    assert cli("check good.json good.txt --questions truth.json --ids ids.txt").code == 0
    assert cli(f"check good.json {put('b.json', GOOD_JSON)} --ids ids.txt").code == 2
    put("benchlint.toml", '[[runs]]\nfiles = ["good.*"]\nquestions = "truth.json"\nconcepts = "concepts.txt"\n')
    assert [cli(it).code for it in ("check good.json", "check good.txt", "convert good.json -o a.csv")] == [0, 0, 0]


def test_the_fixed_file_passes_under_a_configured_encoding():
    put("benchlint.toml", '[[runs]]\nfiles = ["a.json"]\nencoding = "cp1252"\n')
    put("a.json", '[{"question_id": 1, "answer": "é”"}]'.encode("cp1252"))
    assert [cli("check --only-runs --fix a.json").code for _ in range(2)] == [0, 0]
    assert "é”" in text_of("a.json")


def test_a_configured_reference_on_another_drive():
    with mock.patch("os.path.relpath", side_effect=ValueError("path is on mount 'D:'")):
        assert shortest_path("D:/data/questions.json") == "D:/data/questions.json"


def test_a_files_configuration_holds_for_its_members():
    put("benchlint.toml", '[[runs]]\nfiles = ["*.zip"]\nsplit = "okvqa-val"\n')
    with zipfile.ZipFile("runs.zip", "w") as archive:
        archive.writestr("in/run.json", GOOD_JSON)
    assert list(checked("runs.zip::in/run.json").values()) == [{"record-count": 1}]


@pytest.mark.parametrize(("text", "code"), [("# é\n", 0), ("# é\n[tool.benchlint]\n", 2)])
def test_a_pyproject_in_another_encoding_matters_only_if_it_is_ours(text, code):
    put("pyproject.toml", text.encode("latin-1"))
    assert cli(f"check {put('run.json', GOOD_JSON)}").code == code
