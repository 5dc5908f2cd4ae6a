"""What the chat sees while a reply is written: "typing", then in a direct chat the text itself."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from thinkmate_core.domain.changes.receipts import without_forgeries
from thinkmate_core.domain.lookups.addresses import masked
from thinkmate_core.domain.replying.batches import Batch
from thinkmate_core.domain.text.markup import Part, to_parts
from thinkmate_core.errors import LeaseLost, Refused, TelegramError
from thinkmate_core.flows.chat.lease import Holder, wait_for
from thinkmate_core.flows.services import Services
from thinkmate_core.flows.tools.registry import TOOLS
from thinkmate_core.llm.answers import shown_so_far
from thinkmate_core.store.db import DatabaseError

# Telegram allows a chat 40 of these in 30 seconds, and ends a draft 30 seconds after its last.
TYPING_SECS, FRAME_SECS, REFRESH_SECS = 4, 1, 10


class Unwanted(Exception):
    """Stop was pressed, or the lease has gone."""


class Preview:
    def __init__(self, services: Services, holder: Holder, batch: Batch) -> None:
        self._services, self._holder, self._batch = services, holder, batch
        wanted = services.settings.stream_replies and not holder.chat.is_group
        self._draft_id = batch.draft_id if wanted else None
        self._raw = self._status = ""
        self.hides_links = False
        """A draft, unlike a message, has no way to turn its link preview off."""
        self._begun, self._closed = asyncio.Event(), asyncio.Event()

    def writing(self, raw: str) -> None:
        self._raw = raw
        if self._draft_id and not self._begun.is_set() and self._text():
            self._begun.set()

    def working(self, tool: str) -> None:
        key = f"working_{tool}" if tool in TOOLS else "working"
        self._status = self._services.texts(key)
        self.writing("")

    @asynccontextmanager
    async def shown(self) -> AsyncIterator[None]:
        """The last frame lands before this ends, or it would outlive the reply."""
        try:
            async with asyncio.timeout(None) as cut:
                showing = asyncio.create_task(self._show(cut))
                try:
                    yield
                finally:
                    self._closed.set()
                    self._begun.set()
        except TimeoutError:
            if cut.expired():
                raise Unwanted from None
            raise
        finally:
            await showing

    async def _show(self, cut: asyncio.Timeout) -> None:
        await self._type_until(self._begun)
        shown, at = "", 0.0
        while self._draft_id and not self._closed.is_set():
            text, wait = self._text(), float(FRAME_SECS)
            if text and (text != shown or time.monotonic() > at + REFRESH_SECS):
                wanted = await self._is_wanted()
                if self._closed.is_set():
                    return
                if not wanted:
                    cut.reschedule(0)
                    return
                shown, at = text, time.monotonic()
                try:
                    await self._frame(self._draft_id, text)
                except Refused:  # A Bot API server that has no drafts.
                    await self._type_until(self._closed)
                except TelegramError as error:
                    wait += getattr(error, "retry_after", None) or 0
            await wait_for(self._closed, wait)

    async def _type_until(self, event: asyncio.Event) -> None:
        """Not for an optional turn, which may end in silence, nor again and again in an outage."""
        chat, last = self._holder.chat, self._batch.last
        while not event.is_set():
            if self._batch.addressed and not last.not_before:
                with suppress(TelegramError):
                    await self._services.telegram().typing(chat.telegram_id, last.topic_id)
            await wait_for(event, TYPING_SECS)

    async def _frame(self, draft_id: int, text: str) -> None:
        for part in to_parts(text, markdown=True)[-1:]:
            part = Part(masked(part.text), []) if self.hides_links else part
            chat_id, topic_id = self._holder.chat.telegram_id, self._batch.last.topic_id
            await self._services.telegram().draft(chat_id, draft_id, part, topic_id)

    async def _is_wanted(self) -> bool:
        try:
            return (await self._holder.refresh()).replies.stopped != self._draft_id
        except LeaseLost:
            return False
        except DatabaseError:  # Saving the reply will look again.
            return True

    def _text(self) -> str:
        return without_forgeries(shown_so_far(self._raw), self._services.texts) or self._status
