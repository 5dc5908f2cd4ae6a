"""Reminders in words."""

from thinkmate_core.domain.reminders.agenda import Scheduled
from thinkmate_core.domain.reminders.reminder import MAX_REMINDERS, Reminder
from thinkmate_core.domain.text.catalogue import Texts
from thinkmate_core.domain.text.zones import zone_of


def when(reminder: Reminder, texts: Texts) -> str:
    first = texts.moment(reminder.due_at, zone_of(reminder.zone))
    text = texts("reminder_when", moment=first, zone=reminder.zone or "UTC")
    if not reminder.repeat:
        return text
    plural = "" if reminder.every == 1 else "_several"
    period = texts(f"repeat_{reminder.repeat}{plural}", count=reminder.every)
    days = ", ".join(texts.names("weekdays_short")[day] for day in reminder.weekdays)
    return texts("repeats_on" if days else "repeats", first=text, period=period, days=days)


def confirmations(outcome: Scheduled, texts: Texts) -> list[str]:
    return [texts("reminder_set", when=when(r, texts), what=r.text) for r in outcome.reminders]


def refusals(outcome: Scheduled, texts: Texts) -> list[str]:
    problems = dict.fromkeys(outcome.problems)
    return [texts(f"reminder_{problem}", limit=MAX_REMINDERS) for problem in problems]
