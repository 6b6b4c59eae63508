"""Stand-ins for a language model: a scripted one for logic, and a loopback server for faults on the wire."""

import json
import re
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from keepsay._base.errors import ModelError
from keepsay._models.llm import LLM, Message, Reply, ToolCall


def call(name, **arguments):
    """A scripted reply that calls a tool. A list of these calls several at once."""
    return ToolCall(id=f"call-{name}", name=name, arguments=json.dumps(arguments))


class _Script:
    """Replies in order, the last one repeating; a keyword holds the replies for the schema of that class name."""

    def __init__(self, replies, by_schema):
        self._queues = {name: list(each) if isinstance(each, list) else [each] for name, each in by_schema.items()}
        self._queues[None] = list(replies)
        self._lock = threading.Lock()
        self.requests = []

    def _next(self, schema_name, request):
        with self._lock:
            self.requests.append(request)
            queue = self._queues.get(schema_name, self._queues[None])
            if not queue:
                return ModelError(f"The script has no reply for {schema_name or 'text'}.")
            reply = queue.pop(0) if len(queue) > 1 else queue[0]
        return reply(request) if callable(reply) else reply


def _text_and_calls(reply):
    if isinstance(reply, ToolCall | list):
        return "", reply if isinstance(reply, list) else [reply]
    return reply if isinstance(reply, str) else json.dumps(reply), []


def _pieces(text):
    return re.findall(r"\s*\S+|\s+", text)


class ScriptedLLM(_Script, LLM):
    """A reply is text, a dict (sent as JSON), `call(...)`, an exception to raise, or a function of the Request."""

    name = "scripted"

    def __init__(self, *replies, **by_schema):
        super().__init__(replies, by_schema)

    def exchange(self, request):
        reply = self._next(request.schema and request.schema.__name__, request)
        if isinstance(reply, BaseException):
            raise reply
        text, calls = _text_and_calls(reply)
        if request.streamed:
            yield from _pieces(text)
        message = Message("assistant", text, calls=calls)
        return Reply(message=message, input_tokens=len(request.text) // 4, output_tokens=len(text) // 4 + 1)


@dataclass
class Status:
    """An HTTP answer given as it is, such as Status(429, headers={"Retry-After": "0"})."""

    code: int
    body: str = '{"error": {"message": "refused"}}'
    headers: dict = field(default_factory=dict)


@dataclass
class Completion:
    """A completion with odd parts, such as Completion('{"fa', finish_reason="length")."""

    content: str | None
    finish_reason: str | None = "stop"
    reasoning: str | None = None
    calls: list = field(default_factory=list)


class LLMServer(_Script):
    """`with LLMServer(*replies) as server`: name `server.spec` as the model; `server.requests` has the JSON bodies.

    Replies are those of ScriptedLLM (a function gets the body), or a Status, or a Completion.
    """

    def __init__(self, *replies, **by_schema):
        super().__init__(replies, by_schema)
        self.headers, self.paths = [], []
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._http.script = self
        self._http.handle_error = lambda *_: None  # A client that timed out has hung up.
        self.url = f"http://127.0.0.1:{self._http.server_port}/v1"
        self.spec = f"openai:stand-in@{self.url}"

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._http.shutdown()
        self._http.server_close()

    def answer(self, body):
        reply = self._next(body.get("response_format", {}).get("json_schema", {}).get("name"), body)
        if isinstance(reply, ModelError):
            return Status(404, json.dumps({"error": {"message": str(reply)}}))
        if isinstance(reply, Status):
            return reply
        if not isinstance(reply, Completion):
            text, calls = _text_and_calls(reply)
            reply = Completion(text, "tool_calls" if calls else "stop", calls=calls)
        return _streamed(reply) if body.get("stream") else _whole(reply)


_ENVELOPE = {"id": "1", "created": 1, "model": "stand-in"}
_USAGE = {"prompt_tokens": 11, "completion_tokens": 7, "total_tokens": 18}


def _whole(reply):
    calls = [
        {"id": each.id, "type": "function", "function": {"name": each.name, "arguments": each.arguments}}
        for each in reply.calls
    ]
    message = {"role": "assistant", "content": reply.content, "reasoning": reply.reasoning, "tool_calls": calls or None}
    choice = {"index": 0, "message": message, "finish_reason": reply.finish_reason}
    return Status(200, json.dumps({**_ENVELOPE, "object": "chat.completion", "choices": [choice], "usage": _USAGE}))


def _streamed(reply):
    chunks = [{"choices": [{"index": 0, "delta": {"content": piece}}]} for piece in _pieces(reply.content or "")]
    chunks.append({"choices": [{"index": 0, "delta": {}, "finish_reason": reply.finish_reason}], "usage": _USAGE})
    events = [json.dumps({**_ENVELOPE, "object": "chat.completion.chunk", **chunk}) for chunk in chunks]
    body = "".join(f"data: {event}\n\n" for event in [*events, "[DONE]"])
    return Status(200, body, {"Content-Type": "text/event-stream"})


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.script.headers.append(self.headers)
        self.server.script.paths.append(self.path)
        status = self.server.script.answer(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        body = status.body.encode()
        self.send_response(status.code)
        for name, value in {"Content-Type": "application/json", "Content-Length": len(body), **status.headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass
