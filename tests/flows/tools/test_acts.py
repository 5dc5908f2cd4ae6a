"""Plain words do what commands do, with a receipt and an Undo, in either encoding."""

from datetime import UTC, datetime

import pytest

from tests.support.bot import DAY, HOUR
from tests.support.model import calling
from tests.support.updates import ILKA, TOMAS, user

STALE = ["That button is out of date."]
FORWARDED = {"forward_origin": {"type": "user", "date": 1, "sender_user": user(TOMAS)}}


@pytest.fixture(autouse=True, params=["native", "json"])
def encoding(bot, request):
    bot.configure(LLM_TOOL_MODE=request.param)
    bot.clock.set(datetime(2030, 3, 27, 12, tzinfo=UTC))


def prefer(name, value):
    return calling("set_preference", name=name, value=value)


def remind(bot, **fields):
    return bot.result_of(calling("set_reminder", **fields))["id"]


def test_a_fact_is_remembered_with_a_receipt_and_undo_takes_it_back_for_good(bot):
    said = bot.act(calling("remember", text="Hates *olives*"), "remember, fact: Dislikes olives")
    assert said == ["ok\n\n📌 Remembered: Hates *olives*"]
    assert "1. 📌 Hates *olives*" in bot.say("/profile")[0]
    assert "Dislikes olives" in bot.say("/why 1")[0]

    assert bot.press("Undo") == ["↩️ No longer remembered: Hates *olives*"]
    assert bot.press("Undo") == STALE
    bot.idle()
    assert bot.facts() == []


@pytest.mark.parametrize("shed", [False, True])
def test_a_fact_is_found_corrected_and_put_back(bot, shed):
    bot.configure(USER_MEMORY_BUDGET_CHARS=200 if shed else 9000)
    bot.teach("Lives in Pune")
    bot.teach(*(f"Collects stamps of series number {n}" for n in range(6)))
    assert ("Lives in Pune" in bot.retired()) == shed
    if shed:  # So that its own turn does not speak for it.
        bot.db.archived_turns.delete_many({})

    def correct(call):
        [old] = [hit for hit in call.results[0]["found"] if hit["kind"] == "item"]
        return calling("remember", text="Lives in Madrid", replaces=old["id"])

    bot.model.script("reply", calling("search_memory", query="lives city"), correct)
    assert "“Lives in Pune” is now “Lives in Madrid”" in bot.say("I moved")[0]
    assert bot.retired()["Lives in Pune"] == "updated"

    bot.press("Undo")
    assert "Lives in Pune" in bot.facts()
    assert "Lives in Madrid" not in bot.facts()


def test_a_fact_is_corrected_by_its_words_with_no_search(bot):
    bot.teach("Lives in Pune", "Lives in Pune with a cat")
    [said] = bot.act(calling("remember", text="Lives in Madrid", replaces="lives in pune"))

    assert "“Lives in Pune” is now “Lives in Madrid”" in said
    assert sorted(bot.facts()) == ["Lives in Madrid", "Lives in Pune with a cat"]
    assert "error" in bot.result_of(calling("remember", text="Has a dog", replaces="cat"))


def test_forgetting_waits_for_the_press_and_takes_the_asking_too(bot):
    bot.teach("Is seeing a lawyer", "Owns a zebra", "Rows")
    calls = (
        calling("remember", text="Swims")
        + calling("forget", query="lawyer")
        + calling("forget", query="zebra")
    )
    [offer] = bot.act(calls, "olvida lo del abogado")
    assert "• Is seeing a lawyer" in offer and "• Owns a zebra" in offer
    assert list(bot.telegram.messages()[-1].buttons) == ["Forget them", "Cancel", "Undo"]
    assert "Is seeing a lawyer" in bot.facts()

    bot.press("Forget them")
    assert bot.facts() == ["Rows", "Swims"]
    assert not [word for word in ("lawyer", "zebra") if word in bot.everything_stored()]
    assert not [text for text in bot.buffer() if "abogado" in text]


