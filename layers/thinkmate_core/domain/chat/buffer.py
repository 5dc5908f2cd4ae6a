"""When a buffer's entries are archived, and when they may leave it."""

from collections.abc import Sequence
from datetime import datetime

from thinkmate_core.domain.chat.chat import Chat
from thinkmate_core.domain.messages.entries import Entry
from thinkmate_core.domain.settings import Settings
from thinkmate_core.domain.values import LONG_AGO, after

ACTIVE_TOPIC_SECS = 86400


def last_activity(chat: Chat) -> datetime:
    return max((entry.arrived_at for entry in chat.messages), default=LONG_AGO)


def is_full(chat: Chat, settings: Settings) -> bool:
    threshold = settings.chat_buffer_max_chars
    if not chat.memory.established:
        threshold = min(threshold, settings.new_user_extraction_chars)
    return (
        sum(len(entry.content) for entry in chat.messages) >= threshold
        or len(chat.messages) > settings.chat_buffer_hard_cap
        or any(entry.closed for entry in chat.messages)
    )


def unarchived(entries: list[Entry]) -> list[Entry]:
    return [entry for entry in entries if not entry.archived and not entry.off_record]


def older(chat: Chat, settings: Settings) -> list[Entry]:
    """All but the newest CHAT_BUFFER_TRIM entries of each recently active topic."""
    trim = settings.chat_buffer_trim
    most_topics = max(1, settings.chat_buffer_hard_cap // max(1, 2 * trim))
    active_since = after(last_activity(chat), -ACTIVE_TOPIC_SECS)
    kept: dict[int | None, list[str]] = {}
    for entry in reversed(chat.messages):
        opens = entry.arrived_at >= active_since and len(kept) < most_topics
        if not entry.closed and (entry.topic_id in kept or opens):
            kept.setdefault(entry.topic_id, []).append(entry.message_id)
    newest = {message_id for ids in kept.values() for message_id in ids[:trim]}
    return [entry for entry in chat.messages if entry.message_id not in newest]


def to_archive(chat: Chat, settings: Settings, now: datetime) -> list[Entry]:
    if now >= after(last_activity(chat), settings.idle_extraction_secs):
        return unarchived(chat.messages)
    return unarchived(older(chat, settings)) if is_full(chat, settings) else []


def mark_archived(chat: Chat, archived: Sequence[Entry]) -> None:
    """But for an entry that was edited while it was being copied."""
    versions = {entry.message_id: entry.version for entry in archived}
    for entry in chat.messages:
        entry.archived = entry.archived or versions.get(entry.message_id) == entry.version
    chat.memory.archived_count += len(archived)
    chat.memory.backlog = True


def close_topic(chat: Chat, topic_id: int | None) -> None:
    for entry in chat.messages:
        if entry.topic_id == topic_id and not entry.owed:
            entry.closed = True


def to_trim(chat: Chat, settings: Settings) -> list[Entry]:
    """Entries stay as history until they have been extracted, unless that is long delayed."""
    waiting = chat.memory.backlog and not chat.memory.is_long_delayed
    if waiting and len(chat.messages) <= settings.chat_buffer_hard_cap:
        return []
    return [e for e in older(chat, settings) if (e.archived or e.off_record) and not e.owed]


def trim(chat: Chat, settings: Settings) -> None:
    gone = {entry.message_id for entry in to_trim(chat, settings)}
    chat.messages = [entry for entry in chat.messages if entry.message_id not in gone]
