"""Holding one of a chat's leases."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from typing import TypeVar

from thinkmate_core.domain.chat.chat import Chat, LeaseName
from thinkmate_core.domain.schedule import SOON_SECS, is_idle
from thinkmate_core.domain.values import Lease, after
from thinkmate_core.errors import Busy, LeaseLost
from thinkmate_core.flows.services import Services
from thinkmate_core.store import chats
from thinkmate_core.store.db import DatabaseError
from thinkmate_core.store.versioned import Versioned, new_token

R = TypeVar("R")

MEMORY_LEASE_SECS = 90


class Holder:
    """Every write through it fails with LeaseLost once the lease is someone else's, or void."""

    def __init__(
        self,
        services: Services,
        stored: Versioned[Chat],
        name: LeaseName,
        token: str,
        seconds: float,
    ) -> None:
        self._services, self._stored = services, stored
        self._name, self._token, self._seconds = name, token, seconds

    @property
    def chat(self) -> Chat:
        return self._stored.value

    @property
    def stored(self) -> Versioned[Chat]:
        """For reading, and for a change that needs no lease."""
        return self._stored

    @property
    def holding(self) -> bool:
        return self._mine(self.chat) is not None

    async def change(
        self, rule: Callable[[Chat], R], *, release_if: Callable[[Chat], bool] = lambda _: False
    ) -> R:
        """Renews the lease, or lets it go in the same write."""

        def guarded(chat: Chat) -> R:
            lease = self._mine(chat)
            if lease is None:
                raise LeaseLost
            result = rule(chat)
            lease.until = after(self._services.clock.now(), self._seconds)
            if release_if(chat):
                chat.under(self._name).lease = None
            return result

        return await self._stored.change(guarded, force=True)

    async def change_or_release(self, rule: Callable[[Chat], R]) -> R:
        """For the reply lease: the write that leaves nothing owed also lets it go."""
        now = self._services.clock.now
        return await self.change(rule, release_if=lambda chat: is_idle(chat, now()))

    async def release(self) -> None:
        await self.change(lambda _: None, release_if=lambda _: True)

    async def refresh(self) -> Chat:
        if self._mine(await self._stored.reload()) is None:
            raise LeaseLost
        return self.chat

    async def assure(self) -> None:
        """Before an act that cannot be conditioned. It costs nothing unless we have stalled."""
        lease = self._mine(self.chat)
        if lease is None or self._services.clock.until(lease.until) < self._seconds / 2:
            await self.change(lambda _: None)

    def _mine(self, chat: Chat) -> Lease | None:
        lease = chat.under(self._name).lease
        return lease if lease and lease.token == self._token else None


@asynccontextmanager
async def leased(
    services: Services, chat_id: int, name: LeaseName, *, only_if_due: bool = True
) -> AsyncIterator[Holder | None]:
    """None when it is taken, or nothing is due. After a failure it is left to expire."""
    lease = new_lease(services, name)
    due_by = after(services.clock.now(), SOON_SECS) if only_if_due else None
    stored = await chats.take_lease(services.store, chat_id, name, lease, due_by=due_by)
    if stored is None:
        yield None
        return
    async with holding(services, stored, name, lease) as holder:
        yield holder


def new_lease(services: Services, name: LeaseName) -> Lease:
    return Lease(token=new_token(), until=after(services.clock.now(), _term(services, name)))


def _term(services: Services, name: LeaseName) -> float:
    return MEMORY_LEASE_SECS if name == "memory" else services.settings.reply_lease_secs


@asynccontextmanager
async def holding(
    services: Services, stored: Versioned[Chat], name: LeaseName, lease: Lease
) -> AsyncIterator[Holder]:
    """A lease that has just been taken."""
    holder = Holder(services, stored, name, lease.token, _term(services, name))
    services.crowd.leases.add(lease.token)
    try:
        async with beating(lambda: holder.change(lambda _: None), _term(services, name) / 3):
            with suppress(LeaseLost):  # Whoever took or voided it has scheduled what is left.
                yield holder
    finally:
        services.crowd.leases.discard(lease.token)


@asynccontextmanager
async def beating(write: Callable[[], Awaitable[None]], seconds: float) -> AsyncIterator[None]:
    """Repeats a holder's write in the background, until the block ends or the lease is lost."""
    stop = asyncio.Event()

    async def beat() -> None:
        with suppress(LeaseLost):
            while not await wait_for(stop, seconds):
                with suppress(DatabaseError, Busy):  # The next beat may get through.
                    await write()

    heartbeat = asyncio.create_task(beat())
    try:
        yield
    finally:
        stop.set()
        await heartbeat


async def wait_for(event: asyncio.Event, seconds: float) -> bool:
    with suppress(TimeoutError):
        await asyncio.wait_for(event.wait(), seconds)
    return event.is_set()
