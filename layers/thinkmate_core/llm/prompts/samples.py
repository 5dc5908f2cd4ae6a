"""Small requests with the real prompts and schemas, to see whether a model takes them."""

from dataclasses import replace
from typing import Any

from thinkmate_core.domain.memory.items import PRIVATE, Belief, Event, Fact
from thinkmate_core.domain.memory.profile import Profile
from thinkmate_core.domain.messages.entries import Turn
from thinkmate_core.domain.settings import Settings
from thinkmate_core.domain.values import LONG_AGO
from thinkmate_core.llm.prompts import extraction_prompt, tidying_prompt
from thinkmate_core.llm.request import Request

_PERSON, _GROUP = 1, -1


def memory_samples(settings: Settings) -> list[Request[Any]]:
    """What they answer is not judged, only its shape."""
    person, group = (Profile.model_validate({"_id": i}) for i in (_PERSON, _GROUP))
    for profile in (person, group):  # One of each kind, so that the whole schema is offered.
        scope = profile.own_scope
        profile.add(Fact(id="f1", text="Drinks tea", scope=scope))
        profile.add(Belief(id="b1", text="Thinks that rain is restful", scope=scope))
        profile.add(Event(id="e1", text="Moved house", scope=scope))
    said = Turn(
        message_id="1",
        role="user",
        sender_id=_PERSON,
        sender_name="Someone",
        content="I have taken up rowing.",
        created_at=LONG_AGO,
    )
    budget, owners = settings.user_memory_budget_chars, {_GROUP: group, _PERSON: person}
    requests: list[Request[Any]] = [
        extraction_prompt.extraction(person, [said], budget),
        extraction_prompt.group_extraction(_GROUP, owners, [said], budget)[0],
        tidying_prompt.request_for("compression", person, PRIVATE, settings),
        tidying_prompt.request_for("consolidation", person, PRIVATE, settings),
    ]
    return [replace(request, check=lambda _: None, insist=True) for request in requests]
