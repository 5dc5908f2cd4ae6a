"""Posting to the logs channel what invocations have left for it, and what cannot wait."""

from contextlib import suppress

from thinkmate_core.domain.text.markup import Part
from thinkmate_core.domain.values import after
from thinkmate_core.errors import TelegramError, TryLater, Unconfirmed
from thinkmate_core.flows.services import Services
from thinkmate_core.store import reports
from thinkmate_core.telemetry import logger

ALERTS_A_SWEEP, REST_SECS = 5, 600


async def post_alerts(services: Services) -> None:
    channel = services.settings.logs_channel_id
    for _ in range(ALERTS_A_SWEEP if channel else 0):
        now = services.clock.now()
        taken = await reports.take_alert(services.db, now, after(now, REST_SECS))
        if taken is None or channel is None:
            return
        alert, count = taken
        text = services.texts("alert_repeated", alert=alert, count=count) if count > 1 else alert
        try:
            await services.telegram().send(channel, Part(text, []))
        except TryLater as error:
            await reports.return_alert(
                services.db, alert, count, after(now, error.retry_after or 0)
            )
            return
        except TelegramError as error:  # Not a failure to report: that would be another alert.
            logger.warning("LOGS_CHANNEL_ID does not take messages", detail=str(error))


async def tell_operator(services: Services, text: str) -> bool:
    """In the logs channel, or else each admin's chat, with no use of the database.

    False if nobody got it and trying later may help.
    """
    settings, worth_retrying = services.settings, False
    logger.warning(text)
    channels = [settings.logs_channel_id] if settings.logs_channel_id else []
    for chat_ids in (channels, sorted(settings.admin_user_ids)):
        told = False
        for chat_id in chat_ids if settings.telegram_bot_token else ():
            try:
                with suppress(Unconfirmed):
                    await services.telegram().send(chat_id, Part(text, []))
                told = True
            except TelegramError as error:
                worth_retrying |= isinstance(error, TryLater)
        if told or worth_retrying:
            return told
    return True
