"""The tools for reminders."""

from thinkmate_core.domain.changes.kinds import ReminderChange, ZoneWait
from thinkmate_core.domain.reminders.reminder import Reminder
from thinkmate_core.domain.reminders.requests import ReminderRequest
from thinkmate_core.domain.text.zones import zone_of
from thinkmate_core.domain.values import clip
from thinkmate_core.flows.reminders import cancelling, listing, setting
from thinkmate_core.flows.tools.arguments import Arguments, ChangedReminder, Id, NewReminder
from thinkmate_core.flows.tools.desk import Desk, Result

TIMES_SHOWN = 3
TEXTS_CHARS = 8000


async def set_reminder(desk: Desk, given: NewReminder) -> Result:
    request = ReminderRequest(**given.model_dump())
    change = await setting.set_reminder(desk.services, desk.asker, request)
    return _staged(desk, change) | _their_day(desk, request)


async def change_reminder(desk: Desk, given: ChangedReminder) -> Result:
    request = ReminderRequest(**given.model_dump(exclude={"id"}, exclude_none=True))
    old = desk.asker.sees_agenda(desk.services).find(given.id)
    if old and old.own_zone and request.at:  # The model is shown its times in that zone.
        request.timezone = request.timezone or old.zone
    change = await setting.change_reminder(desk.services, desk.asker, given.id, request)
    return _staged(desk, change) | _their_day(desk, request)


async def cancel_reminder(desk: Desk, given: Id) -> Result:
    return desk.stage(await cancelling.cancel_reminder(desk.services, desk.asker, given.id))


async def list_reminders(desk: Desk, _: Arguments) -> Result:
    listed = listing.list_reminders(desk.services, desk.asker)
    return {"reminders": [_shown(reminder, TEXTS_CHARS // len(listed)) for reminder in listed]}


def _staged(desk: Desk, change: ReminderChange | ZoneWait) -> Result:
    made = change.after
    return (_shown(made, TEXTS_CHARS) if isinstance(made, Reminder) else {}) | desk.stage(change)


def _their_day(desk: Desk, request: ReminderRequest) -> Result:
    """A group's prompt has UTC's date, and their "tomorrow" may be another."""
    now = desk.services.clock.now()
    theirs = now.astimezone(zone_of(desk.zone))
    if desk.shown_zone or not request.at or request.timezone or theirs.date() == now.date():
        return {}
    return {"check": f"for them today is {theirs:%A %Y-%m-%d}. Change it if the day is wrong"}


def _shown(reminder: Reminder, chars: int) -> Result:
    zone, rule = zone_of(reminder.zone), reminder.rule
    times = [time.astimezone(zone) for time in reminder.next_times(TIMES_SHOWN)]
    return {
        "id": reminder.id,
        "text": clip(reminder.text, chars),
        "next": [time.isoformat(timespec="seconds") for time in times],
        **({"timezone": reminder.zone} if reminder.own_zone else {}),
        **({"rrule": str(rule)} if rule else {}),
    }
