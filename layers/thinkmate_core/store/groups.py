"""`group_settings`, `chat_members` and `bans`."""

from contextlib import suppress

from pymongo.errors import DuplicateKeyError

from thinkmate_core.store.db import Collection, Database, Document, Store


async def set_for_group(store: Store, chat_id: int, field: str, value: object, stamp: int) -> bool:
    return await _set_newest(store, store.db.group_settings, chat_id, {}, field, value, stamp)


async def set_member_mode(store: Store, chat_id: int, user_id: int, mode: str, stamp: int) -> None:
    blank = {"chat_id": chat_id, "user_id": user_id, "affinity": store.settings.affinity_default}
    key = f"{chat_id}:{user_id}"
    await _set_newest(store, store.db.chat_members, key, blank, "mode", mode, stamp)


async def member_mode(db: Database, chat_id: int, user_id: int) -> str:
    member = await db.chat_members.find_one(f"{chat_id}:{user_id}") or {}
    return str(member.get("mode", "auto"))


async def move_affinity(store: Store, chat_id: int, user_id: int, change: float) -> None:
    now = store.now()
    moved = {"$add": [{"$ifNull": ["$affinity", store.settings.affinity_default]}, change]}
    member = {
        "chat_id": chat_id,
        "user_id": user_id,
        "affinity": {"$round": [{"$max": [0.0, {"$min": [1.0, moved]}]}, 4]},
        "mode": {"$ifNull": ["$mode", "auto"]},
        "created_at": {"$ifNull": ["$created_at", now]},
        "updated_at": now,
    }
    await store.db.chat_members.update_one(
        {"_id": f"{chat_id}:{user_id}"}, [{"$set": member}], upsert=True
    )


async def settings_of(db: Database, chat_id: int) -> Document:
    return {"enabled": True, "group_mode": "auto"} | (
        await db.group_settings.find_one(chat_id) or {}
    )


async def memberships(db: Database, user_id: int) -> list[Document]:
    fields = {"_id": 0, "chat_id": 1, "affinity": 1, "mode": 1}
    return await db.chat_members.find({"user_id": user_id}, fields).sort("chat_id").to_list(None)


async def restore_member(
    store: Store, chat_id: int, user_id: int, affinity: float, mode: str
) -> None:
    """A mode is an opt-out, so one that is stored already stays."""
    origin = {"chat_id": chat_id, "user_id": user_id, "mode": mode, "created_at": store.now()}
    await store.db.chat_members.update_one(
        {"_id": f"{chat_id}:{user_id}"},
        {"$set": {"affinity": affinity, "updated_at": store.now()}, "$setOnInsert": origin},
        upsert=True,
    )


async def reset_affinities(store: Store, user_id: int) -> None:
    default = {"affinity": store.settings.affinity_default}
    await store.db.chat_members.update_many({"user_id": user_id}, {"$set": default})


async def set_ban(store: Store, ids: list[int], *, banned: bool) -> bool:
    """`ids` all name one target, whose ban is kept under the first. False if nothing changed."""
    bans, any_id = store.db.bans, {"_id": {"$in": ids}}
    if not banned:
        return (await bans.delete_many(any_id)).deleted_count > 0
    if await bans.find_one(any_id):
        return False
    await bans.replace_one({"_id": ids[0]}, {"at": store.now()}, upsert=True)
    return True


async def is_banned(db: Database, target_id: int) -> bool:
    return await db.bans.find_one(target_id) is not None


async def _set_newest(
    store: Store,
    collection: Collection,
    key: int | str,
    blank: Document,
    field: str,
    value: object,
    stamp: int,
) -> bool:
    """False when a later command has already set the field."""
    now = store.now()
    with suppress(DuplicateKeyError):
        await collection.insert_one({"_id": key, "created_at": now, **blank})
    result = await collection.update_one(
        {"_id": key, f"switched.{field}": {"$not": {"$gt": stamp}}},
        {"$set": {field: value, f"switched.{field}": stamp, "updated_at": now}},
    )
    return result.matched_count == 1
