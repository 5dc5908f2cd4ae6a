"""Years of one person's history: export, reset and import, also through a killed worker."""

import json
import random
import tempfile
import time
from collections.abc import Callable, Iterator
from datetime import timedelta
from pathlib import Path

from benchmarks.recall_scale import synthetic_texts
from benchmarks.speed.cold import PATIENCE_SECS, peak_of, posted, queued, start
from benchmarks.speed.desk import Desk, desk_on
from benchmarks.speed.figures import Figure, require
from tests.support.backups import turns_in
from tests.support.updates import ILKA, TOMAS

TURNS, TURNS_AN_ITEM = 100_000, 10
MOST_SECS, MOST_MB = 2, 100
DONE = {"/export": "That's everything", "/reset confirm": "Done."}


def history(uri: str) -> Iterator[Figure]:
    """Extra memory is a new process's peak, less that of the same work on 20 turns."""
    with desk_on(uri) as desk, tempfile.TemporaryDirectory() as name:
        small, large, out = (str(Path(name, f"{n}.json")) for n in ("small", "large", "out"))
        _write_past(desk, small, TOMAS, 20)
        said = _write_past(desk, large, ILKA, TURNS)
        yield _command(desk, "import", ["import", small], ["import", large])
        require(desk.archive() == said, "importing every turn")
        ours = [["export", str(person), "-o", out] for person in (TOMAS, ILKA)]
        yield _command(desk, "export", *ours)
        require(turns_in(Path(out).read_bytes()) == said, "exporting every turn")

        desk.say("/help")  # A warm instance, as the sweep keeps one.
        for words in ("Will", said[0].split()[1]):
            began = time.perf_counter()
            [answer] = desk.say(f"/forget {words}")
            seconds = time.perf_counter() - began
            yield Figure(
                f"Seconds to answer `/forget {words}`", seconds, None, answer.splitlines()[-1]
            )
        usual = peak_of(desk, "webhook", [posted(desk, "/reset confirm", by=TOMAS)])
        yield from _asked(desk, "/export", said, usual)

        def on_the_second_file() -> bool:
            task = desk.chat()["handover_task"]
            return bool(task.get("sent") and task.get("attempts"))

        yield from _asked(desk, "/export", said, usual, kill_when=on_the_second_file)
        yield from _asked(desk, "/reset confirm", said, usual)

        parts = [Path(name, f"part{n}.json") for n, _ in enumerate(_last_backup(desk))]
        for path, data in zip(parts, _last_backup(desk), strict=True):
            path.write_bytes(data)
        peak_of(desk, "thinkmate", ["import", *map(str, parts)])
        require(desk.archive() == said, "restoring what the reset sent")

        def half_erased() -> bool:
            return desk.db.archived_turns.estimated_document_count() < TURNS / 2

        yield from _asked(desk, "/reset confirm", said, usual, kill_when=half_erased)


def _write_past(desk: Desk, path: str, user_id: int, turns: int) -> list[str]:
    """Messages of about 100 characters, answers of about 400, and an archived item for ten."""
    lines, now = synthetic_texts(turns + 4, random.Random(1)), desk.clock.now()
    texts = [" ".join(lines[n : n + (4 if n % 2 else 1)]) for n in range(turns)]
    times = [(now - timedelta(minutes=20 * (turns - n))).isoformat() for n in range(turns)]
    past = [
        {"message_id": f"m{n}", "content": text, "created_at": times[n], "learned": True}
        | ({"role": "assistant", "answers": [f"m{n - 1}"]} if n % 2 else {"role": "user"})
        for n, text in enumerate(texts)
    ]
    facts = [
        {
            "id": f"f{n}",
            "content": texts[n],
            "source_message_ids": [f"m{n}"],
            "kind": "fact",
        }
        for n in range(0, turns, TURNS_AN_ITEM)
    ]
    backup = {
        "user_id": user_id,
        "exported_at": now.isoformat(),
        "user_profiles": {"_id": user_id, "facts": facts[-20:]},
        "archived_turns": past,
        "archived_items": [
            {"item": fact, "reason": "shed", "retired_at": now.isoformat()} for fact in facts[:-20]
        ],
    }
    Path(path).write_text(json.dumps(backup))
    return texts


def _command(desk: Desk, name: str, small: list[str], large: list[str]) -> Figure:
    usual, began = peak_of(desk, "thinkmate", small), time.perf_counter()
    peak, megabytes = peak_of(desk, "thinkmate", large), Path(large[-1]).stat().st_size / 1e6
    detail = f"{peak:.0f} MB in all; {megabytes:.0f} MB in {time.perf_counter() - began:.0f} s"
    return Figure(f"Extra MB for `thinkmate {name}`", round(peak - usual), MOST_MB, detail)


def _asked(
    desk: Desk,
    command: str,
    said: list[str],
    usual_mb: float,
    kill_when: Callable[[], bool] | None = None,
) -> Iterator[Figure]:
    desk.telegram.accepted.clear()
    began = time.perf_counter()
    desk.send(command)
    answered, peak = time.perf_counter() - began, usual_mb
    require(len(desk.telegram.texts(ILKA)) == 1, f"answering {command}")
    if kill_when:
        # More jobs than there are files: one that finds nothing due does nothing.
        with start(desk, "webhook", [queued("handover", ILKA)] * 10) as doomed:
            _wait_until(kill_when)
            doomed.kill()
        desk.take_jobs()
        require(desk.chat().get("handover_lease"), "killing a worker at work")
        time.sleep(desk.clock.until(desk.chat()["handover_due_at"]))
        desk.sweep()
    while jobs := desk.take_jobs():
        peak = max(peak, peak_of(desk, "webhook", [queued(job.kind, job.id) for job in jobs]))
    seconds, files = time.perf_counter() - began, _last_backup(desk)

    require(desk.telegram.texts(ILKA)[-1].startswith(DONE[command]), f"finishing {command}")
    require(turns_in(*files) == said, "sending every turn")
    require(max(map(len, files)) < 50e6, "keeping within Telegram's size")
    if command != "/export":
        left = desk.archive() or desk.retired() or desk.facts() or desk.buffer()
        require(not left, "erasing everything")
    what = f"`{command}`" + (", with its worker killed" if kill_when else "")
    sizes = " and ".join(f"{len(file) / 1e6:.0f}" for file in files)
    yield Figure(f"Seconds to answer {what}", answered, MOST_SECS)
    yield Figure(f"Seconds to complete {what}", round(seconds), None, f"files of {sizes} MB")
    yield Figure(f"Extra MB for {what}", round(peak - usual_mb), MOST_MB, f"{peak:.0f} MB in all")


def _last_backup(desk: Desk) -> list[bytes]:
    return [call.params["file"] for call in desk.telegram.calls("sendDocument", ILKA)]


def _wait_until(is_so: Callable[[], bool]) -> None:
    give_up_at = time.monotonic() + PATIENCE_SECS
    while not is_so():
        require(time.monotonic() < give_up_at, "reaching the moment to kill")
        time.sleep(0.1)
