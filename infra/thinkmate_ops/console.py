"""Running a flow for the operator, outside any Lambda function."""

import sys
from collections.abc import Callable, Coroutine, Iterator
from contextlib import closing, contextmanager
from typing import Any, Concatenate, ParamSpec, TypeVar

import click

from thinkmate_core.config import load_settings
from thinkmate_core.domain.occasion import Occasion
from thinkmate_core.errors import DatabaseFull
from thinkmate_core.flows.operating import setup, storage
from thinkmate_core.flows.services import Services
from thinkmate_core.runtime import Worker

P = ParamSpec("P")
R = TypeVar("R")

PATIENCE_SECS = 24 * 3600


class Console:
    """No job runs here. What a flow queues stays owed, and the next sweep finds it."""

    def __init__(self, worker: Worker) -> None:
        self._worker = worker
        self.settings = worker.settings

    def run(
        self,
        flow: Callable[Concatenate[Services, P], Coroutine[Any, Any, R]],
        *args: P.args,
        **kwargs: P.kwargs,
    ) -> R:
        return self._worker.run(flow(self._worker.services(PATIENCE_SECS), *args, **kwargs))

    def occasion(self) -> Occasion:
        return self._worker.services(PATIENCE_SECS).occasion()

    def create_indexes(self) -> None:
        self.run(storage.check_database)
        self.run(setup.prepare_database)

    def make_room(self) -> storage.Room:
        self.run(storage.check_database)
        return self.run(storage.make_room)

    def prepare_database(self) -> None:
        if still_full := self.make_room().still_full:
            raise DatabaseFull(still_full)
        self.run(setup.prepare_database)
        self.run(setup.backfill, _show_progress)


@contextmanager
def open_console() -> Iterator[Console]:
    with closing(Worker(load_settings())) as worker:
        yield Console(worker)


def _show_progress(collection: str, done: int, total: int) -> None:
    line = f"Bringing {collection} up to date: {done:,} of {total:,}"
    in_place = sys.stderr.isatty()
    click.echo(f"\r{line}" if in_place else line, nl=done == total or not in_place, err=True)
