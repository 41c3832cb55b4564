"""The command's exit codes and output formats."""

import json
import os
import subprocess
from xml.etree import ElementTree

import jsonschema
import pandas as pd
import pytest

import benchlint
from benchlint.rules.catalog import RULES
from benchlint_cli.parser import COMMANDS
from support import COMMAND, GOOD_JSON, RECORDS, ROOT, cli, cli_json, process, put, put_examples, records, text_of

SCORE_LINES = "good.txt --truth truth.txt --concepts concepts.txt"
NASTY = "[/INST] :100: \x1b[2J\u202e %0A\n::error::x ##[error]y"


@pytest.fixture(autouse=True)
def _examples(_empty_folder):
    put_examples()


def test_a_finding_has_place_excerpt_cause_and_remedy():
    put("run.json", '[\n{"answer": "猫", "question_id": "2"}]')
    assert cli("check run.json") == (
        1,
        'run.json:2:32: error[id-type] question_id is the string "2"; it must be an integer\n'
        '  | ...wer": "猫", "question_id": "2"}]\n'
        "  |                               ^^^\n"
        "  Write the id as the questions file has it. `benchlint check --fix` does that.\n"
        "\n"
        "Checked 1 file (1 record of vqa): 1 error.\n"
        "ids not checked: pass --questions or --split\n",
        "",
    )


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        ("check nowhere.json", "cannot read nowhere.json: no such file"),
        ("check good.json --split vqa2-tset", 'did you mean "vqa2-test"'),
        ("check good.json --ignore unkown-key", 'did you mean "unknown-key"'),
        ("check good.txt --split vqa2-val", "--split vqa2-val does not apply to good.txt"),
        ("check good.json --encoding klingon", "unknown encoding"),
        ("check good.json --questions good.json", "looks like a run"),
        ("check good.txt --concepts concepts.txt --split imageclef2013-test", "has 116"),
        ("score truth.json --truth good.json", "wrong way round"),
        ("score truth.txt --truth good.txt --concepts concepts.txt", "wrong way round"),
        ("score good.json --truth '*.parquet'", "matches no file"),
        ("score good.json --truth truth.json --plot a.pdf", ".png or .svg"),
        ("compare good.json --truth truth.json", "two or more"),
        ("compare good.json good.txt --truth truth.json", "has no id"),
        ("convert good.json --split imageclef2013-test -o out.json", "--split imageclef2013-test does not apply"),
        ("convert good.json --ids ids.txt -o out.json", "--ids does not apply"),
        ("score good.json --truth truth.json --seen concepts.txt", "--seen does not apply"),
        ("score good.json --truth truth.json --ties random", "--ties does not apply"),
        (f"score {SCORE_LINES} --protocol bogus", "--protocol does not apply"),
        (f"score {SCORE_LINES} --concepts ids.txt", "--concepts takes one file"),
        ("check good.txt --benchmark vqa", "which VQA does not take"),
        ("schema imageclef --split imageclef2013-tset", "did you mean"),
        ("schema vqa --concepts concepts.txt", "--concepts does not apply"),
        ("convert good.json -o out.dat", "pass --to"),
        ("convert good.json -o no/out.csv", "cannot write no/out.csv"),
        ("convert good.json -o out.csv --top-k 1", "--top-k does not apply"),
        ("rule answer-stile", 'did you mean "answer-style"'),
    ],
)
def test_what_cannot_be_done_gets_one_line_and_exit_code_2(arguments, reason):
    code, out, err = cli(arguments)
    assert (code, out, err.count("\n")) == (2, "", 1)
    assert reason in err


def test_an_unreadable_path_does_not_hide_the_other_files():
    code, out, _ = cli("check nowhere.json good.json")
    assert (code, out.startswith("Checked 1 file")) == (2, True)


def test_score_says_what_it_mended_and_refuses_the_rest():
    done = cli(f"score {put('run.json', [*RECORDS, RECORDS[0]])} --truth truth.json")
    assert (done.code, "96.67" in done.out, "collapsed 1 identical repeat" in done.err) == (0, True, True)
    done = cli(f"score {put('run.json', RECORDS[:2])} --truth truth.json")
    assert (done.code, done.out, "error[missing-id]" in done.err) == (1, "", True)


def test_stdin_and_stdout():
    done = process("convert - -o - --to csv", input=GOOD_JSON.encode())
    assert process("convert - -o -", input=done.out.encode()).out == cli("convert good.json -o -").out != ""


@pytest.mark.skipif(os.name == "nt", reason="a closed pipe is an invalid argument there")
@pytest.mark.parametrize("arguments", ["check good.json", "convert good.json -o -"])
def test_a_closed_pipe_ends_quietly(arguments):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run(COMMAND + arguments.split(), stdout=writer, stderr=subprocess.PIPE, check=False)
    os.close(writer)
    assert (done.returncode, done.stderr) == (2, b"")


@pytest.mark.parametrize("output_format", ["full", "concise", "github"])
def test_a_files_text_stays_text(output_format):
    out = cli(f"check {put('run.json', [{'question_id': NASTY, 'answer': 'x'}])} --output-format {output_format}").out
    assert "[/INST] :100: \\x1b[2J\\u202e" in out
    assert not {"\x1b", "\u202e"}.intersection(out)
    assert "##[" not in out
    assert sum(line.lstrip().startswith("::") for line in out.split("\n")) == (output_format == "github")


@pytest.mark.skipif(os.name == "nt", reason="a file name cannot hold a colon")
def test_github_escapes_paths_and_messages():
    put("a,b:%.json", [{"question_id": "%\n", "answer": "x"}])
    command = cli("check a,b:%.json --output-format github").out.split("\n")[0]
    assert command.startswith("::error file=a%2Cb%3A%25.json,line=1,col=18,title=benchlint (id-type)::")
    assert '"%25%0A"' in command


