"""Measure a model without a connection: record what the product asks, and play answers back.

The stand-in is a server on this machine that the MEMORY_LLM_ variables point to. So whatever asks
the configured model is recorded, in this process or in a worker that it starts.
"""

import argparse
import hashlib
import json
import os
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from unittest.mock import patch

Json = dict[str, Any]

NO_ANSWER = "This request has no recorded answer."


class Recording:
    def __init__(self, answers: Sequence[Path] = ()) -> None:
        self.asked: dict[str, Json] = {}
        self._answers = {
            line["key"]: line["answer"] for file in answers for line in read_lines(file)
        }

    @property
    def unanswered(self) -> list[Json]:
        return [request for key, request in self.asked.items() if key not in self._answers]

    def answer(self, instructions: str, text: str, schema: Json) -> str | None:
        request = {"instructions": instructions, "input": text, "schema": schema}
        key = hashlib.sha256(json.dumps(request, sort_keys=True).encode()).hexdigest()[:16]
        self.asked[key] = {"key": key, **request}
        answer = self._answers.get(key)
        return answer if answer is None or isinstance(answer, str) else json.dumps(answer)


def read_lines(file: Path) -> list[Json]:
    with file.open(encoding="utf-8-sig") as lines:
        return [json.loads(line) for line in lines if line.strip()]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--record", type=Path, metavar="FILE", help="write the model's unanswered requests here"
    )
    parser.add_argument(
        "--answers",
        type=Path,
        metavar="FILE",
        action="append",
        default=[],
        help='{"key", "answer"} lines that stand in for the model; repeatable',
    )


@contextmanager
def stand_in(record: Path | None, answers: Sequence[Path]) -> Iterator[Recording]:
    """With neither file, the configured model stays, if there is one.

    A request with no answer fails as a model that is down would, with `Unavailable`.
    """
    # In the first round of recording, nobody has written the answers yet.
    recording = Recording([file for file in answers if file.exists() or not record])
    if not (record or answers):
        yield recording
        return
    with standing_in(recording):
        yield recording
    missing = recording.unanswered
    if record:
        record.write_text("".join(f"{json.dumps(line)}\n" for line in missing), encoding="utf-8")
    if missing:
        print(f"{len(missing)} requests have no answer, so this run is partial.", file=sys.stderr)


@contextmanager
def standing_in(recording: Recording) -> Iterator[None]:
    with _serving(recording) as port:
        variables = {
            "MEMORY_LLM_BACKEND": "openai",
            "MEMORY_LLM_MODEL": "recorded",
            "MEMORY_LLM_URL": f"http://127.0.0.1:{port}/v1",
            "MEMORY_LLM_API_KEY": "",
            "no_proxy": f"127.0.0.1,{os.environ.get('no_proxy', '')}",
        }
        with patch.dict(os.environ, variables):
            yield


@contextmanager
def _serving(recording: Recording) -> Iterator[int]:
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            instructions, text = (message["content"] for message in request["messages"])
            schema = request["response_format"]["json_schema"]["schema"]
            answer = recording.answer(instructions, text, schema)
            if answer is None:
                self._send(503, {"error": {"message": NO_ANSWER}})
                return
            choice = {"finish_reason": "stop", "message": {"role": "assistant", "content": answer}}
            # Nothing is paid for, so the daily cap does not end a long run.
            usage = {"prompt_tokens": 0, "completion_tokens": 0}
            self._send(200, {"choices": [choice], "usage": usage})

        def _send(self, status: int, body: Json) -> None:
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())

        def log_message(self, *_: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield server.server_port
        finally:
            server.shutdown()