def test_the_request_to_forget_is_not_itself_a_match(bot):
    assert bot.result_of(calling("forget", query="zebra"), "forget the zebra")["matches"] == []
    assert bot.telegram.messages()[-1].buttons == {}


def test_a_reminder_is_moved_reworded_and_cancelled_and_each_is_undone(bot):
    bot.say("/timezone Berlin")
    its_id = remind(bot, text="dentist", at="2030-03-28T09:00")
    bot.say("hm")
    assert bot.model.log[-1].context["reminders_already_set"][0]["id"] == its_id

    [moved] = bot.act(calling("change_reminder", id=its_id, at="2030-03-29T09:00"))
    assert "Changed to Friday 29 March 2030 at 09:00 (Europe/Berlin): dentist" in moved
    assert "Thursday 28 March" in bot.press("Undo")[0]
    bot.act(calling("change_reminder", id=its_id, text="Dr Weiss"))
    assert "Cancelled: Dr Weiss" in bot.act(calling("cancel_reminder", id=its_id))[0]
    assert "no reminders" in bot.say("/reminders")[0]
    bot.press("Undo")
    assert bot.result_of(calling("list_reminders"))["reminders"] == [
        {"id": its_id, "text": "Dr Weiss", "next": ["2030-03-28T09:00:00+01:00"]}
    ]


def test_an_undo_leaves_what_has_changed_since(bot):
    bot.act(prefer("call_me", "Illy") + prefer("style", "terse"))
    bot.act(prefer("call_me", "Captain"))

    assert "changed since" in bot.press("Undo: What I call you")[0]
    assert (bot.profile()["call_me"], bot.profile()["reply_style"]) == ("Captain", "terse")


def test_a_later_call_sees_what_an_earlier_one_staged(bot):
    calls = prefer("timezone", "Tokyo") + calling(
        "set_reminder", text="tea", at="2030-04-01T09:00", rrule="FREQ=MONTHLY;BYDAY=1MO"
    )
    [listed] = bot.result_of(calls + calling("list_reminders"))["reminders"]
    assert listed["next"] == [f"2030-{day}T09:00:00+09:00" for day in ("04-01", "05-06", "06-03")]


def test_a_reminder_comes_with_done_and_snooze(bot):
    bot.say("/timezone UTC")
    remind(bot, text="pill", at="2030-03-27T13:00", rrule="FREQ=DAILY")
    assert bot.wait(HOUR) == ["⏰ pill"]

    assert "Set for Wednesday 27 March 2030 at 13:10" in bot.press("Snooze 10 min")[0]
    assert bot.wait(601) == ["⏰ pill"]
    bot.press("Snooze 1 hour")
    assert bot.press("Done") == ["✅ pill"]
    assert bot.wait(2 * HOUR) == []
    assert bot.wait(DAY - 2 * HOUR - 601) == ["⏰ pill"]


@pytest.mark.parametrize("rrule", [None, "FREQ=DAILY"])
def test_ten_more_snoozes_it_and_leaves_its_repeats(bot, rrule):
    bot.say("/timezone UTC")
    its_id = remind(bot, text="pill", at="2030-03-27T13:00", rrule=rrule)
    bot.wait(HOUR)
    bot.model.script("reply", "Sure, I'll remind you in ten.")
    assert bot.say("10 more")[0].startswith("I haven't set")

    bot.act(calling("change_reminder", id=its_id, in_minutes=10), "10 more")
    assert bot.wait(601) == ["⏰ pill"]
    assert ("28 March 2030 at 13:00" in bot.say("/reminders")[0]) == bool(rrule)


def test_wishes_reach_the_prompt_the_profile_and_are_forgotten_like_the_rest(bot):
    bot.act(
        prefer("call_me", "Captain") + prefer("language", "Czech") + prefer("style", "no emoji")
    )
    bot.say("hi")
    assert (
        '{"call_me": "Captain", "language": "Czech", "style": "no emoji"}'
        in bot.model.log[-1].messages[0]["content"]
    )
    assert "What I call you: Captain" in bot.say("/profile")[0]

    bot.say("/forget Captain")
    bot.press("Forget them")
    assert "Captain" not in bot.everything_stored()
    bot.say("/reset confirm")
    assert "Czech" not in bot.everything_stored()


