"""The events and birthdays that were shed to `archived_items`, and are still believed."""

from datetime import date

from thinkmate_core.domain.memory.items import Item
from thinkmate_core.domain.memory.yearly import CUES
from thinkmate_core.store.archives.rows import ITEMS, all_items_of
from thinkmate_core.store.db import Database, Document

MOST_COMING = 300
_FIELDS = "id kind content description wording event_date significance created_at scope pinned"


async def shed(db: Database, owner_id: int, today: date, past: int) -> list[Item]:
    """Those that may be to come, and the newest `past` of the rest, in one command."""
    day, yearly = str(today), {"$regex": CUES, "$options": "i"}
    ahead: list[Document] = [
        {"item.event_date": {"$gte": day, "$lt": ":"}},  # The character after the digits.
        {"item.event_date": {"$in": [day[:4], day[:7]]}},
        {"item.description": yearly},
        {"item.content": yearly},
    ]
    dated = {"$regexMatch": {"input": "$item.event_date", "regex": r"^\d{4}"}}
    told = {"$dateToString": {"date": "$item.created_at", "format": "%Y-%m-%d"}}
    when = {"$cond": [dated, "$item.event_date", told]}
    kinds = [{"item.kind": "event"}, {"item.content": yearly}]
    newest = {"$sort": {"when": -1, "item.created_at": -1}}
    pipeline: list[Document] = [
        {"$match": all_items_of(owner_id) | {"reason": "shed", "$or": kinds}},
        {"$project": {"_id": 0, "when": when} | {f"item.{name}": 1 for name in _FIELDS.split()}},
        {
            "$facet": {
                "ahead": [{"$match": {"$or": ahead}}, newest, {"$limit": MOST_COMING}],
                "past": [{"$match": {"$nor": ahead}}, newest, {"$limit": past}],
            }
        },
    ]
    (found,) = await db.archived_items.aggregate(pipeline).to_list(None)
    return ITEMS.validate_python([row["item"] for row in [*found["ahead"], *found["past"]]])
