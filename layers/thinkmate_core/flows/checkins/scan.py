"""Finding who is due a check-in, and releasing a few at a time."""

from thinkmate_core.domain.checkins import attempts
from thinkmate_core.domain.jobs import Job
from thinkmate_core.domain.memory.profile import Profile
from thinkmate_core.flows.services import Services
from thinkmate_core.flows.wake import wake
from thinkmate_core.store import due, profiles

# Two at a time and twenty a minute, which leaves the reply queue's other workers free.
AT_ONCE, SPACING_SECS, RELEASED = 2, 6, 20
SCAN_RESERVE_SECS = 10


async def scan(services: Services) -> int:
    """Mark who is due and release the first few. Returns how many were marked."""
    at = services.occasion()
    marked: list[int] = []

    def mark(profile: Profile) -> bool:
        return attempts.mark_ready(profile, at, released=len(marked) < RELEASED)

    for when in (due.FOLLOW_UPS, due.CHECKINS):
        limit = at.settings.proactive_max_per_scan
        for document in await due.documents(services.db, when, at.now, limit):
            if services.deadline.left() < SCAN_RESERVE_SECS:
                break
            with services.tally.apart("a check-in scan"):
                stored = profiles.versioned(services.store, document["_id"], document)
                if await stored.change(mark, force=True):
                    marked.append(document["_id"])
    services.tally.counts["proactive.runs"] += 1
    await _queue(services, marked[:RELEASED])
    return len(marked)


async def release(services: Services) -> None:
    now, released = services.clock.now(), []
    for document in await due.documents(services.db, due.READY_CHECKINS, now, RELEASED):
        stored = profiles.versioned(services.store, document["_id"], document)
        if await stored.change(lambda profile: attempts.release(profile, now)):
            released.append(document["_id"])
    await _queue(services, released)


async def _queue(services: Services, user_ids: list[int]) -> None:
    jobs = [Job(kind="checkin", id=user_id) for user_id in user_ids]
    await wake(services, {job: n // AT_ONCE * SPACING_SECS for n, job in enumerate(jobs)})
