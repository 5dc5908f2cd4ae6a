"""Erasing all of a person's data, or all of a group's."""

from thinkmate_core.domain.chat.handover import Progress
from thinkmate_core.domain.privacy.erasure import Cut, Erasure, cut_of
from thinkmate_core.flows.privacy.erasing import erase
from thinkmate_core.flows.privacy.export import is_known
from thinkmate_core.flows.recall.mentions import chats_of
from thinkmate_core.flows.services import Services
from thinkmate_core.store import chats, profiles
from thinkmate_core.store.archives import retired
from thinkmate_core.store.versioned import new_token


async def erase_person(services: Services, user_id: int) -> bool:
    """The operator's reset. False if nothing was known of them."""
    if known := await is_known(services, user_id):
        await erase(services, await everything_of(services, user_id, new_token(), Progress()))
    return known


async def everything_of(
    services: Services, owner_id: int, erasure_id: str, sent: Progress
) -> Erasure:
    """A message that came after the backup was written is in no file, so it survives."""
    now, cuts = services.clock.now(), []
    profile = (await profiles.load(services.store, owner_id)).value
    ids = [item.id for item in [*profile.items, *(old.item for old in profile.retiring)]]
    ids += await retired.ids_of(services.db, owner_id)  # A change under way may hold a copy of one.
    saved = {extent.chat_id: extent for extent in sent.whole_chats}
    for chat_id in saved if sent.finished else await chats_holding(services, owner_id):
        chat = (await chats.load(services.store, chat_id)).value
        cut = Cut(**saved[chat_id].model_dump()) if sent.finished else cut_of(chat, owner_id)
        # What the bot has told them since may repeat anything that it knew.
        told = [
            entry.message_id
            for entry in chat.messages
            if entry.role == "assistant" and (chat_id == owner_id or entry.concerns(owner_id))
        ]
        cut.message_ids = list(dict.fromkeys([*cut.message_ids, *told]))
        # A borrowed one may be theirs, though another member had it read.
        theirs = [
            d for d in chat.library.documents if owner_id in (chat_id, d.author_id) or d.borrowed
        ]
        later = [d for d in chat.library.kept() if sent.finished and d.id not in sent.document_ids]
        cut.document_ids = [d.id for d in theirs if d not in later] + chat.library.discarded
        cuts.append(cut)
    return Erasure(
        id=erasure_id, owner_id=owner_id, everything=True, item_ids=ids, cuts=cuts, at=now
    )


async def chats_holding(services: Services, owner_id: int) -> list[int]:
    return await chats_of(services, owner_id) if owner_id > 0 else [owner_id]
