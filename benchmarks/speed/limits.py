"""Input past each stated limit, in a process that may not take much memory or time."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from resource import RLIMIT_CPU, RLIMIT_DATA, setrlimit

from benchmarks.speed.cold import INSTANCE, posted
from benchmarks.speed.desk import Desk, desk_on
from benchmarks.speed.figures import Figure, require
from tests.support.bot import SECRET
from thinkmate_core.domain.chat.limits import flood_limit
from thinkmate_ops.events import Event, http_event

MOST_MEGABYTES, MOST_SECS = 512, 20
LARGEST_LAMBDA_BODY, FLOOD, HUGE_FILE = 6 * 2**20, 500, 4 * 2**30


def limits(uri: str) -> Iterator[Figure]:
    """Each figure is a whole process's life, start-up included."""
    with desk_on(uri) as desk, tempfile.TemporaryDirectory() as folder:
        padded = json.dumps(desk.updates.message("x" * LARGEST_LAMBDA_BODY))
        yield _post(desk, "a 6 MB body", [http_event(padded, SECRET)], "past the size limit")
        deep = [http_event("[" * 10**6, SECRET)]
        yield _post(desk, "a body nested a million deep", deep, "nested more than")
        require(not desk.chat(), "storing nothing of either")

        flood = [posted(desk, f"message {number}") for number in range(FLOOD)]
        figure = _post(desk, f"a flood of {FLOOD} messages", flood, "")
        kept, notices = len(desk.buffer()), len(desk.chat()["outbox"])
        require((kept, notices) == (flood_limit(desk.settings), 1), "one notice of the flood")
        yield figure._replace(detail=f"{kept} kept, {notices} notice")

        file = Path(folder, "backup.json")
        file.write_text("[" * 10**7)
        yield _import(desk, "a backup nested ten million deep", file, "nested more than")
        os.truncate(file, HUGE_FILE)
        yield _import(desk, "a 4 GB backup", file, "larger than 1 GB")


def _post(desk: Desk, what: str, events: Sequence[Event], cause: str) -> Figure:
    return _capped(desk, what, [*INSTANCE, "webhook"], json.dumps(events), 0, cause)


def _import(desk: Desk, what: str, file: Path, cause: str) -> Figure:
    command = [str(Path(sys.executable).with_name("thinkmate")), "import", str(file)]
    return _capped(desk, what, command, "", 1, cause)


def _capped(
    desk: Desk, what: str, command: Sequence[str], stdin: str, status: int, cause: str
) -> Figure:
    def cap() -> None:
        setrlimit(RLIMIT_DATA, (MOST_MEGABYTES * 2**20,) * 2)
        setrlimit(RLIMIT_CPU, (MOST_SECS,) * 2)

    began = time.perf_counter()
    finished = subprocess.run(
        command,
        input=stdin,
        env=os.environ | desk.env,
        cwd=Path(__file__).parent,  # Away from the developer's .env.
        preexec_fn=cap,
        capture_output=True,
        text=True,
    )
    seconds = time.perf_counter() - began
    said = finished.stdout + finished.stderr
    require(finished.returncode == status and cause in said, f"refusing {what}: {said[-500:]}")
    return Figure(f"Seconds to refuse {what}, in {MOST_MEGABYTES} MB", seconds, MOST_SECS, cause)
