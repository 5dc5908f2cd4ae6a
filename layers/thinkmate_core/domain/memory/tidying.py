"""Applying a compression or a consolidation, and taking a change back."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from thinkmate_core.domain.memory.items import Event, Insight, Item, union
from thinkmate_core.domain.memory.outline import overflow
from thinkmate_core.domain.memory.profile import Change, Profile
from thinkmate_core.domain.text.words import stems
from thinkmate_core.domain.values import digest
from thinkmate_core.errors import BadAnswer


class Merge(NamedTuple):
    text: str
    replaces: list[str]


class Tidying(NamedTuple):
    merges: list[Merge]
    outdated: list[str]
    summary: str | None
    style: str | None
    insights: list[str] | None


def check(tidying: Tidying, shown: Sequence[Item]) -> None:
    """Raise unless the answer is whole. A doubtful one must change nothing."""
    known = {item.id for item in shown}
    named = [item_id for merge in tidying.merges for item_id in merge.replaces]
    if not all(merge.text and merge.replaces for merge in tidying.merges):
        raise BadAnswer("a merged item lacks its text, or the ids that it replaces")
    if not known.issuperset([*named, *tidying.outdated]):
        raise BadAnswer("the answer names an item that does not exist")
    if len(set(tidying.outdated) - set(named)) > max(1, len(known) // 2):
        raise BadAnswer("the answer calls most of the memory outdated")


def tidy(profile: Profile, tidying: Tidying, *, scope: str, now: datetime, insights: int) -> None:
    """Replace the items that it names, where they are still there. The others are untouched."""
    for merge in tidying.merges:
        parts = _free(profile, merge.replaces, scope)
        whole = len(parts) == len(set(merge.replaces))
        if whole and len({part.kind for part in parts}) == 1 and _rewords(merge, parts):
            profile.retire(parts, "merged", now)
            profile.add(_merged(merge.text, parts, now))
    profile.retire(_free(profile, tidying.outdated, scope), "outdated", now)
    if scope != profile.own_scope:
        return
    profile.profile_summary = tidying.summary or profile.profile_summary
    profile.communication_style = tidying.style or profile.communication_style
    if tidying.insights:
        profile.insights = [
            Insight(content=text, created_at=now, updated_at=now)
            for text in tidying.insights[:insights]
        ]


def shed(profile: Profile, budget: int, now: datetime) -> None:
    profile.retire(overflow(profile, budget), "shed", now)


def traits_replaced(before: Profile, profile: Profile) -> dict[str, Any]:
    pairs = {
        "summary_before": (before.profile_summary, profile.profile_summary),
        "style_before": (before.communication_style, profile.communication_style),
        "gender_before": (before.gender or "", profile.gender or ""),
        "insights_before": (before.insights, profile.insights),
    }
    return {name: old for name, (old, new) in pairs.items() if old != new}


class Undone(NamedTuple):
    taken: list[Item]
    restored: list[Item]


def undo(profile: Profile, change: Change, archived: Mapping[str, Item], now: datetime) -> Undone:
    """Take back `change`. An item that its owner has pinned since stays."""
    taken = [item for item in profile.items if item.id in change.added and not item.pinned]
    restored = [archived[i] for i in change.retired if i in archived and not profile.find(i)]
    profile.retire(taken, "undone", now)
    profile.retiring = [r for r in profile.retiring if r.item.id not in change.retired]
    for item in restored:
        profile.add(item)
    if change.summary_before is not None:
        profile.profile_summary = change.summary_before
    if change.style_before is not None:
        profile.communication_style = change.style_before
    if change.gender_before is not None:
        profile.gender = change.gender_before or None
    if change.insights_before is not None:
        profile.insights = change.insights_before
    profile.changes.remove(change)
    profile.memory_changed_at = now
    return Undone(taken, restored)


def _free(profile: Profile, ids: Sequence[str], scope: str) -> list[Item]:
    return [item for item in profile.in_scope(scope) if item.id in ids and not item.pinned]


def _rewords(merge: Merge, parts: Sequence[Item]) -> bool:
    """A merge that keeps no word of one of its parts is a deletion in disguise."""
    kept = set(stems(merge.text))
    is_new = [part.text for part in parts] != [merge.text]
    return is_new and all(kept.intersection(stems(part.text)) for part in parts)


def _merged(text: str, parts: Sequence[Item], now: datetime) -> Item:
    """The newest part gives the category or date; all of them give their sources."""
    newest = max(parts, key=lambda part: part.created_at)
    merged = newest.model_copy(deep=True)
    merged.id, merged.text = digest(text, [part.id for part in parts], now), text
    merged.source_message_ids = union(*(part.source_message_ids for part in parts))
    merged.authors = sorted({author for part in parts for author in part.authors})
    merged.lineage = union(*([*part.lineage, part.id] for part in parts))
    merged.updated_at = now
    if isinstance(merged, Event):
        events = [part for part in parts if isinstance(part, Event)]
        merged.event_date = max(filter(None, (e.event_date for e in events)), default=None)
        merged.followed_up = any(
            e.followed_up and e.event_date == merged.event_date for e in events
        )
        merged.emotional_context = merged.emotional_context or max(
            (event.emotional_context for event in events), key=len
        )
        if any(event.significance == "major" for event in events):
            merged.significance = "major"
    return merged
