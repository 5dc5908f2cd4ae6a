"""What the extractor is shown, and what happens when it repeats that back."""

import json
import re

import pytest

from tests.support.bot import HOUR
from thinkmate_core.llm.outputs import Extraction, GroupExtraction
from thinkmate_core.llm.prompts.examples import worked_examples

COPY = {"new_facts": [{"sources": [1], "content": "Has a brother who repairs violins."}]}


def offered(call):
    schema = call.body["response_format"]["json_schema"]["schema"]
    assert schema["required"] == list(schema["properties"])
    assert set(re.findall(r"#/\$defs/(\w+)", call.raw)) == set(schema["$defs"])
    return {name for name in schema["properties"] if name.startswith(("updated", "removed"))}


def test_a_copied_example_is_not_remembered_and_the_turn_is_read_again(bot):
    bot.say("fact: Has a brother in Porto")
    bot.model.script("extraction", COPY)
    bot.idle()
    assert bot.facts() == []

    bot.idle()
    assert bot.facts() == ["Has a brother in Porto"]


def test_someone_whose_life_matches_an_example_is_remembered(bot):
    bot.say("my brother mends violins")
    bot.model.script("extraction", COPY)
    bot.idle()

    assert bot.facts() == ["Has a brother who repairs violins."]


def test_changes_are_offered_only_for_kinds_that_memory_has(bot):
    bot.teach("Lives in Porto")
    bot.teach("Plays the cello")

    first, second = bot.model.calls("extraction")
    assert offered(first) == set()
    assert offered(second) == {"updated_facts", "removed_facts"}


def test_a_line_is_dated_when_the_hour_changes(bot):
    bot.configure(IDLE_EXTRACTION_SECS=3 * HOUR)
    bot.say("one")
    bot.clock.advance(HOUR)
    bot.say("two")
    bot.clock.advance(3 * HOUR)
    bot.idle()

    [call] = bot.model.calls("extraction")
    assert [line["text"] for line in call.data["transcript"] if "date" in line] == ["one", "two"]


@pytest.mark.parametrize(
    ("purpose", "output"), [("extraction", Extraction), ("group_extraction", GroupExtraction)]
)
def test_each_worked_answer_is_in_the_shape_that_is_asked_for(purpose, output):
    answers = [m["content"] for m in worked_examples(purpose) if m["role"] == "assistant"]

    assert len(answers) > 1
    for answer in answers:
        read = output.model_validate_json(answer).model_dump(exclude_unset=True)
        assert json.dumps(read) == json.dumps(without_nulls(json.loads(answer)))


def without_nulls(value):
    if isinstance(value, dict):
        return {key: without_nulls(v) for key, v in value.items() if v is not None}
    return [without_nulls(v) for v in value] if isinstance(value, list) else value
