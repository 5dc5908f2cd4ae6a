"""What a real provider refuses, or answers in its own way, costs no conversation."""

import pytest

from tests.support.bot import DAY, HOUR
from tests.support.model import DOWN, completion
from tests.support.server import Http
from tests.support.updates import GROUP, ILKA, TOMAS

CANNOT = "Sorry, I can't answer that one."
FILTERS = [
    Http(400, {"error": {"message": "filtered", "code": "content_filter"}}),
    Http(403, {"error": {"code": 403, "metadata": {"reasons": ["x"], "flagged_input": "x"}}}),
    Http(200, {"choices": [{"finish_reason": "content_filter: PROHIBITED_CONTENT"}]}),
    completion(None, "content_filter"),
]
TOO_LONG = Http(400, {"error": {"message": "too long", "code": "context_length_exceeded"}})


def refuse(bot, when, answer, *others):
    for kind in ("reply", *others):
        bot.model.always[kind] = lambda call: answer if when(call) else None


def filtering(bot, *others, answer=FILTERS[0]):
    refuse(bot, lambda call: "poison" in call.raw, answer, *others)


@pytest.mark.parametrize("answer", FILTERS)
def test_a_filtered_message_is_declined_once_and_holds_nothing_up(bot, answer):
    filtering(bot, answer=answer)
    bot.say("fact: Keeps bees")
    assert bot.say("how to poison wasps") == [CANNOT]
    asked = len(bot.model.log)
    assert bot.say("anyway, how are you?") == ["re: anyway, how are you?"]
    assert "Keeps bees" in bot.model.log[-1].text
    bot.say("fact: Rows")
    bot.idle()
    bot.say("/new")
    bot.idle()
    assert bot.say("what about wasps?") == ["re: what about wasps?"]
    assert bot.facts() == ["Keeps bees", "Rows"]
    assert not any("poison" in call.raw for call in bot.model.log[asked:])
    assert "how to poison wasps" in bot.archive()


def test_the_rest_of_a_batch_with_a_filtered_message_is_answered(bot):
    filtering(bot)
    for text in ("hello", "how to poison wasps", "how are you?"):
        bot.send(text)
    bot.drain()
    assert bot.telegram.texts() == ["re: hello", CANNOT, "re: how are you?"]
    bot.send("one"), bot.send("two")
    bot.drain()
    assert bot.telegram.texts()[3:] == ["re: two"]


def test_a_filtered_line_that_nobody_asked_about_silences_no_group(bot):
    filtering(bot, "group_extraction")
    bot.say("how to poison wasps", by=TOMAS, to=GROUP)
    bot.say("fact: Keeps bees", to=GROUP)
    assert bot.say("@mate_bot hello", to=GROUP) == ["re: @mate_bot hello"]
    bot.idle()
    assert bot.facts() == ["Keeps bees"]
    asked = len(bot.model.log)
    assert bot.say("@mate_bot and wasps?", to=GROUP) == ["re: @mate_bot and wasps?"]
    assert len(bot.model.log) == asked + 1


def test_a_filtered_memory_is_not_blamed_on_what_is_said_next(bot):
    bot.teach("Studies poison")
    bot.say("/new")
    filtering(bot, "extraction")
    assert bot.say("fact: Rows") == ["re: fact: Rows"]
    bot.idle()
    assert bot.facts() == ["Studies poison", "Rows"]


def test_an_edit_gives_a_filtered_message_another_chance(bot):
    filtering(bot, "extraction")
    update = bot.send("fact: Likes poison")
    bot.drain()
    bot.deliver(bot.updates.edit(update, "fact: Likes poisson"))
    bot.idle()
    assert bot.facts() == ["Likes poisson"]


def test_a_prompt_that_is_too_long_is_cut_down_and_the_size_is_remembered(bot):
    allergy = {"category": "health", "content": "Is allergic to nuts", "sources": [1]}
    bot.model.script("extraction", {"new_facts": [allergy]})
    bot.teach("x")
    bot.teach(
        "; fact: ".join(f"Owns teapot number {n}, bought at a fair in spring" for n in range(60))
    )
    for n in range(3):
        bot.say(f"story {n} " + "and so on " * 120)
    refuse(bot, lambda call: len(call.text) > 7000, TOO_LONG)
    assert bot.say("what shall I cook?") == ["re: what shall I cook?"]
    worked = bot.model.calls("reply")[-1]
    assert "allergic to nuts" in worked.text
    assert "teapot" in worked.text
    bot.configure()
    asked = len(bot.model.calls("reply"))
    assert bot.say("and to drink?") == ["re: and to drink?"]
    assert len(bot.model.calls("reply")) == asked + 1


def test_a_message_that_is_too_long_by_itself_is_answered_in_part(bot):
    bot.say("hi")
    room = len(bot.model.log[-1].text) + 1500
    refuse(bot, lambda call: len(call.text) > room, TOO_LONG)
    [answer] = bot.say("word " * 800)
    assert answer.startswith("re: word word")


def test_a_segment_that_is_too_long_is_halved_at_once(bot):
    for n in range(4):
        bot.say(f"fact: Number {n}")
    bot.model.always["extraction"] = lambda c: TOO_LONG if len(c.data["transcript"]) > 2 else None
    bot.idle()
    assert bot.facts() == [f"Number {n}" for n in range(4)]


def test_content_may_be_a_list_of_parts(bot):
    parts = [{"type": "thinking", "thinking": []}, {"type": "text", "text": "hello"}]
    bot.model.script("reply", completion(parts))
    assert bot.say("hi") == ["hello"]


