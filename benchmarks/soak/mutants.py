"""Safeguards that a run can take out of its workers, to show that the checker notices."""

from thinkmate_core.domain.changes.kinds import OfAgenda
from thinkmate_core.domain.chat.chat import Chat
from thinkmate_core.domain.chat.seen import Seen
from thinkmate_core.domain.reminders.requests import ReminderRequest
from thinkmate_core.domain.values import LONG_AGO, Lease
from thinkmate_core.flows.asker import Asker
from thinkmate_core.flows.changes.making import make
from thinkmate_core.flows.chat import lease
from thinkmate_core.flows.reminders import setting
from thinkmate_core.flows.services import Services
from thinkmate_core.store import profiles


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
    """A reminder is also stored as soon as the model asks for it."""
    planned = setting.set_reminder

    async def at_once(services: Services, asker: Asker, request: ReminderRequest) -> OfAgenda:
        change = await planned(services, asker, request)
        await make(services, asker, change)
        return change

    _replace(setting, "set_reminder", at_once)


MUTANTS = {
    "staging": _without_staging,
    "deduplication": _without_deduplication,
    "lease": _without_lease_condition,
    "generation": _without_generation_check,
}


def prepare_worker(memory_lease_secs: float, without: str | None) -> None:
    # No setting shortens this one, and a freeze has to outlast it.
    _replace(lease, "MEMORY_LEASE_SECS", memory_lease_secs)
    if without:
        MUTANTS[without]()


def _replace(owner: object, name: str, value: object) -> None:
    getattr(owner, name)  # After a rename, fail rather than change nothing.
    setattr(owner, name, value)
