"""The conditioned write that every change to a chat or a profile goes through."""

import asyncio
import random
from collections.abc import Awaitable, Callable
from typing import Generic, TypeVar
from uuid import uuid4

from pymongo.errors import DuplicateKeyError

from thinkmate_core.domain.values import FORMAT_VERSION, Record
from thinkmate_core.errors import Busy
from thinkmate_core.store.db import Collection, Document

ATTEMPTS = 40

T = TypeVar("T", bound=Record)
R = TypeVar("R")


def new_token() -> str:
    return uuid4().hex


class Versioned(Generic[T]):
    """A document as last seen. One that is not stored yet reads as blank."""

    def __init__(
        self,
        collection: Collection,
        model: type[T],
        key: int,
        document: Document | None,
        finish: Callable[[T, bool], None],
    ) -> None:
        self._collection, self._model, self._finish = collection, model, finish
        self._key = key
        self._lock = asyncio.Lock()  # A lease's heartbeat writes through the same object.
        self.fetch: Callable[[], Awaitable[Document | None]] = lambda: collection.find_one(key)
        self._document = document
        self.value = self._read()

    @property
    def exists(self) -> bool:
        return self._document is not None

    async def reload(self) -> T:
        async with self._lock:
            self._take(await self.fetch())
        return self.value

    async def change(self, rule: Callable[[T], R], *, force: bool = False) -> R:
        """Save what `rule` does to the document, unless that is nothing and `force` is unset.

        If another worker wrote first, the rule runs again on their version. So it must have no
        other effect.
        """
        async with self._lock:
            for attempt in range(ATTEMPTS):
                draft = self._read()
                result = rule(draft)
                changed = draft.to_document() != self.value.to_document()
                if not changed and not force:
                    return result
                self._finish(draft, changed)
                if await self._save(draft):
                    return result
                await asyncio.sleep(random.uniform(0, 0.005 * attempt))
                self._take(await self.fetch())
        raise Busy(f"{self._collection.name} {self._key} keeps changing")

    async def _save(self, draft: T) -> bool:
        # Random, not a count: a count could come round again after a delete.
        draft.revision, draft.format_version = new_token(), FORMAT_VERSION
        document = draft.to_document()
        value = self._model.model_validate(document)  # Never store what could not be read again.
        if self._document is None:
            try:
                await self._collection.insert_one(document)
            except DuplicateKeyError:
                return False
        else:
            unchanged = {"_id": draft.id, "revision": self.value.revision}
            saved = await self._collection.update_one(unchanged, _diff(self._document, document))
            if not saved.matched_count:
                return False
        self._document, self.value = document, value
        return True

    def _take(self, document: Document | None) -> None:
        self._document = document
        self.value = self._read()

    def _read(self) -> T:
        return self._model.model_validate(self._document or {"_id": self._key})


def _diff(old: Document, new: Document) -> Document:
    """Send only what changed, since Atlas meters traffic."""
    update: Document = {"$set": {}, "$push": {}, "$unset": dict.fromkeys(old.keys() - new, "")}
    for name, value in new.items():
        was = old.get(name)
        if name in old and was == value:
            continue
        if isinstance(was, list) and isinstance(value, list) and value[: len(was)] == was:
            update["$push"][name] = {"$each": value[len(was) :]}
        else:
            update["$set"][name] = value
    return {operator: fields for operator, fields in update.items() if fields}
