"""What every API request passes through: who is asking, whether they may, and how it failed."""

import asyncio
from dataclasses import replace
from http import HTTPStatus
from typing import Any

from pydantic import TypeAdapter
from starlette.requests import Request
from starlette.responses import Response

from thinkmate_core.app.launch import Person, read_launch
from thinkmate_core.app.visit import Answer, Endpoint, Visit
from thinkmate_core.domain.chat.language import Language
from thinkmate_core.domain.messages.updates import stamp
from thinkmate_core.domain.values import digest
from thinkmate_core.errors import Denied
from thinkmate_core.flows.asker import Asker
from thinkmate_core.flows.chat.admission import is_allowed
from thinkmate_core.flows.services import GATEWAY_SECS, Services
from thinkmate_core.flows.wake import (
    wake_for_handover,
    wake_for_imports,
    wake_for_memory,
    wake_for_reply,
)
from thinkmate_core.store import visits
from thinkmate_core.store.db import DatabaseError, may_mean_full
from thinkmate_core.store.versioned import new_token

REQUESTS_A_MINUTE = 120
LARGEST_BODY_BYTES = 64 * 1024
WAKERS = (wake_for_handover, wake_for_imports, wake_for_reply, wake_for_memory)

STATUSES = {
    "app_not_launched": HTTPStatus.UNAUTHORIZED,
    "app_expired": HTTPStatus.UNAUTHORIZED,
    "app_too_fast": HTTPStatus.TOO_MANY_REQUESTS,
    "app_too_large": HTTPStatus.REQUEST_ENTITY_TOO_LARGE,
    "app_restricted": HTTPStatus.FORBIDDEN,
    "operator_only": HTTPStatus.FORBIDDEN,
}
_ANYTHING = TypeAdapter[Any](Any)


async def answer(services: Services, endpoint: Endpoint, request: Request) -> Response:
    try:
        async with asyncio.timeout(min(GATEWAY_SECS, services.deadline.left())):
            person = _who(services, request)
            services = _speaking(services, Language(), person)
            visit = await _admit(services, person, request)
            services = visit.services
            _check_standing(visit, endpoint)
            answered = await endpoint.respond(visit)
            if endpoint.method != "GET":
                for wake_for in WAKERS:
                    await wake_for(services, visit.asker.chat.value)
        return _json(answered, HTTPStatus.OK)
    except Denied as denied:
        usual = HTTPStatus.NOT_FOUND if "no_such_" in denied.key else HTTPStatus.BAD_REQUEST
        return _refusal(services, denied, STATUSES.get(denied.key, usual))
    except Exception as error:
        services.tally.failure("a request from the app", error)
        is_full = isinstance(error, DatabaseError) and may_mean_full(error)
        failed = Denied("app_database_full" if is_full else "command_failed")
        return _refusal(services, failed, HTTPStatus.SERVICE_UNAVAILABLE)


async def _admit(services: Services, person: Person, request: Request) -> Visit:
    now = services.clock.now()
    if await visits.count(services.db, person.id, now) > REQUESTS_A_MINUTE:
        raise Denied("app_too_fast")
    content = await request.body()
    if len(content) > LARGEST_BODY_BYTES:
        raise Denied("app_too_large", kilobytes=LARGEST_BODY_BYTES // 1024)
    visitor = await visits.load(services.store, person.id)
    restricted = visitor.banned or not (visitor.admitted or is_allowed(services, person.id))
    asker = Asker(
        person.id,
        visitor.chat,
        work_id=digest(person.id, request.headers.get("idempotency-key") or new_token()),
        # It is later than whatever has been set, and earlier than a command in the same second.
        stamp=max([stamp(int(now.timestamp()), 0), *visitor.profile.value.switched.values()]),
        profile=visitor.profile,
    )
    services = _speaking(services, visitor.chat.value.language, person)
    return Visit(services, asker, person, restricted, request, content)


def _check_standing(visit: Visit, endpoint: Endpoint) -> None:
    asker = visit.asker
    # Nothing is stored of a stranger, so there is nothing for them to change.
    is_known = asker.chat.exists or (asker.profile and asker.profile.exists)
    if visit.restricted and not (endpoint.data_right and (is_known or endpoint.method == "GET")):
        raise Denied("app_restricted")


def _speaking(services: Services, stored: Language, person: Person) -> Services:
    language = stored.model_copy()
    language.see(person.language_code)
    return replace(services, texts=services.texts.speaking(language.locale))


def _who(services: Services, request: Request) -> Person:
    scheme, _, data = request.headers.get("authorization", "").partition(" ")
    token = services.settings.telegram_bot_token
    if token is None or scheme.lower() != "tma":
        raise Denied("app_not_launched")
    return read_launch(data.strip(), token.get_secret_value(), services.clock.now())


def _refusal(services: Services, denied: Denied, status: HTTPStatus) -> Response:
    said = {"error": denied.key, "text": services.texts(denied.key, **denied.values)}
    response = _json(said, status)
    if status == HTTPStatus.UNAUTHORIZED:
        response.headers["WWW-Authenticate"] = "tma"
    if status == HTTPStatus.TOO_MANY_REQUESTS:
        response.headers["Retry-After"] = str(60 - services.clock.now().second)
    return response


def _json(content: Answer, status: HTTPStatus) -> Response:
    headers = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}
    return Response(_ANYTHING.dump_json(content), status, headers, "application/json")
