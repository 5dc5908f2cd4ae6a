"""Reading a reply that is plain text, whole or half written. Machinery never reaches the chat."""

import json
import re
from collections.abc import Sequence

from thinkmate_core.domain.values import clean
from thinkmate_core.errors import BadAnswer
from thinkmate_core.llm.outputs import GroupReply
from thinkmate_core.llm.parsing import (
    CLOSES_THOUGHT,
    DECODER,
    OPENS_THOUGHT,
    SILENCE,
    after_reasoning,
    objects_in,
)
from thinkmate_core.llm.talk import Answer, ToolCall

_TAG = re.compile(r"<(react|affinity)>([^<>]{0,20})</\1>", re.IGNORECASE)
_BROKEN_TAG = re.compile(r"</?(?:react|affinity)\b[^<>]{0,20}>", re.IGNORECASE)
# What a model writes for a server that does not parse its calls.
_WRITTEN_CALL = re.compile(r"<tool_call>(.*?)(?:</tool_call>|\Z)", re.DOTALL)
_ENVELOPE = re.compile(r"""[{,]\s*["'](?:reply["']\s*:|calls["']\s*:\s*\[)""")
_BARE_JSON = re.compile(r"""[{]\s*(?:["'}]|\Z)|\[\s*(?:[{]|\]\Z)""")
_REPLY_SO_FAR = re.compile(r'"reply"\s*:\s*"((?:[^"\\]|\\u[0-9a-fA-F]{4}|\\["\\/bfnrt])*)')
_UNDECIDED = re.compile(
    r"""\[?\s?[{]\s*(?:["'}]|\Z)|```json|`+(?:j|js|jso)?\Z|</?[a-z_]*\Z"""
    r"|<(?:react|affinity|think|thinking|reasoning)\b",
    re.IGNORECASE,
)
_MAYBE_SILENCE = re.compile(r"""["'\[(<*]*(?:[A-Z_ ]{0,8}|None|null)["'\])>*.]*""")


def read_answer(raw: str, calls: Sequence[ToolCall]) -> Answer:
    text = after_reasoning(raw.strip())
    written = [found for call in _WRITTEN_CALL.findall(text) for found in objects_in(call)]
    text = _WRITTEN_CALL.sub("", text).strip()
    objects = [found for found in objects_in(text) if isinstance(found, dict)]
    envelope = next(filter(_is_envelope, objects), None)
    if envelope is not None:
        inner, listed = envelope.get("reply") or "", envelope.get("calls") or []
        if isinstance(inner, dict | list):
            raise BadAnswer("the reply is not text")
        written += listed if isinstance(listed, list) else [listed]
        answer = read_answer(str(inner), [*calls, *map(_call, written)])
        extras = GroupReply.model_validate(envelope | {"reply": ""})
        answer.reaction = answer.reaction or extras.reaction
        answer.affinity_delta = answer.affinity_delta or extras.affinity_delta
        return answer
    if _ENVELOPE.search(text) or _BARE_JSON.match(text):
        written += [found for found in objects if found.keys() >= {"name", "arguments"}]
        if not written and not calls:
            raise BadAnswer("the answer is broken or unasked-for JSON")
        text = ""
    tags = {name.lower(): value for name, value in _TAG.findall(text)}
    text = _BROKEN_TAG.sub("", _TAG.sub("", text)).strip()
    return Answer.model_validate(
        {
            "reply": "" if SILENCE.fullmatch(text) else text,
            "reaction": tags.get("react"),
            "affinity_delta": tags.get("affinity"),
            "calls": [*calls, *map(_call, written)],
        }
    )


def shown_so_far(raw: str) -> str:
    """It stops before anything that may yet turn out to be a tag, reasoning or an envelope."""
    text = CLOSES_THOUGHT.split(raw, maxsplit=1)[-1]
    if OPENS_THOUGHT.match(text.lstrip()):
        return ""
    if inner := _REPLY_SO_FAR.search(text):
        return shown_so_far(re.sub("[\ud800-\udbff]$", "", DECODER.decode(f'"{inner[1]}"')))
    text = _TAG.sub("", _WRITTEN_CALL.sub("", text))
    text = _UNDECIDED.split(text, maxsplit=1)[0]
    return "" if _MAYBE_SILENCE.fullmatch(text.strip()) else clean(text).strip()


def _is_envelope(found: dict[str, object]) -> bool:
    return "reply" in found or isinstance(found.get("calls"), list)


def _call(written: object) -> ToolCall:
    fields = written if isinstance(written, dict) else {}
    arguments = fields.get("arguments") or {}
    return ToolCall(
        name=str(fields.get("name") or ""),
        arguments=arguments if isinstance(arguments, str) else json.dumps(arguments),
    )
