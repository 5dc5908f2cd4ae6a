"""Finding all that is kept about a person with certain words in it, in every chat."""

from collections.abc import Sequence
from typing import NamedTuple

from thinkmate_core.domain.chat.chat import Chat
from thinkmate_core.domain.memory.items import Item, scope_of
from thinkmate_core.domain.messages.entries import Turn
from thinkmate_core.domain.privacy.erasure import reminders_mentioning, traits_mentioning
from thinkmate_core.domain.reminders.reminder import Reminder, ReminderRequest
from thinkmate_core.domain.text.words import mentions
from thinkmate_core.flows.services import Services
from thinkmate_core.store import archive, chats, profiles, retired


class Matches(NamedTuple):
    items: list[Item]
    traits: list[tuple[str, str]]
    reminders: list[Reminder | ReminderRequest]
    turns: list[Turn]


async def chats_of(services: Services, user_id: int) -> list[int]:
    """A person's own chat, then every group that holds words of theirs."""
    profile = (await profiles.load(services.store, user_id)).value
    groups = {int(item.scope) for item in profile.items if item.scope != profile.own_scope}
    groups |= await chats.groups_with(services.db, user_id)
    groups |= await archive.groups_with(services.db, user_id)
    # A shared item outlives the turns that it was learned from.
    groups |= await profiles.groups_citing(services.store, user_id)
    groups |= await retired.groups_citing(services.db, user_id)
    return [user_id, *sorted(groups)]


async def matching(services: Services, user_id: int, words: str) -> Matches:
    """What has every one of the words, in their messages, the answers, and what was learned."""
    profile = (await profiles.load(services.store, user_id)).value
    old = [*profile.retiring, *await retired.of_owner(services.db, user_id)]
    known = [*profile.items, *(r.item for r in old)]
    items = [item for item in known if mentions(item.text, [words])]
    found = Matches(items.copy(), traits_mentioning(profile, [words]), [], [])
    for chat_id in await chats_of(services, user_id):
        chat = (await chats.load(services.store, chat_id)).value
        turns = await stating(services, chat, user_id, [words])
        theirs = {turn.message_id for turn in turns if turn.role == "user"}
        # An answer goes with its message, and need not be listed beside it.
        found.turns.extend(turn for turn in turns if theirs.isdisjoint(turn.answers))
        found.reminders.extend(reminders_mentioning(chat, words))
        # Items are in English, and in the model's words. A message that explains no match
        # stands for whatever was learned from it.
        explained = {source for item in items for source in item.source_message_ids}
        others = theirs - explained
        here = (item for item in known if item.scope == scope_of(chat_id))
        found.items.extend(item for item in here if others.intersection(item.source_message_ids))
    return found


async def stating(
    services: Services, chat: Chat, user_id: int, subjects: Sequence[str]
) -> list[Turn]:
    """The turns by or to a person that have every content word of one of the subjects."""
    theirs: list[Turn] = [e for e in chat.messages if chat.id == user_id or e.concerns(user_id)]
    for subject in subjects:
        theirs += await archive.with_words(services.db, chat.id, user_id, subject)
    return list({t.message_id: t for t in theirs if mentions(t.content, subjects)}.values())