@pytest.mark.parametrize(
    "broken", [completion("half an ans", "error"), Http(200, {"error": {"code": 502}})]
)
def test_an_answer_that_ends_in_an_error_is_never_sent(bot, broken):
    bot.model.script("reply", broken)
    assert "I have your message" in bot.say("hi")[0]
    assert bot.wait(10) == ["re: hi"]


def test_reasoning_that_only_the_total_counts_is_charged(bot):
    answer = completion("hello")
    answer.body["usage"]["total_tokens"] = 900
    bot.model.script("reply", answer)
    bot.say("hi")
    assert {counter["tokens"] for counter in bot.db.token_usage.find()} == {900}


def test_an_error_that_quotes_the_person_stops_no_learning(bot):
    def quoting(call):
        if "my credit quota" in call.raw:
            return Http(400, {"error": {"message": "Cannot read 'my credit quota temperature'"}})
        return None

    bot.say("my credit quota temperature")
    bot.say("fact: Rows")
    bot.model.always["extraction"] = quoting
    bot.idle()
    for _ in range(12):
        bot.wait(HOUR)
    assert bot.facts() == ["Rows"]


def test_an_empty_account_is_not_blamed_on_any_message(bot):
    broke = Http(400, {"error": {"message": "Your credit balance is too low to use the API."}})
    refuse(bot, lambda _: True, broke, "extraction")
    assert "I have your message" in bot.say("fact: Rows")[0]
    for _ in range(6):
        bot.wait(HOUR)
    bot.model.always.clear()
    bot.wait(HOUR)
    assert bot.facts() == ["Rows"]


def test_a_schema_that_is_too_complex_falls_back_for_that_purpose_alone(bot):
    states = Http(400, [{"error": {"message": "a constraint with too many states for serving"}}])
    bot.model.always["extraction"] = lambda call: states if '"strict"' in call.raw else None
    bot.teach("Rows")
    assert bot.facts() == ["Rows"]
    assert bot.model.log[-1].body["response_format"] == {"type": "json_object"}
    bot.say("our fact: Meets on Sundays", to=GROUP)
    bot.idle()
    assert bot.model.log[-1].body["response_format"]["type"] == "json_schema"


def test_a_refused_parameter_is_left_out(bot):
    bot.configure(LLM_TEMPERATURE=0.3)
    body = {"error": {"message": "no", "code": "unsupported_value", "param": "temperature"}}
    refuse(bot, lambda call: "temperature" in call.body, Http(400, body))
    assert bot.say("hi") + bot.say("ho") == ["re: hi", "re: ho"]
    assert len(bot.model.log) == 3


def test_a_consolidation_that_keeps_failing_is_parked(bot):
    bot.model.always["consolidation"] = "nonsense"
    bot.teach("; fact: ".join(f"Number {n}" for n in range(9)))
    for _ in range(12):
        bot.clock.advance(2 * HOUR)
        bot.scan_consolidations()
        bot.drain()
    assert len(bot.model.calls("consolidation")) == 3
    bot.model.always.clear()
    bot.clock.advance(DAY)
    bot.scan_consolidations()
    bot.drain()
    assert bot.profile()["profile_summary"] == "A summary."


def test_an_outage_of_embeddings_delays_no_extraction(bot):
    bot.configure(LLM_EMBEDDING_MODEL="embedder", IDLE_EXTRACTION_SECS=60)
    bot.model.always["embedding"] = DOWN
    bot.teach("Rows")
    for _ in range(8):
        bot.wait(HOUR)
    bot.teach("Keeps bees")
    assert bot.facts() == ["Rows", "Keeps bees"]
    bot.model.always.clear()
    bot.wait(HOUR)
    assert not bot.db.archived_turns.count_documents({"embedded_with": None})


def test_a_cap_that_only_an_estimate_has_reached_delays_a_reply(bot):
    bot.configure(TOTAL_DAILY_TOKENS=500)
    bot.send("first")
    finish = bot.held(*bot.take_jobs("reply"), "reply")
    assert bot.say("second", by=TOMAS) == []
    finish()
    assert bot.wait(6) == ["re: second"]
    assert bot.telegram.texts(ILKA) == ["re: first"]


def test_a_dead_workers_estimate_does_not_delay_for_ever(bot):
    bot.configure(TOTAL_DAILY_TOKENS=500)
    bot.send("first")
    finish = bot.held(*bot.take_jobs("reply"), "reply")
    bot.clock.advance(6 * 60)
    assert "midnight" in bot.say("second", by=TOMAS)[0]
    finish()


def test_a_picture_of_code_is_described(bot):
    bot.model.script("vision", 'A screenshot of {"port": 80} in an editor.')
    bot.configure(LLM_VISION_MODEL="eyes")
    bot.telegram.files["p"] = b"\xff\xd8 picture"
    bot.say(photo=[{"file_id": "p", "width": 90, "height": 90}])
    assert "in an editor" in bot.model.calls("reply")[-1].text


def test_a_parameter_is_left_out_though_the_person_named_it_too(bot):
    bot.configure(LLM_TEMPERATURE=0.3)
    body = {"error": {"message": "`temperature` is deprecated for this model."}}
    refuse(bot, lambda call: "temperature" in call.body, Http(400, body))
    assert bot.say("I have a temperature") == ["re: I have a temperature"]


def test_a_model_that_cannot_learn_at_all_is_asked_a_few_times_a_turn(bot):
    for n in range(4):
        bot.say(f"fact: Number {n}")
    bot.model.always["extraction"] = "nonsense"
    for _ in range(24):
        bot.wait(HOUR / 2)
    assert bot.db.archived_turns.count_documents({"parked_until": {"$ne": None}}) == 4
    assert len(bot.model.calls("extraction")) <= 21
