"""`thinkmate doctor`: tries all that can be misconfigured, says what to do, and changes nothing."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import closing
from datetime import UTC, datetime, timedelta
from typing import Literal, NamedTuple

import click
from pymongo.errors import PyMongoError

from thinkmate_core.bot.telegram import BotApi
from thinkmate_core.domain.lookups.servers import Remote
from thinkmate_core.domain.messages.updates import Identity
from thinkmate_core.domain.settings import Settings
from thinkmate_core.domain.values import clip, one_line
from thinkmate_core.errors import TelegramError, ThinkMateError, Unreadable
from thinkmate_core.flows.lookups.servers import ask_for_tools
from thinkmate_core.flows.operating import checks, setup, storage
from thinkmate_core.flows.operating.health import Health, health
from thinkmate_core.flows.services import Webhook
from thinkmate_core.flows.tools.registry import remotes, tools_for
from thinkmate_core.misspellings import misspelt_settings
from thinkmate_core.runtime import Worker
from thinkmate_core.store import schema
from thinkmate_ops.errors import unforeseen
from thinkmate_ops.senses import SENSES

COLOURS = {"ok": "green", "note": "yellow", "FAIL": "red"}
DATABASE_SECS = 60
RECENTLY = timedelta(hours=1)
SERVER_FAILURES = {
    "down": "it cannot be reached, or does not speak MCP over HTTP. Check its url.",
    "slow": "it did not list its tools in time.",
    "huge": "its list of tools is too large.",
    "forbidden": "it refused the key. Check its headers.",
}


class Finding(NamedTuple):
    verdict: Literal["ok", "note", "FAIL"]
    text: str


def run_doctor(settings: Settings) -> bool:
    """Print the report. False if anything failed; a note is only advice."""
    examinations = {
        "Settings": _settings,
        "Database": _database,
        "Model": _model,
        "Telegram": _telegram,
    } | ({"MCP servers": _servers} if settings.mcp_servers else {})
    failures = 0
    for subject, examine in examinations.items():
        click.secho(subject, bold=True)
        for verdict, text in _findings(examine, settings):
            click.echo(f"  {click.style(f'{verdict:4}', fg=COLOURS[verdict])}  {text}")
            failures += verdict == "FAIL"
    click.echo(f"\nProblems: {failures}." if failures else "\nAll is well.")
    return not failures


def _findings(
    examine: Callable[[Settings], Iterator[Finding]], settings: Settings
) -> Iterator[Finding]:
    """An error ends its own examination and no other."""
    try:
        yield from examine(settings)
    except TelegramError as error:
        remedy = "Compare the token with BotFather's, and check TELEGRAM_API_BASE_URL if it is set."
        yield Finding("FAIL", f"{error}. {remedy}")
    except ThinkMateError as error:
        yield Finding("FAIL", str(error))
    except PyMongoError as error:
        yield Finding("FAIL", f"A query failed with {type(error).__name__}. Check the cluster.")
    except Exception as error:
        yield Finding("FAIL", unforeseen(error))


def _settings(settings: Settings) -> Iterator[Finding]:
    yield Finding("ok", "All are well formed.")
    notes = [*misspelt_settings(), *setup.warnings(settings)]
    yield from (Finding("note", note) for note in notes)
    if not settings.read_links:
        yield Finding("note", "READ_LINKS is off: the bot cannot say what is behind a link.")
    if not settings.mcp_servers:
        yield Finding("note", "MCP_SERVERS is not set: the bot cannot search the web.")
    for sense in SENSES:
        if not getattr(settings, sense.setting.lower()):
            yield Finding(
                "note",
                f"{sense.name} is off: {sense.without}. Set {sense.setting} (at OpenAI, "
                f"{sense.at_openai}), which is billed {sense.billed}.",
            )


def _database(settings: Settings) -> Iterator[Finding]:
    with closing(Worker(settings)) as worker:
        services = worker.services(DATABASE_SECS)
        worker.run(storage.check_database(services))
        yield Finding("ok", f"Connected to {settings.mongodb_db}.")
        space = worker.run(storage.measure(services))
        if space.warning:
            yield Finding("FAIL" if space.full else "note", space.warning)
        else:
            yield Finding("ok", f"It holds {space.used_mb:,.0f} MB, with indexes.")
        if missing := worker.run(schema.missing_indexes(services.store)):
            yield Finding("FAIL", f"Missing indexes: {len(missing)}. Run `thinkmate setup`.")
        else:
            yield Finding("ok", "Every index is there.")
        if worker.run(setup.backfill_has_stalled(services)):
            yield Finding("FAIL", "The backfill has stalled. `thinkmate setup` finishes it.")
        yield from _work(worker.run(health(services)), settings)


def _work(work: Health, settings: Settings) -> Iterator[Finding]:
    tokens, cap = work.tokens_today, settings.total_daily_tokens
    memory_jobs = work.overdue_extractions + work.overdue_compressions
    problems = {
        f"Overdue replies: {work.overdue_replies}. Check that the sweep runs and the model "
        "answers; if both do, raise ReplyConcurrency.": work.overdue_replies,
        f"Overdue memory jobs: {memory_jobs}. Look for errors in the log; if there are none, "
        "raise MemoryConcurrency.": memory_jobs,
        f"Overdue exports and resets: {work.overdue_handovers}. Look for errors in the log.": (
            work.overdue_handovers
        ),
        f"Overdue documents: {work.overdue_documents}. Look for errors in the log; if there are "
        "none, raise MemoryConcurrency.": work.overdue_documents,
        f"Overdue imports: {work.overdue_imports}. Look for errors in the log; if there are "
        "none, raise MemoryConcurrency.": work.overdue_imports,
        f"Parked turns: {work.parked_turns}. The model failed to learn from them, and is asked "
        "again daily. Try a stronger LLM_EXTRACTION_MODEL.": work.parked_turns,
        "Today's tokens are spent. Raise TOTAL_DAILY_TOKENS, or wait for midnight UTC.": (
            0 < cap <= tokens
        ),
    }
    found = [Finding("FAIL", text) for text, present in problems.items() if present]
    yield from found or [Finding("ok", f"Nothing is overdue or parked. Tokens today: {tokens:,}.")]


def _model(settings: Settings) -> Iterator[Finding]:
    for name in asyncio.run(checks.check_models(settings, tools_for(settings, group=False))):
        yield Finding("ok", f"{name} answers.")
    for name, date in asyncio.run(checks.shutdown_dates(settings)).items():
        yield Finding(
            "note", f"Its provider shuts {name} down on {date}. Choose another before then."
        )
    purposes = asyncio.run(checks.check_schemas(settings))
    yield Finding("ok", f"The real schemas work: {', '.join(purposes)}.")


def _servers(settings: Settings) -> Iterator[Finding]:
    """No address is shown, as it may hold a key."""
    names = {remote: name for name, remote in remotes(settings).items()}
    for name, server in settings.mcp_servers.items():
        try:
            tools = {tool.name: tool for tool in asyncio.run(ask_for_tools(server))}
        except Unreadable as error:
            yield Finding("FAIL", f"{name}: {SERVER_FAILURES[error.cause]}")
            continue
        for listed in server.tools:
            if tool := tools.pop(listed, None):
                yield Finding("ok", f"{names[Remote(name, listed)]}: {clip(tool.description, 80)}")
            else:
                yield Finding("FAIL", f"{name} has no tool {listed}. Check MCP_SERVERS.")
        if tools:
            others = clip(one_line(", ".join(tools)), 2000)
            yield Finding("note", f"{name} also has these, which are not offered: {others}.")


def _telegram(settings: Settings) -> Iterator[Finding]:
    if settings.telegram_bot_token is None:
        yield Finding("note", "TELEGRAM_BOT_TOKEN is not set, so only `thinkmate chat` will work.")
        return
    me, webhook, page = asyncio.run(_ask_telegram(settings))
    yield Finding("ok", f"The token is @{me.username}'s.")
    yield _delivery(webhook)
    yield _menu_button(page, settings.app_url)
    if not me.can_read_all_group_messages:
        yield Finding(
            "note",
            "Privacy mode is on: in groups the bot sees only commands and replies to it. To "
            "change that, send /setprivacy to BotFather, then add the bot to each group again.",
        )


async def _ask_telegram(settings: Settings) -> tuple[Identity, Webhook, str | None]:
    telegram = BotApi(settings)
    try:
        return await telegram.identity(), await telegram.webhook(), await telegram.menu_button()
    finally:
        await telegram.close()


def _menu_button(opens: str | None, app_url: str | None) -> Finding:
    if app_url and opens == app_url:
        return Finding("ok", f"The menu button opens {opens}.")
    if app_url:
        does = f"opens {opens}" if opens else "opens no page"
        return Finding("FAIL", f"The menu button {does}, and not APP_URL. Run `thinkmate setup`.")
    if setup.is_our_page(opens):
        return Finding(
            "note",
            f"The menu button opens {opens}, and APP_URL is not set. Set it if that is this "
            "bot's Mini App; if it is gone, `thinkmate setup` removes the button.",
        )
    return Finding("note", "APP_URL is not set: the bot offers no Mini App.")


def _delivery(webhook: Webhook) -> Finding:
    """Telegram keeps its last error long after it recovers, so waiting updates are the test."""
    verdict: Literal["note", "FAIL"] = "FAIL" if webhook.pending_updates else "note"
    waiting = f"Updates waiting: {webhook.pending_updates}."
    if not webhook.url:
        return Finding(verdict, f"No webhook is set. {waiting} Deploy, or run `thinkmate poll`.")
    if not webhook.last_error_at or webhook.last_error_at < datetime.now(UTC) - RECENTLY:
        return Finding("ok", f"Updates go to {webhook.url}.")
    remedy = (
        "The webhook's secret is out of step: see docs/deploy.md, under Rotating secrets."
        if "403" in (webhook.last_error or "")
        else "Look in the webhook function's log."
    )
    when = f"{webhook.last_error_at:%H:%M} UTC"
    return Finding(
        verdict, f"{webhook.url} failed at {when}: {webhook.last_error}. {waiting} {remedy}"
    )
