"""What the fakes saw. With the database, it is all that the checker is given.

Any text shows where its parts came from, by these marks:

    m12q  a message             n15q  a note that is to be remembered
    f13q  a planted fact        r16q  a reminder
    t14q  a file's text         p17q  a preference
    d18q  a model's answer      v18q  the call or request that worded a note, reminder or preference
"""

import re
from collections import Counter
from dataclasses import dataclass, field
from functools import cache
from typing import Literal, NamedTuple

from benchmarks.fleet.pool import Invocation
from thinkmate_core.domain.text.catalogue import catalogue

LEASE_SECS = 3
# The only fixed texts that this run gives cause for. The first that fits a line is its key.
FIXED_TEXTS = """
no_answer model_down too_fast photo_off stale nothing_changed change_failed proposal
forget_confirm forgotten reset_confirm reset_done document_reading document_not_fetched
import_found import_storing import_stored import_learned import_learned_nothing
import_resetting import_interrupted
receipt_remembered receipt_corrected receipt_unremembered receipt_preference receipt_cancelled
receipt_changed receipt_already_set reminder_set reminder_done reminder
""".split()  # noqa: SIM905

Kind = Literal["note", "reminder", "call_me", "style"]


def marks(text: str, kinds: str = "mftnrp") -> list[str]:
    return re.findall(rf"\b[{kinds}]\d+q\b", text)


def key_of(line: str) -> str | None:
    """Of the fixed text that begins with this line."""
    found = _first_lines().match(line)
    return found.lastgroup if found else None


@cache
def _first_lines() -> re.Pattern[str]:
    texts = catalogue()

    def pattern(key: str) -> str:
        line = texts[key].strip().splitlines()[0].replace("{count:,} turns", "{turns}")
        return f"(?P<{key}>{'.+'.join(map(re.escape, re.split('{.*?}', line)))})"

    return re.compile("|".join(map(pattern, FIXED_TEXTS)))


@dataclass
class Said:
    """A message that the webhook acknowledged."""

    tag: str
    text: str
    author: int
    chat: int
    """A group's first id."""
    topic: int | None
    expects: Literal["answer", "keeping", "ignoring"]
    fact: str | None = None
    fact_owner: int | None = None
    posted_at: float = 0
    at: float = 0


class Ask(NamedTuple):
    """One request to change a thing, however often it was pressed or sent."""

    at: float
    by: Literal["words", "Undo", "Confirm", "Done", "Snooze", "the app", "the app's Undo"]
    tag: str | None = None
    """Of the message, if it was in words."""


class Told(NamedTuple):
    """What a receipt or the app said that a thing now is. No version means that it has gone."""

    at: float
    version: str | None


@dataclass
class Thing:
    """A note, a reminder or a preference, and all that its author did about it."""

    token: str
    kind: Kind
    author: int
    chat: int
    at: float
    asks: list[Ask] = field(default_factory=list)
    told_by_the_app: list[Told] = field(default_factory=list)


@dataclass
class File:
    """One that was sent in a chat."""

    token: str
    message: Said
    paragraphs: int = 0
    """Of a document. Each has the token once."""


@dataclass
class Export:
    author: int
    facts: list[str]
    at: float
    file: File | None = None
    """None if it was uploaded in the app."""
    agreed_at: float | None = None

    @property
    def chat(self) -> int:
        return self.author


class Erased(NamedTuple):
    person: int
    marks: frozenset[str] | None
    """None for a reset."""
    pressed_at: float
    confirmed_at: float
    along: frozenset[str] = frozenset()
    """Messages that were answered together with one that goes, and may go with it."""


class Blocked(NamedTuple):
    person: int
    since: float
    until: float


class Sent(NamedTuple):
    """A message that Telegram accepted."""

    at: float
    by: Invocation
    chat: int
    topic: int | None
    text: str
    """The model's words."""
    fixed: str
    """What code wrote: below them, or alone."""
    buttons: dict[str, str]
    id: int = 0

    @property
    def lines(self) -> list[tuple[str, str]]:
        """The first line of each fixed text, after its key."""
        return [(key, line) for line in self.fixed.splitlines() if (key := key_of(line))]

    def has(self, *keys: str) -> bool:
        return any(key in keys for key, _ in self.lines)


class Asked(NamedTuple):
    """A call to the model."""

    at: float
    by: Invocation
    kind: str
    about: list[str]
    """The marks of what it was asked to answer, learn from or tidy."""
    shown: frozenset[str]
    from_tools: frozenset[str]
    nonsense: bool
    reply: str


@dataclass
class Journal:
    said: list[Said] = field(default_factory=list)
    things: list[Thing] = field(default_factory=list)
    files: list[File] = field(default_factory=list)
    exports: list[Export] = field(default_factory=list)
    commands: list[tuple[int, str]] = field(default_factory=list)
    """The chat, and the key of the text that should answer."""
    sharing: set[int] = field(default_factory=set)
    erased: list[Erased] = field(default_factory=list)
    blocked: list[Blocked] = field(default_factory=list)
    sent: list[Sent] = field(default_factory=list)
    deleted: set[int] = field(default_factory=set)
    """The ids of those that the bot took out of their chat again."""
    asked: list[Asked] = field(default_factory=list)
    out_of_rounds: set[str] = field(default_factory=set)
    """Messages whose turn had to end before the model had made its calls."""
    unacknowledged: list[str] = field(default_factory=list)
    deeds: Counter[str] = field(default_factory=Counter)
    faults: Counter[str] = field(default_factory=Counter)
    logs_and_jobs: str = ""
    left_in_the_bucket: list[str] = field(default_factory=list)
