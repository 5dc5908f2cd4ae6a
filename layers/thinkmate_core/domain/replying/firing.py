"""Turning the reminders that are due into messages."""

from datetime import datetime

from thinkmate_core.domain.chat.chat import Chat
from thinkmate_core.domain.messages.outgoing import Button, Outgoing, button
from thinkmate_core.domain.occasion import Occasion
from thinkmate_core.domain.reminders.reminder import Reminder
from thinkmate_core.domain.text.catalogue import Texts
from thinkmate_core.domain.text.zones import zone_of
from thinkmate_core.domain.values import after, digest

LATE_SECS = 120
SNOOZES = {"snooze_briefly": 10, "snooze_an_hour": 60}
BUTTON_KEY = "fired"


def any_due(chat: Chat, now: datetime) -> bool:
    return not chat.presence.absent and any(r.due_at <= now for r in chat.agenda.reminders)


def fire(chat: Chat, at: Occasion) -> None:
    for reminder in chat.agenda.take_due(at.now):
        late = at.now > after(reminder.due_at, LATE_SECS)
        when = at.texts.moment(reminder.due_at, zone_of(reminder.zone))
        message = Outgoing(
            id=digest(reminder.id, reminder.due_at, at.now),
            kind="reminder",
            text=at.texts("reminder_late" if late else "reminder", what=reminder.text, when=when),
            created_at=at.now,
            topic_id=reminder.topic_id or (None if chat.is_group else chat.presence.last_topic_id),
            buttons=_buttons(chat, reminder, at.texts),
            to_user_id=reminder.author_id or chat.id,
            off_record=True,
        )
        chat.replies.outbox.append(message)


def _buttons(chat: Chat, reminder: Reminder, texts: Texts) -> list[list[Button]]:
    """In a group anyone may press, and the use case decides. An imported id may be any length."""
    choices = {"done_button": 0} | SNOOZES
    return [
        [
            button(texts(key), BUTTON_KEY, chat.id, f"{minutes} {digest(reminder.id)}")
            for key, minutes in choices.items()
        ]
    ]
