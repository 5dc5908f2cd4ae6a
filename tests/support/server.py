"""What the fake servers share: loopback HTTP with keep-alive, scripted answers and gates."""

import json
import threading
from collections import defaultdict, deque
from collections.abc import Iterable
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

PATIENCE_SECS = 60


class Http(NamedTuple):
    status: int
    body: object = None


class Events(NamedTuple):
    """A body of server-sent events. A Gate among them holds the stream, and HANG_UP breaks it."""

    events: Iterable


HANG_UP = object()


class Gate:
    """Holds one request until the test opens it, and then gives `answer` or the usual one."""

    def __init__(self, answer=None):
        self.answer = answer
        self._reached, self._opened = threading.Event(), threading.Event()

    def wait_until_reached(self):
        assert self._reached.wait(PATIENCE_SECS), "no request came to the gate"

    def open(self):
        self._opened.set()

    def pass_through(self):
        self._reached.set()
        self._opened.wait(PATIENCE_SECS)
        return self.answer


class Standing(dict):
    """The answer to every request of a kind. It keeps track of failures that nobody has met.

    A fixture's usual answer, which a test may replace or never need, goes in by `setdefault`.
    """

    def __init__(self):
        super().__init__()
        self.unmet = []

    def __setitem__(self, kind, answer):
        super().__setitem__(kind, answer)
        if callable(answer) or (isinstance(answer, Http) and answer.status >= 400):
            self.unmet.append((kind, answer))

    def give(self, kind):
        answer = self.get(kind)
        self.unmet = [other for other in self.unmet if other != (kind, answer)]
        return answer


class FakeServer:
    def __init__(self):
        self._scripts = defaultdict(deque)
        self._gates = []
        self.always = Standing()
        fake = self

        class Handler(BaseHTTPRequestHandler):
            protocol_version = "HTTP/1.1"
            disable_nagle_algorithm = True

            def do_POST(self):
                status, body = fake.handle(self.path, self.headers, self._body())
                if isinstance(body, Events):
                    self._stream(body.events)
                    return
                data = body if isinstance(body, bytes) else json.dumps(body).encode()
                self.send_response(status)
                self.send_header("Content-Type", "application/json")
                self.send_header("Content-Length", str(len(data)))
                self.send_header("retry-after-ms", "1")  # Keeps the openai SDK's retries quick.
                self.end_headers()
                self.wfile.write(data)

            do_GET = do_POST

            def _stream(self, events):
                self.send_response(200)
                self.send_header("Content-Type", "text/event-stream")
                self.send_header("Transfer-Encoding", "chunked")
                self.end_headers()
                for event in events:
                    if event is HANG_UP:
                        raise ConnectionResetError
                    if isinstance(event, Gate):
                        event.pass_through()
                        continue
                    text = event if isinstance(event, str) else json.dumps(event)
                    data = f"data: {text}\n\n".encode()
                    self.wfile.write(b"%x\r\n%s\r\n" % (len(data), data))
                self.wfile.write(b"0\r\n\r\n")

            def _body(self):
                if "chunked" not in self.headers.get("Transfer-Encoding", ""):
                    length = int(self.headers.get("Content-Length", 0))
                    if len(body := self.rfile.read(length)) < length:
                        raise ConnectionResetError
                    return body
                chunks = []
                while not chunks or chunks[-1]:
                    chunks.append(self.rfile.read(int(self.rfile.readline() or b"0", 16) + 2)[:-2])
                return b"".join(chunks)

            def handle(self):
                with suppress(ConnectionError):  # Clients time out and get killed, on purpose.
                    super().handle()

            def log_message(self, *_):
                pass

        class Server(ThreadingHTTPServer):
            request_queue_size = 128

        self._server = Server(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def handle(self, path, headers, body):
        raise NotImplementedError

    def script(self, kind, *answers):
        """Answers for the next requests of a kind. After them `always[kind]`, or the usual."""
        self._scripts[kind].extend(answers)

    def gate(self, answer=None):
        self._gates.append(Gate(answer))
        return self._gates[-1]

    def hold(self, kind, answer=None):
        gate = self.gate(answer)
        self.script(kind, gate)
        return gate

    def scripted(self, kind, request):
        try:
            answer = self._scripts[kind].popleft()
        except IndexError:
            answer = self.always.give(kind)
        if isinstance(answer, Gate):
            answer = answer.pass_through()
        return answer(request) if callable(answer) else answer

    def unused(self):
        """What was scripted and never asked for. Any of it fails the test."""
        waiting = [(kind, answer) for kind, answers in self._scripts.items() for answer in answers]
        return waiting + self.always.unmet

    def close(self):
        for gate in self._gates:
            gate.open()
        self._server.shutdown()
        self._server.server_close()
