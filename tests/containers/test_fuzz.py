"""Damaged files give findings, never an exception, and the same ones whatever the size of a slice."""

import contextlib
import json
from unittest import mock

import pytest
from hypothesis import given
from hypothesis import strategies as st

import benchlint
from benchlint.containers import document, source
from benchlint.containers.json import cursor, layout
from benchlint.containers.table import sheet
from support import CONCEPTS, GOOD_LINES, LABELS, RECORDS, cli, put, records, text_of, truth

RUN = [
    *RECORDS,
    {"answer": "é }, {", "question_id": 4, "m": {"a": [1.5]}},
    {"question_id": "5", "answer": "A."},
    RECORDS[0],
]
RUNS = {
    "array.json": [json.dumps(RUN), json.dumps(RUN, indent=1, ensure_ascii=False), json.dumps(RECORDS)],
    "shapes.json": [
        json.dumps({"r": RUN, "m": 1}),
        json.dumps([RUN[:2], RUN[2:]]),
        '{"1": "a", "2": ["b"]}',
        "".join(map(json.dumps, RUN)),
    ],
    "lines.jsonl": ["\n".join(map(json.dumps, RUN))],
    "answers.csv": [
        'Title\nquestion_id,answer,\n1,yes,\n\n2,"a,\n""b""",\n3.0,\'=1,\n1,yes,\n',
        "answer; question_id\na; 1\nb; 2",
    ],
    "lines.txt": [
        GOOD_LINES + "c 1e-3 0 .5 1 -0 0\n",
        "id s d\r\na;0,5;1.0\r\n\r\nb;1;True",
        "a 1 0.9 0 0.2\nb 0 0.1 1 0.8\n",
    ],
    "wide.csv": ['image_id,x_score,x_decision,y_score,y_decision\na,0.9,1,0.2,0\n"\'-b",1e-3,0,2,1\n'],
    "long.csv": ["image_id,concept,score,decision\na,x,0.9,1\nb,y,1,0\na,y,0.2,0\nb,x,3,1\n"],
}
PIECES = [
    *"{}[],:;\"'\\ \t\n\r.-01eé\0\ufeff#",
    "NaN",
    "null",
    '"answer"',
    '"question_id"',
    "\\u003a",
    "1.0",
    "\r\n",
    "nan",
]


@st.composite
def damaged(draw, texts):
    data = draw(st.sampled_from(texts)).encode()
    for _ in range(draw(st.integers(0, 4))):
        start = draw(st.integers(0, len(data)))
        end = start + draw(st.sampled_from([0, 0, 1, 1, 2, 10, 1000]))
        copied = st.integers(0, len(data)).map(lambda at, data=data: data[at : at + 20])
        data = (
            data[:start] + draw(st.sampled_from(PIECES).map(str.encode) | st.binary(max_size=2) | copied) + data[end:]
        )
    return data


@contextlib.contextmanager
def slices_of(size):
    sizes = [
        (cursor, "SLICE_BYTES"),
        (layout, "SLICE_BYTES"),
        (sheet, "BLOCK_CELLS"),
        (source, "CHUNK_BYTES"),
        (document, "CHECKPOINT_BYTES"),
    ]
    with contextlib.ExitStack() as stack:
        for module, name in sizes:
            stack.enter_context(mock.patch.object(module, name, size))
        yield


def outcome(action):
    try:
        return action()
    except benchlint.BenchlintError as error:
        return sorted(str(error).splitlines()) if isinstance(error, benchlint.UsageError) else "refused"


@pytest.mark.parametrize("name", RUNS)
@given(data=st.data(), size=st.integers(4, 90))
def test_a_damaged_run(name, data, size):
    def read():
        report = benchlint.check(name, max_findings=0)
        return report.counts, sorted(report.findings, key=str), report.records, outcome(lambda: benchlint.read(name))

    put(name, data.draw(damaged(RUNS[name])))
    whole = outcome(read)
    with slices_of(size):
        assert outcome(read) == whole
    if isinstance(whole, tuple):
        assert cli(f"check {name} --fix").code in (0, 1)
        assert outcome(lambda: benchlint.read(name)) == whole[-1]
        assert cli(f"check {name} --fix --unsafe-fixes").code in (0, 1)


PASSING = [json.dumps(RECORDS), json.dumps(records("é }, {", 'a "b" \\', "long " * 20), indent=1, ensure_ascii=False)]


@given(st.data())
def test_a_run_passes_only_if_the_organisers_loader_takes_it(data):
    """Most damage is refused, so each example tries several changes, and keeps those that pass."""
    content = data.draw(st.sampled_from(PASSING)).encode()
    assert benchlint.check(put("run.json", content)).ok
    for _ in range(8):
        start = data.draw(st.integers(0, len(content)))
        piece = data.draw(st.sampled_from(PIECES)).encode()
        changed = content[:start] + piece + content[start + data.draw(st.integers(0, 1)) :]
        if benchlint.check(put("run.json", changed)).ok:
            loaded = [
                {key: record[key] for key in ("question_id", "answer")} for record in json.loads(text_of("run.json"))
            ]
            assert benchlint.read("run.json").records() == loaded
            content = changed


OBJECTS = [it | {"answer_type": "t", "answers": [{"answer": text} for text in it["answers"][:3]]} for it in truth()]


@given(
    damaged([json.dumps({"info": {"v": "é"}, "annotations": OBJECTS, "x": 1}), json.dumps({"data": truth()})]),
    st.integers(4, 200),
)
def test_a_damaged_vqa_reference(content, size):
    def use():
        score = outcome(lambda: benchlint.score(RECORDS, "truth.json").to_dict())
        questions = outcome(lambda: benchlint.check(RECORDS, questions="truth.json").counts)
        return [it if isinstance(it, dict) else None for it in (score, questions)]

    put("truth.json", content)
    whole = use()
    with slices_of(size):
        assert use() == whole


@given(
    damaged(["a sky sea\n-b sea\n"]),
    damaged(["# c\tt\nsky\tn\nsea\nsun\n", json.dumps(CONCEPTS)]),
    damaged(["a\n-b\n"]),
)
def test_damaged_imageclef_references(labels, concepts, ids):
    run = put("run.txt", GOOD_LINES)
    for references in ({"truth": put("t", labels)}, {"concepts": put("c", concepts)}, {"ids": put("i", ids)}):
        with contextlib.suppress(benchlint.BenchlintError):
            assert benchlint.score(run, **{"truth": LABELS, "concepts": CONCEPTS, **references}).items == 2
