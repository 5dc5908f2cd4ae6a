"""Export and import with a backup's bytes in hand."""

import json
from io import BytesIO

from thinkmate_core.flows.privacy import export as exporting
from thinkmate_core.flows.privacy import restore as restoring
from thinkmate_core.flows.privacy.unpacking import OWN_CHAT, unpack


async def export(services, user_id):
    file = BytesIO()
    return file.getvalue() if await exporting.export(services, user_id, file) else None


async def restore(services, *parts, overwrite=False):
    return await restoring.restore(services, *map(BytesIO, parts), overwrite=overwrite)


def exported(bot, user_id):
    return json.loads(bot.flow(export, user_id)) | {"exported_at": None}


def holds(stored, original):
    """Whether every field of `original` is still there, with its value."""
    if isinstance(original, dict):
        return all(
            name in stored and holds(stored[name], value) for name, value in original.items()
        )
    if isinstance(original, list):
        return len(stored) == len(original) and all(map(holds, stored, original))
    return stored == original


def file_of(backup):
    """Of a Backup whose lists are filled in."""
    return backup.model_dump_json().encode()


def as_read(data):
    """What import makes of a file, as a file."""
    with unpack(BytesIO(data)) as spool:
        head = spool.head
        head.archived_turns = [
            turn for page in spool.turns(OWN_CHAT, head.user_id) for turn, _ in page
        ]
        head.archived_items = [item for page in spool.items() for item in page]
        return file_of(head)


def turns_in(*files):
    """The texts of a person's own chat."""
    backups = [json.loads(file) for file in files]
    lists = [b["archived_turns"] + b["chat_buffers"]["messages"] for b in backups]
    return [turn["content"] for turns in lists for turn in turns]
