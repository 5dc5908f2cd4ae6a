"""Cancelling a reminder."""

from thinkmate_core.domain.changes.kinds import ReminderChange
from thinkmate_core.errors import Denied
from thinkmate_core.flows.asker import Asker
from thinkmate_core.flows.services import Services


async def cancel_reminder(
    services: Services, asker: Asker, reminder_id: str | None
) -> ReminderChange:
    reminder = asker.sees_agenda(services).find(reminder_id)
    if reminder is None:
        raise Denied("no_such_reminder")
    await asker.must_own(services, [reminder.author_id])
    return ReminderChange(before=reminder)
