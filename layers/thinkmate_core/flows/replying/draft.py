"""Drafting a reply from what this chat may know."""

from collections.abc import Sequence

from thinkmate_core.domain.chat.chat import Chat
from thinkmate_core.domain.inbound.routing import LARGEST_MODEL_MOVE
from thinkmate_core.domain.memory.items import Item, scope_of
from thinkmate_core.domain.memory.outline import describe
from thinkmate_core.domain.memory.shedding import compile_items, compile_memory
from thinkmate_core.domain.messages.entries import Entry
from thinkmate_core.domain.privacy.group_view import view_of
from thinkmate_core.domain.reminders import wording
from thinkmate_core.domain.reminders.promises import may_ask_for_one
from thinkmate_core.domain.replying.batches import Batch
from thinkmate_core.domain.replying.drafts import Draft
from thinkmate_core.domain.text.zones import parse_zone, zone_of
from thinkmate_core.errors import BadAnswer
from thinkmate_core.flows import model_calls
from thinkmate_core.flows.recall.recall import recall
from thinkmate_core.flows.services import Services
from thinkmate_core.llm import reply_prompt
from thinkmate_core.llm.outputs import DirectReply, GroupReply, Spoken
from thinkmate_core.llm.request import Request
from thinkmate_core.store import profiles
from thinkmate_core.store.versioned import new_token

REMINDERS_SHOWN = 5
# A request for a reminder may be settled over this many further messages.
EARLIER_TURNS = 2


async def draft_reply(services: Services, chat: Chat, batch: Batch) -> Draft:
    return await (_for_group if chat.is_group else _for_person)(services, chat, batch)


async def _for_person(services: Services, chat: Chat, batch: Batch) -> Draft:
    settings, last = services.settings, batch.last
    person = await profiles.touch(
        services.store, chat.id, last.sender_name, last.username, last.arrived_at
    )
    history = reply_prompt.history_for(chat, last.topic_id)
    wrote = [e.created_at for e in chat.messages if e.role == "user" and not e.owed]
    last_wrote = max(wrote, default=person.last_interaction_at)
    upcoming = chat.agenda.soonest_first()[:REMINDERS_SHOWN]
    context = reply_prompt.time_context(services.clock.now(), person.timezone, last_wrote) | {
        "reminders_already_set": [f"{wording.when(r, services.texts)}: {r.text}" for r in upcoming],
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
    said = await model_calls.complete(services, request, payers=[chat.id])
    zone_guess = parse_zone(said.timezone) if said.timezone else None
    return Draft(new_token(), said.reply, person, said.reaction, said.requests(), zone_guess)


async def _for_group(services: Services, chat: Chat, batch: Batch) -> Draft:
    settings, sender_id, scope = services.settings, batch.last.sender_id, scope_of(chat.id)
    loaded = await profiles.load_many(services.store, [chat.id, sender_id])
    group, person = loaded[chat.id].value, loaded[sender_id].value
    view, budget = view_of(person, chat.id), settings.user_memory_budget_chars
    history = reply_prompt.history_for(chat, batch.last.topic_id, trusted=view.trusted)
    shown = [*group.items, *view.items]
    context = reply_prompt.time_context(services.clock.now(), view.zone, None) | {
        "about_the_author": compile_items(view.items, scope, budget),
        "recalled": await _recalled(services, chat, batch, history, shown, None),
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
    said = await model_calls.complete(services, request, payers=[chat.id, sender_id])
    change = max(-LARGEST_MODEL_MOVE, min(LARGEST_MODEL_MOVE, said.affinity_delta or 0))
    return Draft(
        new_token(),
        said.reply,
        person,
        said.reaction,
        affinity_change=change,
        confidential=bool(view.trusted),
    )


async def _recalled(
    services: Services,
    chat: Chat,
    batch: Batch,
    history: Sequence[Entry],
    shown: Sequence[Item],
    zone: str | None,
) -> list[str]:
    hits = await recall(
        services,
        chat.id,
        "\n".join(entry.content for entry in batch.entries),
        earlier=[entry.content for entry in history],
        exclude_ids=[*(entry.message_id for entry in history), *batch.ids],
        exclude_texts=[describe(item) for item in shown],
        budget=services.settings.recall_budget_chars,
        zone=zone_of(zone),
    )
    return [hit.line(zone_of(zone)) for hit in hits]


def _must_speak(said: Spoken) -> None:
    if not said.reply:
        raise BadAnswer("the reply is empty")
