"""A reply in the making: the tools on offer, the calls so far, and what the model answers."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from pydantic import BaseModel, Field

from thinkmate_core.domain.values import Text
from thinkmate_core.llm.outputs import GroupReply


class Tool(NamedTuple):
    name: str
    description: str
    parameters: dict[str, Any]


class ToolCall(BaseModel):
    id: str = ""
    name: Text = ""
    arguments: Text = ""
    """As the model wrote them, so they may not be JSON."""
    echo: dict[str, Any] = {}


class Answer(GroupReply):
    calls: list[ToolCall] = Field(default_factory=list)
    model: str = ""
    echo: dict[str, Any] = Field(default_factory=dict)
    """Fields that this model wants back, and that any other may refuse."""


class Step(NamedTuple):
    """An answer that called tools, and each call's result as JSON."""

    answer: Answer
    results: Sequence[str]


@dataclass(frozen=True)
class Talk:
    tools: Sequence[Tool] = ()
    steps: Sequence[Step] = ()
    must_answer: bool = False
    on_text: Callable[[str], None] = lambda _: None
    """Is given all that the model has written so far, raw."""
    on_token: Callable[[], None] = lambda: None
    """Is called for each token of a stream, be it of text, of reasoning or of a call."""
    patient: bool = False
    """Its first token has no deadline."""

    def results(self) -> str:
        return "\n".join(result for step in self.steps for result in step.results)


def chars_of(tools: Sequence[Tool]) -> int:
    return len(json.dumps(tools)) if tools else 0
