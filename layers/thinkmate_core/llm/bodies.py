"""A request's body, in a model's dialect."""

import json
from typing import Any

from thinkmate_core.domain.settings import Settings
from thinkmate_core.llm.dialect import Dialect
from thinkmate_core.llm.request import Message, Request, T
from thinkmate_core.llm.schema import schema_for
from thinkmate_core.llm.talk import Talk
from thinkmate_core.llm.tool_encodings import (
    answer_schema,
    native_steps,
    native_tools,
    steps_in_words,
    tools_in_words,
)

# Room for a reasoning model's thoughts as well as its answer.
REPLY_TOKENS, MEMORY_TOKENS = 4000, 8000

Body = dict[str, Any]


def body_for(request: Request[T], model: str, dialect: Dialect, settings: Settings) -> Body:
    body: Body = {
        "messages": request.messages,
        dialect.cap: MEMORY_TOKENS if request.is_memory_work else REPLY_TOKENS,
        "temperature": settings.llm_temperature,
        "reasoning_effort": settings.llm_reasoning_effort if request.purpose == "reply" else None,
    }
    if talk := request.talk:
        if settings.stream_replies and "stream" not in dialect.refused:
            body |= {"stream": True, "stream_options": {"include_usage": True}}
        if dialect.native_tools:
            body |= _with_tools(request.messages, talk, model, dialect)
        else:
            body |= _with_calls_in_json(request.messages, talk, dialect)
    elif request.purpose != "vision":
        body |= _structured(request, dialect)
    return {k: v for k, v in body.items() if v is not None and k not in dialect.refused}


def _with_tools(messages: list[Message], talk: Talk, model: str, dialect: Dialect) -> Body:
    """Never with a response_format, which makes some servers stop calling tools, silently."""
    offers = talk.tools and not (talk.must_answer and "tool_choice" in dialect.refused)
    if not offers:
        return {"messages": [*messages, *steps_in_words(talk.steps)]}
    steps = steps_in_words(talk.steps) if dialect.steps_as_text else native_steps(talk.steps, model)
    body: Body = {
        "messages": [*messages, *steps],
        "tools": native_tools(talk.tools),
        "tool_choice": "none" if talk.must_answer else None,
    }
    return body | ({"reasoning_effort": "none"} if dialect.tools_need_no_reasoning else {})


def _with_calls_in_json(messages: list[Message], talk: Talk, dialect: Dialect) -> Body:
    """Not strict, which would have every optional argument written out."""
    schema = answer_schema(() if talk.must_answer else talk.tools)
    formats = {
        "json_schema": {"type": "json_schema", "json_schema": {"name": "reply", "schema": schema}},
        "json_object": {"type": "json_object"},
    }
    told = _telling(messages, tools_in_words(talk.tools))
    return {
        "messages": [*told, *steps_in_words(talk.steps)],
        "response_format": formats.get(dialect.mode_for("reply")),
    }


def _structured(request: Request[T], dialect: Dialect) -> Body:
    schema, mode = schema_for(request), dialect.mode_for(request.purpose)
    if mode == "json_schema":
        named = {"name": request.purpose, "strict": True, "schema": schema}
        return {"response_format": {"type": "json_schema", "json_schema": named}}
    return {
        "messages": _telling(request.messages, f"The answer's JSON Schema: {json.dumps(schema)}"),
        "response_format": {"type": "json_object"} if mode == "json_object" else None,
    }


def _telling(messages: list[Message], more: str) -> list[Message]:
    system, *turns = messages
    return [system | {"content": f"{system['content']}\n\n{more}"}, *turns]
