"""The conversation as it is shown, whether someone types it or a pipe feeds it."""

import shutil
import sys
import textwrap
import threading
from collections.abc import Iterator

import click
import regex

try:
    from readline import get_line_buffer  # Importing it also gives `input` line editing.
except ImportError:  # Some Pythons are built without it.
    get_line_buffer = str

CLEAR_LINE = "\r\x1b[K"
UP = "\x1b[A"
# So that wide characters cannot take more rows than were counted.
NO_WRAP, WRAP = "\x1b[?7l", "\x1b[?7h"
PROMPT = "> "


class Screen:
    def __init__(self, *, on_stderr: bool = False) -> None:
        self.interactive = not on_stderr and sys.stdin.isatty() and sys.stdout.isatty()
        self._on_stderr = on_stderr
        self._lock = threading.Lock()
        self._prompting = False
        self._rows_above = 0

    def lines(self) -> Iterator[str]:
        """What the person enters, until the input ends."""
        while (line := self._read()) is not None:
            if line := line.strip():
                if not self.interactive:
                    self._write(PROMPT + line)  # So that the output reads as a transcript.
                yield line

    def say(self, speaker: str, text: str) -> None:
        self._write(f"{click.style(speaker + ':', fg='cyan', bold=True)} {_printable(text)}")

    def note(self, text: str) -> None:
        self._write(click.style(f"  {_printable(text)}", dim=True))

    def status(self, text: str) -> None:
        """Passing lines, which the next output replaces."""
        columns, rows = shutil.get_terminal_size()
        wrapped = [
            textwrap.wrap(line, max(columns - 3, 1)) or [""]
            for line in _printable(text).split("\n")
        ]
        lines = [f"  {line}" for lines in wrapped for line in lines][-max(rows - 2, 1) :]
        with self._lock:
            if self.interactive and not self._prompting:
                shown = click.style("\n".join(lines), dim=True)
                click.echo(self._erasing() + NO_WRAP + shown + WRAP, nl=False)
                self._rows_above = len(lines) - 1

    def clear_status(self) -> None:
        if self.interactive:
            click.echo(self._erasing(), nl=False)

    def _erasing(self) -> str:
        rows, self._rows_above = self._rows_above, 0
        return CLEAR_LINE + (UP + CLEAR_LINE) * rows

    def _read(self) -> str | None:
        self.clear_status()
        self._prompting = True
        try:
            if self.interactive:
                return input(PROMPT)
            return sys.stdin.buffer.readline().decode("utf-8-sig", errors="replace") or None
        except EOFError:
            click.echo()
            return None
        finally:
            self._prompting = False

    def _write(self, line: str) -> None:
        """A reminder may arrive in the middle of typing, so the prompt is put back after it."""
        with self._lock:
            click.echo(self._erasing() + line if self.interactive else line, err=self._on_stderr)
            if self.interactive and self._prompting:
                typed = get_line_buffer()
                click.echo(PROMPT + ("" if typed.endswith("\n") else typed), nl=False)


def _printable(text: str) -> str:
    """A model's text must not be able to drive the terminal."""
    return regex.sub(r"[^\P{Cc}\n\t]", "", text)
