"""Cancelling a reminder."""

from thinkmate_core.domain.reminders.reminder import Reminder
from thinkmate_core.flows.asker import Asker


async def cancel_reminder(asker: Asker, reminder_id: str | None) -> Reminder | None:
    """None if there is no such reminder."""
    asker.must_be_in_private()
    return await asker.chat.change(lambda chat: chat.agenda.cancel(reminder_id))
