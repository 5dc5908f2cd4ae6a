"""The openai SDK on any compatible server. Every failure leaves as ModelDown or BadAnswer."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager, nullcontext, suppress
from copy import deepcopy
from dataclasses import replace
from typing import TypeVar

import httpx2
import openai

from thinkmate_core.domain.settings import Settings
from thinkmate_core.errors import (
    BrokeOff,
    Filtered,
    ModelDown,
    ModelError,
    Silent,
    TooLong,
    Withheld,
    WithheldTwice,
)
from thinkmate_core.llm.answers import read_answer
from thinkmate_core.llm.bodies import Body, body_for
from thinkmate_core.llm.completion import Completion
from thinkmate_core.llm.dialect import Dialect
from thinkmate_core.llm.first_token import FirstToken
from thinkmate_core.llm.parsing import CLOSES_THOUGHT, OPENS_THOUGHT, parse, without_code
from thinkmate_core.llm.provider_errors import classify
from thinkmate_core.llm.request import Meter, Request, T
from thinkmate_core.llm.talk import Answer, Talk
from thinkmate_core.llm.transport import Refusal, post

R = TypeVar("R")

MEMORY_PATIENCE = 3
STALLED_SECS = 10


class ModelClient:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._dialects: dict[str, Dialect] = {}
        self._first_token = FirstToken(settings)
        key = settings.llm_api_key
        self._sdk = openai.AsyncOpenAI(
            base_url=settings.llm_base_url,
            api_key=key.get_secret_value() if key else "unset",
            max_retries=settings.llm_max_retries,
            timeout=None,  # The SDK's is per read, not a deadline: see _bounded.
        )

    async def close(self) -> None:
        await self._sdk.close()

    async def in_turn(self, call: Callable[[], Awaitable[R]], seconds: float) -> R:
        """A provider takes every call at once. The local stack makes its own model's queue up."""
        return await call()

    async def complete(self, request: Request[T], meter: Meter, seconds: float) -> T:
        """Try the model, then the fallback, all within `seconds`."""
        ends = time.monotonic() + seconds
        patience = self._settings.llm_timeout_secs * (
            MEMORY_PATIENCE if request.is_memory_work else 1
        )
        models = self._models_for(request)
        failures: list[ModelError] = []
        for place, model in enumerate(models):
            for _ in range(2 if request.insist else 1):
                left = ends - time.monotonic()
                try:
                    async with _bounded(min(patience, left / (len(models) - place))) as limit:
                        asked = _lengthening(request, limit, min(patience, left))
                        # With no fallback, a model that stays silent is asked again.
                        with suppress(Silent) if model == models[-1] else nullcontext():
                            return await self._attempt(asked, model, meter)
                        return await self._attempt(asked, model, meter)
                except ModelError as failure:
                    failures.append(failure)
                    if isinstance(failure, ModelDown | Filtered | TooLong) and not isinstance(
                        failure, BrokeOff
                    ):
                        break
        raise _verdict(failures)

    async def embed(self, texts: Sequence[str], meter: Meter, seconds: float) -> list[list[float]]:
        meter.model = self._settings.llm_embedding_model or ""
        meter.attempts += 1
        async with _bounded(seconds, "\n".join(texts)):
            result = await self._sdk.embeddings.create(model=meter.model, input=list(texts))
            meter.answers += 1
            meter.prompt_tokens += getattr(result.usage, "prompt_tokens", 0) or 0
            vectors = [row.embedding for row in sorted(result.data, key=lambda r: r.index or 0)]
        if len(vectors) != len(texts):
            raise ModelDown("the server left out some embeddings")
        return vectors

    async def transcribe(self, name: str, audio: bytes, meter: Meter, seconds: float) -> str:
        meter.model = self._settings.llm_transcription_model or ""
        meter.attempts += 1
        async with _bounded(seconds):
            result = await self._sdk.audio.transcriptions.create(
                model=meter.model, file=(name, audio)
            )
            meter.answers += 1
            return result.text.strip()

    async def shutdown_dates(self, seconds: float) -> dict[str, str]:
        """OpenAI's list of models has them. Other servers may have no list at all."""
        with suppress(ModelError):
            async with _bounded(seconds):
                listed = (await self._sdk.models.list()).data
                return {m.id: str(m.shutdown_date) for m in listed if m.shutdown_date}
        return {}

    def _models_for(self, request: Request[T]) -> list[str]:
        settings = self._settings
        if request.purpose == "vision":
            return [settings.llm_vision_model or settings.llm_model]
        special = settings.llm_extraction_model if request.is_memory_work else None
        models = [special or settings.llm_model, settings.llm_fallback_model]
        return list(dict.fromkeys(filter(None, models)))

    async def _attempt(self, request: Request[T], model: str, meter: Meter) -> T:
        meter.model = model
        completion = await self._create(request, model, meter)
        completion.check()
        if request.talk:
            answer = request.output.model_validate(self._answer(completion, request.talk, model))
        elif request.purpose == "vision":  # Plain text, which may tell of code in the picture.
            answer = request.output.model_validate({"reply": read_answer(completion.text).reply})
        else:
            answer = parse(completion.text, request.output)
        request.check(answer)
        meter.parsed_chars = len(answer.model_dump_json())
        return answer

    def _answer(self, completion: Completion, talk: Talk, model: str) -> Answer:
        dialect, raw = self._dialects[model], completion.text
        if raw.strip():  # A round of calls alone says nothing of its habits.
            closes = CLOSES_THOUGHT.search(without_code(raw))
            dialect.thinks_aloud = bool(closes and not OPENS_THOUGHT.search(raw))
        answer = read_answer(raw, completion.calls, in_json=not dialect.native_tools)
        if talk.must_answer and answer.calls:  # Ollama ignores it.
            dialect.refused.add("tool_choice")
        return answer.model_copy(update={"model": model, "echo": completion.echo})

    async def _create(self, request: Request[T], model: str, meter: Meter) -> Completion:
        """Drop what the server says that it does not take, and remember what then worked."""
        dialect = deepcopy(self._dialects.get(model)) or Dialect.usual(self._settings)
        while True:
            meter.attempts += 1
            body = body_for(request, model, dialect, self._settings)
            completion = Completion()
            try:
                await self._post(model, body, completion, _as_heard(request, dialect))
            except Refusal as refusal:
                complaint = classify(refusal.status, refusal.body, request.words())
                if not dialect.adapt(complaint, request.purpose, body):
                    raise complaint.as_error() from None
            else:
                self._dialects[model] = replace(dialect, steps_as_text=False)
                return completion
            finally:  # What broke off or was cancelled has been paid for too.
                completion.count(meter, request.sizes()["messages"])

    async def _post(self, model: str, body: Body, completion: Completion, talk: Talk) -> None:
        if not body.get("stream"):
            await post(self._sdk, model, body, completion, talk.on_text)
            return
        async with self._first_token.awaited(model, patient=talk.patient) as came:

            def on_text(text: str) -> None:
                if completion.has_begun:
                    came()
                    talk.on_token()
                talk.on_text(text)

            await post(self._sdk, model, body, completion, on_text)


