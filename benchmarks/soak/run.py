"""One run: talk under faults, end the faults, let the system settle, and collect the evidence."""

import itertools
import os
import threading
import time
from collections import deque
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from datetime import UTC
from functools import partial
from pathlib import Path
from typing import NamedTuple

import boto3
from pymongo import MongoClient
from pymongo.database import Database

from benchmarks.fleet import stage
from benchmarks.fleet.pool import Pool
from benchmarks.fleet.sqs import JOB_SECS, Sqs
from benchmarks.soak import model, telegram
from benchmarks.soak.checks.evidence import DUE_TIMES, Evidence
from benchmarks.soak.faults import Dice, Saboteur
from benchmarks.soak.journal import LEASE_SECS, Journal
from benchmarks.soak.mutants import prepare_worker
from benchmarks.soak.people.app import App
from benchmarks.soak.people.person import Person
from benchmarks.soak.people.webhook import Webhook
from benchmarks.soak.people.world import Group, Steps, Voice, World
from tests.support.updates import Updates
from tests.support.uploads import keys_in
from thinkmate_core.flows.services import Clock
from thinkmate_ops.embedded.s3 import running_bucket

WORKERS, TALKING_AT_ONCE = 12, 20
MESSAGES_A_PERSON, FEWEST_PEOPLE, PEOPLE_A_GROUP = 50, 16, 4
TICK_SECS, GLANCE_SECS, SETTLING_ROUNDS = 1, 0.05, 200

# Short waits and small buffers, so that minutes hold what would take weeks.
SETTINGS = {
    "REPLY_LEASE_SECS": LEASE_SECS,
    "SWEEP_INTERVAL_SECS": TICK_SECS,
    "MESSAGE_BATCH_DELAY_SECS": 0.1,
    "MAX_BATCH_DELAY_SECS": 0.5,
    "RATE_LIMIT_WINDOW_SECS": 0.5,
    "LLM_TIMEOUT_SECS": model.TIMEOUT_SECS,
    "TELEGRAM_TIMEOUT_SECS": telegram.TIMEOUT_SECS,
    "MEMORY_RETRY_SECS": 1,
    "CHAT_BUFFER_MAX_CHARS": 900,
    "CHAT_BUFFER_TRIM": 3,
    "USER_MEMORY_BUDGET_CHARS": 600,
    "COMPRESSION_COOLDOWN_SECS": 20,
    "CONSOLIDATION_INTERVAL_SECS": 10,
    "CONSOLIDATION_MIN_ITEMS": 1,
    "PROACTIVE_INACTIVITY_SECS": 20,
    "PROACTIVE_MIN_INTERVAL_SECS": 300,
    "PROACTIVE_QUIET_END_HOUR": 22,
    "GROUP_IMPLICIT_COOLDOWN_SECS": 60,
}


class Plan(NamedTuple):
    seed: int
    messages: int
    pressure: float
    without: str | None


def run(plan: Plan, log: Path) -> Evidence:
    journal = Journal()
    dice = Dice(plan.seed, plan.pressure, journal.faults)
    with ExitStack() as stack:
        uri = stack.enter_context(stage.fresh_mongod())
        mongo = stack.enter_context(MongoClient(uri, tz_aware=True, tzinfo=UTC))
        pool = Pool(log)
        saboteur = Saboteur(pool, mongo, dice)
        sqs = stack.enter_context(closing(Sqs(pool.invoke)))
        bot_api = stack.enter_context(closing(telegram.Telegram(journal, dice, saboteur)))
        llm = stack.enter_context(closing(model.Model(journal, dice, saboteur)))
        bucket = stack.enter_context(running_bucket())
        stack.callback(pool.close)
        env = {name: str(value) for name, value in SETTINGS.items()} | stage.wiring(
            mongo=f"{uri}/?appName={{worker}}",
            database="soak",
            telegram=f"{bot_api.url}/{{worker}}",
            model=f"{llm.url}/{{worker}}",
            sqs=sqs.url,
        )
        env |= {"UPLOAD_BUCKET": bucket, "AWS_ENDPOINT_URL_S3": os.environ["AWS_ENDPOINT_URL_S3"]}
        stage.create_indexes(env)
        pool.on_begin, sqs.deliveries = saboteur.at_any_moment, dice.job_deliveries
        prepare = partial(prepare_worker, LEASE_SECS, plan.without)
        for think_early in ("on", "off"):  # Off, only the lease stands before a stale draft.
            pool.start(WORKERS // 2, env | {"THINK_EARLY": think_early}, prepare)

        doors = Webhook(pool, journal, dice), App(pool, journal, dice)
        world = World(journal, Updates(Clock()), *doors, bot_api, saboteur)
        _talk(pool, _scripts(plan, world))
        saboteur.stop()
        sqs.lose_delayed_jobs()
        _settle(pool, mongo.soak)
        journal.logs_and_jobs = "\n".join([log.read_text(), *sqs.bodies])
        journal.left_in_the_bucket = keys_in(boto3.client("s3"), bucket)
        return Evidence.collect(journal, mongo.soak)


def _scripts(plan: Plan, world: World) -> list[Steps[None]]:
    people = max(FEWEST_PEOPLE, plan.messages // MESSAGES_A_PERSON)
    groups = [Group.numbered(1001 + number) for number in range(people // PEOPLE_A_GROUP)]
    each = -(-plan.messages // people)
    return [Person(Voice(world, plan.seed, 101 + n, groups)).script(each) for n in range(people)]


def _talk(pool: Pool, scripts: list[Steps[None]]) -> None:
    """People take turns, a step each, while the schedules fire."""
    waiting, over = deque(scripts), threading.Event()

    def take_turns() -> None:
        with suppress(IndexError):  # Whoever is left has a thread.
            while script := waiting.popleft():
                for is_waiting in itertools.islice(script, 1):
                    time.sleep(GLANCE_SECS * is_waiting)
                    waiting.append(script)

    def tick() -> None:
        for function in itertools.cycle(["consolidation", "checkin", "consolidation"]):
            pool.invoke(function, {}, JOB_SECS)
            pool.invoke("webhook", {"sweep": True}, JOB_SECS).result()
            if over.wait(TICK_SECS):
                return

    threading.Thread(target=tick, daemon=True).start()
    try:
        with ThreadPoolExecutor(TALKING_AT_ONCE) as threads:
            for talker in [threads.submit(take_turns) for _ in range(TALKING_AT_ONCE)]:
                talker.result()
    finally:
        over.set()


def _settle(pool: Pool, db: Database) -> None:
    """Sweep until nothing is due, moving the workers' clocks on instead of waiting."""
    for _ in range(SETTLING_ROUNDS):
        pool.wait_until_idle(2 * JOB_SECS)
        firsts = [
            document[field].timestamp()
            for collection, field in DUE_TIMES
            for document in db[collection].find({field: {"$ne": None}}).sort(field).limit(1)
        ]
        if not firsts:
            return
        pool.ahead_secs = max(pool.ahead_secs, min(firsts) - time.time()) + 60
        pool.invoke("webhook", {"sweep": True}, JOB_SECS).result()
    pool.wait_until_idle(2 * JOB_SECS)
