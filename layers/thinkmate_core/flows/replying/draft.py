"""Drafting a reply from what this chat may know."""

from collections.abc import Sequence

from thinkmate_core.domain.changes.ledger import Bundle, Receipt
from thinkmate_core.domain.chat.chat import Chat
from thinkmate_core.domain.documents.choosing import Shown
from thinkmate_core.domain.inbound.routing import LARGEST_MODEL_MOVE
from thinkmate_core.domain.memory.outline import describe
from thinkmate_core.domain.memory.profile import Profile
from thinkmate_core.domain.messages.entries import Entry, has_outside_text
from thinkmate_core.domain.privacy.group_view import view_of
from thinkmate_core.domain.privacy.wording import offered
from thinkmate_core.domain.reminders.wording import when
from thinkmate_core.domain.replying import opening
from thinkmate_core.domain.replying.batches import Batch
from thinkmate_core.domain.replying.documents import in_hand
from thinkmate_core.domain.replying.drafts import Acts, Draft
from thinkmate_core.domain.text.catalogue import Texts
from thinkmate_core.domain.text.zones import zone_of
from thinkmate_core.domain.values import clip, digest
from thinkmate_core.flows import model_calls
from thinkmate_core.flows.asker import Asker
from thinkmate_core.flows.chat.lease import Holder
from thinkmate_core.flows.privacy.forgetting import offer_of
from thinkmate_core.flows.recall.documents import for_a_reply
from thinkmate_core.flows.recall.recall import recall
from thinkmate_core.flows.replying.acting import converse
from thinkmate_core.flows.replying.preview import Preview
from thinkmate_core.flows.services import Services
from thinkmate_core.flows.tools.desk import Desk
from thinkmate_core.flows.tools.registry import offered_in
from thinkmate_core.llm.outputs import GroupReply
from thinkmate_core.llm.prompts.fitting import Fitting
from thinkmate_core.llm.prompts.reply_prompt import Material, history_for, time_context
from thinkmate_core.llm.request import Request
from thinkmate_core.llm.talk import Tool
from thinkmate_core.store import profiles
from thinkmate_core.store.versioned import new_token

REMINDERS_SHOWN, REMINDER_CHARS = 5, 80


async def draft_reply(services: Services, holder: Holder, batch: Batch, preview: Preview) -> Draft:
    chat, last = holder.chat, batch.last
    if chat.is_group:
        loaded = await profiles.load_many(services.store, [chat.id, last.sender_id])
        owner, person = loaded[chat.id].value, loaded[last.sender_id].value
        view = view_of(person, chat.id)
    else:
        owner = person = await profiles.touch(
            services.store, chat.id, last.sender_name, last.username, last.arrived_at
        )
        view = None
    work_id = digest(chat.id, batch.entries[0].message_id)
    asker = Asker(last.sender_id, holder.stored, work_id, 0, last.topic_id, batch.entries)
    desk = Desk(services, holder, asker, person, view)
    tools = await offered_in(services, group=chat.is_group) if batch.addressed else []
    material = await _material(desk, chat, batch, owner, tools)
    fitting = Fitting(services.settings, material, services.clock.now())
    said: GroupReply
    first = not any(entry.refused for entry in chat.messages)
    async with model_calls.ruling_out_a_block(
        services, fitting.harmless, asker.payers, first=first
    ):
        if batch.addressed:
            said = await converse(desk, tools, fitting, preview)
        else:
            said = await fitting.ask(
                lambda messages: model_calls.complete(
                    services, Request("reply", GroupReply, messages), payers=asker.payers
                )
            )
    move = max(-LARGEST_MODEL_MOVE, min(LARGEST_MODEL_MOVE, said.affinity_delta or 0))
    return Draft(
        new_token(),
        said.reply,
        person,
        said.reaction,
        _acts(desk),
        affinity_change=move if chat.is_group else 0,
        confidential=bool(view and view.trusted),
        trimmed=fitting.trimmed,
        document_ids=desk.document_ids,
        retells=desk.read_outside_text,
    )


