"""Forgetting some things about a person, with everything that could teach them again."""

from collections.abc import Collection, Sequence
from datetime import datetime

from thinkmate_core.domain.memory.items import Item
from thinkmate_core.domain.privacy.erasure import (
    Cut,
    Erasure,
    reminders_mentioning,
    traits_mentioning,
    turns_behind,
    with_answers,
    with_versions,
)
from thinkmate_core.domain.text.words import mentions
from thinkmate_core.flows.asker import Asker
from thinkmate_core.flows.privacy.erasing import all_items, erase
from thinkmate_core.flows.recall.mentions import Matches, chats_of, matching, stating
from thinkmate_core.flows.services import Services
from thinkmate_core.store import archive, chats, profiles


async def forgettable(services: Services, asker: Asker, words: str) -> Matches:
    """What `forget` would take for these words, to be shown before they confirm."""
    asker.must_be_in_private()
    return await matching(services, asker.user_id, words)


async def forget(
    services: Services,
    asker: Asker,
    item_ids: Collection[str],
    words: str = "",
    asked_at: datetime | None = None,
) -> list[Item]:
    """Returns the items that were named. `words` are ones whose matches the person confirmed.

    What has been learned from the same turns since `asked_at` goes too.
    """
    asker.must_be_in_private()
    user_id = asker.user_id
    began = asked_at or services.clock.now()
    live, old = await all_items(services, user_id)
    chosen = [
        item
        for item in [*live, *(r.item for r in old)]
        if item.id in item_ids or (words and mentions(item.text, [words]))
    ]
    if not chosen and not words:
        return []
    items = with_versions(chosen, live, old)
    texts = list(dict.fromkeys(item.text for item in items))
    profile = (await profiles.load(services.store, user_id)).value
    traits = traits_mentioning(profile, [*texts, words] if words else texts)
    erasure = Erasure(
        id=asker.work_id,
        owner_id=user_id,
        item_ids=[item.id for item in items],
        traits=[name for name, _ in traits],
        cuts=[
            await _cut(services, chat_id, user_id, items, words)
            for chat_id in await chats_of(services, user_id)
        ],
        at=began,
    )
    await erase(services, erasure)
    return chosen


async def _cut(
    services: Services, chat_id: int, user_id: int, items: Sequence[Item], words: str
) -> Cut:
    chat = (await chats.load(services.store, chat_id)).value
    restating = await stating(services, chat, user_id, list({item.text for item in items}))
    confirmed = await stating(services, chat, user_id, [words]) if words else []
    taken = turns_behind(items, restating, chat, user_id) | {turn.message_id for turn in confirmed}
    archived = await archive.with_successors(services.db, chat_id, taken)
    ids = with_answers(taken, chat.messages) | with_answers(taken, archived)
    reminders = [r.id for r in reminders_mentioning(chat, words)] if words else []
    return Cut(chat_id=chat_id, message_ids=sorted(ids), reminder_ids=reminders)
