"""Compression and consolidation, for people and groups alike."""

from collections import Counter
from functools import partial

from thinkmate_core.domain import schedule
from thinkmate_core.domain.jobs import Job
from thinkmate_core.domain.memory import tidying
from thinkmate_core.domain.memory.profile import Profile
from thinkmate_core.domain.memory.tidying import Tidying
from thinkmate_core.domain.values import Retry, after, back_off, next_midnight
from thinkmate_core.errors import CapReached, ModelError
from thinkmate_core.flows import model_calls as ask
from thinkmate_core.flows.memory.retiring import archive_retired
from thinkmate_core.flows.services import Services
from thinkmate_core.flows.wake import wake
from thinkmate_core.llm import tidying_prompt as upkeep_prompt
from thinkmate_core.llm.tidying_prompt import Upkeep
from thinkmate_core.store import due, profiles

MOST_SCOPES_A_RUN = 3
# A scan's jobs are spread out, so that extractions do not queue behind them all.
SCAN_JOBS_A_SECOND = 2


async def scan(services: Services) -> int:
    """Fan out the consolidations that are due. Returns how many."""
    limit = services.settings.consolidation_max_users_per_scan
    owners = await due.times(services.db, due.CONSOLIDATIONS, services.clock.now(), limit)
    jobs = [Job(kind="consolidate", id=owner_id) for owner_id in owners]
    await wake(services, {job: place // SCAN_JOBS_A_SECOND for place, job in enumerate(jobs)})
    return len(jobs)


async def tidy_up(services: Services, job: Job) -> None:
    purpose: Upkeep = "compression" if job.kind == "compress" else "consolidation"
    held = await profiles.load(services.store, job.id)
    await archive_retired(services, held)
    if not held.exists or not await held.change(partial(_claim, services, purpose), force=True):
        return
    started = held.value
    services.tally.counts[f"{purpose}.runs"] += 1
    try:
        results = {
            scope: await _ask(services, purpose, started, scope)
            for scope in _scopes(purpose, started)
        }
    except (ModelError, CapReached) as error:
        await held.change(partial(_put_off, services, purpose, started, error))
        return
    if await held.change(partial(_apply, services, purpose, started, results)):
        services.tally.counts[f"{purpose}.success"] += 1
    await archive_retired(services, held)


def _retry(profile: Profile, purpose: Upkeep) -> Retry | None:
    retry: Retry | None = getattr(profile, f"{purpose}_retry")
    return retry


def _claim(services: Services, purpose: Upkeep, profile: Profile) -> bool:
    """Put the next try off past this invocation's end. That time serves as the lease's token."""
    now = services.clock.now()
    when = schedule.compression_due if purpose == "compression" else schedule.consolidation_due
    due_at = when(profile, services.settings)
    if due_at is None or due_at > now:
        return False
    failures = retry.failures if (retry := _retry(profile, purpose)) else 0
    claim = Retry(failures=failures, at=after(now, services.deadline.left()))
    setattr(profile, f"{purpose}_retry", claim)
    return True


def _scopes(purpose: Upkeep, profile: Profile) -> list[str]:
    """The scopes that are worth a call, the largest first."""
    sizes = Counter(item.scope for item in profile.items)
    if purpose == "compression":
        wanted = [scope for scope, size in sizes.most_common() if size >= sizes.total() / 5]
    else:
        wanted = [scope for scope, _ in sizes.most_common() if scope in profile.changed_scopes]
    return [s for s in wanted if sizes[s] > 1 or s == profile.own_scope][:MOST_SCOPES_A_RUN]


async def _ask(services: Services, purpose: Upkeep, profile: Profile, scope: str) -> Tidying:
    request = upkeep_prompt.upkeep(purpose, profile, scope, services.settings)
    return (await ask.complete(services, request, payers=[profile.id])).tidying()


def _put_off(
    services: Services, purpose: Upkeep, started: Profile, error: Exception, profile: Profile
) -> None:
    now, claim = services.clock.now(), _retry(profile, purpose)
    if claim == _retry(started, purpose):
        retry = back_off(claim, now, services.settings.memory_retry_secs)
        retry.at = next_midnight(now) if isinstance(error, CapReached) else retry.at
        setattr(profile, f"{purpose}_retry", retry)


def _apply(
    services: Services,
    purpose: Upkeep,
    started: Profile,
    results: dict[str, Tidying],
    profile: Profile,
) -> bool:
    settings, now = services.settings, services.clock.now()
    if _retry(profile, purpose) != _retry(started, purpose):
        return False
    setattr(profile, f"{purpose}_retry", None)
    if profile.memory_generation != started.memory_generation:
        return False
    before = profile.model_copy(deep=True)
    for scope, result in results.items():
        tidying.tidy(profile, result, scope=scope, now=now, insights=settings.max_insights)
    tidying.shed(profile, settings.user_memory_budget_chars, now)
    profile.record(before.items, now, **tidying.traits_replaced(before, profile))
    if purpose == "compression":
        profile.last_compressed_at = now
        return True
    profile.last_consolidated_at = now
    # Left for next time: what changed during the call, and what did not fit in this run.
    profile.changed_scopes = [
        s for s in before.changed_scopes if s not in results or _moved(started, before, s)
    ]
    profile.changed_scopes = profile.changed_scopes if _scopes(purpose, profile) else []
    return True


def _moved(started: Profile, latest: Profile, scope: str) -> bool:
    return [i.id for i in started.in_scope(scope)] != [i.id for i in latest.in_scope(scope)]
