"""Waiting out Telegram's passing failures, for the calls that no sweep would repeat."""

from collections.abc import Awaitable, Callable
from itertools import count
from typing import TypeVar

from thinkmate_core.errors import BadToken, Refused, TelegramError, TryLater, Unconfirmed
from thinkmate_core.flows.services import Services
from thinkmate_core.telemetry import logger

R = TypeVar("R")

# The waits double from a second: 15 s in all, and 63 s for a new API's name to reach Telegram.
ATTEMPTS, ATTEMPTS_TO_RESOLVE = 5, 7
LONGEST_WAIT_SECS = 120


async def patiently(services: Services, call: Callable[[], Awaitable[R]]) -> R:
    attempts = count(1)
    while True:
        try:
            return await call()
        except TelegramError as error:
            attempt = next(attempts)
            asked = error.retry_after if isinstance(error, TryLater) else None
            wait = asked or 2 ** (attempt - 1)
            too_long = wait > min(LONGEST_WAIT_SECS, services.deadline.left())
            if too_long or attempt >= _attempts_for(error):
                raise
            logger.warning("Telegram will be asked again", detail=str(error), seconds=wait)
            await services.clock.sleep(wait)


def _attempts_for(error: TelegramError) -> int:
    if isinstance(error, Refused) and "resolve host" in str(error).lower():
        return ATTEMPTS_TO_RESOLVE
    passing = isinstance(error, TryLater | Unconfirmed) and not isinstance(error, BadToken)
    return ATTEMPTS if passing else 1
