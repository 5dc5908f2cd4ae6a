"""Safeguards that a run can take out of its workers, to show that the checker notices."""

from collections.abc import Awaitable, Callable
from typing import Any

from thinkmate_core.domain.changes.kinds import Change
from thinkmate_core.domain.chat import room
from thinkmate_core.domain.chat.chat import Chat
from thinkmate_core.domain.chat.seen import Seen
from thinkmate_core.domain.privacy.group_view import GroupView
from thinkmate_core.domain.values import LONG_AGO, Lease
from thinkmate_core.flows.asker import Asker
from thinkmate_core.flows.changes.making import make
from thinkmate_core.flows.chat import lease, pacing
from thinkmate_core.flows.memory import editing
from thinkmate_core.flows.reminders import setting
from thinkmate_core.flows.services import Services
from thinkmate_core.flows.tools import memory
from thinkmate_core.store import profiles
from thinkmate_core.store.bucket import Bucket


def _without_deduplication() -> None:
    _replace(Seen, "first_sight", lambda seen, stamp: True)


def _without_lease_condition() -> None:
    """A worker that has once held the lease goes on writing, whoever has it now."""

    def mine(holder: lease.Holder, chat: Chat) -> Lease:
        return chat.under(holder._name).lease or Lease(token="lost", until=LONG_AGO)

    _replace(lease.Holder, "_mine", mine)
    _replace(lease.Holder, "holding", property(lambda h: h.chat.under(h._name).lease is not None))


def _without_generation_check() -> None:
    """Every generation is the same, so each comparison of two passes."""
    _replace(profiles, "new_generation", lambda: "constant")


def _without_staging() -> None:
    """A note or a reminder is also stored as soon as the model asks for it."""

    def at_once(decide: Callable[..., Awaitable[Change]]) -> Callable[..., Awaitable[Change]]:
        async def made(services: Services, asker: Asker, *rest: Any, **more: Any) -> Change:
            change = await decide(services, asker, *rest, **more)
            if asker.said:
                await make(services, asker, change)
            return change

        return made

    _replace(setting, "set_reminder", at_once(setting.set_reminder))
    _replace(editing, "remember", at_once(editing.remember))


def _without_scope() -> None:
    """In a group, `search_memory` sees all of the asker's items, wherever they were learned."""
    scoped = memory.search

    async def search(services: Services, asker: Asker, *rest: Any, **more: Any) -> Any:
        person = await asker.sees_profile(services, asker.user_id)
        view = more["view"] and GroupView(person.items, None, more["view"].trusted)
        return await scoped(services, asker, *rest, **more | {"view": view})

    _replace(memory, "search", search)


def _without_clearing() -> None:
    _replace(Bucket, "delete", lambda bucket, key: None)


MUTANTS = {
    "staging": _without_staging,
    "scope": _without_scope,
    "deduplication": _without_deduplication,
    "lease": _without_lease_condition,
    "generation": _without_generation_check,
    "clearing": _without_clearing,
}


def prepare_worker(memory_lease_secs: float, without: str | None) -> None:
    # No setting shortens this one, and a freeze has to outlast it.
    _replace(lease, "MEMORY_LEASE_SECS", memory_lease_secs)
    # Telegram's limits rise with the pace of the talk, or the run would only wait for them.
    _replace(pacing, "SENDS_A_SECOND", 100)
    _replace(room, "SENDS_A_MINUTE", 60)
    if without:
        MUTANTS[without]()


def _replace(owner: object, name: str, value: object) -> None:
    getattr(owner, name)  # After a rename, fail rather than change nothing.
    setattr(owner, name, value)
