"""Drafting a reply from what this chat may know."""

from collections.abc import Sequence

from thinkmate_core.domain.chat.chat import Chat
from thinkmate_core.domain.inbound.routing import LARGEST_MODEL_MOVE
from thinkmate_core.domain.memory.items import Item
from thinkmate_core.domain.memory.outline import describe
from thinkmate_core.domain.messages.entries import Entry
from thinkmate_core.domain.privacy.group_view import view_of
from thinkmate_core.domain.reminders import wording
from thinkmate_core.domain.reminders.promises import may_ask_for_one
from thinkmate_core.domain.replying.batches import Batch
from thinkmate_core.domain.replying.drafts import Draft
from thinkmate_core.domain.text.zone_guess import checked_zone
from thinkmate_core.domain.text.zones import zone_of
from thinkmate_core.errors import BadAnswer
from thinkmate_core.flows import model_calls
from thinkmate_core.flows.recall.recall import recall
from thinkmate_core.flows.services import Services
from thinkmate_core.llm.outputs import DirectReply, GroupReply, Spoken
from thinkmate_core.llm.prompts import reply_prompt
from thinkmate_core.llm.prompts.fitting import Fitting
from thinkmate_core.llm.prompts.reply_prompt import Material
from thinkmate_core.llm.request import Message, Request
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
    }
    recalled = await _recalled(services, chat, batch, history, person.items, person.timezone)
    material = Material(
        chat, person.display_name, person, history, context, batch.entries, recalled
    )
    fitting = Fitting(settings, material, services.clock.now())
    latest = [entry for entry in history if entry.role == "user"][-EARLIER_TURNS:] + batch.entries
    may_remind = any(may_ask_for_one(entry.content) for entry in latest)

    def check(said: DirectReply) -> None:
        said.reminders = said.reminders if may_remind else []
        if not said.requests():
            _must_speak(said)

    said = await fitting.ask(
        lambda messages: model_calls.complete(
            services,
            Request("reply", DirectReply, messages, check=check, insist=True),
            payers=[chat.id],
        )
    )
    their_words = "\n".join(entry.content for entry in batch.entries)
    zone_guess = checked_zone(said.timezone, their_words) if said.timezone else None
    return Draft(
        new_token(),
        said.reply,
        person,
        said.reaction,
        said.requests(),
        zone_guess,
        trimmed=fitting.trimmed,
    )


async def _for_group(services: Services, chat: Chat, batch: Batch) -> Draft:
    settings, sender_id = services.settings, batch.last.sender_id
    loaded = await profiles.load_many(services.store, [chat.id, sender_id])
    group, person = loaded[chat.id].value, loaded[sender_id].value
    view = view_of(person, chat.id)
    history = reply_prompt.history_for(chat, batch.last.topic_id, trusted=view.trusted)
    shown = [*group.items, *view.items]
    context = reply_prompt.time_context(services.clock.now(), view.zone, None) | {
        "turn_is_optional": not batch.addressed,
    }
    recalled = await _recalled(services, chat, batch, history, shown, None)
    material = Material(
        chat, chat.room.title, group, history, context, batch.entries, recalled, view.items
    )
    fitting = Fitting(settings, material, services.clock.now())

    async def ask(messages: list[Message]) -> GroupReply:
        request = Request("reply", GroupReply, messages)
        if batch.addressed:
            request = Request("reply", GroupReply, messages, check=_must_speak, insist=True)
        return await model_calls.complete(services, request, payers=[chat.id, sender_id])

    said = await fitting.ask(ask)
    change = max(-LARGEST_MODEL_MOVE, min(LARGEST_MODEL_MOVE, said.affinity_delta or 0))
    return Draft(
        new_token(),
        said.reply,
        person,
        said.reaction,
        affinity_change=change,
        confidential=bool(view.trusted),
        trimmed=fitting.trimmed,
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
