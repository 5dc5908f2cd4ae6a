"""Asking again with less, when a prompt is too long or a filter objects to something in it."""

from collections.abc import Awaitable, Callable
from datetime import datetime
from typing import Any, TypeVar

from thinkmate_core.domain.replying.trimmed import Trimmed
from thinkmate_core.domain.settings import Settings
from thinkmate_core.errors import Filtered, TooLong
from thinkmate_core.llm.prompts.reply_prompt import Cut, Material, build
from thinkmate_core.llm.request import Message
from thinkmate_core.llm.talk import chars_of

R = TypeVar("R")

# Each try is at most this share of the last, so that few are needed.
SHRINKS_TO = 0.8
_SMALLER = [
    Cut(),
    *(Cut(share**2, share**1.5, share) for share in (0.85, 0.7, 0.55, 0.4, 0.25, 0.1)),
    Cut(0, 0.1, 0.25, tools=False),
    *(Cut(0, 0, 0.01, newest, tools=False) for newest in (1, 0.5, 0.25, 0.1, 0)),
]
# What is most likely at fault, and least missed, goes first.
_SUSPECTS: list[dict[str, Any]] = [{"recall": 0}, {"history": 0}, {"memory": 0}]


class Fitting:
    def __init__(self, settings: Settings, material: Material, now: datetime) -> None:
        self._settings, self._material = settings, material
        self._rung, self._suspects = 0, iter(_SUSPECTS)
        self._cleared: dict[str, Any] = {}
        self._messages = self._build()
        self._was_too_long = self._history_refused = False
        if limit := material.chat.replies.chars_that_fit(settings, now):
            self._shrink_to(limit)

    @property
    def trimmed(self) -> Trimmed:
        return Trimmed(self._size() if self._was_too_long else None, self._history_refused)

    @property
    def has_tools(self) -> bool:
        return _SMALLER[self._rung].tools

    async def ask(self, call: Callable[[list[Message]], Awaitable[R]]) -> R:
        """Raises Filtered only when the newest messages are refused by themselves."""
        while True:
            try:
                return await call(self._messages)
            except TooLong:
                self._was_too_long, size = True, self._size()
                self._shrink_to(SHRINKS_TO * size)
                if self._size() >= size:
                    raise
            except Filtered:
                if not self._leave_out_a_suspect():
                    raise

    def _shrink_to(self, chars: float) -> None:
        """The newest message is cut only once it has been refused with nothing else to give."""
        refused = self._size() if self._was_too_long else None
        while self._size() > chars and self._rung + 1 < len(_SMALLER):
            if _SMALLER[self._rung + 1].newest < 1 and self._size() != refused:
                return
            self._rung += 1
            self._messages = self._build()

    def _leave_out_a_suspect(self) -> bool:
        refused = self._messages
        for suspect in self._suspects:
            self._cleared |= suspect
            self._messages = self._build()
            if self._messages != refused:
                self._history_refused = "history" in suspect
                return True
        return False

    def _build(self) -> list[Message]:
        cut = _SMALLER[self._rung]._replace(**self._cleared)
        return build(self._settings, self._material, cut)

    def _size(self) -> int:
        tools = chars_of(self._material.tools or ()) if self.has_tools else 0
        return tools + sum(len(message["content"]) for message in self._messages)
