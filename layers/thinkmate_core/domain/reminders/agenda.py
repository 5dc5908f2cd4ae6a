"""A chat's reminders: setting, cancelling and coming due."""

from collections.abc import Collection, Sequence
from datetime import datetime
from typing import NamedTuple

from thinkmate_core.domain.reminders.reminder import (
    MAX_REMINDERS,
    Problem,
    Reminder,
    ReminderRequest,
    make_reminder,
)
from thinkmate_core.domain.values import Section, digest, normalised


class Scheduled(NamedTuple):
    reminders: list[Reminder]
    problems: list[Problem]


class Agenda(Section):
    reminders: list[Reminder] = []
    awaiting_zone: list[ReminderRequest] = []
    offered_zone: str | None = None

    def soonest_first(self) -> list[Reminder]:
        return sorted(self.reminders, key=lambda reminder: reminder.due_at)

    def schedule(
        self, requests: Sequence[ReminderRequest], work_id: str, zone: str | None, now: datetime
    ) -> Scheduled:
        outcome, waiting = Scheduled([], []), []
        for place, request in enumerate(requests[: MAX_REMINDERS + 1]):
            made = make_reminder(request, digest(work_id, place), zone, now)
            if made == "needs_zone":
                waiting.append(request)
            if not isinstance(made, Reminder):
                outcome.problems.append(made)
            elif self._has(made) or len(self.reminders) < MAX_REMINDERS:
                self.reminders += [] if self._has(made) else [made]
                outcome.reminders.append(made)
            else:
                outcome.problems.append("too_many")
        if waiting:
            new = [request for request in waiting if request not in self.awaiting_zone]
            self.awaiting_zone = [*self.awaiting_zone, *new][-MAX_REMINDERS:]
            self.offered_zone = None
        return outcome

    def move_to(self, zone: str, work_id: str, now: datetime) -> Scheduled:
        """A repeat goes with the person, and a single date does not. What waited is now set."""
        waiting, self.awaiting_zone = self.awaiting_zone, []
        moved = [r for r in self.reminders if r.repeat and r.zone != zone]
        for reminder in moved:
            reminder.zone = zone
            reminder.due_at = reminder.next_after(now) or reminder.due_at
        outcome = self.schedule(waiting, work_id, zone, now)
        return outcome._replace(reminders=[*moved, *outcome.reminders])

    def cancel(self, reminder_id: str | None) -> Reminder | None:
        reminder = next((r for r in self.reminders if r.id == reminder_id), None)
        if reminder:
            self.reminders.remove(reminder)
        return reminder

    def take_due(self, now: datetime) -> list[Reminder]:
        """As they were when due. Repeats that an outage swallowed count as one."""
        due = [reminder for reminder in self.reminders if reminder.due_at <= now]
        taken = [reminder.model_copy() for reminder in due]
        for reminder in due:
            if following := reminder.next_after(now):
                reminder.due_at = following
            else:
                self.reminders.remove(reminder)
        return taken

    def drop(self, ids: Collection[str]) -> None:
        self.reminders = [r for r in self.reminders if r.id not in ids]
        self.awaiting_zone = [r for r in self.awaiting_zone if r.id not in ids]

    def restore(self, reminders: Sequence[Reminder], waiting: Sequence[ReminderRequest]) -> None:
        known = {reminder.id for reminder in self.reminders}
        self.reminders += [r for r in reminders if r.id not in known]
        self.awaiting_zone += [r for r in waiting if r not in self.awaiting_zone]
        del self.reminders[MAX_REMINDERS:], self.awaiting_zone[MAX_REMINDERS:]

    def _has(self, new: Reminder) -> bool:
        """A model may propose again what it sees in the history."""
        return any(
            (old.due_at, old.repeat, old.every, old.weekdays, normalised(old.text))
            == (new.due_at, new.repeat, new.every, new.weekdays, normalised(new.text))
            for old in self.reminders
        )
