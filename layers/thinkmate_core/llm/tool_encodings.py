"""The two ways to offer tools: the API's own, and one JSON answer for a server without them."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from thinkmate_core.domain.values import clean, digest
from thinkmate_core.llm.prompts.prompting import instructions
from thinkmate_core.llm.request import Message
from thinkmate_core.llm.talk import Step, Tool, ToolCall

Schema = dict[str, Any]


def native_tools(tools: Sequence[Tool]) -> list[Schema]:
    return [{"type": "function", "function": tool._asdict()} for tool in tools]


def native_steps(steps: Sequence[Step], model: str) -> list[Message]:
    messages: list[Message] = []
    for number, (answer, results) in enumerate(steps):
        own = answer.model == model
        given = [call.id for step in steps for call in step.answer.calls]
        calls = [
            {
                # Nine letters and digits is the one form that every server takes.
                "id": call.id
                if own and call.id and given.count(call.id) == 1
                else digest(number, place)[:9],
                "type": "function",
                "function": {
                    "name": _name(call),
                    "arguments": json.dumps(_arguments(call), ensure_ascii=False),
                },
            }
            | (call.echo if own else {})
            for place, call in enumerate(answer.calls)
        ]
        said = {"role": "assistant", "content": answer.reply or None, "tool_calls": calls}
        messages.append(said | (answer.echo if own else {}))
        messages += [
            {"role": "tool", "tool_call_id": call["id"], "content": result}
            for call, result in zip(calls, results, strict=True)
        ]
    return messages


def tools_in_words(tools: Sequence[Tool]) -> str:
    listed = [json.dumps(tool._asdict(), ensure_ascii=False) for tool in tools]
    return "\n".join([instructions("tools_json"), *listed])


def steps_in_words(steps: Sequence[Step]) -> list[Message]:
    messages: list[Message] = []
    for answer, results in steps:
        calls = [{"name": call.name, "arguments": _arguments(call)} for call in answer.calls]
        said = json.dumps({"calls": calls, "reply": answer.reply}, ensure_ascii=False)
        messages += [
            {"role": "assistant", "content": said},
            {
                "role": "user",
                "content": f'<context>{{"results": [{", ".join(results)}]}}</context>',
            },
        ]
    return messages


def answer_schema(tools: Sequence[Tool]) -> Schema:
    """The calls come first, so that a model does not promise before it has acted."""
    calls = [
        _closed(name={"type": "string", "enum": [tool.name]}, arguments=tool.parameters)
        for tool in tools
    ]
    offered = {"calls": {"type": "array", "items": {"anyOf": calls}}} if tools else {}
    return _closed(**offered, reply={"type": "string"})


def _closed(**properties: Schema) -> Schema:
    shape = {"properties": properties, "required": list(properties)}
    return {"type": "object", **shape, "additionalProperties": False}


def _name(call: ToolCall) -> str:
    """Servers check the earlier calls too, and would refuse one that their model got wrong."""
    return re.sub(r"[^A-Za-z0-9_-]", "_", call.name)[:64] or "unnamed"


def _arguments(call: ToolCall) -> object:
    with suppress(ValueError, RecursionError):
        if isinstance(arguments := json.loads(call.arguments), dict):
            return json.loads(clean(json.dumps(arguments, ensure_ascii=False)))
    return {}
