"""The reply shows as it is written, and can be stopped."""

import json

import pytest

from tests.support.model import calling, streaming
from tests.support.telegram import refusal
from tests.support.updates import GROUP, ILKA
from thinkmate_core.domain.jobs import Job


def frames(bot):
    return [call.text for call in bot.telegram.calls("sendMessageDraft")]


class Writing:
    """A reply that is held after its first pieces, until a frame has shown."""

    def __init__(self, bot, first, rest=(" world",), before=(), frame=None, **fields):
        self._gate, shown = bot.model.gate(), bot.telegram.hold("sendMessageDraft", frame)
        bot.model.script("reply", *before, streaming(*first, self._gate, *rest))
        bot.send("hi", **fields)
        bot.take_jobs()
        self.worker = bot.in_background(bot.run_job, Job(kind="reply", id=ILKA))
        shown.wait_until_reached()
        self.frame = bot.telegram.attempts[-1]
        shown.open()

    def finish(self):
        self._gate.open()
        assert self.worker.result()


def test_the_first_words_show_before_the_last_are_written_and_are_not_history(bot):
    writing = Writing(bot, ["**Hello**"], message_thread_id=5, is_topic_message=True)
    assert (writing.frame.text, writing.frame.params["can_stop"]) == ("Hello", True)
    assert writing.frame.params["message_thread_id"] == 5
    assert bot.buffer() == ["hi"] and bot.telegram.texts() == []

    writing.finish()
    assert bot.telegram.texts() == ["Hello world"]
    assert bot.telegram.attempts[-1].method == "sendMessage"


@pytest.mark.parametrize(
    ("first", "rest"),
    [
        (["<think>hm", "</think>", "Hello"], [" world"]),
        (['{"re', 'ply": "Hello'], [' world"}']),
        (["<rea", "ct>🔥</react>", "Hello <"], ["react>🔥</react>world"]),
    ],
)
def test_no_frame_shows_machinery(bot, first, rest):
    Writing(bot, first, rest).finish()
    assert set(frames(bot)) <= {"Hello", "Hello world"}
    assert bot.telegram.texts() == ["Hello world"]


def test_while_a_tool_runs_the_draft_says_so(bot):
    writing = Writing(bot, [], before=[calling("search_memory", query="bees")])
    assert writing.frame.text == "Searching my memory…"
    writing.finish()


@pytest.mark.parametrize(
    "failure", [refusal(429, "slow down", retry_after=3), refusal(400, "no"), refusal(502, "no")]
)
def test_a_failed_frame_costs_nothing(bot, failure):
    Writing(bot, ["Hello"], frame=failure).finish()
    assert bot.telegram.texts() == ["Hello world"]


def test_a_flood_of_pieces_is_not_a_flood_of_frames(bot):
    Writing(bot, ["Hello"], [" la"] * 300).finish()
    assert len(frames(bot)) < 10


def test_stop_drops_the_text_and_the_changes_and_settles_the_message(bot):
    writing = Writing(bot, ["Hello"], before=[calling("remember", text="Rows")])
    stop = bot.updates.stop(writing.frame)
    assert bot.post(stop) == 200
    writing.finish()

    assert bot.wait(60) == bot.telegram.texts() == bot.facts() == []
    assert bot.buffer() == ["hi"]
    bot.send("again")
    assert bot.deliver(stop) == ["re: again"]


def test_stop_ends_a_reply_that_would_have_gone_on(bot):
    more, shown = bot.model.gate(), bot.telegram.hold("sendMessageDraft")
    bot.model.script("reply", streaming("Hello", more, " and on", bot.model.gate()))
    bot.send("hi")
    worker = bot.in_background(bot.drain)
    shown.wait_until_reached()
    bot.post(bot.updates.stop(bot.telegram.attempts[-1]))
    shown.open(), more.open()
    worker.result()

    assert frames(bot) == ["Hello"] and bot.wait(60) == bot.telegram.texts() == []


def test_a_stop_outlives_the_worker_that_it_was_meant_for(bot):
    update = bot.send("hi")
    stopped = {"chat": update["message"]["chat"], "draft_id": update["message"]["message_id"]}
    assert bot.deliver(bot.updates.wrap("stopped_message_generation", stopped)) == []
    assert bot.model.log == []


def test_what_is_written_after_a_stop_is_answered(bot):
    update = bot.send("hi")
    stopped = {"chat": update["message"]["chat"], "draft_id": update["message"]["message_id"]}
    bot.post(bot.updates.wrap("stopped_message_generation", stopped))
    assert bot.say("no, I meant this") == ["re: no, I meant this"]


def test_a_group_gets_no_drafts_and_they_can_be_switched_off(bot):
    bot.say("@mate_bot hi", to=GROUP)
    bot.configure(STREAM_REPLIES="false")
    bot.act(calling("list_reminders"))
    assert frames(bot) == [] and bot.telegram.calls("sendChatAction")


def test_an_ordinary_message_is_one_small_call_and_a_prefix_of_the_next(bot):
    bot.teach(
        "; fact: ".join(f"Has owned a blue teapot since the year {1990 + n}" for n in range(20))
    )
    bot.say("/new")
    bot.idle()
    before = len(bot.model.log)
    bot.say("hello there")
    bot.say("and again")

    first, second = bot.model.log[before:]
    assert len(first.text) + len(json.dumps(first.body["tools"], ensure_ascii=False)) <= 9000
    assert second.messages[0] == first.messages[0] and second.body["tools"] == first.body["tools"]


def test_the_embedding_of_a_question_is_audited_and_capped(bot):
    bot.configure(LLM_EMBEDDING_MODEL="vectors")
    bot.teach("Keeps bees")
    bot.db.llm_audit_log.delete_many({})
    bot.db.token_usage.delete_many({})
    bot.say("what about my bees?")
    assert [row["call_type"] for row in bot.db.llm_audit_log.find()] == ["embedding", "chat_reply"]
    assert {counter["tokens"] for counter in bot.db.token_usage.find()} == {130}

    bot.configure(USER_DAILY_TOKENS=100)
    asked = len(bot.model.log)
    assert "allowance" in bot.say("and my hives?")[0]
    assert len(bot.model.log) == asked
