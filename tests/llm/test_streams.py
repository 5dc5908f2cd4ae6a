"""An answer that breaks off is never sent, and is still paid for."""

import pytest

from tests.support.model import completion, delta
from tests.support.server import HANG_UP, Events, Http


@pytest.mark.parametrize(
    "end",
    [
        [HANG_UP],
        [{"error": {"message": "upstream"}}],
        [{"object": "error", "message": "the engine died", "code": 500}, "[DONE]"],
        [delta("insufficient_system_resource"), "[DONE]"],
    ],
)
def test_a_broken_stream_is_charged_for_what_it_wrote(bot, end):
    written = [delta(reasoning="x" * 40_000), delta(content="half an ans")]
    bot.model.always["reply"] = Http(200, Events([*written, *end]))
    [told] = bot.say("hi")
    assert "I have your message" in told
    assert bot.db.token_usage.find_one()["tokens"] > 10_000 * len(bot.model.log)


def test_an_answer_that_gemini_stops_partway_costs_no_history(bot):
    bot.say("I keep bees")
    bot.model.script("reply", completion("The poem goes", "content_filter: RECITATION"))
    assert bot.say("a poem?") == ["re: a poem?"]
    assert "I keep bees" in bot.model.calls("reply")[-1].text