def _acts(desk: Desk) -> Acts:
    asker, services = desk.asker, desk.services
    now, zone = services.clock.now(), desk.shown_zone
    calls = [
        Bundle(id=new_token()[:12], user_id=asker.user_id, changes=[], at=now, call=call)
        for call in desk.held
    ]
    acts = Acts(waits=desk.waits, had_a_refusal=desk.had_a_refusal, calls=calls, links=desk.links)
    if changes := list(asker.staged):
        bundle = Bundle(
            id=new_token()[:12], user_id=asker.user_id, changes=changes, at=now, zone=zone
        )
        acts = acts._replace(bundle=bundle)
    if desk.to_forget:
        offer = offer_of(asker, desk.to_forget, now)
        text, buttons = offered(services.texts, zone_of(zone), offer)
        acts = acts._replace(
            confirmation=offer.confirmation, offer=Receipt(text=text, buttons=buttons)
        )
    return acts


async def _material(
    desk: Desk, chat: Chat, batch: Batch, owner: Profile, tools: Sequence[Tool]
) -> Material:
    services, view, zone = desk.services, desk.view, desk.shown_zone
    history = history_for(chat, batch.last.topic_id, trusted=view.trusted if view else None)
    wrote = [e.created_at for e in chat.messages if e.role == "user" and not e.owed]
    last_wrote = None if view else max(wrote, default=owner.last_interaction_at)
    # A receipt stays in the history after its Undo.
    unset = "none" if any(entry.receipt for entry in history) else ""
    context = time_context(services.clock.now(), zone, last_wrote) | {
        "reminders_already_set": (_reminders(chat, services.texts.english) or unset)
        if tools
        else [],
        "reminders_waiting_for_their_timezone": [
            {"id": request.id, "text": clip(request.text, REMINDER_CHARS)}
            for request in chat.agenda.awaiting_zone[-REMINDERS_SHOWN:]
        ],
        "documents_still_being_read": [d.name for d in chat.library.documents if not d.is_read],
        "turn_is_optional": not batch.addressed,
    }
    context |= opening.for_the_model(chat, owner, services.clock.now())
    about_the_author = view.items if view else []
    hits = await recall(
        services,
        chat.id,
        "\n".join(entry.content for entry in batch.entries),
        earlier=[entry.content for entry in history],
        exclude_ids=[*(entry.message_id for entry in history), *batch.ids],
        exclude_texts=[describe(item) for item in [*owner.items, *about_the_author]],
        budget=services.settings.recall_budget_chars,
        zone=zone_of(None if view else zone),
        payers=desk.asker.payers,
    )
    desk.has_seen(hits)
    desk.saw_outside_words |= has_outside_text(history)
    return Material(
        chat,
        chat.room.title if view else owner.display_name,
        owner,
        history,
        context,
        batch.entries,
        [hit.line(zone_of(None if view else zone)) for hit in hits],
        about_the_author,
        tools if batch.addressed else None,
        await _documents(desk, chat, batch, history) if batch.addressed else (),
    )


async def _documents(desk: Desk, chat: Chat, batch: Batch, history: Sequence[Entry]) -> list[Shown]:
    held = in_hand(chat, batch, history, desk.services.clock.now())
    asked = "\n".join(entry.words for entry in batch.entries)
    shown = await for_a_reply(desk.services, chat, asked, held)
    desk.has_read(document.id for _, document in shown)
    return shown


def _reminders(chat: Chat, texts: Texts) -> list[object]:
    """With their ids, so that "move it to Friday" takes one call."""
    upcoming = chat.agenda.soonest_first()
    shown: list[object] = [
        {"id": r.id, "text": clip(r.text, REMINDER_CHARS), "when": when(r, texts)}
        for r in upcoming[:REMINDERS_SHOWN]
    ]
    return shown + (
        [f"and {len(upcoming) - len(shown)} more"] if len(upcoming) > len(shown) else []
    )
