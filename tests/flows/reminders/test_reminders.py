"""Setting reminders, and their coming."""

import json
from datetime import UTC, datetime

import pytest

from tests.support.backups import export, restore
from tests.support.bot import DAY, HOUR
from tests.support.faults import at_every_step
from tests.support.model import DOWN, Calls, calling
from tests.support.updates import GROUP, ILKA, TOMAS
from thinkmate_core.domain.jobs import Job
from thinkmate_core.errors import BadBackup


@pytest.fixture(autouse=True)
def on_a_wednesday(bot):
    bot.clock.set(datetime(2030, 3, 27, 12, tzinfo=UTC))


def ask(bot, *reminders):
    calls = [Calls([("set_reminder", reminder) for reminder in reminders])] if reminders else []
    bot.model.script("reply", *calls, "Sure, I'll remind you!")
    return bot.say("remind me please")


def until(bot, *moment):
    bot.clock.set(datetime(*moment, tzinfo=UTC))
    return bot.wait(0)


def test_code_confirms_the_local_time_and_the_reminder_comes_once(bot):
    bot.say("/timezone Berlin")
    said = ask(bot, {"text": "call *Mum*", "at": "2030-03-29T18:00"})

    receipt = "⏰ Set for Friday 29 March 2030 at 18:00 (Europe/Berlin): call *Mum*"
    assert said == [f"Sure, I'll remind you!\n\n{receipt}"]
    assert until(bot, 2030, 3, 29, 16, 59) == []
    assert until(bot, 2030, 3, 29, 17, 0, 1) == ["⏰ call *Mum*"]
    assert bot.wait(DAY) == []
    assert len(bot.model.calls("reply")) == 2


def test_the_sweep_before_a_reminder_queues_it_with_a_delay(bot):
    ask(bot, {"text": "tea", "in_minutes": 2})
    bot.wait(70)

    counts = bot.sqs.get_queue_attributes(QueueUrl=bot.queues["reply"], AttributeNames=["All"])
    assert counts["Attributes"]["ApproximateNumberOfMessagesDelayed"] == "1"


def test_a_repeat_keeps_its_hour_across_a_daylight_saving_change(bot):
    bot.say("/timezone Berlin")
    weekdays = "FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR"
    ask(bot, {"text": "stretch", "at": "2030-03-29T08:00", "rrule": weekdays})

    assert until(bot, 2030, 3, 29, 7, 0, 1) == ["⏰ stretch"]
    assert until(bot, 2030, 4, 1, 5, 59) == []
    assert until(bot, 2030, 4, 1, 6, 0, 1) == ["⏰ stretch"]


def test_a_time_that_the_clocks_skip_still_comes_once(bot):
    bot.say("/timezone Berlin")
    ask(bot, {"text": "pill", "at": "2030-03-31T02:30", "rrule": "FREQ=DAILY"})

    assert until(bot, 2030, 3, 31, 1, 31) == ["⏰ pill"]
    assert until(bot, 2030, 4, 1, 0, 29) == []
    assert until(bot, 2030, 4, 1, 0, 31) == ["⏰ pill"]


def test_the_thirty_first_means_the_last_day_of_a_shorter_month(bot):
    bot.say("/timezone UTC")
    ask(bot, {"text": "rent", "at": "2030-03-31T09:00", "rrule": "FREQ=MONTHLY"})
    until(bot, 2030, 3, 31, 9, 1)

    assert "Tuesday 30 April" in bot.say("/reminders")[0]


def test_after_an_outage_it_comes_once_and_says_that_it_is_late(bot):
    bot.say("/timezone UTC")
    ask(bot, {"text": "pill", "at": "2030-03-27T18:00", "rrule": "FREQ=DAILY"})

    [late] = bot.wait(3 * DAY)
    assert "late: it was due on Wednesday 27 March 2030 at 18:00" in late
    assert until(bot, 2030, 3, 30, 18, 1) == ["⏰ pill"]


