"""Cancelling a reminder."""

from thinkmate_core.domain.changes.kinds import OfAgenda, ReminderChange, ZoneWait
from thinkmate_core.errors import Denied
from thinkmate_core.flows.asker import Asker
from thinkmate_core.flows.services import Services


async def cancel_reminder(services: Services, asker: Asker, reminder_id: str | None) -> OfAgenda:
    agenda = asker.sees_agenda(services)
    if waiting := next((r for r in agenda.awaiting_zone if r.id == reminder_id), None):
        return ZoneWait(before=waiting)
    reminder = agenda.find(reminder_id)
    if reminder is None:
        raise Denied("no_such_reminder")
    await asker.must_own(services, [reminder.author_id])
    return ReminderChange(before=reminder)
