"""Telling a promise of a reminder, which may be empty, from mere talk."""

import regex

_PROMISE = regex.compile(
    r"\b(i[’']?ll|i will|i[’']m going to) (\w+ )?((remind|ping|nudge) you|send you a reminder)"
    r"|\breminder(?: is|[’']s| has been)? set\b|\bi(?:[’']ve| have)? set (a|the|your) reminder",
    regex.IGNORECASE,
)
_FIGURE_OF_SPEECH = regex.compile(r"remind you (that|how|why|what)\b", regex.IGNORECASE)
_SENTENCE_START = regex.compile(r"(?<=[.!?…] |\n)")


def without_promises(reply: str, *, asked: bool) -> str:
    """The rest may matter more. Unless one was `asked` for, "I'll remind you that" is just talk."""
    return "".join(
        sentence
        for sentence in _SENTENCE_START.split(reply)
        if not _PROMISE.search(sentence) or (not asked and _FIGURE_OF_SPEECH.search(sentence))
    )
