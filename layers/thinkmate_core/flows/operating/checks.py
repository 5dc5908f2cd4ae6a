"""Trying the settings against the real services, for set-up and `thinkmate doctor`.

Each check raises BadSettings, naming the setting to look at and never its value, if secret.
"""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager

from thinkmate_core.domain.settings import Settings
from thinkmate_core.errors import BadAnswer, BadSettings, ModelDown, OutOfCredit
from thinkmate_core.llm.client import MEMORY_PATIENCE, ModelClient
from thinkmate_core.llm.prompts.samples import memory_samples
from thinkmate_core.llm.request import Meter, Request
from thinkmate_core.llm.talk import Answer, Talk, Tool

CHAT_MODELS = ("llm_model", "llm_extraction_model", "llm_fallback_model")
GREETING = [
    {"role": "system", "content": "Answer in a few words."},
    {"role": "user", "content": "Say hello."},
]


async def check_models(settings: Settings, tools: Sequence[Tool] = ()) -> list[str]:
    """Call each model by itself, since a fallback would hide a wrong name. Returns their names."""
    if not settings.llm_api_key and not settings.llm_base_url:
        raise BadSettings(
            "LLM_API_KEY: not set. Set it, or LLM_BASE_URL for a server without keys."
        )
    names = []
    for setting in CHAT_MODELS:
        if (name := getattr(settings, setting)) and name not in names:
            alone = settings.model_copy(update={"llm_model": name, "llm_fallback_model": None})
            async with _trying(alone, setting.upper(), name) as client:
                talk = Talk(tools)
                request = Request("reply", Answer, GREETING, check=_speaks, insist=True, talk=talk)
                await client.complete(request, Meter(), 2 * settings.llm_timeout_secs)
            names.append(name)
    if name := settings.llm_embedding_model:
        async with _trying(settings, "LLM_EMBEDDING_MODEL", name) as client:
            await client.embed(["hello"], Meter(), settings.llm_timeout_secs)
        names.append(name)
    return names


async def check_schemas(settings: Settings) -> list[str]:
    """A model that can say hello may still refuse what learning asks. Returns the purposes."""
    setting = "LLM_EXTRACTION_MODEL" if settings.llm_extraction_model else "LLM_MODEL"
    name, requests = settings.llm_extraction_model or settings.llm_model, memory_samples(settings)
    alone = settings.model_copy(update={"llm_fallback_model": None})
    async with _trying(alone, setting, name) as client:
        for request in requests:
            await client.complete(request, Meter(), 2 * MEMORY_PATIENCE * settings.llm_timeout_secs)
    return [request.purpose for request in requests]


async def shutdown_dates(settings: Settings) -> dict[str, str]:
    """For each configured model that its provider has said it will end."""
    names = {getattr(settings, name) for name in Settings.model_fields if name.endswith("_model")}
    async with _trying(settings, "LLM_BASE_URL", "its list of models") as client:
        dates = await client.shutdown_dates(settings.llm_timeout_secs)
    return {name: date for name, date in dates.items() if name in names}


@asynccontextmanager
async def _trying(settings: Settings, setting: str, model: str) -> AsyncIterator[ModelClient]:
    client = ModelClient(settings)
    try:
        yield client
    except BadAnswer as error:
        raise BadSettings(
            f"{setting}: {model} gave no usable answer ({error}). Try LLM_STRUCTURED_MODE="
            "json_object or prompt, or another model."
        ) from None
    except OutOfCredit as error:
        raise BadSettings(f"LLM_API_KEY: its account is out of credit ({error}).") from None
    except ModelDown as error:
        raise BadSettings(_remedy(str(error), setting, model)) from None
    finally:
        await client.close()


def _speaks(answer: Answer) -> None:
    if not answer.reply and not answer.calls:
        raise BadAnswer("the reply is empty")


def _remedy(failure: str, setting: str, model: str) -> str:
    match failure:
        case "HTTP 401":
            return "LLM_API_KEY: the server refused it. Check that it is a key for LLM_BASE_URL."
        case "HTTP 402" | "HTTP 403" | "HTTP 429":
            return (
                f"LLM_API_KEY: {failure}. Check its credit, its limits and its access to {model}."
            )
        case "HTTP 404":
            return f"{setting}: the server has no {model}. Check the name, and LLM_BASE_URL's path."
        case "HTTP 400" | "HTTP 422":
            return f"{setting}: {failure}. Check the name {model}, LLM_API_KEY and LLM_TEMPERATURE."
    return f"LLM_BASE_URL: no answer from {model} ({failure}). Check the address, or try later."