def _as_heard(request: Request[T], dialect: Dialect) -> Talk:
    talk, opening = request.talk or Talk(), "<think>" if dialect.thinks_aloud else ""
    return replace(talk, on_text=lambda text: talk.on_text(opening + text))


def _lengthening(request: Request[T], limit: asyncio.Timeout, seconds: float) -> Request[T]:
    """A stream that flows gets all of `seconds`, as the fallback would have to start again."""
    now = asyncio.get_running_loop().time
    latest = now() + seconds

    def lengthen() -> None:
        if not limit.expired():
            limit.reschedule(min(latest, max(limit.when() or 0, now() + STALLED_SECS)))

    return replace(request, talk=request.talk and replace(request.talk, on_token=lengthen))


def _verdict(failures: Sequence[ModelError]) -> ModelError:
    """What the caller can mend comes first. Otherwise a model that was down might have answered."""
    mendable: list[ModelError] = [f for f in failures if isinstance(f, TooLong)]
    mendable += [f for f in failures[:1] if isinstance(f, Filtered)]
    if [type(f) for f in failures[:2]] == [Withheld, Withheld]:
        mendable.append(WithheldTwice("the answer was withheld twice"))
    return [*mendable, *(f for f in failures if isinstance(f, ModelDown)), failures[-1]][0]


@asynccontextmanager
async def _bounded(seconds: float, sent: str = "") -> AsyncIterator[asyncio.Timeout]:
    """Messages name a status or a class and never a body, which may quote the chat or the key."""
    try:
        async with asyncio.timeout(seconds) as limit:
            yield limit
    except TimeoutError:
        raise ModelDown("the model timed out") from None
    except openai.APIStatusError as error:
        raise classify(error.status_code, error.body, sent).as_error() from None
    # The SDK does not validate a 200, so a malformed one surfaces as one of the last four.
    except (
        openai.OpenAIError,
        httpx2.HTTPError,
        AttributeError,
        LookupError,
        TypeError,
        ValueError,
    ) as error:
        raise ModelDown(type(error).__name__) from None
