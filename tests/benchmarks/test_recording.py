import json

import pytest

from benchmarks.recording import read_lines, stand_in
from memory_app.distill.llm.asking import Answer, Model
from memory_app.distill.llm.configuration import configured_backend
from memory_app.distill.llm.errors import Unavailable


class Colour(Answer):
    name: str


def ask():
    return Model(configured_backend()).ask("Name its colour.", {"thing": "grass"}, Colour).name


def test_a_request_is_recorded_until_it_has_an_answer(tmp_path):
    record, answers = tmp_path / "requests.jsonl", tmp_path / "answers.jsonl"
    rounds = []
    for _ in range(2):
        with stand_in(record, [answers]), pytest.raises(Unavailable):
            ask()
        rounds.append(record.read_bytes())
    assert rounds[0] == rounds[1]
    (request,) = read_lines(record)
    assert list(request) == ["key", "instructions", "input", "schema"]

    answers.write_text(json.dumps({"key": request["key"], "answer": {"name": "green"}}))
    with stand_in(record, [answers]):
        assert ask() == "green"
    assert read_lines(record) == []
