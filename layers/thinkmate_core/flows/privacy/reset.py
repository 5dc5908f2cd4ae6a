"""Erasing all of a person's data, or all of a group's."""

from thinkmate_core.domain.privacy.erasure import Erasure
from thinkmate_core.flows.privacy.erasing import all_items, erase
from thinkmate_core.flows.privacy.export import Holdings, cut_of, gather
from thinkmate_core.flows.services import Services
from thinkmate_core.store import chats
from thinkmate_core.store.versioned import new_token


async def erase_person(services: Services, user_id: int) -> bool:
    """The operator's reset. False if nothing was known of them."""
    holdings = await gather(services, user_id)
    if holdings.exists:
        await reset(services, holdings, new_token())
    return holdings.exists


async def reset(services: Services, holdings: Holdings, erasure_id: str) -> None:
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


async def clear_group(services: Services, chat_id: int, erasure_id: str) -> None:
    now = services.clock.now()
    live, old = await all_items(services, chat_id)
    ids = [item.id for item in [*live, *(r.item for r in old)]]
    cut = cut_of((await chats.load(services.store, chat_id)).value, chat_id)
    await erase(
        services,
        Erasure(id=erasure_id, owner_id=chat_id, everything=True, item_ids=ids, cuts=[cut], at=now),
    )
