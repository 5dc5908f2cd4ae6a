"""The file that holds all of a person's data. The long-polling ThinkMate's is format 0."""

import json
from typing import Any, Self

from pydantic import Field, ValidationError, model_validator

from thinkmate_core.domain.chat.chat import Chat
from thinkmate_core.domain.inbound.routing import Mode
from thinkmate_core.domain.memory.items import Retired
from thinkmate_core.domain.memory.profile import Profile
from thinkmate_core.domain.messages.entries import Entry, Turn
from thinkmate_core.domain.nesting import read_json
from thinkmate_core.domain.reminders.reminder import MAX_REMINDERS, Reminder, ReminderRequest
from thinkmate_core.domain.text.zones import parse_zone
from thinkmate_core.domain.values import FORMAT_VERSION, Moment, Stored, TelegramId, clean
from thinkmate_core.errors import BadBackup, TooDeep

MAX_BACKUP_BYTES = 100 * 2**20
MAX_DEPTH = 50  # Unknown fields are stored, and MongoDB takes 100 levels.
MAX_LIVE_ITEMS, MAX_PROFILE_CHARS, MAX_TURN_CHARS = 5000, 4_000_000, 100_000

# A profile's fields that are about work in progress here, and not about the person.
BOOKKEEPING = {
    "revision",
    "format_version",
    "updated_at",
    "switched",
    "memory_generation",
    "memory_changed_at",
    "applied",
    "retiring",
    "checkin_not_before",
    "checkin_ready_at",
    *(name for name in Profile.model_fields if name.endswith(("_retry", "_due_at"))),
}


class SavedTurn(Turn):
    learned: bool | None = None
    off_record: bool = False

    def as_entry(self) -> Entry:
        return Entry(**self.as_turn().model_dump(), off_record=self.off_record)


class SavedChat(Stored, extra="ignore"):
    id: TelegramId | None = Field(None, alias="_id")
    messages: list[SavedTurn] = []


class SavedMember(Stored):
    chat_id: TelegramId
    affinity: float = Field(0.5, ge=0, le=1)
    mode: Mode = "auto"


class Backup(Stored):
    format_version: int = 0
    user_id: TelegramId = Field(gt=0)
    exported_at: Moment
    user_profiles: Profile
    chat_buffers: SavedChat | None = None
    archived_turns: list[SavedTurn] = []
    archived_items: list[Retired] = []
    reminders: list[Reminder] = Field([], max_length=MAX_REMINDERS)
    reminders_awaiting_zone: list[ReminderRequest] = Field([], max_length=MAX_REMINDERS)
    group_turns: list[SavedChat] = []
    chat_members: list[SavedMember] = []

    @model_validator(mode="after")
    def _name_old_turns(self) -> Self:
        """As the same turns would be named in a database, so that an import repeats none."""
        for turns in (self.archived_turns, self.chat_buffers.messages if self.chat_buffers else []):
            if any(not turn.message_id or turn.sender_id == 0 for turn in turns):
                named = Chat.of(self.user_id, [turn.as_entry() for turn in turns])
                for turn, entry in zip(turns, named.messages, strict=True):
                    turn.message_id, turn.sender_id = entry.message_id, entry.sender_id
        return self

    @property
    def turns(self) -> list[SavedTurn]:
        return [*self.archived_turns, *(self.chat_buffers.messages if self.chat_buffers else [])]

    def to_bytes(self) -> bytes:
        document = self.model_dump(mode="json", exclude={"user_profiles": BOOKKEEPING})
        return json.dumps(document, ensure_ascii=False, indent=1).encode()


def read_backup(data: bytes) -> Backup:
    if len(data) > MAX_BACKUP_BYTES:
        raise BadBackup(f"the file is larger than {MAX_BACKUP_BYTES // 2**20} MB")
    document = _document(data)
    try:
        backup = Backup.model_validate(document)
    except ValidationError as error:
        problem = error.errors()[0]
        place = ".".join(map(str, problem["loc"]))
        raise BadBackup(f"{place}: {problem['msg'].removeprefix('Value error, ')}") from None
    _check(backup)
    return backup


def _document(data: bytes) -> dict[str, Any]:
    try:
        document = json.loads(clean(json.dumps(read_json(data, MAX_DEPTH), ensure_ascii=False)))
    except TooDeep as error:
        raise BadBackup(f"the file is {error}") from None
    except ValueError as error:
        raise BadBackup(f"the file is not JSON: {error}") from None
    if not isinstance(document, dict) or not isinstance(document.get("user_profiles"), dict):
        raise BadBackup("the file is not a ThinkMate backup: it has no user_profiles")
    version = document.get("format_version")
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise BadBackup(f"the file has format {version}, from a newer ThinkMate: upgrade first")
    return document


def _check(backup: Backup) -> None:
    profile = backup.user_profiles
    if profile.id != backup.user_id:
        raise BadBackup("user_id and user_profiles._id name different people")
    if len(profile.items) > MAX_LIVE_ITEMS or len(profile.model_dump_json()) > MAX_PROFILE_CHARS:
        raise BadBackup(
            f"the profile has over {MAX_LIVE_ITEMS} items or {MAX_PROFILE_CHARS} characters"
        )
    if len({item.id for item in profile.items}) < len(profile.items):
        raise BadBackup("two items have the same id")
    for zone in filter(None, [profile.timezone, *(reminder.zone for reminder in backup.reminders)]):
        if parse_zone(zone) != zone:
            raise BadBackup(f"{zone[:40]!r} is not a time zone as ThinkMate writes them")
    if any((group.id or 0) >= 0 for group in backup.group_turns):
        raise BadBackup("group_turns: each needs a group's _id")
    for turns in (backup.turns, *(group.messages for group in backup.group_turns)):
        if len({turn.message_id for turn in turns}) < len(turns):
            raise BadBackup("two turns of one chat have the same message_id")
        if any(len(turn.content) > MAX_TURN_CHARS for turn in turns):
            raise BadBackup(f"a turn is longer than {MAX_TURN_CHARS} characters")
