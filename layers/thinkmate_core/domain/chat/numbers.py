"""The numbers that a person types, and whether they can only mean the items last listed."""

import re
from datetime import datetime

from thinkmate_core.domain.chat.chat import Chat
from thinkmate_core.domain.values import after

FRESH_SECS = 86400
LONGEST_RANGE = 100

_RANGE = re.compile(r"#?(\d{1,6})(?: ?(?:-|–|to) ?#?(\d{1,6}))?")
_NUMBERED_LINE = re.compile(r"^\W{0,4}\d{1,2}[.)]", re.MULTILINE)


def numbers_in(typed: str) -> list[int]:
    """As in "3", "#3, 4 and 5" or "3-5". Empty if there is anything else."""
    if not re.fullmatch(r"(?:[ ,;&]|and)*", _RANGE.sub(" ", typed)):
        return []
    if re.search(r"\d{7}|(?<!\d)0\d", typed):  # A phone number or a code.
        return []
    spans = [range(int(a), int(b or a) + 1) for a, b in _RANGE.findall(typed)]
    if not all(0 < len(span) <= LONGEST_RANGE for span in spans):
        return []
    return [number for span in spans for number in span]


def is_beyond_doubt(chat: Chat, number: int, now: datetime) -> bool:
    """The list is recent, has not been renumbered out of sight, and no other has followed it."""
    dialog = chat.dialog
    if dialog.listed_at is None or dialog.reminders_last or number < dialog.renumbered_below:
        return False
    since = (e for e in chat.messages if e.role == "assistant" and e.created_at > dialog.listed_at)
    overtaken = any(_NUMBERED_LINE.search(entry.content) for entry in since)
    return not overtaken and now < after(dialog.listed_at, FRESH_SECS)