def test_sarif_points_at_the_finding():
    put("my run.json", '[\n{"question_id": "[1]", "answer": "x"}]')
    (run,) = json.loads(cli("check 'my run.json' --output-format sarif").out)["runs"]
    (result,) = run["results"]
    assert (result["ruleId"], result["level"], "[1]" in result["message"]["text"]) == ("id-type", "error", True)
    assert result["locations"] == [
        {
            "physicalLocation": {
                "artifactLocation": {"uri": "my%20run.json"},
                "region": {"startLine": 2, "startColumn": 17, "endLine": 2, "endColumn": 22},
            }
        }
    ]


def test_colour_only_on_request_and_never_under_no_color(monkeypatch):
    assert "\x1b[" not in cli("check good.json").out
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    assert "\x1b[" in cli("check good.json").out
    monkeypatch.setenv("NO_COLOR", "1")
    assert "\x1b[" not in cli("check good.json").out


def test_an_ascii_locale():
    put("concepts.txt", "sky\nsea\nsoleil_é\n")
    done = process(f"score {SCORE_LINES}", env=os.environ | {"PYTHONIOENCODING": "ascii"})
    assert (done.code, done.out.isascii(), "soleil_\\xe9" in done.out, "####" in done.out) == (0, True, True, True)


@pytest.mark.parametrize(
    ("schema", "arguments"),
    [
        ("check-report", "check good.json good.txt"),
        ("score-report", "score good.json --truth truth.json"),
        ("score-report", f"score {SCORE_LINES}"),
        ("compare-report", f"compare good.txt {SCORE_LINES}"),
    ],
)
def test_json_reports_follow_their_schemas(schema, arguments):
    validator = jsonschema.Draft202012Validator(json.loads(cli(f"schema {schema}").out))
    assert (validator.is_valid(cli_json(arguments)), validator.is_valid({})) == (True, False)


@pytest.mark.parametrize(
    ("arguments", "good", "bad"),
    [
        ("vqa", [RECORDS[0] | {"logit": 1}], [RECORDS[0] | {"answer": 1}]),
        ("config", {"runs": [{"files": ["*.json"], "answer-key": "text"}]}, {"ignore": ["no-such-rule"]}),
        (
            "imageclef --concepts concepts.txt",
            {"image_id": "a", "scores": [0.1] * 3, "decisions": [1] * 3},
            {"image_id": "a", "scores": [0.1] * 4, "decisions": [1] * 4},
        ),
    ],
)
def test_schemas_serve_other_validators(arguments, good, bad):
    validator = jsonschema.Draft202012Validator(json.loads(cli(f"schema {arguments}").out))
    assert (validator.is_valid(good), validator.is_valid(bad)) == (True, False)


def test_per_item_files():
    put("run.json", records("=Yes", "two", "t-shirt"))
    cli("score run.json --truth truth.json --per-item items.csv")
    rows = pd.read_csv("items.csv", dtype=str).to_numpy().tolist()
    assert rows[0][:3] == ["1", "'=Yes", "yes"]
    assert rows[1] == ["2", "two", "2", '["2","2","2","3","3","3","3","3","3","3"]', "3", "90.0"]
    assert cli("score run.json --truth truth.json --per-item -").out == text_of("items.csv")
    cli(f"compare good.txt {SCORE_LINES} --per-item items.json")
    assert json.loads(text_of("items.json"))[1] == pytest.approx(
        {"run": "good.txt", "image_id": "a", "precision": 50, "recall": 50, "f": 50, "ap": 250 / 3, "change": 0}
    )


def test_labels_stay_text_in_markdown_and_plots():
    put("concepts.txt", "sky\nsea\n$a|<b>*x*$\n")
    assert "| \\$a\\|&lt;b&gt;\\*x\\*\\$ | 0.00 | 0 |" in cli(f"score {SCORE_LINES} --output-format markdown").out
    assert cli(f"compare good.txt {SCORE_LINES} --plot a.svg").code == 0
    assert "$a|<b>*x*$ (0)" in ElementTree.parse("a.svg").getroot().itertext()


@pytest.mark.parametrize(
    ("module", "arguments"),
    [("matplotlib", f"score {SCORE_LINES} --plot a.png"), ("openpyxl", "convert good.json -o a.xlsx")],
)
def test_a_missing_extra_says_what_to_install(module, arguments):
    put(f"{module}.py", "raise ImportError")  # `python -m` looks in this folder first
    done = process(arguments)
    assert (done.code, done.err.endswith(f"pip install {module}\n")) == (2, True)


def test_check_imports_neither_numpy_nor_rich():
    done = process("check good.json good.txt", env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    imported = {line.split("|")[-1].strip() for line in done.err.splitlines()}
    assert ("pydantic_core" in imported, imported & {"numpy", "rich"}) == (True, set())


@pytest.mark.parametrize("name", COMMANDS)
def test_help_has_an_example(name):
    assert f"Example: benchlint {name}" in cli(f"{name} --help").out


def test_version_and_completion():
    assert cli("--version").out == f"benchlint {benchlint.__version__}\n"
    typed = {"_BENCHLINT_COMPLETE": "complete_bash", "COMP_WORDS": "benchlint rule answer-s", "COMP_CWORD": "2"}
    assert process("", env=os.environ | typed).out.split() == ["answer-style"]


def test_every_rule_explains_itself_and_the_manual_is_current():
    for name, rule in RULES.items():
        assert " ".join(rule.why.split()) in " ".join(cli(f"rule {name}").out.split())
    assert text_of(ROOT / "docs/rules.md") == cli("rule --markdown").out, (
        "run: benchlint rule --markdown > docs/rules.md"
    )
