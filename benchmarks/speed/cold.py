"""Fresh processes: how long the first update takes, and how much memory a function needs."""

import compileall
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

import thinkmate_core
import thinkmate_functions
from benchmarks.speed.desk import FACTS, Desk, desk_on
from benchmarks.speed.figures import Figure, require
from tests.support.bot import SECRET
from tests.support.updates import GROUP, ILKA
from thinkmate_core.domain.jobs import Job
from thinkmate_ops.events import Event, http_event, sqs_event

RUNS, ROUNDS, PATIENCE_SECS = 5, 5, 900
INSTANCE = [sys.executable, "-P", str(Path(__file__).with_name("instance.py").resolve())]
PACKAGES = (
    "aiogram, pymongo, motor.motor_asyncio, pydantic, openai, mangum, aws_lambda_powertools, boto3"
)


def cold_start(uri: str) -> Iterator[Figure]:
    """From starting Python to a stored and queued message, against only importing the packages."""
    for package in (thinkmate_core, thinkmate_functions):  # As the layer's build does.
        compileall.compile_dir(package.__path__[0], quiet=1)
    bare_import = [sys.executable, "-c", f"import os, {PACKAGES}; os._exit(0)"]
    ours, bare = [], []
    with desk_on(uri) as desk:
        for _ in range(RUNS):
            began = time.perf_counter()
            peak_of(desk, "webhook", [posted(desk, "hello")])
            between = time.perf_counter()
            subprocess.run(bare_import, check=True, timeout=PATIENCE_SECS)
            ours.append(between - began)
            bare.append(time.perf_counter() - between)
        require(len(desk.buffer()) == len(desk.take_jobs()) == RUNS, "storing and queueing")
    step, imports = statistics.median(ours), statistics.median(bare)
    measure = "Cold start of the HTTP step, over a bare import of the run-time packages"
    yield Figure(measure, step / imports, 0.8, f"{step:.2f} s against {imports:.2f} s")


def memory(uri: str) -> Iterator[Figure]:
    with desk_on(uri) as desk:
        questions = desk.give_a_past(ILKA, turns=2000)
        events = [{"sweep": True}, posted(desk, "/profile")]
        for question, fact in zip(questions[:ROUNDS], FACTS, strict=False):
            events += [posted(desk, f"{question} fact: Once {fact}"), queued("reply", ILKA)]
        events += [posted(desk, "@mate_bot hello", to=GROUP), queued("reply", GROUP)]
        peak = peak_of(desk, "webhook", [*events, posted(desk, "/new")])
        require(len(desk.telegram.texts()) == ROUNDS + 3, "every answer")
        detail = f"a sweep, 2 commands and {ROUNDS + 1} replies, on 2000 archived turns"
        yield Figure("Peak memory of the webhook function, MB", round(peak), 300, detail)

        peak = peak_of(desk, "maintenance", [queued("extract", ILKA), queued("consolidate", ILKA)])
        require(len(desk.facts()) > len(FACTS), "an extraction")
        require(desk.profile()["profile_summary"], "a consolidation")
        detail = "an extraction and a consolidation"
        yield Figure("Peak memory of the maintenance function, MB", round(peak), 150, detail)


def start(desk: Desk, function: str, events: Sequence[Event | str]) -> "subprocess.Popen[str]":
    with tempfile.TemporaryFile("w+") as file:
        json.dump(events, file)
        file.seek(0)
        return subprocess.Popen(
            [*INSTANCE, function],
            stdin=file,
            env=os.environ | desk.env,
            cwd=Path(__file__).parent,  # Away from the developer's .env.
            stdout=subprocess.PIPE,
            text=True,
        )


def peak_of(desk: Desk, function: str, events: Sequence[Event | str]) -> float:
    with start(desk, function, events) as instance:
        try:
            printed, _ = instance.communicate(timeout=PATIENCE_SECS)
        finally:
            instance.kill()
    require(instance.returncode == 0, f"running {function}")
    return float(printed.splitlines()[-1])


def posted(desk: Desk, text: str, **fields: int) -> Event:
    return http_event(json.dumps(desk.updates.message(text, **fields)), SECRET)


def queued(kind: str, chat_id: int) -> Event:
    return sqs_event([Job(kind=kind, id=chat_id).model_dump_json()])
