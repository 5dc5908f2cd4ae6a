"""Once a minute: find what is overdue. With this, losing a whole queue loses nothing."""

from thinkmate_core.domain.jobs import Job
from thinkmate_core.domain.text.markup import Part
from thinkmate_core.domain.values import after
from thinkmate_core.errors import TelegramError, TryLater
from thinkmate_core.flows.checkins import scan as checkin
from thinkmate_core.flows.operating import health, setup
from thinkmate_core.flows.privacy import erasing as erase
from thinkmate_core.flows.services import Services
from thinkmate_core.flows.wake import wake
from thinkmate_core.store import due
from thinkmate_core.store import reports as records
from thinkmate_core.telemetry import logger

MOST_OF_A_KIND = 500
NOTICES_A_SWEEP, NOTICE_REST_SECS = 5, 600


async def sweep(services: Services) -> None:
    await _wake_overdue(services)
    for step in (checkin.release, erase.finish_due, _post_notices):
        with services.tally.apart("the sweep"):
            await step(services)
    services.tally.oldest_owed_secs = await health.oldest_owed_seconds(services)
    if services.settings.telegram_bot_token:
        services.telegram(), services.model()  # So that the warm instance is ready to reply.


async def _wake_overdue(services: Services) -> None:
    db, clock, now = services.db, services.clock, services.clock.now()
    # What falls due before the next sweep is queued with a delay, so reminders come on time.
    horizon = after(now, services.settings.sweep_interval_secs)
    replies = await due.times(db, due.REPLIES, horizon, MOST_OF_A_KIND)
    delays = {Job(kind="reply", id=chat_id): clock.until(at) for chat_id, at in replies.items()}
    for chat_id in await due.times(db, due.EXTRACTIONS, now, MOST_OF_A_KIND):
        delays[Job(kind="extract", id=chat_id)] = 0
    for owner_id in await due.times(db, due.COMPRESSIONS, now, MOST_OF_A_KIND):
        delays[Job(kind="compress", id=owner_id)] = 0
    if await setup.backfill_has_stalled(services):
        delays[Job(kind="backfill")] = 0
    await wake(services, delays)


async def _post_notices(services: Services) -> None:
    channel = services.settings.logs_channel_id
    for _ in range(NOTICES_A_SWEEP if channel else 0):
        now = services.clock.now()
        notice = await records.take_notice(services.db, now, after(now, NOTICE_REST_SECS))
        if notice is None or channel is None:
            return
        text, count = notice
        try:
            await services.telegram().send(
                channel, Part(f"{text} (×{count})" if count > 1 else text, [])
            )
        except TryLater as error:
            await records.return_notice(
                services.db, text, count, after(now, error.retry_after or 0)
            )
            return
        except TelegramError as error:  # Not a failure to report: that would be another notice.
            logger.warning("LOGS_CHANNEL_ID does not take messages", detail=str(error))
