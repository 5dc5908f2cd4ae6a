"""The chats that are owed something now, and that no worker has taken."""

from typing import Literal

from pymongo import ReturnDocument

from thinkmate_core.domain.chat.chat import Chat
from thinkmate_core.domain.values import Lease
from thinkmate_core.store import chats, due
from thinkmate_core.store.db import Document, Store
from thinkmate_core.store.versioned import Versioned

Errand = Literal["person", "reminder", "retry"]

_ASKED = {"messages": {"$elemMatch": {"owed": "addressed", "not_before": None}}}
_OWED = ["addressed", "optional"]
_MATCHES: dict[Errand, Document] = {
    "person": _ASKED,
    "reminder": {"messages.owed": {"$nin": _OWED}},  # Or anything else that needs no model.
    "retry": {"messages.owed": {"$in": _OWED}},  # Or a turn that nobody asked for.
}


async def take(
    store: Store, errand: Errand, lease: Lease, most_attempts: int, own: set[str]
) -> Versioned[Chat] | None:
    """The reply lease of the chat that has waited longest."""
    now = store.now()
    free = {
        due.REPLIES.field: {"$lte": now},
        "reply_lease.until": {"$not": {"$gt": now}},
        # After a stall its own leases have run out, and it would send their parts again.
        "reply_lease.token": {"$nin": list(own)},
        "reply_attempts": {"$not": {"$gt": most_attempts}},
    }
    document = await store.db.chat_buffers.find_one_and_update(
        free | _MATCHES[errand],
        chats.taking("reply", lease),
        sort=[(due.REPLIES.field, 1)],
        return_document=ReturnDocument.AFTER,
    )
    return chats.versioned(store, document["_id"], document) if document else None


async def people(store: Store, limit: int) -> dict[int, int | None]:
    """The topic of each one's message, by Telegram's id of the chat."""
    query = {due.REPLIES.field: {"$lte": store.now()}} | _ASKED
    found = store.db.chat_buffers.find(query, {"address": 1} | _ASKED)
    return {
        chat.get("address") or chat["_id"]: chat["messages"][0].get("topic_id")
        async for chat in found.sort(due.REPLIES.field).limit(limit)
    }
