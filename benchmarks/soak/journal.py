"""What the fakes saw. With the database, it is all that the checker is given.

Every message carries a unique tag (`m12q`), every planted fact a unique token (`f13q`), and every
answer of the model a draft number (`d14q`). So any text shows where its parts came from.
A reminder has its request's token (`r15q`), and the number of the call that set it (`v14q`).
"""

import re
from collections import Counter
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from benchmarks.fleet.pool import Invocation
from thinkmate_core.domain.text.catalogue import catalogue

LEASE_SECS = 3


def marks(text: str, kinds: str = "mf") -> list[str]:
    return re.findall(rf"\b[{kinds}]\d+q\b", text)


def is_fixed_text(text: str, key: str) -> bool:
    return text.startswith(catalogue()[key].strip().splitlines()[0])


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
    reminder: str | None = None
    at: float = 0


class Erased(NamedTuple):
    """A /forget of one fact, or with no fact a /reset."""

    person: int
    fact: str | None
    pressed_at: float
    confirmed_at: float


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
    buttons: dict[str, str]
    receipt: str = ""
    """From its first ⏰ on, which `text` then lacks. A reminder that has come is all this."""


class Asked(NamedTuple):
    """A call to the model."""

    at: float
    by: Invocation
    kind: str
    about: list[str]
    """The marks of what it was asked to answer, learn from or tidy."""
    shown: frozenset[str]
    nonsense: bool
    reply: str


@dataclass
class Journal:
    said: list[Said] = field(default_factory=list)
    commands: list[tuple[int, str]] = field(default_factory=list)
    """The chat, and the key of the text that should answer."""
    erased: list[Erased] = field(default_factory=list)
    blocked: list[Blocked] = field(default_factory=list)
    sent: list[Sent] = field(default_factory=list)
    asked: list[Asked] = field(default_factory=list)
    unacknowledged: list[int] = field(default_factory=list)
    faults: Counter[str] = field(default_factory=Counter)
    logs_and_jobs: str = ""
