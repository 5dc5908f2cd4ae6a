"""A reply that has not been saved, and what saving it does to the chat."""

from collections.abc import Sequence
from typing import NamedTuple

from thinkmate_core.domain.chat.chat import Chat
from thinkmate_core.domain.commands import command_names
from thinkmate_core.domain.memory.profile import Profile
from thinkmate_core.domain.messages.outgoing import Outgoing, button
from thinkmate_core.domain.occasion import Occasion
from thinkmate_core.domain.reminders import wording
from thinkmate_core.domain.reminders.promises import may_ask_for_one, without_promises
from thinkmate_core.domain.reminders.reminder import ReminderRequest
from thinkmate_core.domain.replying.batches import Batch
from thinkmate_core.domain.replying.trimmed import Trimmed
from thinkmate_core.domain.text.markup import reaction_for, to_parts
from thinkmate_core.domain.values import normalised


class Draft(NamedTuple):
    """It has no effect on anything until it is saved."""

    id: str
    text: str
    person: Profile
    reaction: str | None
    reminders: Sequence[ReminderRequest] = ()
    zone_guess: str | None = None
    affinity_change: float = 0
    confidential: bool = False
    trimmed: Trimmed = Trimmed()


def save(chat: Chat, batch: Batch, draft: Draft, at: Occasion) -> None:
    settings, last, person = at.settings, batch.last, draft.person
    chat.limits.replies_to(last.sender_id, settings, at.now).count += 1
    chat.replies.outage_told = []
    chat.replies.note_progress()
    draft.trimmed.note(chat, last.topic_id, at)
    if all(entry.message_id in batch.ids for entry in chat.messages if entry.owed):
        chat.replies.batch_limit = None
    if not draft.text and not draft.reminders:
        chat.settle(batch.ids)
        return
    reacts = settings.enable_message_reactions and person.reactions_enabled
    reply = Outgoing(
        id=draft.id,
        kind="reply",
        text=draft.text,
        created_at=at.now,
        topic_id=last.topic_id,
        quote_id=last.telegram_id if chat.is_group else None,
        answers=batch.ids,
        to_user_id=last.sender_id,
        reaction=reaction_for(draft.reaction) if reacts else None,
        react_to=last.telegram_id,
        off_record=draft.confidential or any(entry.off_record for entry in batch.entries),
        confidential=draft.confidential,
    )
    chat.replies.outbox.append(reply)
    if draft.reminders:
        _set_reminders(chat, reply, draft, at)
    else:
        _withdraw_promises(chat, reply, at)
    if draft.confidential:
        chat.room.confide(part.text for part in to_parts(reply.text, markdown=True))
    if not chat.is_group:
        _offer_zone(chat, reply, draft, at)
        chat.memory.note_size(person, settings)


def _set_reminders(chat: Chat, reply: Outgoing, draft: Draft, at: Occasion) -> None:
    """If any of them fails, the model's promise is not sent."""
    outcome = chat.agenda.schedule(draft.reminders, draft.id, draft.person.timezone, at.now)
    refusals = wording.refusals(outcome, at.texts)
    reply.text = "\n".join(refusals) or reply.text or "👍"
    if confirmations := wording.confirmations(outcome, at.texts):
        chat.replies.tell("\n".join(confirmations), at.now, reply.topic_id)


def _withdraw_promises(chat: Chat, reply: Outgoing, at: Occasion) -> None:
    said = [entry.content for entry in chat.messages if entry.message_id in reply.answers]
    if chat.agenda.reminders and not any("remind me" in normalised(text) for text in said):
        return  # A promise may be about one that exists.
    rest = without_promises(reply.text, asked=any(map(may_ask_for_one, said)))
    if rest != reply.text:
        key = "reminder_direct_only" if chat.is_group else "reminder_not_set"
        reply.text = f"{rest.strip()}\n\n{at.texts(key)}".strip()


def _offer_zone(chat: Chat, reply: Outgoing, draft: Draft, at: Occasion) -> None:
    """The model's guess goes on a button, once. Only the person can make it their zone."""
    guess = draft.zone_guess
    if (
        guess
        and guess not in (draft.person.timezone, chat.agenda.offered_zone)
        and "timezone" in command_names(at.settings)
    ):
        chat.agenda.offered_zone = guess
        reply.buttons = [[button(at.texts("zone_button", zone=guess), "timezone", chat.id, guess)]]
