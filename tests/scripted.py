"""A model endpoint on loopback whose replies a test writes. It tests our logic, and says nothing of report quality.

    with Scripted(Themes={"themes": []}) as server:
        model = server.connect()

Each keyword is the class name of a reply model. Its value is a dict or a pydantic model (sent as JSON), a str (the
content as it stands), a Say, Http or Drop, a function from the Request to any of these, or a list of them to be used
in turn, the last one repeating. `default=` answers every other name. A request with no script fails the test.
"""

import json
import threading
import time
import traceback
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from pydantic import BaseModel

from tieout.contracts.settings import Settings

SHORT_WAITS = (0.01, 0.01, 0.01, 0.01)


@dataclass
class Say:
    """A reply with status 200, and control over what surrounds it."""

    content: object = ""
    finish: str = "stop"
    refusal: str | None = None
    prompt_tokens: int | None = None
    usage: bool = True
    delay: float = 0


@dataclass
class Http:
    """Any response at all. A dict is sent as JSON. With `trickle`, the body comes a byte at a time, that far apart."""

    status: int
    body: object = ""
    headers: dict = field(default_factory=dict)
    delay: float = 0
    trickle: float = 0


@dataclass
class Drop:
    """The connection is closed with no response."""

    delay: float = 0


def error(status, message, *, headers=None, **fields):
    return Http(status, {"error": {"message": message, **fields}}, headers or {})


@dataclass
class Request:
    path: str
    headers: dict
    """With names in lower case."""
    body: dict
    time: float

    @property
    def name(self):
        """The reply model's class name. None once the client has stopped sending a schema."""
        chat = self.body.get("response_format", {}).get("json_schema")
        return (chat or self.body.get("text", {}).get("format", {})).get("name")

    @property
    def messages(self):
        return self.body.get("messages") or self.body["input"]

    @property
    def system(self):
        return "\n".join(message["content"] for message in self.messages if message["role"] == "system")

    @property
    def user(self):
        """The user part of the prompt."""
        return next(message["content"] for message in self.messages if message["role"] == "user")

    @property
    def complaint(self):
        """What the client said when it sent a reply back. None on a first try."""
        retry = any(message["role"] == "assistant" for message in self.messages)
        return self.messages[-1]["content"] if retry else None

    @property
    def text(self):
        return "\n".join(message["content"] for message in self.messages)


class Scripted:
    def __init__(self, default=None, *, delay=0, **replies):
        self.replies = replies
        self.default = default
        self.delay = delay
        self.requests = []
        self.most_at_once = 0
        self._at_once = 0
        self._turns = {}
        self._faults = []
        self._lock = threading.Lock()
        self._closed = threading.Event()
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.script = self
        self.origin = f"http://127.0.0.1:{self._server.server_port}"
        self.url = f"{self.origin}/v1"
        self.options = ["--model", "scripted", "--base-url", self.url]

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._closed.set()
        self._server.shutdown()
        self._server.server_close()
        assert not self._faults, "\n".join(self._faults)

    def settings(self, **changes):
        return Settings(**{"model": "scripted", "base_url": self.url} | changes)

    def connect(self, calls=None, *, budget=None, note=None, cancel=None, offline=False, **settings):
        """A client of this server that hardly waits between tries."""
        from tieout.llm.client import connect

        options = {"budget": budget, "note": note, "cancel": cancel, "offline": offline}
        return connect(self.settings(**settings), calls, waits=SHORT_WAITS, **options)

    def asked(self, name):
        return [request for request in self.requests if request.name == name]

    def _respond(self, request):
        with self._lock:
            self.requests.append(request)
            self._at_once += 1
            self.most_at_once = max(self.most_at_once, self._at_once)
            name = request.name if request.name in self.replies else None
            turn = self._turns[name] = self._turns.get(name, -1) + 1
        try:
            reply = self.replies.get(name, self.default)
            if isinstance(reply, list):
                reply = reply[min(turn, len(reply) - 1)]
            if callable(reply):
                reply = reply(request)
            assert reply is not None, f"No reply is scripted for {request.name}:\n{request.text[:1500]}"
            if not isinstance(reply, Say | Http | Drop):
                reply = Say(reply)
            self._closed.wait(self.delay + reply.delay)
            return Http(200, _completion(request, reply)) if isinstance(reply, Say) else reply
        except Exception:
            self._faults.append(traceback.format_exc())
            return error(418, "the test's script failed")
        finally:
            with self._lock:
                self._at_once -= 1


def _completion(request, say):
    content = say.content.model_dump(mode="json") if isinstance(say.content, BaseModel) else say.content
    content = content if isinstance(content, str) else json.dumps(content)
    read = say.prompt_tokens if say.prompt_tokens is not None else len(request.text) // 4
    written = len(content) // 4 + 1
    if "input" in request.body:
        part = {"type": "refusal", "refusal": say.refusal} if say.refusal else {"type": "output_text", "text": content}
        body = {
            "status": "completed" if say.finish == "stop" else "incomplete",
            "output": [{"type": "reasoning", "summary": []}, {"type": "message", "content": [part]}],
        }
        usage = {"input_tokens": read, "output_tokens": written}
    else:
        message = {"role": "assistant", "content": None if say.refusal else content, "refusal": say.refusal}
        body = {"choices": [{"index": 0, "finish_reason": say.finish, "message": message}]}
        usage = {"prompt_tokens": read, "completion_tokens": written}
    return body | ({"usage": usage} if say.usage else {})


class _Server(ThreadingHTTPServer):
    request_queue_size = 128


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        script = self.server.script
        sent = self.rfile.read(int(self.headers["Content-Length"]))
        if len(sent) < int(self.headers["Content-Length"]):
            return  # The client was killed.
        headers = {name.lower(): value for name, value in self.headers.items()}
        reply = script._respond(Request(self.path, headers, json.loads(sent), time.monotonic()))
        if isinstance(reply, Drop):
            return
        text = isinstance(reply.body, str)
        data = (reply.body if text else json.dumps(reply.body)).encode("utf-8")
        try:
            self.send_response(reply.status)
            self.send_header("Content-Type", "text/html; charset=utf-8" if text else "application/json")
            self.send_header("Content-Length", str(len(data)))
            for name, value in reply.headers.items():
                self.send_header(name, value)
            self.end_headers()
            for piece in [data[at : at + 1] for at in range(len(data))] if reply.trickle else [data]:
                self.wfile.write(piece)
                if script._closed.wait(reply.trickle):
                    return
        except ConnectionError:
            pass  # The client stopped waiting.

    def log_message(self, *_):
        pass
