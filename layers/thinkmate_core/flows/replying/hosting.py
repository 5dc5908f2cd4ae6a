"""A job of the reply queue is nearly all waiting, so in a crowd it serves other chats meanwhile.

The queue gives a busy invocation nothing more, so these guests are found in MongoDB. Each has its
own lease, as if its own job had come. That job does come, and finds nothing to do.
"""

import asyncio
import time
from collections import Counter
from collections.abc import Awaitable
from contextlib import suppress

from thinkmate_core.domain.chat.chat import Chat
from thinkmate_core.domain.jobs import MAX_HOPS, Job
from thinkmate_core.domain.values import Lease, after
from thinkmate_core.errors import TelegramError
from thinkmate_core.flows.chat.lease import holding, new_lease
from thinkmate_core.flows.model_calls import RESERVE_SECS
from thinkmate_core.flows.replying.deliver import SECS_FOR_A_SEND
from thinkmate_core.flows.replying.preview import TYPING_SECS
from thinkmate_core.flows.replying.serve import serve
from thinkmate_core.flows.services import Services
from thinkmate_core.store import due, waiting
from thinkmate_core.store.db import DatabaseError
from thinkmate_core.store.versioned import Versioned
from thinkmate_core.store.waiting import Errand
from thinkmate_core.telemetry import logger

# A job that was queued with nobody else waiting costs no look until it has run this long.
ALONE_SECS = 10
SHORTEST_PAUSE_SECS, LONGEST_PAUSE_SECS = 0.06, 0.25
# Any host with room would have taken a chat by now.
NEGLECTED_SECS = 0.5
# Invocations that began together stop taking guests at different times within this.
STAGGER_SECS = 10
# A chat whose workers have died more often may be what kills them, and waits for its own job.
MOST_DEATHS = 1
REMINDERS_AT_ONCE, SHOWN_TYPING = 8, 10


async def with_guests(services: Services, job: Job, work: Awaitable[None]) -> None:
    """Returns, or raises what `work` raised, once every guest has left."""
    own = asyncio.ensure_future(work)
    host = _Host(services, job, own)
    try:
        if not job.crowded:
            await asyncio.wait([own], timeout=ALONE_SECS)
        if job.crowded or not own.done():
            await host.attend()
    finally:
        await host.close()
    own.result()


class _Host:
    def __init__(self, services: Services, job: Job, own: asyncio.Future[None]) -> None:
        self._services, self._job = services, job
        self._running: dict[asyncio.Future[None], Errand] = {own: "person"}
        self._typed_at = time.monotonic() - TYPING_SECS
        # The last guest has time for a whole call, unless no invocation is that long.
        needed = services.settings.llm_timeout_secs + RESERVE_SECS + STAGGER_SECS * services.dice()
        self._closes_with = max(SECS_FOR_A_SEND, min(needed, 0.9 * services.deadline.left()))

    async def attend(self) -> None:
        self._services.crowd.seen = True
        pause = LONGEST_PAUSE_SECS  # Time for its own work to turn out to be none.
        while self._running:
            done, _ = await asyncio.wait(self._running, timeout=pause)
            self._running = {t: errand for t, errand in self._running.items() if t not in done}
            before = len(self._running)
            # What it would have found has a job of its own.
            with self._services.tally.apart("looking for guests"), suppress(DatabaseError):
                await self._look()
            took = len(self._running) > before
            pause = SHORTEST_PAUSE_SECS if took else min(2 * pause, LONGEST_PAUSE_SECS)

    async def close(self) -> None:
        """Only the invocation's deadline finds any still running."""
        for task in self._running:
            task.cancel()
        await asyncio.gather(*self._running, return_exceptions=True)

    async def _look(self) -> None:
        # With nothing to wait for, it does more good by going back to the queue, which also holds
        # exports and check-ins. Otherwise a steady crowd would keep every worker from it.
        by = after(self._services.clock.now(), 0 if self._running else -NEGLECTED_SECS)
        if self._is_open() and await due.times(self._services.db, due.REPLIES, by, 1):
            await self._take_on("person")
            await self._take_on("reminder")
            await self._take_on("retry")
        if self._running and not self._has_room("person"):
            await self._show_typing()

    def _is_open(self, for_secs: float = 0) -> bool:
        """A guest's wake-ups continue this job's chain."""
        left = self._services.deadline.left() - for_secs
        return left > self._closes_with and self._job.hops < MAX_HOPS

    def _has_room(self, errand: Errand) -> bool:
        """Reminders have places of their own, and retries may fill a quarter of the others."""
        settings = self._services.settings
        running, most = Counter(self._running.values()), settings.chats_per_worker
        # A retry may well hang again, and must not hold a worker that can take nobody else.
        if not self._is_open(settings.llm_timeout_secs if errand == "retry" else 0):
            return False
        if errand == "reminder":
            return running["reminder"] < REMINDERS_AT_ONCE
        has_a_place = running["person"] + running["retry"] < most
        return has_a_place and (errand == "person" or running["retry"] < most / 4)

    async def _take_on(self, errand: Errand) -> None:
        while self._has_room(errand):
            lease, own = new_lease(self._services, "reply"), self._services.crowd.leases
            stored = await waiting.take(self._services.store, errand, lease, MOST_DEATHS, own)
            if stored is None:
                return
            self._running[asyncio.create_task(self._serve(stored, lease))] = errand

    async def _serve(self, stored: Versioned[Chat], lease: Lease) -> None:
        services, job = self._services, Job(kind="reply", id=stored.value.id, hops=self._job.hops)
        logger.info("Took on another chat", id=job.id)
        with services.tally.apart("the reply job"):
            async with holding(services, stored, "reply", lease) as holder:
                await serve(services, holder, job)

    async def _show_typing(self) -> None:
        """To those whom it cannot take."""
        if time.monotonic() < self._typed_at + TYPING_SECS:
            return
        self._typed_at = time.monotonic()

        async def show(chat_id: int, topic_id: int | None) -> None:
            with suppress(TelegramError):
                await self._services.telegram().typing(chat_id, topic_id)

        people = await waiting.people(self._services.store, SHOWN_TYPING)
        await asyncio.gather(*map(show, people, people.values()))
