"""One reminder: checking what the model proposed, and working out when it is due."""

from datetime import UTC, datetime, timedelta
from typing import Annotated, Any, Literal

from dateutil import rrule
from pydantic import Field, field_validator

from thinkmate_core.domain.text.zones import zone_of
from thinkmate_core.domain.values import Moment, Stored, clip, digest, one_line

MAX_REMINDERS = 50
MAX_REMINDER_CHARS = 300
MAX_INTERVAL = 366
FURTHEST = timedelta(days=3660)
WEEKDAYS = ("MO", "TU", "WE", "TH", "FR", "SA", "SU")
_REPEATS: dict[str, Any] = {
    "daily": rrule.DAILY,
    "weekly": rrule.WEEKLY,
    "monthly": rrule.MONTHLY,
    "yearly": rrule.YEARLY,
}

Problem = Literal["unclear", "past", "needs_zone", "too_many"]


class ReminderRequest(Stored):
    """As the model put it. Nothing in it has been checked."""

    text: str = ""
    at: str | None = None
    in_minutes: int | None = None
    repeat: str | None = None
    every: int | None = None
    weekdays: list[str] = []

    @property
    def id(self) -> str:
        return digest(self.text)


class Reminder(Stored):
    id: str
    text: str
    due_at: Moment
    zone: str | None
    first_local: str
    """Repeats follow the wall clock from here, so 08:00 stays 08:00 when the clocks change."""
    repeat: Literal["daily", "weekly", "monthly", "yearly"] | None = None
    every: int = Field(1, ge=1, le=MAX_INTERVAL)
    weekdays: list[Annotated[int, Field(ge=0, le=6)]] = []

    @field_validator("first_local")
    @classmethod
    def _is_a_time(cls, text: str) -> str:
        datetime.fromisoformat(text)
        return text

    def next_after(self, moment: datetime) -> datetime | None:
        if not self.repeat:
            return None
        first = datetime.fromisoformat(self.first_local).replace(tzinfo=zone_of(self.zone))
        # In a shorter month, "the 31st" means its last day.
        late = self.repeat == "monthly" and first.day > 28
        rule = rrule.rrule(
            _REPEATS[self.repeat],
            first,
            interval=self.every,
            byweekday=self.weekdays or None,
            bymonthday=range(28, first.day + 1) if late else None,
            bysetpos=-1 if late else None,
        )
        following = rule.after(moment.astimezone(UTC))
        return following.astimezone(UTC) if following else None


def make_reminder(
    request: ReminderRequest, reminder_id: str, zone: str | None, now: datetime
) -> Reminder | Problem:
    repeat = (request.repeat or "").lower()
    repeat = "weekly" if request.weekdays and repeat in ("daily", "weekly") else repeat
    days = [day[:2].upper() for day in request.weekdays] if repeat == "weekly" else []
    first = _first_time(request, zone, now)
    if (
        first is None
        or not request.text.strip()
        or repeat not in ("", "none", *_REPEATS)
        or not set(days) <= set(WEEKDAYS)
        or not 1 <= (request.every or 1) <= MAX_INTERVAL
    ):
        return "unclear"
    if zone is None and (repeat in _REPEATS or not request.in_minutes):
        return "needs_zone"
    reminder = Reminder.model_validate(
        {
            "id": reminder_id,
            "text": clip(one_line(request.text), MAX_REMINDER_CHARS),
            "due_at": first,
            "zone": zone,
            "first_local": first.replace(tzinfo=None).isoformat(timespec="seconds"),
            "repeat": repeat if repeat in _REPEATS else None,
            "every": request.every or 1,
            "weekdays": sorted({WEEKDAYS.index(day) for day in days}),
        }
    )
    reminder.due_at = reminder.next_after(now) or reminder.due_at
    return reminder if reminder.due_at > now else "past"


def _first_time(request: ReminderRequest, zone: str | None, now: datetime) -> datetime | None:
    try:
        if request.in_minutes:
            first = (now + timedelta(minutes=request.in_minutes)).astimezone(zone_of(zone))
        elif ":" in (request.at or ""):  # A day with no hour is a question to ask, not midnight.
            first = datetime.fromisoformat(request.at or "").replace(tzinfo=zone_of(zone))
        else:
            return None
        return first if abs(first - now) <= FURTHEST else None
    except (ValueError, OverflowError):
        return None
