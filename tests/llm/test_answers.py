import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.strategies import ANY_TEXT
from thinkmate_core.errors import BadAnswer
from thinkmate_core.llm.answers import read_answer, shown_so_far

WORDS = st.text("abc déf😀.!\n", min_size=1).map(str.strip).filter(lambda text: text.strip("."))
DRESSED = [
    lambda text: text,
    lambda text: f"<think>secret</think>{text}",
    lambda text: f"<reasoning>secret</reasoning> {text} <affinity>0.1</affinity>",
    lambda text: f"<react>❤</react>{text}",
    lambda text: json.dumps({"reply": text, "reaction": None}),
    lambda text: json.dumps({"calls": [{"name": "secret", "arguments": {}}], "reply": text}),
    lambda text: f"```json\n{json.dumps({'reply': text}, indent=1)}\n```",
    lambda text: json.dumps({"reply": json.dumps({"reply": text})}),
    lambda text: f'{text}<tool_call>{{"name": "secret", "arguments": {{}}}}</tool_call>',
]


@given(WORDS, st.sampled_from(DRESSED))
def test_every_frame_is_a_beginning_of_the_reply(text, dress):
    raw = dress(text)
    assert read_answer(raw, []).reply == shown_so_far(raw) == text
    assert all(text.startswith(shown_so_far(raw[:end])) for end in range(len(raw)))


@given(ANY_TEXT)
def test_any_text_is_read_or_refused(raw):
    shown_so_far(raw).encode()
    with suppress(BadAnswer):
        read_answer(raw, []).reply.encode()


@pytest.mark.parametrize(
    "text",
    [
        'Put this in the file:\n```json\n{"port": 80}\n```',
        'In Python, d = {"a": 1} makes one.',
        'The log has {"calls": 3}, so it ran.',
        'Use {"name": "x", "arguments": {}} as the body.',
        "[Docs](https://example.org) say 1 < 2 <b>.",
    ],
)
def test_talk_about_code_is_no_machinery(text):
    answer = read_answer(text, [])
    assert (answer.reply, answer.calls) == (text, [])
