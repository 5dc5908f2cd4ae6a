"""Failures of the command itself."""

import traceback
from pathlib import Path

from thinkmate_core.errors import ThinkMateError


class CannotRun(ThinkMateError):
    """Something that the command needs is missing, busy or broken. The message says what."""


def unforeseen(error: Exception) -> str:
    """Its class and its place. A foreign error's message may quote a secret."""
    frame = traceback.extract_tb(error.__traceback__)[-1]
    place = "/".join(Path(frame.filename).parts[-2:])
    return f"Unexpected {type(error).__name__} at {place}:{frame.lineno}. Check the settings."
