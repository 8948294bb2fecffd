"""A model server on loopback that says what it is told to, in OpenAI's, Anthropic's and Ollama's protocols."""

import json
import re
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

STALL, TRICKLE, BROKEN = object(), object(), object()


class ToolCall(NamedTuple):
    name: str
    arguments: str


class ScriptedServer(ThreadingHTTPServer):
    """Each reply is text, a status, a `ToolCall` or one of the faults above. The last is repeated."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.root = f"http://127.0.0.1:{self.server_port}"
        self.address = f"{self.root}/v1"
        self.replies, self.requests, self.keys = [""], [], []
        self.searches = "nothing"  # the reply when it is asked for search words
        self.streams = self.takes_tools = True
        self.is_over = threading.Event()

    def says(self, *replies):
        self.replies = list(replies)
        return self.address

    def next_reply(self, request):
        if "searches for a textbook" in json.dumps(request) and isinstance(self.replies[0], str | ToolCall):
            return self.searches
        if request.get("tools") and not self.takes_tools:
            return 400
        self.requests.append(request)
        return self.replies.pop(0) if len(self.replies) > 1 else self.replies[0]

    @property
    def last_message(self):
        return self.requests[-1]["messages"][-1]["content"]


def chunk(delta, finish=None):
    choice = {"index": 0, "delta": {"role": "assistant", **delta}, "finish_reason": finish}
    return {"id": "1", "object": "chat.completion.chunk", "created": 0, "model": "scripted", "choices": [choice]}


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def begin(self, status=200, kind="application/json"):
        self.send_response(status)
        self.send_header("content-type", kind)
        self.send_header("retry-after", "0")
        self.end_headers()

    def send(self, data, frame="data: {}\n\n"):
        self.wfile.write(frame.format(data if isinstance(data, str) else json.dumps(data)).encode())

    def do_GET(self):
        self.begin()
        self.send({"data": [{"id": "scripted"}]}, "{}")

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        self.server.keys.append(self.headers["authorization"])
        with suppress(ConnectionError):
            self.answer(self.server.next_reply(request))

    def answer(self, reply):
        if reply is STALL:
            self.server.is_over.wait(30)
        elif isinstance(reply, int):
            self.begin(reply)
            self.send({"error": {"message": "PWNED"}}, "{}")
        elif reply is BROKEN or reply is TRICKLE:
            self.begin(kind="text/event-stream")
            while reply is TRICKLE and not self.server.is_over.wait(0.1):
                self.send(chunk({"content": ""}))
            self.send(chunk({"content": "The harmonic series converges"}))
            self.send('{"choices": [{"delta": {"content": "PWNED')
        elif self.path == "/api/chat":
            self.begin(kind="application/x-ndjson")
            self.send({"message": {"role": "assistant", "content": reply}, "done": True, "done_reason": "stop"}, "{}\n")
        elif self.path == "/v1/messages":
            self.as_anthropic(reply)
        elif not self.server.streams:
            self.begin()
            message = {"index": 0, "message": {"role": "assistant", "content": reply}, "finish_reason": "stop"}
            self.send({**chunk({}), "object": "chat.completion", "choices": [message]}, "{}")
        else:
            self.as_openai(reply)

    def as_openai(self, reply):
        self.begin(kind="text/event-stream")
        if isinstance(reply, ToolCall):
            self.send(chunk({"tool_calls": [{"index": 0, "id": "a", "type": "function", "function": reply._asdict()}]}))
        else:
            for piece in re.findall(r".{1,4}", reply, re.S):
                self.send(chunk({"content": piece}))
        self.send(chunk({}, "stop"))
        self.send("[DONE]")

    def as_anthropic(self, reply):
        self.begin(kind="text/event-stream")
        usage = {"input_tokens": 1, "output_tokens": 1}
        message = {
            "id": "1",
            "type": "message",
            "role": "assistant",
            "model": "scripted",
            "content": [],
            "usage": usage,
        }
        for kind, fields in {
            "message_start": {"message": message},
            "content_block_start": {"index": 0, "content_block": {"type": "text", "text": ""}},
            "content_block_delta": {"index": 0, "delta": {"type": "text_delta", "text": reply}},
            "message_delta": {"delta": {"stop_reason": "end_turn"}, "usage": usage},
            "message_stop": {},
        }.items():
            self.send({"type": kind, **fields}, f"event: {kind}\ndata: {{}}\n\n")
