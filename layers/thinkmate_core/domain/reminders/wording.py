"""Reminders in words."""

from datetime import timedelta, timezone

from thinkmate_core.domain.reminders.agenda import Scheduled
from thinkmate_core.domain.reminders.recurrence import WEEKDAYS, Rule
from thinkmate_core.domain.reminders.reminder import Reminder
from thinkmate_core.domain.text.catalogue import Texts
from thinkmate_core.domain.text.zones import zone_of

_WORDED = {"FREQ", "INTERVAL", "BYDAY", "BYMONTHDAY", "BYMONTH", "COUNT", "UNTIL", "WKST"}
_CLOCK = {"BYHOUR", "BYMINUTE", "BYSECOND"}
MOST_TIMES_A_DAY = 6


def when(reminder: Reminder, texts: Texts, reader_zone: str | None = None) -> str:
    zone, due = zone_of(reminder.zone), reminder.due_at
    name = reminder.zone or "UTC"
    if reminder.author_id and not reminder.own_zone:  # A zone's name tells where a member lives.
        name = str(timezone(due.astimezone(zone).utcoffset() or timedelta()))
    text = texts("reminder_when", moment=texts.moment(due, zone), zone=name)
    theirs = due.astimezone(zone_of(reader_zone))
    if reader_zone and theirs.utcoffset() != due.astimezone(zone).utcoffset():
        same_day = theirs.date() == due.astimezone(zone).date()
        moment = f"{theirs:%H:%M}" if same_day else texts.moment(due, zone_of(reader_zone))
        text = texts("reminder_for_you", when=text, moment=moment, zone=reader_zone)
    rule = reminder.rule
    return texts("repeats", first=text, how=_how(reminder, rule, texts)) if rule else text


def confirmations(outcome: Scheduled, texts: Texts) -> list[str]:
    return [texts("reminder_set", when=when(r, texts), what=r.text) for r in outcome.reminders]


def refusals(outcome: Scheduled, texts: Texts) -> list[str]:
    return list(dict.fromkeys(texts(problem.key, **problem.values) for problem in outcome.problems))


def _how(reminder: Reminder, rule: Rule, texts: Texts) -> str:
    parts, zone = rule.parts, zone_of(reminder.zone)
    clock = [
        f"{hour:02}:{minute:02}"
        for hour in sorted(rule.numbers("BYHOUR")) or [reminder.first.hour]
        for minute in sorted(rule.numbers("BYMINUTE")) or [reminder.first.minute]
    ]
    by_clock = not rule.is_within_a_day and len(clock) <= MOST_TIMES_A_DAY
    if parts.keys() - _WORDED - (_CLOCK if by_clock else set()):
        # Its next times say more than its words would.
        times = [texts.moment(time, zone) for time in reminder.next_times(3)[1:]]
        return texts("repeat_by_rule", times=", ".join(times), rule=rule)
    count = int(parts.get("INTERVAL", 1))
    words = [texts(f"repeat_{parts['FREQ'].lower()}{'_several' * (count > 1)}", count=count)]
    days = [_weekday(day, texts) for day in parts.get("BYDAY", "").split(",") if day]
    days += [_day_of_month(day, texts) for day in rule.numbers("BYMONTHDAY")]
    if days:
        words.append(texts("repeat_on", days=", ".join(days)))
    if months := [texts.names("months")[month - 1] for month in rule.numbers("BYMONTH")]:
        words.append(texts("repeat_in", months=", ".join(months)))
    if len(clock) > 1:
        words.append(texts("repeat_at", times=", ".join(clock)))
    if left := reminder.times_left():
        key = "repeat_count" if left == int(parts["COUNT"]) else "repeat_count_left"
        words.append(texts(key, left=left, count=parts["COUNT"]))
    if "UNTIL" in parts:
        last = texts.moment(rule.until(zone).replace(tzinfo=zone), zone)
        words.append(texts("repeat_until", moment=last))
    return " ".join(words)


def _weekday(day: str, texts: Texts) -> str:
    number, place = WEEKDAYS.index(day[-2:]), int(day[:-2] or 0)
    if not place:
        return texts.names("weekdays_short")[number]
    ordinal = texts.names("ordinals" if place > 0 else "ordinals_from_last")[abs(place) - 1]
    return texts("repeat_nth_weekday", nth=ordinal, weekday=texts.names("weekdays")[number])


def _day_of_month(day: int, texts: Texts) -> str:
    key = "repeat_day" if day > 0 else "repeat_last_day" if day == -1 else "repeat_day_from_last"
    return texts(key, day=abs(day))
