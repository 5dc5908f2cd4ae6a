"""Setting and firing reminders. Each step is a change to the chat, made in its caller's write."""

from collections.abc import Sequence
from datetime import datetime

from thinkmate_core.domain.chat.chat import Chat
from thinkmate_core.domain.commands import command_names
from thinkmate_core.domain.messages.outgoing import Outgoing, button
from thinkmate_core.domain.reminders.reminder import (
    MAX_REMINDERS,
    Reminder,
    ReminderRequest,
    make_reminder,
    may_ask_for_one,
    without_promises,
)
from thinkmate_core.domain.text.zones import spell, zone_of
from thinkmate_core.domain.values import after, normalised
from thinkmate_core.flows.notices import tell
from thinkmate_core.flows.services import Services
from thinkmate_core.store.versioned import new_token

LATE_SECS = 120


def attach(
    services: Services,
    chat: Chat,
    reply: Outgoing,
    requests: Sequence[ReminderRequest],
    zone: str | None,
) -> None:
    """Store what a reply proposes. If any of it fails, the model's promise is not sent."""
    if not requests:
        _withdraw_promises(services, chat, reply)
        return
    confirmations, refusals = schedule(services, chat, requests, zone)
    if refusals:
        reply.text = "\n".join(refusals)
    if not reply.text:
        reply.text = "👍"
    if confirmations:
        tell(services, chat, "\n".join(confirmations), reply.topic_id)


def schedule(
    services: Services, chat: Chat, requests: Sequence[ReminderRequest], zone: str | None
) -> tuple[list[str], list[str]]:
    """The confirmations, and the reasons why the others were not set."""
    confirmations, refusals, waiting = [], [], []
    for request in requests[: MAX_REMINDERS + 1]:
        made = make_reminder(request, new_token()[:12], zone, services.clock.now())
        if made == "needs_zone":
            waiting.append(request)
        if not isinstance(made, Reminder):
            refusals.append(services.text(f"reminder_{made}"))
        elif _is_set(chat, made) or len(chat.reminders) < MAX_REMINDERS:
            chat.reminders += [] if _is_set(chat, made) else [made]
            confirmations.append(services.text("reminder_set", when=made.when(), what=made.text))
        else:
            refusals.append(services.text("reminder_too_many", limit=MAX_REMINDERS))
    if waiting:
        new = [request for request in waiting if request not in chat.awaiting_zone]
        chat.awaiting_zone, chat.offered_zone = [*chat.awaiting_zone, *new][-MAX_REMINDERS:], None
    return confirmations, list(dict.fromkeys(refusals))


def offer_zone(
    services: Services, chat: Chat, reply: Outgoing, guess: str | None, zone: str | None
) -> None:
    """The model's guess goes on a button, once. Only the person can make it their zone."""
    if (
        guess
        and guess not in (zone, chat.offered_zone)
        and "timezone" in command_names(services.settings)
    ):
        chat.offered_zone = guess
        label = services.text("zone_button", zone=guess)
        reply.buttons = [[button(label, "timezone", chat.id, guess)]]


def any_due(chat: Chat, now: datetime) -> bool:
    return not chat.absent and any(reminder.due_at <= now for reminder in chat.reminders)


def fire(services: Services, chat: Chat) -> None:
    """Move what is due to the outbox. Repeats that an outage swallowed are sent as one."""
    now = services.clock.now()
    for reminder in [r for r in chat.reminders if r.due_at <= now]:
        late = now > after(reminder.due_at, LATE_SECS)
        when = spell(reminder.due_at, zone_of(reminder.zone))
        text = services.text("reminder_late" if late else "reminder", what=reminder.text, when=when)
        message = Outgoing(id=new_token(), kind="reminder", text=text, created_at=now)
        message.to_user_id, message.off_record = chat.id, True
        chat.outbox.append(message)
        if following := reminder.next_after(now):
            reminder.due_at = following
        else:
            chat.reminders.remove(reminder)


def _is_set(chat: Chat, new: Reminder) -> bool:
    """A model may propose again what it sees in the history."""
    return any(
        (old.due_at, old.repeat, old.every, old.weekdays, normalised(old.text))
        == (new.due_at, new.repeat, new.every, new.weekdays, normalised(new.text))
        for old in chat.reminders
    )


def _withdraw_promises(services: Services, chat: Chat, reply: Outgoing) -> None:
    said = [entry.content for entry in chat.messages if entry.message_id in reply.answers]
    if chat.reminders and not any("remind me" in normalised(text) for text in said):
        return  # A promise may be about one that exists.
    rest = without_promises(reply.text, asked=any(map(may_ask_for_one, said)))
    if rest != reply.text:
        key = "reminder_direct_only" if chat.is_group else "reminder_not_set"
        reply.text = f"{rest.strip()}\n\n{services.text(key)}".strip()
