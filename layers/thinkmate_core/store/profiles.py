"""`user_profiles`."""

from collections.abc import Iterable
from datetime import datetime
from uuid import uuid4

from pymongo import ReturnDocument

from thinkmate_core.domain.memory.profile import Profile
from thinkmate_core.domain.schedule import schedule_profile
from thinkmate_core.domain.values import FORMAT_VERSION, LONG_AGO, after
from thinkmate_core.store.db import Document, Store
from thinkmate_core.store.versioned import Versioned, new_token

AUTHORS = ("facts.authors", "beliefs.authors", "events.authors", "retiring.item.authors")


def new_generation() -> str:
    return str(uuid4())


def versioned(store: Store, owner_id: int, document: Document | None) -> Versioned[Profile]:
    def finish(profile: Profile, changed: bool) -> None:
        if changed or profile.updated_at == LONG_AGO:
            profile.updated_at = store.now()
        profile.memory_generation = profile.memory_generation or new_generation()
        if profile.created_at == LONG_AGO:
            profile.created_at = profile.updated_at
        schedule_profile(profile, store.settings)

    return Versioned(store.db.user_profiles, Profile, owner_id, document, finish)


async def load(store: Store, owner_id: int) -> Versioned[Profile]:
    return versioned(store, owner_id, await store.db.user_profiles.find_one(owner_id))


async def load_many(store: Store, owner_ids: Iterable[int]) -> dict[int, Versioned[Profile]]:
    ids = list(owner_ids)
    found = {p["_id"]: p async for p in store.db.user_profiles.find({"_id": {"$in": ids}})}
    return {owner_id: versioned(store, owner_id, found.get(owner_id)) for owner_id in ids}


async def groups_citing(store: Store, user_id: int) -> set[int]:
    shared = [{field: user_id, "_id": {"$lt": 0}} for field in AUTHORS]
    return set(await store.db.user_profiles.distinct("_id", {"$or": shared}))


async def ensure(profile: Versioned[Profile]) -> Profile:
    """Stored, and with a generation: without one, work in flight could not be voided."""
    if profile.value.memory_generation is None:
        await profile.change(lambda _: None, force=True)
    return profile.value


async def touch(store: Store, user_id: int, name: str, username: str, at: datetime) -> Profile:
    """Note that a person wrote in private. Returns their profile as it was before."""
    blank = Profile(
        id=user_id,
        memory_generation=new_generation(),
        format_version=FORMAT_VERSION,
        created_at=at,
        updated_at=at,
    )
    engaged = {
        "display_name": name,
        "username": username,
        "last_interaction_at": at,
        "proactive_unanswered": 0,
        "blocked": False,
        # The scan checks the other conditions when this time comes.
        "checkin_due_at": after(at, store.settings.proactive_inactivity_secs),
        "revision": new_token(),
    }
    before = await store.db.user_profiles.find_one_and_update(
        {"_id": user_id},
        {"$set": engaged, "$setOnInsert": blank.model_dump(exclude={"id", *engaged})},
        upsert=True,
        return_document=ReturnDocument.BEFORE,
    )
    profile = Profile.model_validate(before) if before else blank
    return profile.model_copy(update={"display_name": name})


async def mark_group(store: Store, chat_id: int, generation: str | None, marker: Document) -> None:
    fields = {
        "profile_type": "group",
        "group_chat_id": chat_id,
        "last_group_extraction_at": store.now(),
        "last_group_extraction": marker,
        "revision": new_token(),
    }
    same_life = {"_id": chat_id, "memory_generation": generation}
    await store.db.user_profiles.update_one(same_life, {"$set": fields})
