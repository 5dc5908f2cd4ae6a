"""Seeing one's reminders."""

from thinkmate_core.domain.reminders.reminder import Reminder
from thinkmate_core.flows.asker import Asker


def list_reminders(asker: Asker) -> list[Reminder]:
    asker.must_be_in_private()
    return asker.chat.value.agenda.soonest_first()