def test_a_worker_that_dies_while_sending_does_not_lose_it(bot):
    sent = []
    for death in at_every_step(bot.dying_after):
        text = f"tea {death.after}"
        ask(bot, {"text": text, "in_minutes": 60})
        bot.clock.advance(HOUR)
        with death:
            bot.run_job(Job(kind="reply", id=ILKA))
        bot.wait(31)
        assert bot.buffer().count(f"⏰ {text}") == 1
        bot.wait(HOUR)
        sent.append(bot.telegram.texts().count(f"⏰ {text}"))

    # It is repeated only if the worker died between Telegram's answer and the record of it.
    assert sorted(sent) == [1] * (len(sent) - 1) + [2]


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"at": "2030-03-27T09:00"}, "already passed"),
        ({"in_minutes": -5}, "already passed"),
        ({"at": "2030-02-30T09:00"}, "real date"),
        ({"at": "2030-04-01"}, "real date"),
        ({"at": "Friday at 6:00"}, "real date"),
        ({"in_minutes": 10**15}, "real date"),
        ({"at": "2050-04-01T09:00"}, "ten years"),
        ({"at": "2030-04-01T09:00", "timezone": "Mars/Olympus"}, "time zone"),
        ({"at": "2030-04-01T09:00", "rrule": "FREQ=SECONDLY"}, "every 5 minutes"),
        ({"at": "2030-04-01T09:00", "rrule": "FREQ=MINUTELY"}, "every 5 minutes"),
        ({"at": "2030-04-01T09:00", "rrule": "FREQ=HOURLY;BYMINUTE=0,1,2"}, "every 5 minutes"),
        ({"at": "2030-04-01T09:00", "rrule": "FREQ=YEARLY;BYMONTH=2;BYMONTHDAY=30"}, "never"),
        ({"at": "2030-04-01T09:00", "rrule": "FREQ=HOURLY;BYMONTH=4;BYMONTHDAY=31"}, "never"),
        ({"at": "2030-04-01T09:00", "rrule": "FREQ=HOURLY;INTERVAL=2;BYHOUR=10"}, "never"),
        ({"at": "2030-04-01T09:00", "rrule": "FREQ=DAILY;UNTIL=20300101"}, "never"),
        ({"at": "2030-04-01T09:00", "rrule": "FREQ=DAILY;INTERVAL=0"}, "INTERVAL=0"),
        ({"at": "2030-04-01T09:00", "rrule": "every day"}, "its rule"),
        ({}, "real date"),
    ],
)
def test_a_bad_time_gets_a_question_and_no_promise(bot, fields, cause):
    bot.say("/timezone UTC")

    [answer] = ask(bot, {"text": "tea"} | fields)
    assert cause in bot.model.log[-1].results[0]["error"]
    assert answer.startswith("I haven't set")
    assert "no reminders" in bot.say("/reminders")[0]


def test_a_promise_with_nothing_stored_is_not_sent(bot):
    assert "haven't set" in ask(bot)[0]
    bot.model.script("reply", {"reply": "ok, I will remind you at six"})
    assert "haven't set" in bot.say("@mate_bot remind me", to=GROUP)[0]


def test_in_a_group_the_model_learns_the_askers_date_only_once_it_matters(bot):
    bot.say("/timezone Kiritimati")
    bot.say("@mate_bot hello", to=GROUP)
    assert "2030-03-28" not in bot.model.log[-1].raw

    bot.act(calling("set_reminder", text="tea", at="2030-03-28T09:00"), to=GROUP)
    assert "today is Thursday 2030-03-28" in bot.model.log[-1].results[0]["check"]
    assert "Kiritimati" not in bot.model.log[-1].raw


def test_there_is_a_limit_and_a_repeat_of_one_is_not_a_second(bot):
    bot.say("/timezone UTC")
    many = [{"text": f"r{n}", "at": "2030-05-01T09:00"} for n in range(50)]
    for first in range(0, 50, 10):
        ask(bot, *many[first : first + 10])

    assert "Already set for" in ask(bot, many[0])[-1]
    ask(bot, {"text": "more", "in_minutes": 5})
    assert "50 is the most" in bot.model.calls("reply")[-1].results[0]["error"]
    assert len(bot.result_of(calling("list_reminders"))["reminders"]) == 50


