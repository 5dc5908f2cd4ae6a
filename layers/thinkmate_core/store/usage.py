"""`token_usage`: a counter a day for each person, each group and the whole bot."""

from collections.abc import Iterable, Mapping
from datetime import datetime, timedelta
from typing import NamedTuple

from pymongo import UpdateMany, UpdateOne
from pymongo.errors import BulkWriteError

from thinkmate_core.store.db import Database, Document, duplicates_in

EVERYONE = 0
KEPT_FOR = timedelta(days=40)
# An estimate that is still unsettled after this was a dead worker's, and counts as spent.
HELD_FOR = timedelta(minutes=5)


class Charge(NamedTuple):
    day: datetime
    payers: list[int]
    reserved: int
    used: int


class Full(NamedTuple):
    payer: int
    for_now: bool
    """Without the estimates of calls that are still running, there would be room."""


async def reserve(db: Database, day: datetime, caps: Mapping[int, int], tokens: int) -> Full | None:
    """Charge every payer, or else none: returns the first who is at their cap. 0 is no cap."""
    payers = list(caps)
    charged = 0
    while charged < len(payers):
        writes = [_charge(day, payer, tokens, caps[payer]) for payer in payers[charged:]]
        try:
            await db.token_usage.bulk_write(writes)
            break
        except BulkWriteError as error:
            charged += duplicates_in(error)[0]
        # The upsert also collides when another worker has just started the day's counter.
        payer = payers[charged]
        counter = await db.token_usage.find_one({"_id": _key(day, payer)}) or {}
        if 0 < caps[payer] <= counter.get("tokens", 0):
            await settle(db, [Charge(day, payers[:charged], tokens, 0)])
            held = counter["held"] if counter.get("held_until", day) > day else 0
            return Full(payer, for_now=counter["tokens"] - held < caps[payer])
    return None


async def settle(db: Database, charges: Iterable[Charge]) -> None:
    writes = [
        UpdateMany(
            {"_id": {"$in": [_key(day, payer) for payer in payers]}},
            {"$inc": {"tokens": used - reserved, "held": -reserved}},
        )
        for day, payers, reserved, used in charges
        if payers
    ]
    if writes:
        await db.token_usage.bulk_write(writes)


async def spent(db: Database, day: datetime, payer: int) -> int:
    counter = await db.token_usage.find_one({"_id": _key(day, payer)})
    return int(counter["tokens"]) if counter else 0


def _charge(day: datetime, payer: int, tokens: int, cap: int) -> UpdateOne:
    room: Document = {"tokens": {"$lt": cap}} if cap else {}
    update = {
        "$inc": {"tokens": tokens, "held": tokens},
        "$max": {"held_until": day + HELD_FOR},
        "$setOnInsert": {"expires_at": day + KEPT_FOR},
    }
    return UpdateOne({"_id": _key(day, payer)} | room, update, upsert=True)


def _key(day: datetime, payer: int) -> str:
    return f"{day:%Y-%m-%d}:{payer or 'all'}"
