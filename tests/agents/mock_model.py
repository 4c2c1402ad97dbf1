"""A scripted model on loopback that records what it is sent.

It speaks Anthropic's Messages, OpenAI's Chat Completions and Responses, and Gemini's
generateContent, and streams when the request asks for that.
"""

import json
import threading
import uuid
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

INPUT_TOKENS, OUTPUT_TOKENS = 120, 30


@dataclass
class Reply:
    text: str = "done"
    tool: str = ""  # call this tool with `arguments`, and say nothing
    arguments: dict = field(default_factory=dict)
    beside: tuple = ()  # further tool calls in the same message, in the Messages API
    namespace: str = ""  # of the tool, in the Responses API
    stop: str = ""  # the protocol's own word, such as "max_tokens" or "length"
    status: int = 200  # with any other status, `text` is the error message
    headers: dict = field(default_factory=dict)
    raw: bytes | None = None  # send this body as it is
    hang: bool = False  # never answer
    trickle: bool = False  # send spaces for ever


@dataclass
class Request:
    path: str
    headers: Message
    body: dict

    @property
    def text(self):
        """Every string in the body, unescaped, for asserting that the model saw something."""
        return "\n".join(_strings(self.body))


class MockModel:
    """Use as a context manager. Answers from `script` first, and then by calling `respond`."""

    def __init__(self, respond=lambda request: Reply()):
        self.respond = respond
        self.requests = []
        self.closing = threading.Event()
        self._script = deque()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.model = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()

    def script(self, *replies):
        self._script.extend(replies)

    def answer(self, request):
        self.requests.append(request)
        return self._script.popleft() if self._script else self.respond(request)


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        content = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        route = self.path.partition("?")[0]
        protocol = next((each for end, each in _PROTOCOLS.items() if route.endswith(end)), None)
        if protocol is None:
            return self.do_GET()
        body = json.loads(content)
        reply = self.server.model.answer(Request(self.path, self.headers, body))
        if reply.hang:
            return self.server.model.closing.wait()
        if reply.trickle:
            return self._trickle()
        if reply.raw is not None:
            return self._send(reply, reply.raw)
        if reply.status != 200:
            error = {"type": "error", "error": {"type": "api_error", "message": reply.text}}
            return self._send(reply, json.dumps(error).encode())
        whole, events = protocol(reply, body.get("model", "mock"))
        if body.get("stream") or route.endswith(":streamGenerateContent"):
            return self._send(reply, "".join(map(_frame, events)).encode(), "text/event-stream")
        return self._send(reply, json.dumps(whole).encode())

    def do_GET(self):
        self._send(Reply(status=404), b'{"error": {"message": "Not found"}}')

    def _trickle(self):
        self._send(Reply(headers={"Content-Length": 10**6}), b"")
        with suppress(OSError):
            while not self.server.model.closing.wait(0.1):
                self.wfile.write(b" ")

    def _send(self, reply, content, content_type="application/json"):
        self.send_response(reply.status)
        headers = {"Content-Type": content_type, "Content-Length": len(content), **reply.headers}
        for name, value in headers.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *arguments):
        pass


def _block(reply, index):
    """One block of a message, and the events that stream it."""
    if reply.tool:
        empty = {"type": "tool_use", "id": _id("toolu"), "name": reply.tool, "input": {}}
        block = {**empty, "input": reply.arguments}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(reply.arguments)}
    else:
        empty = {"type": "text", "text": ""}
        block = {**empty, "text": reply.text}
        delta = {"type": "text_delta", "text": reply.text}
    return block, [
        {"type": "content_block_start", "index": index, "content_block": empty},
        {"type": "content_block_delta", "index": index, "delta": delta},
        {"type": "content_block_stop", "index": index},
    ]


def _messages(reply, model):
    blocks = [_block(each, index) for index, each in enumerate((reply, *reply.beside))]
    usage = {"input_tokens": INPUT_TOKENS, "output_tokens": OUTPUT_TOKENS}
    start = {"id": _id("msg"), "type": "message", "role": "assistant", "model": model}
    stop = {"stop_reason": reply.stop or ("tool_use" if reply.tool else "end_turn")}
    return {**start, **stop, "content": [block for block, _ in blocks], "usage": usage}, [
        {"type": "message_start", "message": {**start, "content": [], "usage": usage}},
        *(event for _, events in blocks for event in events),
        {"type": "message_delta", "delta": stop, "usage": {"output_tokens": OUTPUT_TOKENS}},
        {"type": "message_stop"},
    ]


def _chat_completions(reply, model):
    message = {"role": "assistant", "content": reply.text}
    if reply.tool:
        function = {"name": reply.tool, "arguments": json.dumps(reply.arguments)}
        call = {"index": 0, "id": _id("call"), "type": "function", "function": function}
        message = {"role": "assistant", "content": None, "tool_calls": [call]}
    usage = {"prompt_tokens": INPUT_TOKENS, "completion_tokens": OUTPUT_TOKENS}
    start = {"id": _id("chat"), "model": model, "created": 0, "usage": usage}
    choice = {"index": 0, "finish_reason": reply.stop or ("tool_calls" if reply.tool else "stop")}
    return {**start, "object": "chat.completion", "choices": [{**choice, "message": message}]}, [
        {**start, "object": "chat.completion.chunk", "choices": [{**choice, "delta": message}]},
        "[DONE]",
    ]


def _responses(reply, model):
    if reply.tool:
        item = {"type": "function_call", "call_id": _id("call"), "name": reply.tool}
        item["arguments"] = json.dumps(reply.arguments)
        if reply.namespace:
            item["namespace"] = reply.namespace
    else:
        item = {"type": "message", "role": "assistant", "id": _id("msg")}
        item["content"] = [{"type": "output_text", "text": reply.text}]
    usage = {"input_tokens": INPUT_TOKENS, "output_tokens": OUTPUT_TOKENS}
    start = {"id": _id("resp"), "model": model}
    whole = {**start, "output": [item], "usage": {**usage, "total_tokens": sum(usage.values())}}
    end = {"type": "response.completed", "response": whole}
    if reply.stop:
        whole["incomplete_details"] = {"reason": reply.stop}
        end["type"] = "response.incomplete"
    return whole, [
        {"type": "response.created", "response": start},
        {"type": "response.output_item.done", "item": item},
        end,
    ]


def _generate_content(reply, model):
    call = {"functionCall": {"name": reply.tool, "args": reply.arguments}}
    content = {"role": "model", "parts": [call if reply.tool else {"text": reply.text}]}
    whole = {
        "candidates": [{"content": content, "finishReason": reply.stop or "STOP"}],
        "usageMetadata": {"promptTokenCount": INPUT_TOKENS, "candidatesTokenCount": OUTPUT_TOKENS},
    }
    return whole, [whole]


_PROTOCOLS = {
    "/messages": _messages,
    "/chat/completions": _chat_completions,
    "/responses": _responses,
    ":generateContent": _generate_content,
    ":streamGenerateContent": _generate_content,
}


def _frame(event):
    if isinstance(event, str):
        return f"data: {event}\n\n"
    name = f"event: {event['type']}\n" if "type" in event else ""
    return f"{name}data: {json.dumps(event)}\n\n"


def _id(prefix):
    return f"{prefix}_{uuid.uuid4().hex}"


def _strings(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)
