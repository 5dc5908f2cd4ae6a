"""Seeing a chat's reminders."""

from thinkmate_core.domain.reminders.reminder import Reminder
from thinkmate_core.flows.asker import Asker
from thinkmate_core.flows.services import Services


def list_reminders(services: Services, asker: Asker) -> list[Reminder]:
    """In a group they are the group's, and never anyone's own."""
    return asker.sees_agenda(services).soonest_first()
