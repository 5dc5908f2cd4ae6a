"""A person's own search of everything that is kept about them."""

from thinkmate_core.domain.messages.entries import Turn
from thinkmate_core.domain.privacy.matches import item_mentions, turn_mentions
from thinkmate_core.domain.privacy.phrase import Phrase, spellings
from thinkmate_core.domain.recall.hits import Hit
from thinkmate_core.domain.text.zones import zone_of
from thinkmate_core.flows.asker import Asker
from thinkmate_core.flows.recall.mentions import chats_of, stating
from thinkmate_core.flows.recall.recall import recall
from thinkmate_core.flows.services import Services
from thinkmate_core.store import chats

MOST_OF_A_KIND = 15
BUDGET_CHARS = 4000


async def search(services: Services, asker: Asker, words: str) -> list[Hit]:
    for spelling in spellings(words):
        if hits := await _search(services, asker, spelling):
            break
    return hits


async def _search(services: Services, asker: Asker, words: str) -> list[Hit]:
    """Their profile, their lines in groups and the buffer, then what a reply would recall."""
    profile, user_id = (await asker.private_profile(services)).value, asker.user_id
    phrase = Phrase(words)
    items = [Hit.of_item(item) for item in profile.items if item_mentions(item, [phrase])]
    own = asker.chat.value
    fresh: list[Turn] = [e for e in own.messages if not e.archived and turn_mentions(e, [phrase])]
    if not phrase.stems:  # Then a reply would recall nothing.
        fresh = await stating(services, own, user_id, [phrase])
    in_groups: list[Hit] = []
    for chat_id in (await chats_of(services, user_id))[1:]:
        group = (await chats.load(services.store, chat_id)).value
        in_groups += [
            Hit.of_turn(t, chat_id) for t in await stating(services, group, user_id, [phrase])
        ]
    hits = [
        *items[:MOST_OF_A_KIND],
        *in_groups[-MOST_OF_A_KIND:],
        *(Hit.of_turn(entry, user_id) for entry in fresh[-MOST_OF_A_KIND:]),
    ]
    return hits + await recall(
        services,
        user_id,
        words,
        exclude_ids=[turn.message_id for turn in fresh[-MOST_OF_A_KIND:]],
        exclude_texts=[hit.text for hit in items[:MOST_OF_A_KIND]],
        budget=services.settings.recall_budget_chars or BUDGET_CHARS,
        zone=zone_of(profile.timezone),
    )
