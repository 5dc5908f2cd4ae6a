"""A person's own changes to what is known: remembering, correcting, pinning and undoing."""

from thinkmate_core.domain.memory import editing
from thinkmate_core.domain.memory.editing import Undone
from thinkmate_core.domain.memory.items import Item
from thinkmate_core.domain.memory.profile import Profile
from thinkmate_core.flows.asker import Asker
from thinkmate_core.flows.memory.retiring import archive_retired
from thinkmate_core.flows.services import Services
from thinkmate_core.store import retired


async def remember(services: Services, asker: Asker, typed: str) -> Item:
    stored, text = await asker.private_profile(services), editing.checked_text(typed)
    now = services.clock.now()
    return await stored.change(lambda profile: editing.remember(profile, text, asker.work_id, now))


async def correct(services: Services, asker: Asker, item_id: str, typed: str) -> Item | None:
    """None, here and in `pin`, when they have no such item."""
    stored, text = await asker.private_profile(services), editing.checked_text(typed)
    now = services.clock.now()
    item = await stored.change(lambda p: editing.correct(p, item_id, text, asker.work_id, now))
    await archive_retired(services, stored)
    return item


async def pin(services: Services, asker: Asker, item_id: str, *, pinned: bool) -> Item | None:
    stored, now = await asker.private_profile(services), services.clock.now()
    return await stored.change(lambda profile: editing.pin(profile, item_id, now, pinned=pinned))


async def undo(services: Services, asker: Asker) -> Undone | None:
    """Take back the last automatic change. None if there is none."""
    stored = await asker.private_profile(services)
    if asker.work_id in stored.value.applied:
        return Undone([], [])
    if not stored.value.changes:
        return None
    change = stored.value.changes[-1]
    archived = await retired.of_owner(services.db, asker.user_id, change.retired)
    old = {r.item.id: r.item for r in [*stored.value.retiring, *archived]}

    def take_back(profile: Profile) -> Undone | None:
        if change not in profile.changes or not profile.first_time(asker.work_id):
            return None
        return editing.undo(profile, change, old, services.clock.now())

    if undone := await stored.change(take_back):
        await retired.delete(services.db, asker.user_id, [item.id for item in undone.restored])
        await archive_retired(services, stored)
    return undone
