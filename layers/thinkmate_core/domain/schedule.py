"""Due times. Every save works them out anew, so owed work can never be left unscheduled."""

from collections.abc import Iterable
from datetime import datetime

from thinkmate_core.domain import checkins
from thinkmate_core.domain.chat import buffer
from thinkmate_core.domain.chat.chat import Chat
from thinkmate_core.domain.memory.outline import overflow
from thinkmate_core.domain.memory.profile import Profile
from thinkmate_core.domain.settings import Settings
from thinkmate_core.domain.values import LONG_AGO, Retry, after


def schedule_chat(chat: Chat, settings: Settings) -> None:
    # Under a lease, the work is overdue only if its holder dies.
    chat.reply_due_at = chat.reply_lease.until if chat.reply_lease else reply_due(chat)
    chat.memory_due_at = (
        chat.memory_lease.until if chat.memory_lease else memory_due(chat, settings)
    )
    chat.owed_since = _first(e.arrived_at for e in chat.messages if e.owed == "addressed")


def schedule_profile(profile: Profile, settings: Settings) -> None:
    profile.compression_due_at = (
        profile.updated_at if profile.retiring else compression_due(profile, settings)
    )
    profile.consolidation_due_at = consolidation_due(profile, settings)
    waiting = profile.checkin_ready_at is None
    profile.checkin_due_at = checkins.checkin_due(profile, settings) if waiting else None
    profile.followup_due_at = checkins.followup_due(profile, settings) if waiting else None


def reply_due(chat: Chat) -> datetime | None:
    times = [command.running_until for command in chat.commands]
    times += [reminder.due_at for reminder in chat.reminders if not chat.absent]
    if chat.outbox:  # The next answer waits for the last, which it has to see as history.
        times.append(_retry_at(chat.outbox[0].retry) or chat.outbox[0].created_at)
    else:
        times += [entry.not_before or entry.arrived_at for entry in chat.messages if entry.owed]
    return _first(times)


def memory_due(chat: Chat, settings: Settings) -> datetime | None:
    last = buffer.last_activity(chat)
    times = []
    if buffer.is_full(chat, settings) and (
        buffer.to_archive(chat, settings, last) or buffer.to_trim(chat, settings)
    ):
        times.append(last)
    if buffer.unarchived(chat.messages) or buffer.to_trim(chat, settings):
        times.append(after(last, settings.idle_extraction_secs))
    retry_at = _retry_at(chat.memory_retry)
    if chat.backlog or chat.unembedded:
        times.append(retry_at or chat.updated_at)
    if chat.parked_until:
        times.append(max(chat.parked_until, retry_at or LONG_AGO))
    return _first(times)


def compression_due(profile: Profile, settings: Settings) -> datetime | None:
    if not overflow(profile, settings.user_memory_budget_chars):
        return None
    cooled = after(profile.last_compressed_at or LONG_AGO, settings.compression_cooldown_secs)
    return max(cooled, _retry_at(profile.compression_retry) or LONG_AGO)


def consolidation_due(profile: Profile, settings: Settings) -> datetime | None:
    interval = settings.consolidation_interval_secs
    enough = len(profile.items) >= settings.consolidation_min_items
    if interval <= 0 or not enough or not profile.changed_scopes:
        return None
    rested = after(profile.last_consolidated_at or LONG_AGO, interval)
    return max(rested, _retry_at(profile.consolidation_retry) or LONG_AGO)


def _retry_at(retry: Retry | None) -> datetime | None:
    return retry.at if retry else None


def _first(times: Iterable[datetime]) -> datetime | None:
    return min(times, default=None)
