"""The loop on each server's habits, as their docs and bug reports give them."""

import json
import re

import pytest

from tests.support.model import DOWN, calling, completion, delta
from tests.support.server import Events, Http

TWO = calling("remember", text="Rows") + calling("remember", text="Swims")
ANSWER = ["ok\n\n📌 Remembered: Rows\n📌 Remembered: Swims"]
SIGNATURE = {"google": {"thought_signature": "c2ln"}}
DETAILS = [{"type": "reasoning.encrypted", "data": "abc"}]


def no(message, status=400, **fields):
    return Http(status, {"error": {"message": message, **fields}})


def events(*deltas, finish="tool_calls"):
    return Http(200, Events([*deltas, delta(finish), "[DONE]"]))


def asked(call):
    return [message for message in call.messages if message.get("tool_calls")]


def ids(call):
    return [c["id"] for message in asked(call) for c in message["tool_calls"]]


def openai(call):
    if call.tools and call.body.get("reasoning_effort") != "none":
        return no(
            "Function tools with reasoning_effort are not supported for main",
            param="reasoning_effort",
        )
    return "ok" if call.results else TWO


def gemini(call):
    """No index, no ids, a signature in a delta of its own, and "stop" at the end."""
    if "stream_options" in call.body:
        return Http(400, [{"error": {"message": 'Unknown name "stream_options"'}}])
    if any(m["tool_calls"][0].get("extra_content") != SIGNATURE for m in asked(call)):
        return Http(400, [{"error": {"message": "Function call is missing a thought_signature"}}])
    if call.results:
        return "ok"
    first, second = (c | {"id": ""} for c in TWO.native())
    pieces = [first, {"extra_content": SIGNATURE}, second]
    return events(*(delta(tool_calls=[piece]) for piece in pieces), finish="stop")


def deepseek(call):
    if any(message.get("reasoning_content") != "let me see" for message in asked(call)):
        return no("Missing `reasoning_content` field in the assistant message")
    calls = [delta(tool_calls=[c | {"index": n}]) for n, c in enumerate(TWO.native())]
    thoughts = [delta(reasoning_content="let me"), delta(reasoning_content=" see")]
    return "ok" if call.results else events(*thoughts, *calls)


def openrouter(call):
    if any(message.get("reasoning_details") != DETAILS for message in asked(call)):
        return no("Provider returned error")
    return (
        "ok"
        if call.results
        else completion(None, tool_calls=TWO.native(), reasoning_details=DETAILS)
    )


def groq(call):
    if any(m.keys() - {"role", "content", "tool_calls"} for m in asked(call)):
        return no("property is unsupported")
    return "ok" if call.results else completion(None, tool_calls=TWO.native(), reasoning="hm")


def mistral(call):
    if not all(re.fullmatch("[A-Za-z0-9]{9}", its_id) for its_id in ids(call)):
        return no("Tool call id must be a-z, A-Z, 0-9, with a length of 9.")
    if call.results:
        return completion([{"type": "thinking", "thinking": []}, {"type": "text", "text": "ok"}])
    return events(
        delta(
            tool_calls=[c | {"id": f"abcdefgh{n}", "index": 0} for n, c in enumerate(TWO.native())]
        )
    )


def bedrock(call):
    return "<reasoning>they want two</reasoning>ok" if call.results else TWO


def whole_answers_only(call):
    if call.body.get("stream"):
        return no("Your organization must be verified to stream this model", param="stream")
    return "ok" if call.results else TWO


def unparsed(call):
    """It passes the model's own markup on as text."""
    written = [json.dumps({"name": name, "arguments": given}) for name, given in TWO.calls]
    return "ok" if call.results else "".join(f"<tool_call>{text}</tool_call>" for text in written)


def without_tools(refusal):
    return lambda call: (
        refusal if call.tools else {"reply": "ok", "calls": []} if call.results else TWO
    )


SERVERS = {
    **{s.__name__: s for s in (openai, gemini, deepseek, openrouter, groq, mistral, bedrock)},
    "whole answers only": whole_answers_only,
    "unparsed": unparsed,
    "ollama": without_tools(no("main does not support tools")),
    "openrouter without tools": without_tools(no("No endpoints found that support tool use", 404)),
    "llama.cpp": without_tools(no("tools param requires --jinja flag", 500)),
    "vllm": without_tools(no('"auto" tool choice requires --enable-auto-tool-choice')),
}


def keeps_to_the_protocol(call):
    answered = [m["tool_call_id"] for m in call.messages if m["role"] == "tool"]
    unique = all(answered) and len(set(answered)) == len(answered)
    return answered == ids(call) and unique and not (call.tools and "response_format" in call.body)


@pytest.mark.parametrize("server", SERVERS)
def test_two_calls_and_an_answer_work_and_the_second_turn_wastes_no_request(bot, server):
    bot.model.always["reply"] = SERVERS[server]
    assert bot.say("remember both") == ANSWER
    first_turn = len(bot.model.log)
    assert bot.say("remember both") == ANSWER

    assert len(bot.model.log) == first_turn + 2
    assert bot.facts() == ["Rows", "Swims"]
    assert all(map(keeps_to_the_protocol, bot.model.log))


@pytest.mark.parametrize("first", [gemini, deepseek, openrouter])
@pytest.mark.parametrize("second", [groq, mistral, gemini, deepseek])
def test_a_model_that_takes_over_gets_nothing_of_the_others(bot, first, second):
    bot.configure(LLM_FALLBACK_MODEL="spare", LLM_MAX_RETRIES=0)
    bot.model.always["reply"] = lambda call: (
        second(call) if call.body["model"] == "spare" else DOWN if call.results else first(call)
    )
    assert bot.say("remember both") == ANSWER
    spare = "".join(call.raw for call in bot.model.log if call.body["model"] == "spare")
    assert spare and not re.search("extra_content|reasoning_|call_[0-9a-f]{24}", spare)


@pytest.mark.parametrize(
    "slip",
    [
        no("Failed to call a function", code="tool_use_failed"),
        completion(None, "function_call_filter: MALFORMED_FUNCTION_CALL"),
    ],
)
def test_one_malformed_call_is_asked_for_again_with_tools(bot, slip):
    bot.model.script("reply", slip, TWO)
    assert bot.say("remember both") == ANSWER
    assert all(call.tools for call in bot.model.log)


def test_reasoning_effort_is_sent_only_when_set_and_only_for_replies(bot):
    bot.say("hi")
    bot.configure(LLM_REASONING_EFFORT=" Low ")
    bot.teach("Rows")
    assert [call.body.get("reasoning_effort") for call in bot.model.log] == [None, "low", None]


def test_the_json_encoding_has_the_same_tools_under_the_name_reply(bot):
    bot.say("hi")
    bot.configure(LLM_TOOL_MODE="JSON")
    bot.say("hi")
    native, in_json = bot.model.log
    named = in_json.body["response_format"]["json_schema"]
    offered = named["schema"]["properties"]["calls"]["items"]["anyOf"]
    assert named["name"] == "reply" and not in_json.tools
    assert [call["properties"]["name"]["enum"][0] for call in offered] == native.tools
