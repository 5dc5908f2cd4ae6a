"""A note, a reminder or a preference is made, and then changed: in words, by button, in the app."""

import time
from collections.abc import Callable
from datetime import UTC, datetime, timedelta

from benchmarks.soak.answers import Json
from benchmarks.soak.journal import Ask, Kind, Sent, Thing, Told, marks
from benchmarks.soak.people.world import Group, Steps, Voice

MARK_OF = {"note": "n", "reminder": "r", "call_me": "p", "style": "p"}
SOON_MINUTES, LATER_MINUTES = 0.03, 30
FORWARDED = {"forward_origin": {"type": "hidden_user", "date": 1, "sender_user_name": "Kim"}}


class Story:
    """Each step waits for the last one's receipt, so that the receipts come in order."""

    def __init__(self, voice: Voice, kind: Kind, group: Group | None) -> None:
        self.thing = Thing(
            voice.mark(MARK_OF[kind]), kind, voice.id, voice.chat(group), time.time()
        )
        self.version: str | None = None
        """As they were last told."""
        self._voice, self._group = voice, group
        self._receipt: Sent | None = None
        self._undo_in_the_app: str | None = None
        self._seen: list[tuple[str, dict[str, str]]] = []
        voice.world.journal.things.append(self.thing)

    def make(self, minutes: float = LATER_MINUTES) -> Steps[None]:
        token, kind = self.thing.token, self.thing.kind
        if minutes == LATER_MINUTES and self._is_in_the_app():
            self._save()
        else:
            words = {"note": f"remember {token}", "reminder": f"remind {token} {minutes}"}
            yield from self._say(words.get(kind, f"prefer {token} {kind}"))

    def go_on(self) -> Steps[None]:
        roll, token, kind = self._voice.random.random, self.thing.token, self.thing.kind
        if self.version and roll() < 0.6:
            cancels = kind == "reminder" and roll() < 0.4
            if self._is_in_the_app():
                self._cancel() if cancels else self._save()
            else:
                words = {
                    "note": f"correct {token} owns {token} {self.version}",
                    "reminder": f"{'cancel' if cancels else 'move'} {token}",
                }
                yield from self._say(words.get(kind, f"prefer {token} {kind}"))
        if roll() < 0.6:
            yield from self._undo()

    def come_soon(self) -> Steps[None]:
        """A reminder that falls due while the faults last."""
        voice, token = self._voice, self.thing.token
        yield from self.make(SOON_MINUTES)
        came = self.version and (
            yield from self._sees(self.thing.at, lambda s: "Done" in s.buttons and token in s.fixed)
        )
        if came:
            label = voice.random.choice(["Done", "Snooze 10 min"])
            self.thing.asks.append(Ask(time.time(), "Done" if label == "Done" else "Snooze"))
            voice.press_twice(self._group, label, came)

    def listed(self) -> Json | None:
        """As the app shows it."""
        token, is_a_note = self.thing.token, self.thing.kind == "note"
        shown = self._request("GET", f"memories?q={token}" if is_a_note else "reminders") or {}
        rows = shown.get("items" if is_a_note else "reminders", [])
        return next((row for row in rows if f"{token} {self.version}" in row["text"]), None)

    def _say(self, request: str) -> Steps[None]:
        voice = self._voice
        said, update = voice.write(self._group, asking=f"please: {request};")
        oddity = voice.random.choices(["", "forward", "afterthought"], [5, 3, 2])[0]
        oddity = "" if self._group else oddity  # There a mention in a forward asks nothing.
        update["message"] |= FORWARDED if oddity == "forward" else {}
        self.thing.asks.append(Ask(time.time(), "words", said.tag))
        voice.did(f"asked{' a group' * bool(self._group)} to {request.split()[0]}")
        voice.post((said, update))
        if oddity == "afterthought":  # It overtakes the first draft.
            time.sleep(0.05)
            voice.post(voice.write(None))
        answer = yield from self._sees(
            said.posted_at, lambda s: said.tag in s.text or self.thing.token in s.fixed
        )
        voice.unsure |= bool(answer and not answer.text)
        if answer and "Confirm" in answer.buttons:
            # A reply to several requests has one button for them all.
            is_alone = set(marks(answer.fixed)) == {self.thing.token}
            wanted = is_alone and voice.random.random() < 0.85
            answer = (yield from self._press("Confirm", answer)) if wanted else None
        self._note(answer)

    def _undo(self) -> Steps[None]:
        if self._receipt and "Undo" in self._receipt.buttons:
            yield from self._press("Undo", self._receipt)
        elif self._undo_in_the_app:
            undone = self._change("POST", "reminders/undo", id=self._undo_in_the_app)
            for version in marks(undone["receipt"], "v") if undone else ():
                self._told(None if "Cancelled" in undone["receipt"] else version)

    def _press(self, label: str, under: Sent) -> Steps[Sent | None]:
        self.thing.asks.append(Ask(time.time(), "Undo" if label == "Undo" else "Confirm"))
        self._voice.press_twice(self._group, label, under)

        def is_its_receipt(sent: Sent) -> bool:
            about_it = self.thing.token in sent.fixed or sent.has("receipt_preference")
            return about_it and "Done" not in sent.buttons

        return (yield from self._sees(self.thing.asks[-1].at, is_its_receipt))

    def _note(self, receipt: Sent | None) -> None:
        lines = receipt.lines if receipt else []
        told = [line for key, line in lines if self.thing.token in line and "failed" not in key]
        self._receipt, self._undo_in_the_app = receipt if told else None, None
        stands = told and "Cancelled" not in told[0]
        self.version = marks(told[0], "v")[-1] if stands else None

    def _is_in_the_app(self) -> bool:
        return not self._group and self._voice.random.random() < 0.4

    def _save(self) -> None:
        kind, version = self.thing.kind, self._voice.mark("v").replace("v", "v0")
        worded = f"{self.thing.token} {version}"
        if kind not in ("note", "reminder"):
            saved = self._change("POST", f"settings/{kind}", value=worded)
        elif self.version is None:
            at = f"{datetime.now(UTC) + timedelta(minutes=LATER_MINUTES):%Y-%m-%dT%H:%M}"
            saved = (
                self._change("POST", "memories", text=f"owns {worded}")
                if kind == "note"
                else self._change("POST", "reminders", text=worded, at=at, timezone="UTC")
            )
        elif kind == "note":
            saved = self._change("PATCH", f"memories/{self._id()}", text=f"owns {worded}")
        else:
            saved = self._change("POST", "reminders", id=self._id(), text=worded)
        if saved:
            self._told(version)

    def _cancel(self) -> None:
        if self._change("POST", "reminders/cancel", id=self._id()):
            self._told(None)

    def _id(self) -> str:
        """If it is not listed, the change is refused, and the checker says so."""
        return (self.listed() or {"id": "unlisted"})["id"]

    def _change(self, method: str, path: str, **body: object) -> Json | None:
        self.thing.asks.append(Ask(time.time(), "the app's Undo" if "undo" in path else "the app"))
        answer = self._request(method, path, **body)
        self.version, self._receipt, self._undo_in_the_app = None, None, (answer or {}).get("undo")
        return answer

    def _request(self, method: str, target: str, **body: object) -> Json | None:
        return self._voice.world.app.request(self._voice.id, method, target, **body)

    def _told(self, version: str | None) -> None:
        self.version = version
        self.thing.told_by_the_app.append(Told(time.time(), version))

    def _sees(self, since: float, wanted: Callable[[Sent], object]) -> Steps[Sent | None]:
        """A part that comes twice is no news."""
        sent = yield from self._voice.sees(
            self._group, since, lambda s: wanted(s) and (s.fixed, s.buttons) not in self._seen
        )
        self._seen += [(sent.fixed, sent.buttons)] if sent else []
        return sent
