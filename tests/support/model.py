"""A scripted OpenAI-compatible server.

Unless scripted, it replies `re: <the last line>`, and learns X from each line with `fact: X`.
A scripted answer is a dict (sent as JSON), a str (sent raw), an Http, `calling(...)`, or a
function of the call. A completion is streamed when the request asks for that.
"""

import json
import re
import uuid
from itertools import takewhile
from typing import NamedTuple

from tests.support.server import Events, FakeServer, Http

DOWN = Http(503, {"error": {"message": "overloaded"}})


class Call(NamedTuple):
    kind: str
    body: dict
    raw: str

    @property
    def messages(self):
        return self.body["messages"]

    @property
    def text(self):
        return "\n".join(str(message["content"]) for message in self.messages)

    @property
    def data(self):
        """What a memory prompt was given."""
        return json.loads(self.messages[-1]["content"])

    @property
    def context(self):
        return json.loads(re.findall("<context>(.*)</context>", self.messages[-1]["content"])[-1])

    @property
    def tools(self):
        return [tool["function"]["name"] for tool in self.body.get("tools", [])]

    @property
    def results(self):
        """Of the last round's calls, in either encoding."""
        if self.messages[-1]["role"] != "tool":
            return (
                self.context.get("results", [])
                if "<context>" in self.messages[-1]["content"]
                else []
            )
        last = takewhile(lambda message: message["role"] == "tool", reversed(self.messages))
        return [json.loads(message["content"]) for message in last][::-1]


class Calls(NamedTuple):
    """Tool calls, in whichever encoding the request offers."""

    calls: list

    def __add__(self, other):
        return Calls(self.calls + other.calls)

    def answering(self, call):
        if call.tools:
            return completion(None, "tool_calls", tool_calls=self.native())
        calls = [{"name": name, "arguments": arguments} for name, arguments in self.calls]
        return completion(json.dumps({"reply": "", "calls": calls}))

    def native(self):
        return [
            {
                "id": f"call_{uuid.uuid4().hex[:24]}",
                "type": "function",
                "function": {"name": name, "arguments": a if isinstance(a, str) else json.dumps(a)},
            }
            for name, a in self.calls
        ]


def calling(tool, /, **arguments):
    return Calls([(tool, arguments)])


def delta(finish_reason=None, **fields):
    return {"choices": [{"index": 0, "delta": fields, "finish_reason": finish_reason}]}


def streaming(*pieces):
    """A str is a piece of the text. Anything else goes as it is."""
    events = [delta(content=piece) if isinstance(piece, str) else piece for piece in pieces]
    return Http(200, Events([*events, delta("stop"), "[DONE]"]))


def _as_events(body):
    """As OpenAI streams it: the text and each call's arguments in two pieces, then the usage."""
    choice = body["choices"][0]
    message = dict(choice["message"])
    content, calls = message.pop("content"), message.pop("tool_calls", [])
    yield delta(**message)
    for piece in _halves(content) if isinstance(content, str) else [content]:
        yield delta(content=piece)
    for index, call in enumerate(calls):
        first, rest = _halves(call["function"]["arguments"])
        opening = call | {"index": index, "function": call["function"] | {"arguments": first}}
        yield delta(tool_calls=[opening])
        yield delta(tool_calls=[{"index": index, "function": {"arguments": rest}}])
    yield delta(choice["finish_reason"])
    yield {"choices": [], "usage": body["usage"]}
    yield "[DONE]"


def _halves(text):
    return text[: len(text) // 2], text[len(text) // 2 :]


def completion(content, finish_reason="stop", **fields):
    message = {"role": "assistant", "content": content, **fields}
    usage = {"prompt_tokens": 100, "completion_tokens": 20, "total_tokens": 120}
    choice = {"index": 0, "finish_reason": finish_reason, "message": message}
    return Http(200, {"choices": [choice], "usage": usage})


def facts_in(lines):
    return [
        {"category": "personal", "content": fact.strip(), "sources": [line["n"]]}
        for line in lines
        if line["role"] == "user"
        for fact in re.findall(r"fact: ([^;\n]+)", line["text"])
    ]


def usual_answer(call):
    if call.kind == "extraction":
        return {"new_facts": facts_in(call.data["transcript"])}
    if call.kind == "group_extraction":
        lines = call.data["transcript"]
        shared = [line for line in lines if line["text"].startswith("our fact:")]
        own = [line for line in lines if line not in shared]
        updates = [
            {"participant_id": line["sender_id"], "extraction": {"new_facts": facts}}
            for line in own
            if (facts := facts_in([line]))
        ]
        return {"group_extraction": {"new_facts": facts_in(shared)}, "updates": updates}
    if call.kind in ("compression", "consolidation"):
        return {"merged": [], "profile_summary": "A summary.", "insights": ["An insight."]}
    if call.kind == "checkin":
        return {"reply": "thinking of you"}
    if call.kind == "vision":
        return "A picture."
    last = call.messages[-1]["content"].splitlines()[-1]
    said = (
        "ok"
        if call.results
        else f"re: {json.loads(last)['text'] if last.startswith('{') else last}"
    )
    return {"reply": said} if "response_format" in call.body else said


class FakeModel(FakeServer):
    def __init__(self):
        super().__init__()
        self.log = []
        self.listed = []

    def calls(self, *kinds):
        return [call for call in self.log if not kinds or call.kind in kinds]

    def handle(self, path, headers, body):
        raw = body.decode(errors="replace")
        if path.endswith("/transcriptions"):
            answer = self._answer(Call("transcription", {}, raw))
            return answer if isinstance(answer, Http) else Http(200, {"text": answer or "speech"})
        if path.endswith("/models"):
            return Http(200, {"data": self.listed}) if self.listed else Http(404)
        request = json.loads(raw)
        if path.endswith("/embeddings"):
            answer = self._answer(Call("embedding", request, raw))
            if isinstance(answer, Http):
                return answer
            vectors = answer or [[1.0, float(len(text))] for text in request["input"]]
            rows = [{"index": n, "embedding": vector} for n, vector in enumerate(vectors)]
            return Http(200, {"data": rows, "usage": {"prompt_tokens": 10, "total_tokens": 10}})
        call = Call(_kind(request), request, raw)
        answer = self._answer(call)
        if any(not m["content"] and not m.get("tool_calls") for m in call.messages):
            return Http(400, {"error": {"message": "a message is empty"}})
        answer = usual_answer(call) if answer is None else answer
        if isinstance(answer, Calls):
            answer = answer.answering(call)
        elif not isinstance(answer, Http):
            answer = completion(answer if isinstance(answer, str) else json.dumps(answer))
        whole = isinstance(answer.body, dict) and answer.body.keys() >= {"choices", "usage"}
        return (
            Http(200, Events(_as_events(answer.body)))
            if whole and request.get("stream")
            else answer
        )

    def _answer(self, call):
        self.log.append(call)
        return self.scripted(call.kind, call)


def _kind(request):
    if schema := request.get("response_format", {}).get("json_schema"):
        return schema["name"]
    if isinstance(request["messages"][-1]["content"], list):
        return "vision"
    return "extraction" if '"new_facts"' in request["messages"][0]["content"] else "reply"
