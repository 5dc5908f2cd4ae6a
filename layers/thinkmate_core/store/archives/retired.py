"""`archived_items`: what was shed, merged or superseded."""

from collections.abc import AsyncIterator, Collection, Sequence
from datetime import date, datetime

from pymongo import ReplaceOne

from thinkmate_core.domain.memory.bearing import CATEGORY_MARK, MOST_A_CUE
from thinkmate_core.domain.memory.items import Item, Retired
from thinkmate_core.domain.memory.outline import describe
from thinkmate_core.domain.privacy.erasure import Erasure
from thinkmate_core.domain.text.words import words_in
from thinkmate_core.domain.values import FORMAT_VERSION
from thinkmate_core.store.archives import indexing
from thinkmate_core.store.archives.rows import ITEMS
from thinkmate_core.store.db import PAGE_ROWS, Database, Document

AUTHORS = "item.authors"
_RETIRED = {"_id": 0} | dict.fromkeys(Retired.model_fields, 1)


async def put(db: Database, owner_id: int, owner_name: str, leaving: Sequence[Retired]) -> None:
    writes = []
    for retired in leaving:
        item = retired.item
        row = retired.model_dump() | {
            "owner_id": owner_id,
            "owner_name": owner_name,
            "scope": item.scope,
            "text": describe(item),
            "learned_at": item.created_at,
            "terms": indexing.of_item(item, owner_name),
            "format_version": FORMAT_VERSION,
        }
        writes.append(ReplaceOne({"_id": f"{owner_id}:{item.id}"}, row, upsert=True))
    if writes:
        await db.archived_items.bulk_write(writes, ordered=False)


async def of_owner(
    db: Database, owner_id: int, ids: Collection[str] | None = None
) -> list[Retired]:
    query = {"owner_id": owner_id} if ids is None else _among(owner_id, ids)
    rows = db.archived_items.find(query, _RETIRED, batch_size=len(ids) + 1 if ids else 0)
    found = [Retired.model_validate(row) async for row in rows]
    return sorted(found, key=lambda retired: (retired.retired_at, retired.item.id))


async def with_words_of(db: Database, owner_id: int, texts: Collection[str]) -> list[Retired]:
    """Those that may have every word of one of the texts."""
    each = [{"owner_id": owner_id} | indexing.having(w) for w in map(words_in, texts) if w]
    rows = await db.archived_items.find({"$or": each}, _RETIRED).to_list(PAGE_ROWS) if each else []
    return [Retired.model_validate(row) for row in rows]


async def each_of(db: Database, owner_id: int) -> AsyncIterator[Retired]:
    """As `of_owner`, holding a page at a time."""
    ids = await ids_of(db, owner_id)
    for start in range(0, len(ids), PAGE_ROWS):
        for retired in await of_owner(db, owner_id, ids[start : start + PAGE_ROWS]):
            yield retired


async def ids_of(db: Database, owner_id: int) -> list[str]:
    """In the order of their leaving."""
    rows = db.archived_items.find({"owner_id": owner_id}, {"retired_at": 1})
    keys = sorted([(row["retired_at"], row["_id"]) async for row in rows])
    return [key.partition(":")[2] for _, key in keys]


async def count(db: Database, owner_id: int, most: int) -> int:
    return await db.archived_items.count_documents({"owner_id": owner_id}, limit=most)


async def groups_citing(db: Database, user_id: int) -> set[int]:
    shared = {AUTHORS: user_id, "owner_id": {"$lt": 0}}
    return set(await db.archived_items.distinct("owner_id", shared))


