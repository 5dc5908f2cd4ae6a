"""What a flow is given to work with."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import IO, TYPE_CHECKING, Any, Literal, NamedTuple, Protocol

from thinkmate_core.domain.chat.chat import Chat
from thinkmate_core.domain.jobs import Job
from thinkmate_core.domain.messages.outgoing import Button
from thinkmate_core.domain.messages.updates import Identity
from thinkmate_core.domain.occasion import Occasion
from thinkmate_core.domain.settings import Settings
from thinkmate_core.domain.text.catalogue import Texts
from thinkmate_core.domain.text.markup import Part
from thinkmate_core.store.bucket import Bucket
from thinkmate_core.store.db import Database, Store
from thinkmate_core.telemetry import Tally

if TYPE_CHECKING:
    from thinkmate_core.llm.client import ModelClient

Buttons = Sequence[Sequence[Button]]
Description = Literal["description", "short_description"]

LARGE_FILES_AT_ONCE = 3
# The gateway gives up at 30 s, and its caller's retry would then overlap the attempt.
GATEWAY_SECS = 25


class Clock:
    def now(self) -> datetime:
        now = datetime.now(UTC)
        return now.replace(microsecond=now.microsecond // 1000 * 1000)  # As MongoDB keeps it.

    def until(self, moment: datetime) -> float:
        return max(0.0, (moment - self.now()).total_seconds())

    async def sleep(self, seconds: float) -> None:
        await asyncio.sleep(seconds)


class Deadline:
    def __init__(self, seconds: float) -> None:
        self._ends = time.monotonic() + seconds

    def left(self) -> float:
        return max(0.0, self._ends - time.monotonic())


@dataclass
class Crowd:
    """What the chats that one invocation serves have to share."""

    seen: bool = False
    """Other chats are owed something too."""
    has_sent: bool = False
    leases: set[str] = field(default_factory=set)
    """The tokens of those that its tasks are working under."""
    send: asyncio.Lock = field(default_factory=asyncio.Lock)
    unawaited_send: asyncio.Lock = field(default_factory=asyncio.Lock)
    parsing: asyncio.Lock = field(default_factory=asyncio.Lock)
    """There is memory for one document or page, and its parser."""
    large_files: asyncio.Semaphore = field(
        default_factory=lambda: asyncio.Semaphore(LARGE_FILES_AT_ONCE)
    )
    """Recordings, pictures and links, which are in memory for as long as another server takes."""


class Queue(Protocol):
    async def send(self, delays: Mapping[Job, float]) -> None: ...


class Webhook(NamedTuple):
    url: str
    pending_updates: int
    last_error: str | None
    last_error_at: datetime | None


class Telegram(Protocol):
    """The calls that a chat waits for. Each raises a TelegramError when it is not confirmed."""

    async def send(
        self,
        chat_id: int,
        part: Part,
        *,
        topic_id: int | None = None,
        quote_id: int | None = None,
        buttons: Buttons = (),
    ) -> int | None:
        """Telegram's id of the message, if the part went as one and the answer says which."""

    async def delete(self, chat_id: int, message_id: int) -> None: ...
    async def replace(self, chat_id: int, message_id: int, text: str, buttons: Buttons) -> None: ...
    async def send_file(
        self,
        chat_id: int,
        name: str,
        file: IO[bytes],
        seconds: float,
        *,
        topic_id: int | None = None,
    ) -> None: ...
    async def draft(
        self, chat_id: int, draft_id: int, part: Part, topic_id: int | None
    ) -> None: ...
    async def typing(self, chat_id: int, topic_id: int | None) -> None: ...
    async def react(self, chat_id: int, message_id: int, emoji: str) -> None: ...
    async def acknowledge(self, press_id: str, text: str | None) -> None: ...
    async def is_admin(self, chat_id: int, user_id: int) -> bool: ...


class BotApi(Protocol):
    """The rest of Telegram, for setting the bot up. It raises the same errors."""

    async def identity(self) -> Identity: ...
    async def publish_menus(self, texts: Texts) -> None: ...
    async def description(self, kind: Description) -> str: ...
    async def describe(self, kind: Description, texts: Texts) -> str:
        """Publishes it for one language, and returns what it published."""

    async def menu_button(self) -> str | None:
        """The page that the button beside the message box opens, if it opens one."""

    async def set_menu_button(self, opens: Button | None) -> None:
        """With None it lists the commands, as typing / does in either case."""

    async def webhook(self) -> Webhook: ...
    async def set_webhook(self, url: str) -> None: ...
    async def delete_webhook(self) -> None: ...


@dataclass(frozen=True)
class Services:
    settings: Settings
    texts: Texts
    db: Database
    clock: Clock
    deadline: Deadline
    queue: Queue
    tally: Tally
    dice: Callable[[], float]
    memo: dict[str, Any]
    """Kept while the worker lives. Only for what never changes, or cannot be stored."""
    model: Callable[[], "ModelClient"]
    telegram: Callable[[], Telegram]
    bot_api: Callable[[], BotApi]
    """An instance's first call takes seconds, to import aiogram."""
    download: Callable[[str], Awaitable[bytes]]
    """A file that a person sent, by its id. It raises a TelegramError."""
    bucket: Bucket | None = None
    crowd: Crowd = field(default_factory=Crowd)

    @property
    def store(self) -> Store:
        return Store(self.db, self.settings, self.clock.now)

    def in_chat(self, chat: Chat) -> "Services":
        """With the texts of its language. Every door and every job that speaks starts here."""
        return replace(self, texts=self.texts.speaking(chat.language.locale))

    def occasion(self) -> Occasion:
        return Occasion(self.settings, self.texts, self.clock.now())
