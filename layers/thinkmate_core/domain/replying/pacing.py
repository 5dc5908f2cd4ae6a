"""Batches and rate limits: what is answered together, and how fast."""

from datetime import datetime
from typing import NamedTuple

from thinkmate_core.domain.chat.chat import Chat, Window
from thinkmate_core.domain.messages.entries import Entry
from thinkmate_core.domain.settings import Settings
from thinkmate_core.domain.values import after

# A flood is this many windows' worth of messages within as many windows: at the defaults,
# 120 in a minute. Telegram lets a person forward 100 at once.
FLOOD_WINDOWS = 12
GROUP_SENDS_A_MINUTE = 20


class Batch(NamedTuple):
    """One sender's unanswered entries in one topic."""

    entries: list[Entry]

    @property
    def last(self) -> Entry:
        return self.entries[-1]

    @property
    def ids(self) -> list[str]:
        return [entry.message_id for entry in self.entries]

    @property
    def addressed(self) -> bool:
        return any(entry.owed == "addressed" for entry in self.entries)

    @property
    def began_at(self) -> datetime:
        return min(entry.arrived_at for entry in self.entries)

    def as_of(self, chat: Chat) -> "Batch":
        """The same sender's batch in a later state of the chat. It may be empty."""
        return _batch_with(chat, self.last)

    def reads_as(self, other: "Batch") -> bool:
        return [(e.message_id, e.content) for e in self.entries] == [
            (e.message_id, e.content) for e in other.entries
        ]

    def closes_at(self, settings: Settings) -> datetime:
        return after(self.began_at, settings.max_batch_delay_secs)

    def quiet_at(self, settings: Settings) -> datetime:
        newest = max(entry.arrived_at for entry in self.entries)
        return min(after(newest, settings.message_batch_delay_secs), self.closes_at(settings))


def next_batch(chat: Chat, now: datetime) -> Batch | None:
    ready = (e for e in chat.messages if e.owed and (e.not_before or now) <= now)
    first = next(ready, None)
    return _batch_with(chat, first) if first else None


def put_off(chat: Chat, batch: Batch, until: datetime) -> None:
    for entry in batch.as_of(chat).entries:
        entry.not_before = until


def reply_window(chat: Chat, sender_id: int, settings: Settings, now: datetime) -> Window:
    return chat.window(f"replies {sender_id}", now, after(now, settings.rate_limit_window_secs))


def flood_window(chat: Chat, sender_id: int, settings: Settings, now: datetime) -> Window:
    seconds = FLOOD_WINDOWS * settings.rate_limit_window_secs
    return chat.window(f"messages {sender_id}", now, after(now, seconds))


def flood_limit(settings: Settings) -> int:
    return FLOOD_WINDOWS * settings.rate_limit_max_requests


def take_send_slot(chat: Chat, now: datetime) -> None:
    if chat.is_group:
        chat.room.sent_at = [*chat.room.sent_at, now][-GROUP_SENDS_A_MINUTE:]


def seconds_to_send_slot(chat: Chat, now: datetime) -> float:
    """Telegram lets a bot send a group 20 messages a minute."""
    if len(chat.room.sent_at) < GROUP_SENDS_A_MINUTE:
        return 0
    return max(0, 60 - (now - chat.room.sent_at[0]).total_seconds())


def _batch_with(chat: Chat, member: Entry) -> Batch:
    key = (member.sender_id, member.topic_id)
    return Batch([e for e in chat.messages if e.owed and (e.sender_id, e.topic_id) == key])
