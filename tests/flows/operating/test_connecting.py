"""Set-up's calls to Telegram, on a bad day."""

import pytest

from tests.support.telegram import refusal
from thinkmate_core.errors import TelegramError
from thinkmate_core.flows.operating.setup import connect_telegram, disconnect_telegram

URL = "https://example.net/webhook"
BUSY = refusal(429, "Too Many Requests", retry_after=40)
BROKEN = refusal(502, "Bad Gateway")
NEW_HOST = refusal(400, "Bad Request: bad webhook: Failed to resolve host: Name not known")


@pytest.mark.parametrize("method", ["getMe", "setMyCommands", "setWebhook"])
def test_a_call_is_tried_again_when_telegram_says_so(bot, method):
    bot.telegram.script(method, BROKEN, BUSY)

    bot.flow(connect_telegram, URL)

    assert bot.telegram.webhook_url == URL
    assert bot.clock.offset.total_seconds() >= 40


def test_a_new_address_is_given_time_to_resolve(bot):
    bot.telegram.script("setWebhook", *[NEW_HOST] * 4)

    bot.flow(connect_telegram, URL)

    assert bot.telegram.webhook_url == URL


@pytest.mark.parametrize("method", ["getWebhookInfo", "deleteWebhook"])
def test_removing_the_webhook_is_tried_again_too(bot, method):
    bot.telegram.webhook_url = URL
    bot.telegram.script(method, BROKEN)

    bot.flow(disconnect_telegram, URL)

    assert bot.telegram.webhook_url == ""


@pytest.mark.parametrize(
    ("answer", "attempts"),
    [
        (NEW_HOST, 7),
        (BROKEN, 5),
        (refusal(400, "Bad Request: bad webhook: An HTTPS URL must be provided"), 1),
        (refusal(401, "Unauthorized"), 1),
        (refusal(429, "Too Many Requests", retry_after=3600), 1),
    ],
)
def test_it_gives_up_when_waiting_cannot_help(bot, answer, attempts):
    bot.telegram.always["setWebhook"] = answer

    with pytest.raises(TelegramError):
        bot.flow(connect_telegram, URL)

    assert [call.method for call in bot.telegram.attempts].count("setWebhook") == attempts
