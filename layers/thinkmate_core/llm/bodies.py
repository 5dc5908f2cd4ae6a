"""A request's body, in a model's dialect."""

import json
from typing import Any

from thinkmate_core.domain.settings import Settings
from thinkmate_core.llm.dialect import Dialect
from thinkmate_core.llm.request import Request, T
from thinkmate_core.llm.schema import schema_for

# Room for a reasoning model's thoughts as well as its answer.
REPLY_TOKENS, MEMORY_TOKENS = 4000, 8000

Body = dict[str, Any]


def body_for(request: Request[T], dialect: Dialect, settings: Settings) -> Body:
    body: Body = {
        "messages": request.messages,
        dialect.cap: MEMORY_TOKENS if request.is_memory_work else REPLY_TOKENS,
        "temperature": settings.llm_temperature,
    }
    if request.purpose != "vision":
        body |= _structured(request, dialect)
    return {k: v for k, v in body.items() if v is not None and k not in dialect.refused}


def _structured(request: Request[T], dialect: Dialect) -> Body:
    schema, mode = schema_for(request), dialect.mode_for(request.purpose)
    if mode == "json_schema":
        named = {"name": request.purpose, "strict": True, "schema": schema}
        return {"response_format": {"type": "json_schema", "json_schema": named}}
    system, *turns = request.messages
    content = f"{system['content']}\n\nThe answer's JSON Schema: {json.dumps(schema)}"
    return {
        "messages": [system | {"content": content}, *turns],
        "response_format": {"type": "json_object"} if mode == "json_object" else None,
    }
