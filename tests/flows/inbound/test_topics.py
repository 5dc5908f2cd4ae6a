"""Topics in a person's own chat."""

from datetime import UTC, datetime

import pytest

from tests.support.bot import DAY
from tests.support.model import DOWN, calling
from tests.support.telegram import refusal
from tests.support.updates import GROUP


def topic(number):
    return {"message_thread_id": number, "is_topic_message": True}


def topics(bot, method="sendMessage"):
    return [call.params.get("message_thread_id") for call in bot.telegram.calls(method)]


def delete_topics(bot, method="sendMessage"):
    gone = refusal(400, "Bad Request: message thread not found")
    bot.telegram.always[method] = lambda c: gone if "message_thread_id" in c.params else None


def test_replies_notices_answers_and_typing_stay_in_their_topic(bot):
    assert bot.say(forum_topic_created={"name": "Bees"}, **topic(5)) == []
    bot.say("hello", **topic(5))
    bot.say("/help", **topic(6))
    bot.say(voice={"file_id": "v"}, **topic(7))
    bot.model.always["reply"] = DOWN
    bot.say("still there?", **topic(8))

    assert topics(bot) == [5, 6, 7, 8]
    assert set(topics(bot, "sendChatAction")) == {5, 7, 8}


def test_a_reminder_comes_where_they_last_wrote_and_can_be_answered_there(bot):
    bot.model.script("reply", calling("set_reminder", text="tea", in_minutes=2))
    bot.say("remind me in 2 minutes", **topic(5))

    assert bot.wait(130) == ["⏰ tea"]
    assert set(topics(bot)) == {5}
    bot.say("thanks", **topic(5))
    assert "⏰ tea" in bot.model.calls("reply")[-1].text


def test_so_does_a_check_in_which_has_that_topic_s_history(bot):
    bot.clock.set(datetime(2030, 12, 24, 12, tzinfo=UTC))
    for text in ("Keeps bees", "Rows", "Bakes"):
        bot.say(f"/remember {text}", **topic(5))
    bot.say("last words", **topic(6))
    bot.clock.advance(DAY + 60)
    bot.scan_checkins()
    bot.drain()

    assert (bot.telegram.texts()[-1], topics(bot)[-1]) == ("thinking of you", 6)
    assert "last words" in bot.model.calls("checkin")[0].text


@pytest.mark.parametrize("text", ["hello", "/help"])
def test_what_a_deleted_topic_refuses_arrives_outside_it(bot, text):
    delete_topics(bot)
    bot.say(text, **topic(5))
    bot.wait(60)

    assert topics(bot) == [None]


def test_but_a_group_s_topic_does_not_spill_into_general(bot):
    delete_topics(bot)

    assert bot.say("@mate_bot hello", to=GROUP, **topic(5)) + bot.wait(60) == []


@pytest.mark.parametrize("command", ["/export", "/reset confirm"])
@pytest.mark.parametrize("deleted", [False, True])
def test_a_backup_comes_where_it_was_asked_for(bot, command, deleted):
    bot.say("hello")
    if deleted:
        delete_topics(bot, "sendDocument")
    bot.say(command, **topic(5))

    assert topics(bot, "sendDocument") == [None if deleted else 5]
