"""What an imported backup does to a profile and a chat. It deletes nothing."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import datetime
from typing import Literal

from thinkmate_core.domain.chat.chat import Chat
from thinkmate_core.domain.memory.items import scope_of
from thinkmate_core.domain.memory.profile import Profile
from thinkmate_core.domain.privacy.backup import BOOKKEEPING, Backup, SavedTurn
from thinkmate_core.domain.settings import Settings
from thinkmate_core.domain.values import LONG_AGO, digest
from thinkmate_core.errors import BadBackup

LeftOut = Literal["cleared", "off_record", "not_retained", "reminders", "switches", "unknown"]

OPT_OUTS = ("proactive_enabled", "reactions_enabled", "memory_enabled")


def mark_of_backup(backup: Backup) -> str:
    return digest(backup.user_id, backup.exported_at.timestamp())


def refuse_if_older(backup: Backup, profile: Profile) -> None:
    times = [item.updated_at or item.created_at for item in profile.items]
    changed = max([*times, profile.memory_changed_at or LONG_AGO])
    if changed > backup.exported_at:
        raise BadBackup(
            f"the stored memory changed on {changed:%Y-%m-%d %H:%M} UTC, after this backup was "
            "made; nothing was written. Import it with --overwrite to replace the profile"
        )


def extracted(backup: Backup, chat_id: int, turns: Sequence[SavedTurn]) -> dict[str, list[str]]:
    """The turns that need no extraction, each with the items that cite it."""
    facts = defaultdict(list)
    for item in [*backup.user_profiles.items, *(old.item for old in backup.archived_items)]:
        for message_id in item.source_message_ids if item.scope == scope_of(chat_id) else []:
            facts[message_id].append(item.text)
    # An old backup does not say. Extraction goes in order, so it got as far as the last citation.
    last_cited = max((n for n, turn in enumerate(turns) if turn.message_id in facts), default=-1)
    return {
        turn.message_id: facts[turn.message_id]
        for n, turn in enumerate(turns)
        if (n <= last_cited if turn.learned is None else turn.learned)
    }


def was_cleared(turn: SavedTurn, backup: Backup, chat: Chat) -> bool:
    """By /groupmemory clear. Telegram dates a message to the second."""
    at = chat.memory.cleared_at
    return bool(at and (backup.exported_at <= at or turn.created_at < at.replace(microsecond=0)))


def reserve_positions(chat: Chat, count: int) -> int:
    """Returns the first."""
    chat.memory.void()
    chat.memory.archived_count += count
    return chat.memory.archived_count - count


def take_up(chat: Chat, backup: Backup, settings: Settings, *, unextracted: bool) -> None:
    """Once its turns are in the archive."""
    chat.memory.void()
    chat.memory.backlog = chat.memory.backlog or unextracted
    chat.memory.unembedded = bool(settings.llm_embedding_model)
    if chat.is_group:
        return
    turns = backup.turns
    newest = turns[max(0, len(turns) - settings.chat_buffer_trim) :]
    entries = [turn.as_entry() for turn in newest if not chat.find(turn.message_id)]
    for entry in entries:
        entry.archived = not entry.off_record
    chat.messages[:0] = entries
    chat.agenda.restore(backup.reminders, backup.reminders_awaiting_zone)


def unrestored(backup: Backup, profile: Profile, chat: Chat) -> Counter[LeftOut]:
    """What the file has besides turns, and the restored profile and chat do not."""
    saved, agenda = backup.user_profiles, chat.agenda
    held = {r.id for r in agenda.reminders} | {r.id for r in agenda.awaiting_zone}
    wanted = {r.id for r in backup.reminders} | {r.id for r in backup.reminders_awaiting_zone}
    switches = (*OPT_OUTS, "share_enabled")
    return Counter(
        {
            "reminders": len(wanted - held),
            "switches": sum(getattr(saved, name) != getattr(profile, name) for name in switches),
            "unknown": len(backup.model_extra or {}),
        }
    )


def replace_profile(profile: Profile, backup: Backup, generation: str, now: datetime) -> None:
    """Items that the backup lacks go to the archive, and no opt-out is lifted."""
    saved = backup.user_profiles.model_copy(deep=True)
    profile.retire([item for item in profile.items if not saved.find(item.id)], "shed", now)
    for name in OPT_OUTS:
        setattr(saved, name, getattr(saved, name) and getattr(profile, name))
    if "share_enabled" in profile.switched:
        saved.share_enabled = saved.share_enabled and profile.share_enabled
    for name, value in saved:
        if name not in BOOKKEEPING:
            setattr(profile, name, value)
    profile.memory_generation = generation
    profile.first_time(mark_of_backup(backup))
