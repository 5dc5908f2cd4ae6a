"""Importing a backup. It adds to what is stored and deletes nothing, so it is safe to repeat."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from functools import partial
from typing import NamedTuple

from thinkmate_core.domain.chat.chat import Chat
from thinkmate_core.domain.memory.items import scope_of
from thinkmate_core.domain.memory.profile import Profile
from thinkmate_core.domain.privacy.backup import BOOKKEEPING, Backup, SavedTurn, read_backup
from thinkmate_core.domain.reminders.reminder import MAX_REMINDERS
from thinkmate_core.domain.values import LONG_AGO, digest
from thinkmate_core.errors import BadBackup
from thinkmate_core.flows.memory.retiring import archive_retired
from thinkmate_core.flows.privacy.erasing import resume
from thinkmate_core.flows.services import Services
from thinkmate_core.store import archive, chats, erasures, groups, profiles, retired

TURNS_A_WRITE = 500
OPT_OUTS = ("proactive_enabled", "reactions_enabled", "memory_enabled")


class Restored(NamedTuple):
    user_id: int
    items: int
    turns: int
    repeated: bool
    """This file had been imported already, and nothing was written."""


async def restore(services: Services, data: bytes, *, overwrite: bool = False) -> Restored:
    backup = read_backup(data)
    user_id, mark = backup.user_id, digest(backup.user_id, backup.exported_at.timestamp())
    held = await profiles.load(services.store, user_id)
    result = Restored(user_id, len(backup.user_profiles.items), len(backup.turns), repeated=False)
    if not overwrite and mark in held.value.applied:
        return result._replace(repeated=True)
    if not overwrite and (changed := _last_change(held.value)) > backup.exported_at:
        raise BadBackup(
            f"the stored memory changed on {changed:%Y-%m-%d %H:%M} UTC, after this backup was "
            "made; nothing was written. Import it with --overwrite to replace the profile"
        )
    for erasure in await erasures.recent(services.db, user_id):
        await resume(services, erasure.id)
        await erasures.delete(services.db, erasure)  # Or it would take the same ids again.
    await _restore_turns(services, backup, user_id, backup.turns)
    for group in backup.group_turns:
        await _restore_turns(services, backup, group.id or 0, group.messages)
    for member in backup.chat_members:
        await groups.restore_member(
            services.store, member.chat_id, user_id, member.affinity, member.mode
        )
    await retired.put(
        services.db, user_id, backup.user_profiles.display_name, backup.archived_items
    )
    await held.change(partial(_replace_profile, backup, mark, services.clock.now()))
    await archive_retired(services, held)
    await retired.delete(services.db, user_id, [item.id for item in held.value.items])
    return result


def _last_change(profile: Profile) -> datetime:
    times = [item.updated_at or item.created_at for item in profile.items]
    return max([*times, profile.memory_changed_at or LONG_AGO])


async def _restore_turns(
    services: Services, backup: Backup, chat_id: int, turns: Sequence[SavedTurn]
) -> None:
    recorded = [turn for turn in turns if not turn.off_record]
    learned = _learned(backup, chat_id, recorded)
    held = await chats.load(services.store, chat_id)

    def reserve_positions(chat: Chat) -> int:
        chat.void_learning()
        chat.archived_count += len(recorded)
        return chat.archived_count - len(recorded)

    def take_up(chat: Chat) -> None:
        chat.void_learning()
        chat.backlog = chat.backlog or len(learned) < len(recorded)
        chat.unembedded = bool(services.settings.llm_embedding_model)
        if chat.is_group:
            return
        newest = turns[max(0, len(turns) - services.settings.chat_buffer_trim) :]
        entries = [turn.as_entry() for turn in newest if not chat.find(turn.message_id)]
        for entry in entries:
            entry.archived = not entry.off_record
        chat.messages[:0] = entries
        known = {reminder.id for reminder in chat.reminders}
        chat.reminders += [r for r in backup.reminders if r.id not in known]
        waiting = [r for r in backup.reminders_awaiting_zone if r not in chat.awaiting_zone]
        chat.awaiting_zone += waiting
        del chat.reminders[MAX_REMINDERS:], chat.awaiting_zone[MAX_REMINDERS:]

    start = await held.change(reserve_positions)
    for offset in range(0, len(recorded), TURNS_A_WRITE):
        entries = [turn.as_entry() for turn in recorded[offset : offset + TURNS_A_WRITE]]
        await archive.put(services.store, chat_id, entries, start + offset, learned)
    await held.change(take_up, force=True)


def _learned(backup: Backup, chat_id: int, turns: Sequence[SavedTurn]) -> dict[str, list[str]]:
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


def _replace_profile(backup: Backup, mark: str, now: datetime, profile: Profile) -> None:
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
    profile.memory_generation = profiles.new_generation()
    profile.first_time(mark)
