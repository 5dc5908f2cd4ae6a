"""Reading a reply that is plain text, whole or half written. Machinery never reaches the chat."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise
from typing import Any

from thinkmate_core.domain.values import clean
from thinkmate_core.errors import BadAnswer
from thinkmate_core.llm.outputs import GroupReply
from thinkmate_core.llm.parsing import (
    DECODER,
    SILENCE,
    after_reasoning,
    is_all_of,
    objects_in,
    placed_objects,
    without_code,
)
from thinkmate_core.llm.talk import Answer, ToolCall

_TAG = re.compile(r"<(react|affinity)>([^<>]{0,20})</\1>", re.IGNORECASE)
_BROKEN_TAG = re.compile(
    r"<affinity>\s*[-+]?[\d.]+|</?(?:react|affinity)(?![\w.-])[^<>]{0,20}>", re.IGNORECASE
)
# What a model writes for a server that does not parse its calls.
_WRITTEN_CALL = re.compile(r"<tool_call>(?! [a-z]+[ .,])(.*?)(?:</tool_call>|\Z)", re.DOTALL)
_ECHOED_CONTEXT = re.compile(r'<context>\s*[{]".*?(?:</context>|\Z)', re.DOTALL)
_ENVELOPE = re.compile(r"""[{,]\s*["'](?:reply["']\s*:|calls["']\s*:\s*\[)""")
_ENVELOPE_KEYS = {"calls", *GroupReply.model_fields}
# An envelope comes bare, or in a fence that is marked as JSON or not at all.
_OTHER_CODE = re.compile(r"```(?!json)[a-z]+\n.*?```|(?<!`)`[^`\n]+`(?!`)", re.DOTALL)
# After an object, the rest of its sentence or a paragraph about its code block.
_TALK_GOES_ON = re.compile(r",? +[a-z]|\s*```\s*\S.{40}", re.DOTALL)
_BARE_JSON = re.compile(r"""[{]\s*(?:["'}]|\Z)|\[\s*(?:[{]|\]\Z)""")
_REPLY_SO_FAR = re.compile(r'"reply"\s*:\s*"((?:[^"\\]|\\u[0-9a-fA-F]{4}|\\["\\/bfnrt])*)')
_UNDECIDED = re.compile(
    r"""\[?\s?[{]\s*(?:["'}]|\Z)|```json|`+(?:j|js|jso)?\Z|</?[a-z_]*\Z"""
    r"|<(?:react|affinity|think|thinking|reasoning|thought|context|tool_call)(?![\w.-])"
    r"|(?-i:\[/?(?:THINK|[THINK]*\Z))",
    re.IGNORECASE,
)
_MAYBE_SILENCE = re.compile(r"""["'\[(<*]*(?:[A-Z_ ]{0,8}|None|null)["'\])>*.]*""")


def read_answer(raw: str, calls: Sequence[ToolCall] = (), *, in_json: bool = False) -> Answer:
    """`in_json` when an envelope was asked for, so that words around one are only its wrapping."""
    text = after_reasoning(raw.strip())
    text, written = _less(_WRITTEN_CALL, text)
    made = [*calls, *(_call(found) for call in written for found in objects_in(call))]
    text = _less(_ECHOED_CONTEXT, text)[0]
    tags = {name.lower(): value for name, value in _TAG.findall(text)}
    envelope, looks_like_one = _envelope_in(text, in_json)
    if envelope is None:  # A tag inside one is read once its escapes are undone.
        text = _less(_BROKEN_TAG, _TAG.sub("", text))[0]
        envelope, looks_like_one = _envelope_in(text, in_json)
    if envelope is not None:
        inner, listed = envelope.get("reply") or "", envelope.get("calls") or []
        if isinstance(inner, dict | list):
            raise BadAnswer("the reply is not text")
        made += map(_call, listed if isinstance(listed, list) else [listed])
        answer = read_answer(str(inner), made)
        extras = GroupReply.model_validate(_extras(tags) | envelope | {"reply": ""})
        answer.reaction = answer.reaction or extras.reaction
        answer.affinity_delta = answer.affinity_delta or extras.affinity_delta
        return answer
    bare = [
        (found, not start or is_all_of(text, start, end) or _is_last_line(text, start, end))
        for found, start, end in placed_objects(text)
        if found.keys() >= {"name", "arguments"}
    ]
    unasked = _BARE_JSON.match(text) and (in_json or not _words_follow(text))
    if looks_like_one or unasked or any(leads for _, leads in bare):
        made += [_call(found) for found, _ in bare]
        if not made:
            raise BadAnswer("the answer is broken or unasked-for JSON")
        text = ""
    # Someone asked, and "None" may be the answer.
    silent = SILENCE.fullmatch(text) and "None" not in text
    return Answer.model_validate({"reply": "" if silent else text, "calls": made} | _extras(tags))


def shown_so_far(raw: str) -> str:
    """It stops before anything that may yet turn out to be a tag, reasoning or an envelope."""
    try:
        text = after_reasoning(raw.lstrip())
    except BadAnswer:
        return ""
    text = _TAG.sub("", _less(_WRITTEN_CALL, text)[0])
    if (inner := _REPLY_SO_FAR.search(text)) and re.match(r"\s*(?:```\w*\s*)?\[?[{]", text):
        return shown_so_far(re.sub("[\ud800-\udbff]$", "", DECODER.decode(f'"{inner[1]}"')))
    text = _UNDECIDED.split(text, maxsplit=1)[0]
    return "" if _MAYBE_SILENCE.fullmatch(text.strip()) else clean(text).strip()


def _less(machinery: re.Pattern[str], text: str) -> tuple[str, list[str]]:
    """The text without what is found outside its code, and what was found."""
    spans = [found.span() for found in machinery.finditer(without_code(text))]
    edges = [0, *(edge for span in spans for edge in span), len(text)]
    pieces = [text[start:end] for start, end in pairwise(edges)]
    return "".join(pieces[::2]).strip(), pieces[1::2]


def _extras(tags: dict[str, str]) -> dict[str, object]:
    return {"reaction": tags.get("react"), "affinity_delta": tags.get("affinity")}


def _envelope_in(text: str, in_json: bool) -> tuple[dict[str, Any] | None, bool]:
    """Also whether there is a broken one. An example that has a "reply" in it is neither."""
    prose = text if in_json else without_code(text, _OTHER_CODE)
    for found, start, end in placed_objects(text):
        if "reply" in found or isinstance(found.get("calls"), list):
            example = start and (
                prose[start] != "{"
                or not found.keys() <= _ENVELOPE_KEYS
                or _TALK_GOES_ON.match(text, end)
            )
            if in_json or not example or is_all_of(text, start, end):
                return found, True
        prose = prose[:start] + " " * (end - start) + prose[end:]
    return None, bool(_ENVELOPE.search(prose))


def _words_follow(text: str) -> bool:
    """After the JSON that it begins with."""
    with suppress(ValueError, RecursionError):
        return bool(re.match(r"\s+[^\W\d]", text[DECODER.raw_decode(text)[1] :]))
    return False


def _is_last_line(text: str, start: int, end: int) -> bool:
    return text[:start].endswith("\n") and not text[end:].strip()


def _call(written: object) -> ToolCall:
    fields = written if isinstance(written, dict) else {}
    arguments = fields.get("arguments") or {}
    return ToolCall(
        name=str(fields.get("name") or ""),
        arguments=arguments if isinstance(arguments, str) else json.dumps(arguments),
    )
