"""A stream that does not begin."""

import threading

import pytest

from tests.support.model import DOWN, delta, streaming
from thinkmate_core.flows import model_calls
from thinkmate_core.llm import client, first_token

OPENING = delta(role="assistant", content="")


@pytest.fixture
def bot(bot, monkeypatch):
    """The first token has a second, and the whole answer 45."""
    monkeypatch.setattr(first_token, "SHORTEST_SECS", 1)
    monkeypatch.setattr(first_token, "SHARE_OF_THE_TIMEOUT", 0)
    return bot


def late(model, *before, seconds=1.3):
    """An answer that goes on only after the deadline."""
    gate = model.gate()

    def answer(_):
        threading.Timer(seconds, gate.open).start()
        return streaming(*before, gate, "worth the wait")

    return answer


def test_a_silent_call_is_made_again_and_so_is_the_next(bot):
    bot.model.hold("reply")
    assert bot.say("one") == ["re: one"]

    bot.model.script("reply", streaming(OPENING, bot.model.gate()))
    assert bot.say("two") == ["re: two"]
    assert len(bot.model.calls()) == 4


def test_the_fallback_takes_over_from_a_silent_model(bot):
    bot.configure(LLM_FALLBACK_MODEL="spare")
    bot.model.hold("reply")

    assert bot.say("hello") == ["re: hello"]
    assert [call.body["model"] for call in bot.model.calls()] == ["main", "spare"]


def test_a_model_that_reasons_unseen_is_cut_off_only_once(bot):
    bot.model.script("reply", late(bot.model), late(bot.model), None, late(bot.model))

    assert bot.say("hard") == ["worth the wait"]
    assert bot.say("easy") == ["re: easy"]
    assert bot.say("hard again") == ["worth the wait"]


def test_reasoning_that_is_streamed_is_a_first_token(bot):
    bot.model.script("reply", late(bot.model, delta(reasoning_content="Let me see")))

    assert bot.say("hard") == ["worth the wait"]


def test_a_model_that_is_told_to_ponder_is_waited_for(bot):
    bot.configure(LLM_REASONING_EFFORT="high")
    bot.model.script("reply", late(bot.model))

    assert bot.say("hard") == ["worth the wait"]


def test_a_reply_that_was_put_off_is_waited_for_whatever_others_have_shown(bot):
    bot.configure(LLM_MAX_RETRIES=0)
    bot.model.script("reply", DOWN)
    bot.say("hard")
    bot.model.script("reply", late(bot.model))

    assert bot.wait(60) == ["worth the wait"]


def test_a_stream_that_has_begun_is_not_cut_off_to_leave_the_fallback_time(bot, monkeypatch):
    monkeypatch.setattr(model_calls, "_time_for_a_call", lambda _: 8)
    bot.configure(LLM_FALLBACK_MODEL="spare")
    bot.model.script("reply", late(bot.model, "Well ", seconds=4.3))

    assert bot.say("hard") == ["Well worth the wait"]


def test_a_stream_that_stalls_leaves_the_fallback_its_share(bot, monkeypatch):
    monkeypatch.setattr(model_calls, "_time_for_a_call", lambda _: 6)
    monkeypatch.setattr(client, "STALLED_SECS", 1)
    bot.configure(LLM_FALLBACK_MODEL="spare")
    bot.model.script("reply", streaming("Well ", bot.model.gate()))

    assert bot.say("hard") == ["re: hard"]
