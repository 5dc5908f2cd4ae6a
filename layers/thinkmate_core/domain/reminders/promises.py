"""Telling a real request for a reminder, and a promise of one, from mere talk."""

import regex

# Small models invent reminders. Plain ASCII is taken to ask for one only when it has a cue;
# for other scripts we have no list, and trust the model.
_CUE = regex.compile(
    r"remind|alarm|timer|don.?t let me|forget|\b(ping|nudge|wake|notify|alert|text|message) me\b"
    r"|\btell me to\b|minut|hour|hora|heure|stunde|tomorrow|tonight|noon|demain|morgen|domani"
    r"|\b(mon|tues|wednes|thurs|fri|satur|sun)day|next (week|month|year)"
    r"|\b(at|in|um|om|a las|alle|as) \d|\d ?(am|pm|h|uhr)\b|\d:\d\d|every ?(day|week|month|morning)"
    r"|recorda|recuerd|avis|lembr|rappel|ricord|erinner|minn|ingat|yaad|przypom|kumbush|alala"
    r"|[\p{L}--[a-z]]",
    regex.V1,
)
_PROMISE = regex.compile(
    r"\b(i[’']?ll|i will|i[’']m going to) (\w+ )?((remind|ping|nudge) you|send you a reminder)"
    r"|\breminder(?: is|[’']s| has been)? set\b|\bi(?:[’']ve| have)? set (a|the|your) reminder",
    regex.IGNORECASE,
)
_FIGURE_OF_SPEECH = regex.compile(r"remind you (that|how|why|what)\b", regex.IGNORECASE)
_SENTENCE_START = regex.compile(r"(?<=[.!?…] |\n)")


def may_ask_for_one(text: str) -> bool:
    return _CUE.search(text.lower()) is not None


def without_promises(reply: str, *, asked: bool) -> str:
    """The rest may matter more. Unless one was `asked` for, "I'll remind you that" is just talk."""
    return "".join(
        sentence
        for sentence in _SENTENCE_START.split(reply)
        if not _PROMISE.search(sentence) or (not asked and _FIGURE_OF_SPEECH.search(sentence))
    )
