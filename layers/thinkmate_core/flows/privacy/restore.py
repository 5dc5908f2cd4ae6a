"""Importing a backup. It adds to what is stored and deletes nothing, so it is safe to repeat."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from thinkmate_core.domain.privacy import restoring
from thinkmate_core.domain.privacy.backup import Backup, SavedTurn, read_backup
from thinkmate_core.domain.privacy.restoring import LeftOut
from thinkmate_core.flows.memory.retiring import archive_retired
from thinkmate_core.flows.privacy.erasing import resume
from thinkmate_core.flows.services import Services
from thinkmate_core.store import archive, chats, erasures, groups, profiles, retired

TURNS_A_WRITE = 500


class Restored(NamedTuple):
    user_id: int
    items: int
    turns: int
    left_out: Counter[LeftOut]
    repeated: bool
    """This file had been imported already, and nothing was written."""


async def restore(services: Services, data: bytes, *, overwrite: bool = False) -> Restored:
    backup = read_backup(data)
    user_id, mark = backup.user_id, restoring.mark_of_backup(backup)
    stored = await profiles.load(services.store, user_id)
    result = Restored(
        user_id, len(backup.user_profiles.items), len(backup.turns), Counter(), repeated=False
    )
    if not overwrite and mark in stored.value.applied:
        return result._replace(repeated=True)
    if not overwrite:
        restoring.refuse_if_older(backup, stored.value)
    for erasure in await erasures.recent(services.db, user_id):
        await resume(services, erasure.id)
        await erasures.delete(services.db, erasure)  # Or it would take the same ids again.
    left_out = await _restore_turns(services, backup, user_id, backup.turns)
    turns = len(backup.turns) - left_out.total()
    for group in backup.group_turns:
        left_out += await _restore_turns(services, backup, group.id or 0, group.messages)
    for member in backup.chat_members:
        await groups.restore_member(
            services.store, member.chat_id, user_id, member.affinity, member.mode
        )
    await retired.put(
        services.db, user_id, backup.user_profiles.display_name, backup.archived_items
    )
    generation, now = profiles.new_generation(), services.clock.now()
    await stored.change(lambda profile: restoring.replace_profile(profile, backup, generation, now))
    await archive_retired(services, stored)
    await retired.delete(services.db, user_id, [item.id for item in stored.value.items])
    own = (await chats.load(services.store, user_id)).value
    left_out += restoring.unrestored(backup, stored.value, own)
    return result._replace(turns=turns, left_out=left_out)


async def _restore_turns(
    services: Services, backup: Backup, chat_id: int, turns: Sequence[SavedTurn]
) -> Counter[LeftOut]:
    stored = await chats.load(services.store, chat_id)
    kept = [turn for turn in turns if not restoring.was_cleared(turn, backup, stored.value)]
    recorded = [turn for turn in kept if not turn.off_record]
    extracted = restoring.extracted(backup, chat_id, recorded)
    retains = services.settings.conversation_retention_days > 0
    unextracted = len(extracted) < len(recorded)
    recorded = [turn for turn in recorded if retains or turn.message_id not in extracted]
    start = await stored.change(lambda chat: restoring.reserve_positions(chat, len(recorded)))
    for offset in range(0, len(recorded), TURNS_A_WRITE):
        entries = [turn.as_entry() for turn in recorded[offset : offset + TURNS_A_WRITE]]
        await archive.put(services.store, chat_id, entries, start + offset, extracted)
    await stored.change(
        lambda chat: restoring.take_up(chat, backup, services.settings, unextracted=unextracted),
        force=True,
    )

    held = {turn.message_id for turn in [*recorded, *stored.value.messages]}
    left_out: Counter[LeftOut] = Counter({"cleared": len(turns) - len(kept)})
    for turn in kept:
        left_out["off_record" if turn.off_record else "not_retained"] += turn.message_id not in held
    return left_out
