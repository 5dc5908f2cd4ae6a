"""Finding the answer in what a model wrote around it."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, TypeVar

from pydantic import ValidationError

from thinkmate_core.errors import BadAnswer
from thinkmate_core.llm.outputs import Output, Spoken

T = TypeVar("T", bound=Output)

MOST_BRACES_TRIED = 50
DECODER = json.JSONDecoder(strict=False)
_THOUGHT = "(?:think|thinking|reasoning|thought)"
OPENS_THOUGHT = re.compile(rf"<{_THOUGHT}>|(?-i:\[THINK\])", re.IGNORECASE)
CLOSES_THOUGHT = re.compile(rf"</{_THOUGHT}>|(?-i:\[/THINK\])", re.IGNORECASE)
# As in "between <think> and </think>".
_BETWEEN_MENTIONS = re.compile(r"\W*| \w+ ")
CODE = re.compile(r"```.*?```|`[^`\n]+`", re.DOTALL)
# With a full stop, "None" is an answer.
SILENCE = re.compile(r"""["'\[(<*]*(NOTHING|NO[_ ]?REPLY|SILENT|SKIP|null|None(?!\.))["'\])>*.]*""")
_MACHINE_TEXT = re.compile(r"""\A(?:[{]|\[\s*[{"\]]|```json)|[{]\s*["']|["']reply["']\s*:""")


def parse(raw: str, output: type[T]) -> T:
    text = after_reasoning(raw.strip())
    for candidate in objects_in(text):
        with suppress(ValidationError):
            return _without_envelope(output.model_validate(candidate))
    if issubclass(output, Spoken) and text and not _MACHINE_TEXT.search(text):
        return _without_envelope(output.model_validate({"reply": text}))
    raise BadAnswer(f"the answer is not a valid {output.__name__}")


def without_code(text: str, code: re.Pattern[str] = CODE) -> str:
    """Of the same length. A tag or a brace in code is being talked about."""
    return code.sub(lambda found: "`" * len(found[0]), text)


def after_reasoning(text: str) -> str:
    """Models leave out either tag. One inside a whole JSON answer is just text."""
    if OPENS_THOUGHT.match(text):
        *thoughts, text = CLOSES_THOUGHT.split(text, maxsplit=1)
        if not thoughts:
            raise BadAnswer("the model never finished reasoning")
    with suppress(ValueError, RecursionError):
        DECODER.decode(text)
        return text.strip()
    prose, kept, start = without_code(text), "", 0
    for close in CLOSES_THOUGHT.finditer(prose):
        opener = OPENS_THOUGHT.search(prose, start, close.start())
        if opener is None:
            kept = ""
        elif _stands_alone(prose, opener) or not _BETWEEN_MENTIONS.fullmatch(
            prose, opener.end(), close.start()
        ):
            kept += text[start : opener.start()]
        else:
            kept += text[start : close.end()]
        start = close.end()
    if any(_stands_alone(prose, opener) for opener in OPENS_THOUGHT.finditer(prose, start)):
        raise BadAnswer("the model never finished reasoning")
    return (kept + text[start:]).strip()


def _stands_alone(text: str, tag: re.Match[str]) -> bool:
    """Not as a word of a sentence."""
    return not re.search(r"""(?:[\w,:] |["'(“*])\Z""", text[max(tag.start() - 2, 0) : tag.start()])


def objects_in(text: str) -> Iterator[object]:
    return (found for found, _, _ in placed_objects(text))


def placed_objects(text: str) -> Iterator[tuple[dict[str, Any], int, int]]:
    """Each with its start and its end."""
    start = text.find("{")
    for _ in range(MOST_BRACES_TRIED):
        if start < 0:
            return
        try:
            found, end = DECODER.raw_decode(text, start)
        except (ValueError, RecursionError):
            if re.match(r'\{\s*"', text[start:]):
                return  # Cut off or broken. An object nested in it must not pass for the answer.
            end = start + 1
        else:
            if found or is_all_of(text, start, end):
                yield found, start, end
        start = text.find("{", end)


def is_all_of(text: str, start: int, end: int) -> bool:
    """But for a fence around it."""
    return not (text[:start] + text[end:]).strip("`json \n")


def _without_envelope(answer: T) -> T:
    """A marker, reasoning or a second envelope can also turn up inside the reply field."""
    if isinstance(answer, Spoken):
        reply = answer.reply.strip()
        if re.match(r'\{\s*"reply"\s*:', reply) or OPENS_THOUGHT.match(reply):
            reply = parse(reply, Spoken).reply
        answer.reply = "" if SILENCE.fullmatch(reply) else reply
    return answer