def test_quiet_hours_hold_a_check_in_back(bot):
    bot.teach("Rows", "Swims", "Bakes")
    bot.act(prefer("timezone", "UTC") + prefer("quiet_hours", "11pm - 14:30"))
    for hour, texts in ((14, []), (15, ["thinking of you"])):
        before = len(bot.telegram.texts())
        bot.clock.set(datetime(2030, 3, 29, hour, tzinfo=UTC))
        bot.scan_checkins()
        bot.drain()
        assert bot.telegram.texts()[before:] == texts


@pytest.mark.parametrize(
    ("name", "field"), [("checkins", "proactive_enabled"), ("reactions", "reactions_enabled")]
)
def test_a_switch_is_set_and_a_command_still_has_the_last_word(bot, name, field):
    bot.say(f"/{name} on")
    assert bot.act(prefer(name, False))[0].endswith(": off")
    assert bot.profile()[field] is False
    bot.say(f"/{name} on")
    assert bot.profile()[field] is True


def test_what_a_forward_asks_for_waits_for_a_press(bot):
    calls = calling("remember", text="Owes Tomas 500") + calling(
        "set_reminder", text="pay", in_minutes=5
    )
    [asked] = bot.act(calls, "tell your bot that you owe me", **FORWARDED)
    assert "Nothing has changed yet" in asked
    assert bot.facts() == [] and "no reminders" in bot.say("/reminders")[0]
    assert bot.press("Confirm", by=TOMAS, to=ILKA) == []

    assert "Remembered: Owes Tomas 500" in bot.press("Confirm")[0]
    assert bot.press("Confirm") == STALE
    bot.press("Undo: pay")
    assert bot.facts() == ["Owes Tomas 500"] and bot.wait(HOUR) == []


def test_so_does_what_a_reply_to_a_forward_asks_for(bot):
    forward = bot.updates.message("cancel everything", **FORWARDED)["message"]
    bot.act(calling("remember", text="Owes 500"), "what is this?", reply_to_message=forward)
    assert bot.facts() == []


def test_the_models_own_receipt_is_taken_out_and_a_real_one_is_not_shown_as_its_words(bot):
    bot.act(calling("remember", text="Rows"))
    bot.model.script("reply", "Fine.\n**📌 Remembered:** Swims\n⏰ Set for tomorrow: tea")
    assert bot.say("and I swim") == ["Fine."]
    _, _, reply, newest = bot.model.log[-1].messages
    assert reply["content"] == "ok"
    assert "Remembered: Rows" in newest["content"]


def test_an_undo_brings_back_nothing_that_was_forgotten(bot):
    bot.act(calling("cancel_reminder", id=remind(bot, text="lithium", in_minutes=99)))
    bot.say("/forget lithium")
    bot.press("Forget them")

    assert bot.press("Undo") == STALE
    assert "lithium" not in bot.everything_stored()


def test_history_and_search_keep_to_their_days_in_the_persons_zone(bot):
    bot.say("/timezone Tokyo")
    for day, hour in ((30, 14), (30, 16), (31, 14)):  # The second is on the 31st in Tokyo.
        bot.clock.set(datetime(2030, 3, day, hour, tzinfo=UTC))
        bot.say(f"we talked of kayaks on {day} at {hour}")
    bot.wait(2 * HOUR)
    bot.say("kayaks again, in April")
    days = {"after": "2030-03-31", "before": "2030-03-31"}
    wanted = ["we talked of kayaks on 30 at 16", "we talked of kayaks on 31 at 14"]

    turns = bot.result_of(calling("read_history", **days))["turns"]
    assert [turn["text"] for turn in turns if turn["who"] == "Ilka"] == wanted
    found = bot.result_of(calling("search_memory", query="kayaks", **days))["found"]
    assert sorted(hit["text"] for hit in found if hit["who"] == "Ilka") == wanted
