"""The ASGI app behind the HTTP API."""

import asyncio
import hmac
from dataclasses import replace
from http import HTTPStatus

from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from thinkmate_core.bot.reading import read_update
from thinkmate_core.flows.inbound.receive import receive
from thinkmate_core.flows.services import GATEWAY_SECS, Deadline, Services
from thinkmate_core.telemetry import logger

SECRET_HEADER = "x-telegram-bot-api-secret-token"


def build_app(services: Services) -> Starlette:
    services = replace(services, deadline=Deadline(min(GATEWAY_SECS, services.deadline.left())))

    async def webhook(request: Request) -> Response:
        if not _is_from_telegram(services, request):
            return Response(status_code=HTTPStatus.FORBIDDEN)
        update = read_update(await request.body(), services.settings, services.clock.now())
        try:
            async with asyncio.timeout(services.deadline.left()):
                if update is not None:
                    await receive(services, update)
        except Exception as error:  # Anything but a 2xx makes Telegram send it again.
            services.tally.failure("storing an update", error)
            return Response(status_code=HTTPStatus.SERVICE_UNAVAILABLE)
        return Response()

    return Starlette(routes=[Route("/webhook", webhook, methods=["POST"])])


def _is_from_telegram(services: Services, request: Request) -> bool:
    secret = services.settings.telegram_webhook_secret
    if secret is None:
        logger.error("TELEGRAM_WEBHOOK_SECRET is not set, so every update is refused")
        return False
    given = request.headers.get(SECRET_HEADER, "")
    return hmac.compare_digest(given.encode(), secret.get_secret_value().encode())
