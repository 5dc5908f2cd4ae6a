"""Whatever a model writes is an answer or a named failure."""

import json
from contextlib import suppress

from hypothesis import given
from hypothesis import strategies as st

from tests.support.strategies import ANY_TEXT, WORDS, corrupt
from thinkmate_core.errors import BadAnswer
from thinkmate_core.llm.outputs import Consolidation, Extraction, GroupExtraction, GroupReply
from thinkmate_core.llm.parsing import parse


@given(ANY_TEXT, st.sampled_from([GroupReply, Extraction, GroupExtraction, Consolidation]))
def test_any_model_output_is_an_answer_or_a_bad_answer(raw, output):
    with suppress(BadAnswer):
        assert parse(raw, output).model_dump_json().encode()


@given(st.data())
def test_a_corrupted_extraction_is_refused_or_gives_a_proposal(data):
    item = {"content": "a", "description": "a", "event_date": "2030", "sources": [1]}
    good = {
        "new_facts": [item],
        "new_events": [item],
        "emotional_state": {"mood": "glad", "intensity": 1},
    }
    with suppress(BadAnswer):
        proposal = parse(json.dumps(corrupt(data, good)), Extraction).proposal(1)
        assert all(edit.new.text for edit in proposal.edits)


@given(
    WORDS, st.sampled_from(["%s", "```json\n%s\n```", "<think>{x}</think>%s", "Here {it} is: %s."])
)
def test_a_reply_is_found_in_any_wrapping(words, wrapping):
    reply = f"so {words}".strip()
    assert parse(wrapping % json.dumps({"reply": reply}), GroupReply).reply == reply


@given(WORDS, st.data())
def test_a_reply_that_is_cut_off_is_never_sent(words, data):
    whole = json.dumps({"reply": words, "reaction": None})
    with suppress(BadAnswer):
        parse(whole[: data.draw(st.integers(1, len(whole) - 1))], GroupReply)
        raise AssertionError("a fragment passed for an answer")