@pytest.mark.parametrize("asks_again", [False, True])
def test_a_reminder_waits_for_a_zone_and_is_then_set_once(bot, asks_again):
    tea = {"text": "tea", "at": "2030-03-28T09:00"}
    [question] = ask(bot, tea)
    assert question.startswith("I need your time zone")

    calls = calling("set_preference", name="timezone", value="Lisbon")
    [answer] = bot.act(calls + calling("set_reminder", **tea) if asks_again else calls, "Lisbon")
    assert answer.count("for Thursday 28 March 2030 at 09:00 (Europe/Lisbon): tea") == 1
    assert until(bot, 2030, 3, 28, 9, 1) == ["⏰ tea"]


def test_minutes_need_no_zone_and_asking_again_sets_no_second(bot):
    assert "Set for" in ask(bot, {"text": "tea", "in_minutes": 3})[0]
    bot.clock.advance(20)
    assert "Already set" in ask(bot, {"text": "Tea", "in_minutes": 3})[0]
    assert (
        "every 3 hours"
        in ask(bot, {"text": "sip", "in_minutes": 180, "rrule": "FREQ=HOURLY;INTERVAL=3"})[0]
    )
    assert bot.wait(200) == ["⏰ tea"]


def test_minutes_take_the_place_of_a_request_that_waits_for_a_zone(bot):
    ask(bot, {"text": "tea", "at": "2030-03-27T12:03"})
    ask(bot, {"text": "the tea", "in_minutes": 3})
    bot.say("/timezone London")
    assert bot.wait(200) == ["⏰ the tea"]


def test_minutes_count_from_the_message_however_late_the_model_is(bot):
    bot.configure(LLM_MAX_RETRIES=0)
    bot.model.script("reply", DOWN, calling("set_reminder", text="tea", in_minutes=3))
    bot.say("tea in 3 minutes")
    assert "at 12:03" in bot.wait(90)[0]


def test_a_reminder_can_name_a_zone_and_keeps_it_when_the_person_moves(bot):
    bot.say("/timezone Lisbon")
    call = {"text": "call", "at": "2030-04-05T09:00", "timezone": "New York", "rrule": "FREQ=DAILY"}
    assert "09:00 (America/New_York), which is 14:00 in Europe/Lisbon" in ask(bot, call)[0]
    bot.say("/timezone Tokyo")
    assert until(bot, 2030, 4, 5, 12, 59) == []
    assert until(bot, 2030, 4, 5, 13, 0, 1) == ["⏰ call"]


@pytest.mark.parametrize(
    ("given", "hour"),
    [
        ({"at": "2030-04-05T10:00"}, 14),
        ({"at": "2030-04-05T10:00-04:00"}, 14),
        ({"at": "2030-04-05T10:00", "timezone": "Europe/Lisbon"}, 9),
    ],
)
def test_a_new_time_is_in_the_zone_that_the_reminder_named(bot, given, hour):
    bot.say("/timezone Lisbon")
    call = {"text": "call", "at": "2030-04-05T09:00", "timezone": "New York", "rrule": "FREQ=DAILY"}
    its_id = bot.result_of(calling("set_reminder", **call))["id"]
    bot.act(calling("change_reminder", id=its_id, **given))
    bot.say("/timezone Tokyo")

    assert until(bot, 2030, 4, 5, hour - 1, 59) == []
    assert until(bot, 2030, 4, 5, hour, 0, 1) == ["⏰ call"]


def test_reminders_are_listed_and_cancelled(bot):
    ask(bot, *({"text": text, "in_minutes": n} for n, text in enumerate(("a", "b", "c"), 5)))
    assert "2. b" in bot.say("/reminders")[0]

    assert bot.press("Cancel 2") == ["Cancelled: b"]
    assert bot.press("Cancel 2") == ["That button is out of date."]
    assert "no reminder with that number" in bot.say("/reminders cancel 2")[0]
    assert bot.say("/reminders cancel 3") == ["Cancelled: c"]
    assert bot.wait(360) == ["⏰ a"]


