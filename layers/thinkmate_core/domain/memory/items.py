"""The things that are remembered: facts, beliefs and events."""

import re
from datetime import date
from typing import Annotated, Literal

from pydantic import Field

from thinkmate_core.domain.values import LONG_AGO, Moment, Stored, Text, normalised

PRIVATE = "private"
MAX_ITEM_CHARS = 500

Kind = Literal["fact", "belief", "event"]
Reason = Literal["updated", "removed", "merged", "outdated", "shed", "undone"]


def scope_of(chat_id: int) -> str:
    """A group keeps its first id for life, so the id can serve as its scope."""
    return PRIVATE if chat_id > 0 else str(chat_id)


class _Item(Stored):
    id: str = ""
    text: Text = Field(alias="content")
    pinned: bool = False
    scope: str = Field(PRIVATE, pattern=r"^(private|-\d{1,18})$")
    source_message_ids: list[str] = []
    authors: list[int] = []
    """Who wrote the sources, which a reset must know after those have expired."""
    lineage: list[str] = []
    """The ids of every older version."""
    created_at: Moment = LONG_AGO
    updated_at: Moment | None = None


class Fact(_Item):
    kind: Literal["fact"] = "fact"
    category: Text = "personal"
    confidence: float = 1.0


class Belief(_Item):
    kind: Literal["belief"] = "belief"


class Event(_Item):
    kind: Literal["event"] = "event"
    text: Text = Field(alias="description")
    event_date: str | None = None
    significance: Text = ""
    emotional_context: Text = ""
    followed_up: bool = False


Item = Fact | Belief | Event
AnyItem = Annotated[Item, Field(discriminator="kind")]


class Retired(Stored):
    """An item that has left the profile for the archive."""

    item: AnyItem
    reason: Reason
    retired_at: Moment


class Insight(Stored):
    content: Text
    created_at: Moment = LONG_AGO
    updated_at: Moment | None = None


class Mood(Stored):
    mood: Text
    intensity: float | None = None
    trigger: Text = ""
    detected_at: Moment | None = None


def same(one: Item, other: Item) -> bool:
    """The same words in the same chat. An event on another date is another event."""
    dates = {item.event_date for item in (one, other) if isinstance(item, Event)} - {None}
    return (
        (one.kind, one.scope) == (other.kind, other.scope)
        and normalised(one.text) == normalised(other.text)
        and len(dates) < 2
    )


def union(*lists: list[str]) -> list[str]:
    return list(dict.fromkeys(value for values in lists for value in values))


def checked_date(text: str | None) -> str | None:
    """A real `YYYY`, `YYYY-MM` or `YYYY-MM-DD`, or nothing."""
    match = re.fullmatch(r"(\d{4})(?:-(\d\d)(?:-(\d\d)(?:[T ].*)?)?)?", (text or "").strip())
    if not match:
        return None
    try:
        day = date(*(int(part or 1) for part in match.groups()))
    except ValueError:
        return None
    return day.isoformat()[: len(match[0])]
