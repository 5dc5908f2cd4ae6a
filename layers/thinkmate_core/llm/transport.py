"""One request for a completion, and its answer, streamed or whole."""

import json
from collections.abc import Callable
from typing import Any

import httpx2
import openai

from thinkmate_core.errors import BrokeOff
from thinkmate_core.llm.bodies import Body
from thinkmate_core.llm.completion import Completion


class Refusal(Exception):
    def __init__(self, status: int, body: object) -> None:
        self.status, self.body = status, body


async def post(
    sdk: openai.AsyncOpenAI,
    model: str,
    body: Body,
    completion: Completion,
    on_text: Callable[[str], None],
) -> None:
    """Not the SDK's own stream, which hides whether it ended or broke, and needs every index."""
    create = sdk.chat.completions.with_streaming_response.create
    rest = {name: value for name, value in body.items() if name != "messages"}
    try:
        async with create(model=model, messages=body["messages"], extra_body=rest) as response:
            if "event-stream" in response.headers.get("content-type", ""):
                await _read_events(httpx2.EventSource(response.http_response), completion, on_text)
            else:  # Some gateways answer whole, whatever was asked.
                completion.take(_unless_error(await response.json()))
    except openai.APIStatusError as error:
        raise Refusal(error.status_code, error.body) from None
    except httpx2.TransportError:
        raise BrokeOff("the connection broke during the answer") from None


async def _read_events(
    events: httpx2.EventSource, completion: Completion, on_text: Callable[[str], None]
) -> None:
    ended = False
    async for event in events:
        ended = ended or event.data.startswith("[DONE]")
        if event.data and not ended:
            completion.take(_unless_error(json.loads(event.data)))
            on_text(completion.text)
    if not ended and not completion.finish:
        raise BrokeOff("the stream ended before the answer did")


def _unless_error(data: Any) -> Any:
    """A gateway that has already answered 200 puts its provider's error in the body."""
    if error := data.get("error") or (data.get("choices") or [{}])[0].get("error"):
        raise Refusal(200, error)
    if data.get("object") == "error":  # Mistral and vLLM have no wrapper.
        raise Refusal(200, data)
    return data
