"""Checking what was asked for, and making a reminder of it."""

from datetime import datetime, timedelta

from thinkmate_core.domain.reminders.recurrence import Rule
from thinkmate_core.domain.reminders.reminder import MAX_REMINDER_CHARS, Reminder, old_rule
from thinkmate_core.domain.text.zones import one_zone, zone_of
from thinkmate_core.domain.values import Stored, clip, digest, one_line
from thinkmate_core.errors import Denied

FURTHEST = timedelta(days=3660)


class ReminderRequest(Stored):
    """As the model put it. Nothing in it has been checked."""

    text: str = ""
    at: str | None = None
    in_minutes: float | None = None
    timezone: str | None = None
    rrule: str | None = None
    # How release 1.0 wrote a repeat.
    repeat: str | None = None
    every: int | None = None
    weekdays: list[str] = []

    @property
    def id(self) -> str:
        return digest(self.text)

    @property
    def has_a_time(self) -> bool:
        return bool(self.at or self.in_minutes)


def make_reminder(
    request: ReminderRequest, reminder_id: str, zone: str | None, now: datetime, said_at: datetime
) -> Reminder:
    """`zone` is the person's. Minutes count from `said_at`, so a retry gives the same time."""
    if not request.text.strip():
        raise Denied("reminder_no_text")
    rule, named = _rule(request), _named_zone(request)
    zone = named or zone
    first, exact = _first_time(request, zone, said_at)
    local = first.replace(tzinfo=None, microsecond=0)
    if rule and (fault := rule.fault(local)):
        raise Denied(f"reminder_{fault}")
    if zone is None and (rule.needs_a_zone if rule and exact else not exact):
        raise Denied("reminder_needs_zone")
    reminder = Reminder(
        id=reminder_id,
        text=clip(one_line(request.text), MAX_REMINDER_CHARS),
        due_at=first,
        zone=zone,
        first_local=local.isoformat(),
        rrule=str(rule) if rule else None,
        own_zone=bool(named),
    )
    if rule:
        following = reminder.next_after(now)
        if following is None or following - now > FURTHEST:
            raise Denied("reminder_never")
        reminder.due_at = following
    elif reminder.due_at <= (said_at if request.in_minutes else now):
        raise Denied("reminder_past")
    return reminder


def remake(
    old: Reminder, request: ReminderRequest, zone: str | None, now: datetime, said_at: datetime
) -> Reminder:
    """What the request leaves out stays. A rule of "none" ends the repeats."""
    text = request.text.strip() or old.text
    if not (request.has_a_time or request.timezone or request.rrule):
        return old.model_copy(update={"text": clip(one_line(text), MAX_REMINDER_CHARS)})
    whole = request.model_copy(update={"text": text})
    rule, due = (
        _rule(request) if request.rrule else old.rule,
        old.due_at.astimezone(zone_of(old.zone)),
    )
    first, zone = due, (zone or old.zone) if request.has_a_time else (old.zone or zone)
    if request.has_a_time:
        first, _ = _first_time(request, _named_zone(request) or zone, said_at)
    else:
        whole.at = due.replace(tzinfo=None).isoformat() if request.rrule else old.first_local
        whole.timezone = request.timezone or (old.zone if old.own_zone else None)
        if old.zone is None:  # It was set in minutes, so its clock time means nothing to them.
            whole.at = due.isoformat()
    if rule and request.has_a_time and not request.rrule:
        rule.move_to(first)
        if left := old.times_left():
            rule.parts["COUNT"] = str(left)
    if rule and first.date() == due.date() and _stands_in_for_a_later_day(old, due):
        rule.keep_day(old.first)
    whole.rrule = str(rule) if rule else None
    new = make_reminder(whole, old.id, zone, now, said_at)
    return new.model_copy(update={"author_id": old.author_id, "topic_id": old.topic_id})


def _stands_in_for_a_later_day(old: Reminder, due: datetime) -> bool:
    by_month = old.rule is not None and old.rule.parts["FREQ"] in ("MONTHLY", "YEARLY")
    return by_month and due.day < old.first.day and (due + timedelta(days=1)).day == 1


def _rule(request: ReminderRequest) -> Rule | None:
    text = request.rrule or old_rule(request.repeat, request.every, request.weekdays)
    try:
        return Rule(text) if text and text.strip().lower() != "none" else None
    except (ValueError, OverflowError) as error:
        raise Denied("reminder_bad_rule", reason=str(error)) from None


def _named_zone(request: ReminderRequest) -> str | None:
    return one_zone(request.timezone) if request.timezone else None


def _is_out_of_season(time: datetime, zone: str | None, now: datetime) -> bool:
    """A model copies today's offset onto a date after the clocks have changed."""
    offset, theirs = time.utcoffset(), zone_of(zone)
    if not offset or offset != now.astimezone(theirs).utcoffset():
        return False
    return offset != time.astimezone(theirs).utcoffset()


def _first_time(
    request: ReminderRequest, zone: str | None, said_at: datetime
) -> tuple[datetime, bool]:
    """Also whether it is the same moment in every zone."""
    try:
        if request.in_minutes:
            first = said_at + timedelta(minutes=request.in_minutes)
        elif ":" in (request.at or ""):  # A day with no hour is a question to ask, not midnight.
            first = datetime.fromisoformat((request.at or "").strip().upper())
        else:
            raise Denied("reminder_unclear")
        if not request.in_minutes and _is_out_of_season(first, zone, said_at):
            first = first.replace(tzinfo=None)
        exact = first.tzinfo is not None
        first = first.astimezone(zone_of(zone)) if exact else first.replace(tzinfo=zone_of(zone))
    except (ValueError, OverflowError):
        raise Denied("reminder_unclear") from None
    if abs(first - said_at) > FURTHEST:
        raise Denied("reminder_too_far" if first > said_at else "reminder_past")
    return first, exact
