"""A scripted OpenAI-compatible server.

Unless scripted, it replies `re: <the last line>`, and learns X from each line with `fact: X`.
A scripted answer is a dict (sent as JSON), a str (sent raw), an Http, or a function of the call.
"""

import json
import re
from typing import NamedTuple

from tests.support.server import FakeServer, Http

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
        return json.loads(re.findall("<context>(.*)</context>", self.messages[-1]["content"])[0])


def completion(content, finish_reason="stop"):
    message = {"role": "assistant", "content": content}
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
    return {"reply": f"re: {json.loads(last)['text'] if last.startswith('{') else last}"}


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
        if any(not message["content"] for message in call.messages):
            return Http(400, {"error": {"message": "a message is empty"}})
        answer = usual_answer(call) if answer is None else answer
        if isinstance(answer, Http):
            return answer
        return completion(answer if isinstance(answer, str) else json.dumps(answer))

    def _answer(self, call):
        self.log.append(call)
        return self.scripted(call.kind, call)


def _kind(request):
    if schema := request.get("response_format", {}).get("json_schema"):
        return schema["name"]
    if isinstance(request["messages"][-1]["content"], list):
        return "vision"
    return "extraction" if '"new_facts"' in request["messages"][0]["content"] else "reply"
