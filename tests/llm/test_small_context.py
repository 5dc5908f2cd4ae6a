"""A small context, however the server counts it, stops no reply and no learning."""

import pytest

from tests.flows.replying.test_providers import TOO_LONG, refuse
from tests.support.model import calling
from tests.support.server import Http
from tests.support.updates import GROUP

TEAPOTS = "; fact: ".join(f"Owns teapot number {n}, bought at a fair in spring" for n in range(60))


def limit(bot, counted, *kinds):
    refuse(bot, lambda call: len(getattr(call, counted)) > 7000, TOO_LONG, *kinds)


@pytest.mark.parametrize(("counted", "to"), [("text", None), ("raw", None), ("raw", GROUP)])
def test_replies_and_learning_go_on(bot, counted, to):
    bot.teach(TEAPOTS, to=to)
    limit(bot, counted, "group_extraction" if to else "extraction")
    story = f"@mate_bot fact: Rows; {'and so on ' * 390}; fact: Keeps bees"
    assert bot.say(story, to=to)[0].startswith("re: @mate_bot fact: Rows")
    bot.say("@mate_bot well?", to=to)
    asked = len(bot.model.calls("reply"))
    assert bot.say("@mate_bot and?", to=to) == ["re: @mate_bot and?"]
    assert len(bot.model.calls("reply")) == asked + 1
    bot.idle()
    assert bot.facts()[-2:] == ["Rows", "Keeps bees"]


def test_a_consolidation_reads_as_much_as_fits(bot):
    bot.teach(TEAPOTS)
    bot.model.always["consolidation"] = lambda call: TOO_LONG if len(call.raw) > 7000 else None
    bot.scan_consolidations()
    bot.drain()
    assert bot.profile()["profile_summary"] == "A summary."
    assert len(bot.facts()) == 60


def test_one_long_message_does_not_cost_the_next_its_tools(bot):
    bot.say("hi")
    room = len(bot.model.calls("reply")[-1].raw) + 1000
    refuse(bot, lambda call: len(call.raw) > room, TOO_LONG)
    bot.model.script("reply", *[lambda call: TOO_LONG if call.tools else "I see"] * 2)
    bot.say("word " * 300)
    bot.say("remind me")
    assert bot.model.calls("reply")[-1].tools


def test_a_long_result_is_cut_and_the_chat_keeps_its_room(bot):
    for n in range(3):
        bot.say(f"story {n} " + "and so on " * 99)
    room = len(bot.model.calls("reply")[-1].raw) + 3500
    bot.say("/new")
    refuse(bot, lambda call: len(call.raw) > room - 4000 and call.results, TOO_LONG)
    assert bot.act(calling("read_history", after="2020-01-01")) == ["ok"]
    assert bot.model.calls("reply")[-1].tools
    assert not bot.chat().get("prompt_limit")


def test_room_for_the_answer_is_given_up_when_the_context_has_none(bot):
    said = "This model's maximum context length is 4096 tokens (1200 in the messages, 4000 in the "
    full = Http(400, {"object": "error", "message": said + "completion)."})
    refuse(bot, lambda call: "max_tokens" in call.body, full, "extraction")
    assert bot.say("fact: Rows") == ["re: fact: Rows"]
    bot.idle()
    assert bot.facts() == ["Rows"]
