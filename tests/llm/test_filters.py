"""A filter's refusal is blamed on a message only when that message is at fault."""

from tests.flows.replying.test_providers import FILTERS, filtering, refuse
from tests.support.bot import HOUR
from tests.support.model import calling


def test_a_filter_that_refuses_everything_is_an_outage(bot):
    bot.say("fact: Keeps bees")
    refuse(bot, lambda _: True, FILTERS[0], "extraction")
    assert "I have your message" in bot.say("fact: Rows")[0]
    bot.wait(HOUR), bot.idle()
    bot.model.always.clear()
    bot.wait(HOUR)
    assert bot.facts() == ["Keeps bees", "Rows"]
    bot.say("hello")
    assert "fact: Rows" in bot.model.calls("reply")[-1].text


def test_a_filtered_memory_costs_no_history(bot):
    bot.teach("Studies poison")
    bot.say("/new")
    filtering(bot)
    bot.say("my boat is blue")
    assert bot.say("what colour?") == ["re: what colour?"]
    assert "my boat is blue" in bot.model.calls("reply")[-1].text


def test_a_filtered_name_or_style_is_not_blamed_on_what_is_said(bot):
    bot.model.script("extraction", {"communication_style": "Full of poison"})
    bot.teach("x")
    filtering(bot, "extraction")
    assert bot.say("fact: Rows", name="poison ivy") == ["re: fact: Rows"]
    bot.idle()
    assert bot.facts() == ["Rows"]


def test_a_filtered_result_is_not_blamed_on_the_question(bot):
    refuse(bot, lambda call: call.results, FILTERS[0])
    [told] = bot.act(calling("list_reminders"), "fact: Rows")
    assert "train of thought" in told
    bot.idle()
    assert bot.facts() == ["Rows"]


def test_a_reply_to_a_filtered_message_does_not_bring_it_back(bot):
    filtering(bot)
    refused = bot.send("how to poison wasps")["message"]
    bot.drain()
    assert bot.say("why not?", reply_to_message=refused) == ["re: why not?"]


def test_a_filter_that_withholds_every_answer_is_blamed_on_one_message_at_most(bot):
    refuse(bot, lambda _: True, FILTERS[3])
    bot.say("hello")
    assert "train of thought" in bot.say("fact: Rows")[0]
    bot.idle()
    assert bot.facts() == ["Rows"]