async def shed_matching(
    db: Database, owner_id: int, scope: str, cues: Sequence[str], events_since: date | None = None
) -> dict[str, list[Item]]:
    """For each regular expression, the likeliest of the shed items that it finds.

    Events count only with `events_since`, and then not those that were over before that day.
    """
    if not cues:
        return {}
    shed = {"owner_id": owner_id, "scope": scope, "reason": "shed", "item.pinned": {"$ne": True}}
    kinds: list[Document] = [{"item.content": {"$exists": True}}]
    if events_since:
        day = events_since.isoformat()
        kinds += [
            {"item.event_date": {"$gte": day}},
            {"item.event_date": {"$in": [None, day[:4], day[:7]]}},
            {"item.event_date": {"$regex": "^--"}},
        ]
    passing = {"$eq": ["$item.importance", "passing"]}
    # A category alone is too weak a reason to pay for a look at what will soon not matter.
    category = {"$cond": [passing, "", {"$ifNull": ["$item.category", ""]}]}
    words = {"$ifNull": ["$item.content", "$item.description"]}
    text = {"$concat": [words, CATEGORY_MARK, category]}
    finds = {"$regexMatch": {"input": text, "regex": "$$this", "options": "i"}}
    fields = {
        "item": 1,
        "passing": passing,
        "cue": {"$filter": {"input": {"$literal": list(cues)}, "cond": finds}},
    }
    order = {"passing": 1, "item.created_at": -1}
    pipeline: list[Document] = [
        {"$match": shed | {"$or": kinds}},
        {"$project": fields},
        {"$unwind": "$cue"},
        {
            "$group": {
                "_id": "$cue",
                "items": {"$topN": {"n": MOST_A_CUE, "sortBy": order, "output": "$item"}},
            }
        },
        {"$sort": {"_id": 1}},
    ]
    found = db.archived_items.aggregate(pipeline)
    return {row["_id"]: ITEMS.validate_python(row["items"]) async for row in found}


async def end_copies(db: Database, owner_id: int, gone: Retired) -> None:
    """What was merged into an item, or shed in the same words, stops being true with it."""
    item = gone.item
    copies = [_among(owner_id, item.lineage), {"item.content": item.text}]
    believed = {"owner_id": owner_id, "scope": item.scope, "reason": {"$in": ["shed", "merged"]}}
    ended = {
        "was": "$reason",
        "reason": "outdated",
        "retired_at": gone.retired_at,
        "went_with": {"$literal": item.id},
    }
    await db.archived_items.update_many(believed | {"$or": copies}, [{"$set": ended}])


async def take_back(db: Database, owner_id: int, ids: Sequence[str]) -> None:
    """These are in the profile again, and what ended with them is believed again."""
    believed = [{"$set": {"reason": "$was", "was": None, "went_with": None}}]
    await db.archived_items.update_many({"owner_id": owner_id, "went_with": {"$in": ids}}, believed)
    await delete(db, owner_id, ids)


async def delete(db: Database, owner_id: int, ids: Sequence[str]) -> None:
    for start in range(0, len(ids), PAGE_ROWS):
        await db.archived_items.delete_many(_among(owner_id, ids[start : start + PAGE_ROWS]))


async def delete_all(db: Database, owner_id: int, until: datetime | None) -> None:
    """One that was retired after `until` is of words said since the reset."""
    before = {"retired_at": {"$lte": until}} if until else {}
    await db.archived_items.delete_many({"owner_id": owner_id} | before)


async def delete_learned_during(db: Database, erasure: Erasure) -> None:
    """From the turns or the items that it takes."""
    taken = [message_id for cut in erasure.cuts for message_id in cut.message_ids]
    origins = [
        {"item.source_message_ids": {"$in": taken}},
        {"item.lineage": {"$in": erasure.item_ids}},
    ]
    during = {"$gte": erasure.at} | ({"$lte": erasure.done_at} if erasure.done_at else {})
    learned = {"owner_id": erasure.owner_id, "item.updated_at": during}
    await db.archived_items.delete_many(learned | {"$or": origins})


async def delete_citing(
    db: Database,
    group_id: int,
    message_ids: Collection[str],
    author: int | None,
    until: datetime | None,
) -> None:
    """An author's item that was retired after `until` is of words said since their reset."""
    citing: list[Document] = [{"item.source_message_ids": {"$in": list(message_ids)}}]
    if author:
        citing.append({AUTHORS: author} | ({"retired_at": {"$lte": until}} if until else {}))
    await db.archived_items.delete_many({"owner_id": group_id, "$or": citing})


def _among(owner_id: int, ids: Collection[str]) -> Document:
    return {"_id": {"$in": [f"{owner_id}:{item_id}" for item_id in ids]}}
