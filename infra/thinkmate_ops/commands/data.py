"""`thinkmate export`, `import` and `erase`: one person's data."""

import shutil
from tempfile import TemporaryFile
from typing import BinaryIO

import click

from thinkmate_core.domain.privacy.restoring import LeftOut
from thinkmate_core.flows.privacy import export, reset, restore
from thinkmate_ops.console import open_console
from thinkmate_ops.embedded.defaults import default_database
from thinkmate_ops.errors import CannotRun

USER_ID = click.IntRange(1, 2**52)  # Telegram's ids have 52 bits at most.
LEFT_OUT: dict[LeftOut, str] = {
    "cleared": "turns that a group has since erased with /groupmemory clear",
    "cleared_things": "reminders and shared items that went with the same command",
    "off_record": "turns said off the record, which are never archived",
    "not_retained": "turns already learned from, since CONVERSATION_RETENTION_DAYS is 0",
    "reminders": "reminders beyond the most that a chat holds",
    "switches": "switches that are on in the file, and that the person has since turned off",
    "unknown": "top-level keys that this version does not know",
    "parts": "other parts of this backup, which were not given (at least)",
}


@click.command("export")
@click.argument("user_id", type=USER_ID)
@click.option("-o", "--output", type=click.File("wb", lazy=True), default="-", help="A file.")
def export_person(user_id: int, output: BinaryIO) -> None:
    """Print all that is kept about a person, as JSON."""
    with TemporaryFile() as whole:  # So that a failure spoils no older file of that name.
        with default_database(), open_console() as console:
            if not console.run(export.export, user_id, whole):
                raise CannotRun(f"Nothing is stored about user {user_id}.")
        whole.seek(0)
        shutil.copyfileobj(whole, output)


@click.command("import")
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=click.File("rb"))
@click.option("--overwrite", is_flag=True, help="Replace a profile that is newer than the file.")
def import_person(files: tuple[BinaryIO, ...], overwrite: bool) -> None:
    """Restore an export or all of its parts, or a backup from the long-polling ThinkMate."""
    with default_database(), open_console() as console:
        console.create_indexes()
        done = console.run(restore.restore, *files, overwrite=overwrite)
    if done.repeated:
        click.echo(f"This file was imported for user {done.user_id} before. Nothing changed.")
    else:
        click.echo(f"Imported {done.items} items and {done.turns} turns for user {done.user_id}.")
    for reason, count in done.left_out.items():
        click.echo(f"Left out {LEFT_OUT[reason]}: {count:,}.")


@click.command("erase")
@click.argument("user_id", type=USER_ID)
def erase_person(user_id: int) -> None:
    """Erase all that is kept about a person. It cannot be undone."""
    with default_database(), open_console() as console:
        erased = console.run(reset.erase_person, user_id)
    click.echo(f"Erased user {user_id}." if erased else f"Nothing is stored about user {user_id}.")
