"""Importing an export, which is sent in the chat or uploaded in the app."""

import time
from collections.abc import Callable
from functools import partial

from benchmarks.soak.answers import Json
from benchmarks.soak.journal import Export
from benchmarks.soak.people import files
from benchmarks.soak.people.world import Steps, Voice
from tests.support.imports import chatgpt
from tests.support.uploads import post_form

IMPORTED_DAYS = 4
LOOK_EVERY_SECS, READING_SECS = 1, 90

Agree = Callable[[], None]


def import_an_export(voice: Voice) -> Steps[None]:
    _, agree = yield from offer_an_export(voice)
    if agree:
        agree()


def offer_an_export(voice: Voice) -> Steps[tuple[Export, Agree | None]]:
    """With the way to agree to it, if its question came."""
    facts = [voice.mark("f") for _ in range(IMPORTED_DAYS)]
    data = chatgpt({f"2024-03-{day:02}": f"fact: keeps {f}" for day, f in enumerate(facts, 1)})
    voice.world.journal.exports.append(export := Export(voice.id, facts, time.time()))
    bring = _upload if voice.random.random() < 0.5 else _send
    press = yield from bring(voice, export, data)

    def agree() -> None:
        export.agreed_at = time.time()
        press()

    return export, press and agree


def _send(voice: Voice, export: Export, data: bytes) -> Steps[Agree | None]:
    voice.did("sent an export")
    export.file = files.send(voice, None, voice.mark("t"), data)
    export.file.message.expects = "keeping"
    offer = yield from voice.sees(None, export.at, lambda sent: "Import" in sent.buttons)
    return offer and partial(voice.press_twice, None, "Import", offer)


def _upload(voice: Voice, export: Export, data: bytes) -> Steps[Agree | None]:
    voice.did("uploaded an export")
    if not (ticket := _insist(voice, "POST", "uploads", size=len(data))):
        return None
    post_form(ticket["url"], ticket["fields"], data)
    _insist(voice, "POST", f"uploads/{ticket['id']}")
    stage = "reading"
    while stage == "reading" and time.time() < export.at + READING_SECS:
        next_look = time.time() + LOOK_EVERY_SECS
        while time.time() < next_look:
            yield True
        stage = (_insist(voice, "GET", "imports").get("current") or {}).get("stage")
    if stage != "offered":
        voice.world.journal.unacknowledged.append(f"the upload of {voice.id}, which is {stage}")
        return None
    return partial(_insist, voice, "POST", f"imports/{ticket['id']}")


def _insist(voice: Voice, method: str, path: str, **body: object) -> Json:
    """Nothing in this run gives the app cause to refuse."""
    answer = voice.world.app.request(voice.id, method, path, **body)
    if answer is None:
        voice.world.journal.unacknowledged.append(f"{method} {path} of {voice.id}")
    return answer or {}
