"""Forgetting some things about a person, with everything that could teach them again."""

from collections.abc import Collection, Sequence
from datetime import datetime

from thinkmate_core.domain.memory.items import Item, scope_of
from thinkmate_core.domain.privacy import erasure as rules
from thinkmate_core.domain.privacy.erasure import Cut, Erasure
from thinkmate_core.flows.privacy.erasing import all_items, erase
from thinkmate_core.flows.recall.mentions import chats_of, stating
from thinkmate_core.flows.services import Services
from thinkmate_core.store import archive, chats, profiles

# Forgetting "Has a dog" must not take years of talk about dogs without asking.
MOST_TAKEN_UNASKED = 3


async def forget(
    services: Services,
    user_id: int,
    erasure_id: str,
    item_ids: Collection[str],
    words: str = "",
    asked_at: datetime | None = None,
) -> list[Item]:
    """Returns the items that were named. `words` are ones whose matches the person confirmed.

    What has been learned from the same turns since `asked_at` goes too.
    """
    began = asked_at or services.clock.now()
    live, old = await all_items(services, user_id)
    chosen = [
        item
        for item in [*live, *(r.item for r in old)]
        if item.id in item_ids or (words and rules.mentions(item.text, [words]))
    ]
    if not chosen and not words:
        return []
    items = rules.with_versions(chosen, live, old)
    texts = list(dict.fromkeys(item.text for item in items))
    profile = (await profiles.load(services.store, user_id)).value
    traits = rules.traits_mentioning(profile, [*texts, words] if words else texts)
    erasure = Erasure(
        id=erasure_id,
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
    here = [item for item in items if item.scope == scope_of(chat_id)]
    taken = {message_id for item in here for message_id in item.source_message_ids}
    restating = await stating(services, chat, user_id, list({item.text for item in items}))
    uncited = [turn for turn in restating if turn.role == "user" and turn.message_id not in taken]
    if len(uncited) > MOST_TAKEN_UNASKED:  # The buffer is in every prompt, so its share still goes.
        restating = [turn for turn in restating if chat.find(turn.message_id)]
    confirmed = await stating(services, chat, user_id, [words]) if words else []
    taken |= {turn.message_id for turn in [*restating, *confirmed]}
    # A reply that drew on private memory may have put it in any words.
    taken |= {e.message_id for e in chat.messages if e.confidential and e.to_user_id == user_id}
    archived = await archive.with_successors(services.db, chat_id, taken)
    ids = rules.with_answers(taken, chat.messages) | rules.with_answers(taken, archived)
    reminders = [r.id for r in rules.reminders_mentioning(chat, words)] if words else []
    return Cut(chat_id=chat_id, message_ids=sorted(ids), reminder_ids=reminders)
