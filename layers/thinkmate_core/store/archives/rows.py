"""Archived turns and items, as ranking needs them."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple, Self

from pydantic import TypeAdapter

from thinkmate_core.domain.memory.items import AnyItem, scope_of
from thinkmate_core.domain.recall.rows import ItemRow, TurnRow
from thinkmate_core.domain.text.words import Word
from thinkmate_core.store.archives.indexing import Key, exact_keys, loose_keys
from thinkmate_core.store.db import Document

SUPERSEDED = ("updated", "removed", "outdated")
SOURCES = "item.source_message_ids"
ITEMS = TypeAdapter(list[AnyItem])

Stems = Mapping[Key, Sequence[str]]


class Asked(NamedTuple):
    """Which of a question's words each key stands for."""

    exact: Stems
    loose: Stems

    @classmethod
    def of(cls, words: Mapping[str, Word]) -> Self:
        def by_key(keys_of: Callable[[Word], list[Key]]) -> Stems:
            stems = defaultdict(list)
            for stem, word in words.items():
                for key in keys_of(word):
                    stems[key].append(stem)
            return stems

        return cls(by_key(exact_keys), by_key(loose_keys))


def projection(asked: Asked, model: str | None) -> Document:
    """What ranking needs of a turn or an item. Its other terms stay on the server."""
    of_turn = "message_id content role sender_name created_at position topic_id forwarded_from"
    of_item = f"text reason owner_name learned_at retired_at scope {SOURCES}"
    indexed = "facts cues item.id item.wording item.situations"
    fields: Document = {
        "_id": 0,
        **dict.fromkeys(f"{of_turn} {of_item} {indexed}".split(), 1),
        "matched": {"$setIntersection": ["$terms", {"$literal": [*asked.exact, *asked.loose]}]},
    }
    if model:
        current = {"$eq": ["$embedded_with", {"$literal": model}]}
        fields["vector"] = {"$cond": [current, "$vector", None]}
    return {"$project": fields}


def turn_row(row: Document, outdated: Sequence[Document], chat_id: int, asked: Asked) -> TurnRow:
    citing = [old for old in outdated if row["message_id"] in old["item"]["source_message_ids"]]
    return TurnRow(
        id=row["message_id"],
        scope=scope_of(chat_id),
        text=row["content"],
        name=row.get("sender_name") or row["role"],
        at=row["created_at"],
        also=[*row.get("facts", []), *row.get("cues", [])],
        exact=_stems(row, asked.exact),
        loose=_stems(row, asked.loose),
        vector=row.get("vector"),
        position=row["position"],
        topic_id=row.get("topic_id"),
        from_person=row["role"] == "user",
        forwarded_from=row.get("forwarded_from"),
        facts=[] if citing else row.get("facts", []),
        superseded=[item_row(old, chat_id, asked) for old in citing if old["reason"] in SUPERSEDED],
    )


def item_row(row: Document, chat_id: int, asked: Asked) -> ItemRow:
    return ItemRow(
        id=row["item"]["id"],
        scope=row["scope"],
        text=row["text"],
        name=(row.get("owner_name") or "") if chat_id < 0 else "",
        at=row["learned_at"],
        also=texts_of_item(row)[1:],
        exact=_stems(row, asked.exact),
        loose=_stems(row, asked.loose),
        vector=row.get("vector"),
        true_until=row["retired_at"] if row["reason"] in SUPERSEDED else None,
        wording=row["item"].get("wording", ""),
    )


def texts_of_item(row: Document) -> list[str]:
    item = row.get("item", {})
    return list(filter(None, [row["text"], item.get("wording"), *item.get("situations", [])]))


def _stems(row: Document, by_key: Stems) -> list[str]:
    return sorted({stem for key in row["matched"] or () for stem in by_key.get(key, ())})


def all_items_of(owner_id: int) -> Document:
    """By id, or the planner may walk the index of terms, which has dozens of keys for each row."""
    return {"_id": {"$gte": f"{owner_id}:", "$lt": f"{owner_id};"}}
