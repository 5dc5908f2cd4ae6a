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
    lambda text: f"<react>❤</react><think>secret</think><think>secret</think>{text}",
    lambda text: f"<thought>secret</thought>{text}",
    lambda text: f"[THINK]secret[/THINK]{text}",
    lambda text: f"{text} <affinity>0.1",
    lambda text: f'{text}<context>{{"now": "secret"}}</context>',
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
        "Wrap it in <React.StrictMode> or `<React.Fragment>`.",
        "```xml\n<affinity>\n  <node>the first of the two</node>\n</affinity>\n```",
        "R1 ends its reasoning with `</think>`, and then answers.",
        "It reasons between <think> and </think>, and then answers.",
        "Qwen writes a `<tool_call>` tag, and the <tool_call> tag holds JSON.",
        'The API returns {"reply": "ok", "status": 200}.',
        'Return {"reply": "ok"} from the handler.',
        'Send `{"reply": "ok"}`.',
        "Try this:\n```python\nreturn {'id': 1, 'reply': text}\n```",
        'A thread:\n```json\n{"post": {"id": 1, "reply": "ok"}}\n```',
        '{"a": 1} is valid JSON.',
        "{} makes an empty dict.",
        "None",
    ],
)
def test_talk_about_code_is_no_machinery(text):
    answer = read_answer(text, [])
    assert (answer.reply, answer.calls) == (text, [])
    assert text.startswith(shown_so_far(text))


@pytest.mark.parametrize(
    "raw",
    [
        'Here it is: {"reply": "hi"} Done!',
        'Sure:\n```json\n{"reply": "hi", "reaction": null}\n```',
        '{"reply": "hi", "mood": "glad"}',
        "hi <think>secret</think>",
        'Okay.\n{"reply": "hi"}\nLet me know if you would like anything else from me!',
        "<think>`a</think>hi<think>that was `short`</think>",
    ],
)
def test_machinery_among_words_is_still_taken_off(raw):
    assert read_answer(raw).reply == "hi"


def test_a_call_in_a_fence_is_a_call():
    answer = read_answer('```json\n{"name": "list_reminders", "arguments": {}}\n```')
    assert (answer.reply, [call.name for call in answer.calls]) == ("", ["list_reminders"])


def test_a_second_thought_that_never_ends_is_no_answer():
    with pytest.raises(BadAnswer):
        read_answer("<think>one</think><think>two")


def test_a_tag_in_an_envelope_may_be_escaped():
    answer = read_answer(json.dumps({"reply": "hi <react>🔥</react>"}))
    assert (answer.reply, answer.reaction) == ("hi", "🔥")


def test_json_of_another_shape_is_no_answer_where_an_envelope_was_asked_for():
    with pytest.raises(BadAnswer):
        read_answer('{"action": "wait"}\nI will stay quiet', in_json=True)
