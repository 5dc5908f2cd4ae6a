"""The deadline for a stream's first token, so that a call that hangs is soon made again."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from thinkmate_core.domain.settings import Settings
from thinkmate_core.errors import Silent

SHARE_OF_THE_TIMEOUT, SHORTEST_SECS = 1 / 3, 5.0
PATIENT_FOR_SECS, SLOW_FOR_SECS = 600, 3600


class FirstToken:
    """A model that reasons unseen is silent too. So one that was cut off is then given all of its
    time, until it shows that it can start promptly.
    """

    def __init__(self, settings: Settings) -> None:
        ponders = settings.llm_reasoning_effort not in (None, "none", "minimal", "low")
        usual = max(SHORTEST_SECS, SHARE_OF_THE_TIMEOUT * settings.llm_timeout_secs)
        self.seconds = None if ponders else usual
        self._patient_until: dict[str, float] = {}
        self._slow_until: dict[str, float] = {}
        """For a model that did begin, late: a prompt start says nothing of its next."""

    @asynccontextmanager
    async def awaited(self, model: str, *, patient: bool) -> AsyncIterator[Callable[[], None]]:
        """Raises Silent, unless what it yields is called in time."""
        began, has_come = time.monotonic(), False
        patient |= began < max(self._patient_until.get(model, 0), self._slow_until.get(model, 0))

        def came() -> None:
            nonlocal has_come
            if not has_come and not limit.expired():
                has_come = True
                limit.reschedule(None)
                self._patient_until.pop(model, None)
                if self.seconds and time.monotonic() - began > self.seconds:
                    self._slow_until[model] = began + SLOW_FOR_SECS

        try:
            async with asyncio.timeout(None if patient else self.seconds) as limit:
                yield came
                came()  # Some gateways answer whole, whatever was asked.
        except TimeoutError:
            if not limit.expired():
                raise
            self._patient_until[model] = time.monotonic() + PATIENT_FOR_SECS
            raise Silent("the model did not begin its answer in time") from None
