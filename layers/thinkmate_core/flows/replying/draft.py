"""Drafting a reply from what this chat may know, and saving it to be sent."""

from collections.abc import Sequence
from typing import NamedTuple

from thinkmate_core.domain.chat.chat import Chat
from thinkmate_core.domain.inbound.routing import LARGEST_MODEL_MOVE
from thinkmate_core.domain.memory.items import PRIVATE, Item, scope_of
from thinkmate_core.domain.memory.outline import compile_items, compile_memory, describe
from thinkmate_core.domain.memory.profile import Profile
from thinkmate_core.domain.messages.entries import Entry
from thinkmate_core.domain.messages.outgoing import Outgoing
from thinkmate_core.domain.reminders.reminder import ReminderRequest, may_ask_for_one
from thinkmate_core.domain.replying.pacing import Batch
from thinkmate_core.domain.text.markup import reaction_for, to_parts
from thinkmate_core.domain.text.zones import parse_zone, zone_of
from thinkmate_core.errors import BadAnswer
from thinkmate_core.flows import model_calls as ask
from thinkmate_core.flows.recall.recall import recall
from thinkmate_core.flows.reminders import manage as reminders
from thinkmate_core.flows.services import Services
from thinkmate_core.llm import reply_prompt
from thinkmate_core.llm.outputs import DirectReply, GroupReply, Spoken
from thinkmate_core.llm.request import Request
from thinkmate_core.store import profiles
from thinkmate_core.store.versioned import new_token

REMINDERS_SHOWN = 5
# A request for a reminder may be settled over this many further messages.
EARLIER_TURNS = 2


class Draft(NamedTuple):
    """It has no effect on anything until it is saved."""

    text: str
    person: Profile
    reaction: str | None
    reminders: Sequence[ReminderRequest] = ()
    zone_guess: str | None = None
    affinity_change: float = 0
    confidential: bool = False


async def compose(services: Services, chat: Chat, batch: Batch) -> Draft:
    return await (_for_group if chat.is_group else _for_person)(services, chat, batch)


def save_draft(services: Services, chat: Chat, batch: Batch, draft: Draft) -> None:
    if not draft.text and not draft.reminders:
        chat.settle(batch.ids)
        return
    settings, last = services.settings, batch.last
    reacts = settings.enable_message_reactions and draft.person.reactions_enabled
    message = Outgoing(
        id=new_token(),
        kind="reply",
        text=draft.text,
        created_at=services.clock.now(),
        topic_id=last.topic_id,
        quote_id=last.telegram_id if chat.is_group else None,
        answers=batch.ids,
        to_user_id=last.sender_id,
        reaction=reaction_for(draft.reaction) if reacts else None,
        react_to=last.telegram_id,
        off_record=draft.confidential or any(entry.off_record for entry in batch.entries),
        confidential=draft.confidential,
    )
    chat.outbox.append(message)
    reminders.attach(services, chat, message, draft.reminders, draft.person.timezone)
    if draft.confidential:
        chat.room.confide(part.text for part in to_parts(message.text, markdown=True))
    if not chat.is_group:
        reminders.offer_zone(services, chat, message, draft.zone_guess, draft.person.timezone)
        chat.established = len(draft.person.items) >= settings.new_user_memory_threshold


async def _for_person(services: Services, chat: Chat, batch: Batch) -> Draft:
    settings, last = services.settings, batch.last
    person = await profiles.touch(
        services.store, chat.id, last.sender_name, last.username, last.arrived_at
    )
    history = reply_prompt.history_for(chat, last.topic_id)
    wrote = [e.created_at for e in chat.messages if e.role == "user" and not e.owed]
    last_wrote = max(wrote, default=person.last_interaction_at)
    upcoming = sorted(chat.reminders, key=lambda reminder: reminder.due_at)[:REMINDERS_SHOWN]
    context = reply_prompt.time_context(services.clock.now(), person.timezone, last_wrote) | {
        "reminders_already_set": [f"{r.when()}: {r.text}" for r in upcoming],
        "recalled": await _recalled(services, chat, batch, history, person.items, person.timezone),
    }
    messages = reply_prompt.build(
        settings,
        chat,
        name=person.display_name,
        memory=compile_memory(person, settings.user_memory_budget_chars),
        history=history,
        context=context,
        newest=batch.entries,
    )
    latest = [entry for entry in history if entry.role == "user"][-EARLIER_TURNS:] + batch.entries
    may_remind = any(may_ask_for_one(entry.content) for entry in latest)

    def check(said: DirectReply) -> None:
        said.reminders = said.reminders if may_remind else []
        if not said.requests():
            _must_speak(said)

    request = Request("reply", DirectReply, messages, check=check, insist=True)
    said = await ask.complete(services, request, payers=[chat.id])
    zone_guess = parse_zone(said.timezone) if said.timezone else None
    return Draft(said.reply, person, said.reaction, said.requests(), zone_guess)


async def _for_group(services: Services, chat: Chat, batch: Batch) -> Draft:
    """Only what was learned in this group goes in, unless the sender has chosen to share."""
    settings, sender_id, scope = services.settings, batch.last.sender_id, scope_of(chat.id)
    loaded = await profiles.load_many(services.store, [chat.id, sender_id])
    group, person = loaded[chat.id].value, loaded[sender_id].value
    shares, budget = person.share_enabled, settings.user_memory_budget_chars
    known = person.in_scope(scope, PRIVATE) if shares else person.in_scope(scope)
    history = reply_prompt.history_for(
        chat, batch.last.topic_id, trusted=sender_id if shares else None
    )
    context = reply_prompt.time_context(
        services.clock.now(), person.timezone if shares else None, None
    ) | {
        "about_the_author": compile_items(known, scope, budget),
        "recalled": await _recalled(services, chat, batch, history, [*group.items, *known], None),
        "turn_is_optional": not batch.addressed,
    }
    messages = reply_prompt.build(
        settings,
        chat,
        name=chat.room.title,
        memory=compile_memory(group, budget),
        history=history,
        context=context,
        newest=batch.entries,
    )
    request = Request("reply", GroupReply, messages)
    if batch.addressed:
        request = Request("reply", GroupReply, messages, check=_must_speak, insist=True)
    said = await ask.complete(services, request, payers=[chat.id, sender_id])
    change = max(-LARGEST_MODEL_MOVE, min(LARGEST_MODEL_MOVE, said.affinity_delta or 0))
    return Draft(said.reply, person, said.reaction, affinity_change=change, confidential=shares)


async def _recalled(
    services: Services,
    chat: Chat,
    batch: Batch,
    history: Sequence[Entry],
    shown: Sequence[Item],
    zone: str | None,
) -> list[str]:
    return await recall(
        services,
        chat.id,
        "\n".join(entry.content for entry in batch.entries),
        earlier=[entry.content for entry in history],
        exclude_ids=[*(entry.message_id for entry in history), *batch.ids],
        exclude_texts=[describe(item) for item in shown],
        budget=services.settings.recall_budget_chars,
        zone=zone_of(zone),
    )


def _must_speak(said: Spoken) -> None:
    if not said.reply:
        raise BadAnswer("the reply is empty")
