"""How full the database is, telling the operator, and making room.

A full Atlas cluster takes reads and deletes and nothing else, so nothing here may need a write.
"""

from datetime import timedelta
from typing import NamedTuple

from thinkmate_core.domain.values import LONG_AGO, after
from thinkmate_core.flows.operating.alerts import tell_operator
from thinkmate_core.flows.services import Services
from thinkmate_core.store import reports, schema
from thinkmate_core.store.archives import archive
from thinkmate_core.store.db import DatabaseError, check_connection, check_writing, is_full, within

MB = 2**20
WARNING_PERCENT = 80
FILLING_REST_SECS, URGENT_REST_SECS = 86400, 3600


class Storage(NamedTuple):
    used_mb: float
    percent: int | None
    """None for a database with no limit."""
    full: bool
    warning: str | None


class Room(NamedTuple):
    deleted: int = 0
    still_full: str | None = None
    """What to tell the operator, if it is."""


async def check_database(services: Services) -> None:
    """Set-up would wait all its patience for a database that is not there."""
    await check_connection(services.db)
    await check_writing(services.db)


async def measure(services: Services) -> Storage:
    used, limit = await reports.bytes_used(services.db) / MB, services.settings.database_limit_mb
    if await is_full(services.db):
        return Storage(used, 100, full=True, warning=services.texts("alert_database_full"))
    percent = int(100 * used / limit) if limit else None
    warning = None
    if (percent or 0) >= WARNING_PERCENT:
        warning = services.texts("alert_database_filling", percent=percent, used=used, limit=limit)
    return Storage(used, percent, full=False, warning=warning)


async def watch(services: Services) -> bool:
    """The sweep's look at it. False when it is full, since no job could then do its work."""
    try:
        storage = await measure(services)
    except DatabaseError as error:
        await _tell_hourly(
            services, services.texts("alert_database_failing", error=type(error).__name__)
        )
        raise
    services.tally.database_percent = storage.percent or 0
    if storage.warning:
        await (_tell_hourly if storage.full else _tell_daily)(services, storage.warning)
    return not storage.full


async def make_room(services: Services) -> Room:
    """If it is full, delete now what a retention that was given would have expire."""
    if not await is_full(services.db):
        return Room()
    db, settings, now, deleted = services.db, services.settings, services.clock.now(), 0
    with within(services.deadline.left()):
        if (days := settings.given("conversation_retention_days")) is not None:
            deleted += await archive.delete_kept_before(db, now - timedelta(days=days))
        if (days := settings.given("audit_log_retention_days")) is not None:
            deleted += await reports.delete_audit_before(db, now - timedelta(days=days))
    if not await is_full(db):
        return Room(deleted)
    await schema.leave_set_up_owed(db)
    key = "database_freed" if deleted else "alert_database_full"
    return Room(deleted, services.texts(key, deleted=deleted))


async def _tell_hourly(services: Services, text: str) -> None:
    """Only this worker can remember it, so each that sweeps says it once."""
    now, told = services.clock.now(), services.memo.setdefault("told_operator", {})
    if after(told.get(text, LONG_AGO), URGENT_REST_SECS) <= now and await tell_operator(
        services, text
    ):
        told[text] = now


async def _tell_daily(services: Services, text: str) -> None:
    now, state = services.clock.now(), await schema.read_state(services.db, "storage")
    if after(state.get("warned_at", LONG_AGO), FILLING_REST_SECS) <= now and await tell_operator(
        services, text
    ):
        await schema.write_state(services.db, "storage", {"warned_at": now})
