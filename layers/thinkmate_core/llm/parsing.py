"""Finding the answer in what a model wrote around it."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import TypeVar

from pydantic import ValidationError

from thinkmate_core.errors import BadAnswer
from thinkmate_core.llm.outputs import Output, Spoken

T = TypeVar("T", bound=Output)

MOST_BRACES_TRIED = 50
DECODER = json.JSONDecoder(strict=False)
OPENS_THOUGHT = re.compile(r"<(think|thinking|reasoning)>", re.IGNORECASE)
CLOSES_THOUGHT = re.compile(r"</(?:think|thinking|reasoning)>", re.IGNORECASE)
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


def after_reasoning(text: str) -> str:
    """Models leave out either tag. One inside a whole JSON answer is just text."""
    with suppress(ValueError, RecursionError):
        DECODER.decode(text)
        return text
    *thoughts, answer = CLOSES_THOUGHT.split(text, maxsplit=1)
    if not thoughts and OPENS_THOUGHT.match(text):
        raise BadAnswer("the model never finished reasoning")
    return answer.strip()


def objects_in(text: str) -> Iterator[object]:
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
            if found or text.strip("`json \n") == text[start:end]:
                yield found
        start = text.find("{", end)


def _without_envelope(answer: T) -> T:
    """A marker, reasoning or a second envelope can also turn up inside the reply field."""
    if isinstance(answer, Spoken):
        reply = answer.reply.strip()
        if re.match(r'\{\s*"reply"\s*:', reply) or OPENS_THOUGHT.match(reply):
            reply = parse(reply, Spoken).reply
        answer.reply = "" if SILENCE.fullmatch(reply) else reply
    return answer