@pytest.mark.parametrize(
    "words",
    [["напомни про чай"], ["in an hour say pizza"], ["remind me", "soon"], ["10 more"], ["yes"]],
)
def test_a_request_may_be_in_any_language_or_span_turns(bot, words):
    for earlier in words[:-1]:
        bot.say(earlier)
    bot.model.script("reply", calling("set_reminder", text="tea", in_minutes=5))

    assert "Set for" in bot.say(words[-1])[-1]


@pytest.mark.parametrize(
    "reply",
    ["That song will always remind you of her.", "I'll just remind you that you got through it."],
)
def test_talk_of_being_reminded_is_no_promise(bot, reply):
    bot.model.script("reply", {"reply": reply})

    assert bot.say("our song came on") == [reply]


def test_an_empty_promise_does_not_take_the_rest_of_the_reply_with_it(bot):
    bot.model.script("reply", {"reply": "That is hard. I'll ping you later! Please call 988."})

    [answer] = bot.say("I feel hopeless")

    assert answer.startswith("That is hard. Please call 988.\n\nI haven't set")


def test_the_same_words_on_more_days_are_another_reminder(bot):
    bot.say("/timezone UTC")
    gym = {"text": "gym", "at": "2030-04-01T08:00"}
    for days in ("MO", "MO,TH"):
        ask(bot, gym | {"rrule": f"FREQ=WEEKLY;BYDAY={days}"})

    assert "on Mon and Thu" in bot.say("/reminders")[0]


def test_a_banned_person_can_cancel_their_reminders(bot):
    bot.configure(ADMIN_USER_IDS=TOMAS)
    ask(bot, {"text": "gym", "in_minutes": 5})
    bot.say(f"/ban {ILKA}", by=TOMAS)

    bot.say("/reminders")

    assert bot.press("Cancel 1") == ["Cancelled: gym"]


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("first_local", "28 March 2030"),
        ("every", 0),
        ("weekdays", [7]),
        ("rrule", "FREQ=SECONDLY"),
        ("rrule", "FREQ=DAILY;BYMONTH=2;BYMONTHDAY=31"),
    ],
)
def test_a_backup_with_a_reminder_that_could_never_fire_is_refused(bot, field, value):
    ask(bot, {"text": "gym", "in_minutes": 5})
    backup = json.loads(bot.flow(export, ILKA))
    bot.say("/reset confirm")
    backup["reminders"][0][field] = value

    with pytest.raises(BadBackup, match=field):
        bot.flow(restore, json.dumps(backup).encode())


def test_a_backup_keeps_a_reminder_that_waits_for_a_zone(bot):
    ask(bot, {"text": "call Mum", "at": "2030-03-29T18:00"})
    backup = bot.flow(export, ILKA)
    bot.say("/reset confirm")
    bot.flow(restore, backup, overwrite=True)
    bot.say("/timezone Berlin")

    assert until(bot, 2030, 3, 29, 17, 0, 1) == ["⏰ call Mum"]


@pytest.mark.parametrize("undone", [False, True])
def test_a_reminder_that_waits_for_a_zone_can_be_cancelled(bot, undone):
    ask(bot, {"text": "call Mum", "at": "2030-03-29T18:00"})
    bot.model.script(
        "reply",
        lambda call: calling(
            "cancel_reminder", id=call.context["reminders_waiting_for_their_timezone"][0]["id"]
        ),
    )
    assert "Cancelled: call Mum" in bot.say("never mind")[0]
    if undone:
        bot.press("Undo")

    assert ("call Mum" in bot.say("/timezone Berlin")[0]) == undone


def test_one_that_has_come_is_exported_and_can_be_snoozed_after_an_import(bot):
    ask(bot, {"text": "tea", "in_minutes": 5})
    bot.wait(301)
    backup = bot.flow(export, ILKA)
    bot.say("/reset confirm")
    assert bot.press("Snooze 10 min") == ["That button is out of date."]
    bot.flow(restore, backup, overwrite=True)

    bot.press("Snooze 10 min")
    assert bot.wait(601) == ["⏰ tea"]
