"""One conversation and all that is owed to it: a `chat_buffers` document.

It is one document so that one conditioned write can store a message, recognise a repeat and
schedule the answer, with no transaction.
"""

from collections.abc import Iterable
from datetime import datetime
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from thinkmate_core.domain.memory.extraction import Lesson
from thinkmate_core.domain.messages.entries import Entry, mark_of
from thinkmate_core.domain.messages.outgoing import Outgoing
from thinkmate_core.domain.messages.updates import Command, stamp_seconds
from thinkmate_core.domain.reminders.reminder import Reminder, ReminderRequest
from thinkmate_core.domain.values import LONG_AGO, Moment, Retry, Stored, Versioned, digest

SEEN_AT_LEAST, SEEN_AT_MOST, SEEN_WINDOW_SECS = 128, 2048, 3600
CONFIDED_KEPT = 500

LeaseName = Literal["reply_lease", "memory_lease"]


class Lease(Stored):
    token: str
    until: Moment


class Segment(Stored):
    """Archived turns that are being learned from, with the model's result once it has come."""

    id: str
    message_ids: list[str]
    failures: int = 0
    lessons: list[Lesson] | None = None
    skipped: int = 0


class Window(Stored):
    """A count that starts again at `until`."""

    until: Moment
    count: int = 0
    warned: bool = False


class Room(Stored):
    """What a group's rules have to remember between messages."""

    title: str = ""
    introduced: bool = False
    spoke_at: Moment = LONG_AGO
    spoke_in: int | None = None
    since_spoke: int = 0
    since_scan: int = 0
    followed_up_at: Moment = LONG_AGO
    chimed_at: Moment = LONG_AGO
    sent_at: list[Moment] = []
    confided: list[str] = []
    """The marks of the latest replies that drew on private memory."""

    def confide(self, texts: Iterable[str]) -> None:
        self.confided = [*self.confided, *map(mark_of, texts)][-CONFIDED_KEPT:]

    def screen(self, entry: Entry) -> None:
        """A quote would carry such a reply into other people's prompts, and on into memory."""
        if entry.quote and entry.quote.mark in self.confided:
            entry.quote.text = "(an answer that was meant for one person)"


class Question(Stored):
    """A confirm button that has been shown and not yet pressed."""

    token: str
    asked_at: Moment
    words: str = ""
    item_ids: list[str] = []
    answered_by: int | None = None


class Chat(Versioned):
    messages: list[Entry] = []
    address: int | None = None
    """The id to send to, once a group has become a supergroup. `id` never changes."""
    absent: bool = False
    membership_stamp: int = 0
    seen: list[int] = []
    seen_floor: int = 0
    pressed: list[str] = []
    windows: dict[str, Window] = {}
    room: Room = Field(default_factory=Room)

    reply_lease: Lease | None = None
    reply_attempts: int = 0
    """Leases taken since the last progress. A high count means that something kills workers."""
    outage_told: list[int] = []
    outbox: list[Outgoing] = []
    commands: list[Command] = []
    listed: list[str] = []
    """Item ids, as numbered in the list last shown."""
    question: Question | None = None
    reminders: list[Reminder] = []
    listed_reminders: list[str] = []
    awaiting_zone: list[ReminderRequest] = []
    offered_zone: str | None = None

    memory_lease: Lease | None = None
    established: bool = False
    """The profile is past NEW_USER_MEMORY_THRESHOLD."""
    archived_count: int = 0
    backlog: bool = False
    """The archive may hold turns that have not been learned from."""
    unembedded: bool = False
    segment: Segment | None = None
    segment_limit: int | None = None
    memory_retry: Retry | None = None
    parked_until: Moment | None = None

    # Worked out at every save, and indexed: see schedule.py.
    reply_due_at: Moment | None = None
    memory_due_at: Moment | None = None
    owed_since: Moment | None = None

    @model_validator(mode="after")
    def _name_old_entries(self) -> Self:
        """Long-polling entries get ids that every reader agrees on before they are saved."""
        for place, entry in enumerate(self.messages):
            if not entry.message_id:
                entry.message_id = digest(place, entry.created_at.timestamp(), entry.content)
            if entry.role == "user" and not entry.sender_id and not self.is_group:
                entry.sender_id = self.id
        return self

    def to_document(self) -> dict[str, Any]:
        """Defaults are left out, but not the segment's: they tell its items' kinds."""
        segment = self.model_dump(include={"segment"} if self.segment else set())
        return {"messages": []} | self.model_dump(exclude_defaults=True) | segment

    @property
    def is_group(self) -> bool:
        return self.id < 0

    @property
    def telegram_id(self) -> int:
        return self.address or self.id

    def find(self, message_id: str) -> Entry | None:
        return next((entry for entry in self.messages if entry.message_id == message_id), None)

    def first_sight(self, stamp: int) -> bool:
        """Note an update. False means that it has been here before, however long ago.

        Telegram sends a chat's next update only after the last was acknowledged. So one that is
        far behind many later ones must be a repeat, and a single floor can stand for them all.
        """
        if stamp <= self.seen_floor or stamp in self.seen:
            return False
        self.seen = sorted([*self.seen, stamp])
        while len(self.seen) > SEEN_AT_MOST or (
            len(self.seen) > SEEN_AT_LEAST
            and stamp_seconds(self.seen[-1] - self.seen[0]) > SEEN_WINDOW_SECS
        ):
            self.seen_floor = self.seen.pop(0)
        return True

    def heard_from(self, stamp: int) -> None:
        """Someone wrote: the bot is not shut out, and a check-in would now be out of place."""
        self.absent = self.absent and stamp < self.membership_stamp
        self.outbox = [message for message in self.outbox if message.kind != "checkin"]

    def insert(self, entry: Entry) -> None:
        """In Telegram's order, whatever the order of arrival."""
        later = (
            place
            for place, other in enumerate(self.messages)
            if other.role == "user"
            and (other.telegram_id or 0) > (entry.telegram_id or 0)
            and other.created_at >= entry.created_at
        )
        self.messages.insert(next(later, len(self.messages)), entry)

    def window(self, name: str, now: datetime, until: datetime) -> Window:
        self.windows = {key: open_ for key, open_ in self.windows.items() if open_.until > now}
        return self.windows.setdefault(name, Window(until=until))

    def settle(self, message_ids: list[str]) -> None:
        for entry in self.messages:
            if entry.message_id in message_ids:
                entry.owed = entry.not_before = None

    def void_drafts(self) -> None:
        """Stop the reply in flight, and all that waits to be sent. What is owed stays owed."""
        self.reply_lease, self.reply_attempts = None, 0  # Its worker has not died.
        self.outbox = [message for message in self.outbox if message.kind == "reminder"]

    def void_learning(self) -> None:
        """Stop memory work in flight. The segment keeps its id, so nobody learns it twice."""
        self.memory_lease = None
        if self.segment:
            self.segment.lessons = None

    def fall_silent(self) -> None:
        """The bot may not speak here any more: nothing is owed."""
        self.reply_lease, self.reply_attempts, self.outbox = None, 0, []
        self.settle([entry.message_id for entry in self.messages])
