"""When a reminder is due."""

from datetime import datetime

from hypothesis import given
from hypothesis import strategies as st

from tests.support.strategies import NOW, ZONES
from thinkmate_core.domain.reminders.reminder import Reminder, ReminderRequest, make_reminder


@given(
    st.builds(
        ReminderRequest,
        text=st.just("tea"),
        at=st.datetimes(datetime(2029, 6, 1), datetime(2031, 1, 1)).map(str) | st.text(),  # noqa: DTZ001
        in_minutes=st.none() | st.integers(),
        repeat=st.sampled_from([None, "daily", "Weekly", "monthly", "yearly", "often"]),
        every=st.none() | st.integers(-1, 400),
        weekdays=st.lists(st.sampled_from(["MO", "friday", "xx"]), max_size=2),
    ),
    ZONES,
)
def test_a_reminder_is_in_the_future_and_its_repeats_move_on(request, zone):
    made = make_reminder(request, "id", zone, NOW)

    if isinstance(made, Reminder):
        assert made.due_at > NOW
        assert not made.repeat or made.next_after(made.due_at) > made.due_at
