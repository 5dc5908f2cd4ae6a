"""Erasing all of a person's data, or all of a group's."""

from thinkmate_core.domain.privacy.erasure import Erasure, cut_of
from thinkmate_core.flows.asker import Asker
from thinkmate_core.flows.privacy.erasing import erase, resume
from thinkmate_core.flows.privacy.export import Holdings, gather, upload
from thinkmate_core.flows.recall.mentions import all_items
from thinkmate_core.flows.services import Services
from thinkmate_core.store import chats
from thinkmate_core.store.versioned import new_token


async def reset(services: Services, asker: Asker) -> bool:
    """It completes whether or not the backup could be sent first, and says which."""
    asker.must_be_in_private()
    settings = services.settings
    holdings = await gather(services, asker.user_id)
    sent = await upload(services, asker.user_id, holdings.backup, asker.topic_id)
    if settings.reset_backup_to_logs_channel and settings.logs_channel_id:
        await upload(services, settings.logs_channel_id, holdings.backup)
    await _erase_all(services, holdings, asker.work_id)
    return sent


async def erase_person(services: Services, user_id: int) -> bool:
    """The operator's reset. False if nothing was known of them."""
    holdings = await gather(services, user_id)
    if holdings.exists:
        await _erase_all(services, holdings, new_token())
    return holdings.exists


async def _erase_all(services: Services, holdings: Holdings, erasure_id: str) -> None:
    """A message that came after `holdings` was gathered is in no backup, so it survives."""
    backup = holdings.backup
    items = [*backup.user_profiles.items, *(old.item for old in backup.archived_items)]
    erasure = Erasure(
        id=erasure_id,
        owner_id=backup.user_id,
        everything=True,
        item_ids=[item.id for item in items],
        cuts=holdings.cuts,
        at=backup.exported_at,
    )
    await erase(services, erasure)


async def clear_group(services: Services, asker: Asker) -> None:
    await asker.must_be_an_admin(services)
    if await resume(services, asker.work_id):
        return
    chat_id, now = asker.chat_id, services.clock.now()
    live, old = await all_items(services, chat_id)
    ids = [item.id for item in [*live, *(r.item for r in old)]]
    cut = cut_of((await chats.load(services.store, chat_id)).value, chat_id)
    await erase(
        services,
        Erasure(
            id=asker.work_id, owner_id=chat_id, everything=True, item_ids=ids, cuts=[cut], at=now
        ),
    )
