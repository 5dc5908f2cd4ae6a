"""Forgetting something, or resetting, just as a worker has it in hand.

A person erases once, and so does a group, so that each fixed text answers one request.
"""

import math
import time
from collections.abc import Callable, Collection
from functools import partial

from benchmarks.soak.journal import Erased, Sent, marks
from benchmarks.soak.people import files, importing
from benchmarks.soak.people.changing import Story
from benchmarks.soak.people.world import Group, Steps, Voice

ANSWER_SECS, AMBUSH_SECS = 90, 8

Press = Callable[[], float]
"""It returns when they were told that it was done."""


class Erasing:
    def __init__(self, voice: Voice, *, may_import: bool) -> None:
        self._voice, self._world = voice, voice.world
        self._may_import = may_import
        # A request that is still unanswered would be batched with what is to go, and go with it.
        self._resets = voice.random.random() < 0.2 or voice.kept_waiting
        self._going: set[str] = set()
        self._along: set[str] = set()

    def steps(self) -> Steps[None]:
        ways = {self._a_fact: 12, self._a_note: 5, self._a_document: 1}
        ways |= {self._an_imported_fact: 2} if self._may_import else {}
        return self._voice.random.choices(list(ways), list(ways.values()))[0]()

    def _a_fact(self) -> Steps[None]:
        voice, place = self._voice, self._voice.place()
        said, update = voice.write(place, plants=True)
        voice.post((said, update))
        self._going |= {said.tag, said.fact}
        in_words = voice.random.random() < 0.3
        if in_words and not place:  # Or the request would be answered with it, and not find it.
            yield from voice.sees(None, said.posted_at, lambda sent: said.tag in sent.text)
        press = (yield from self._in_words(said.fact)) if in_words else self._typed(said.fact)
        kind = voice.random.choice(["extraction", "reply", *(["tidying"] * (1 if place else 3))])
        self._during(kind, said.fact, partial(self._fill_the_buffer, place), press)

    def _a_note(self) -> Steps[None]:
        voice, place = self._voice, self._voice.place()
        story = Story(voice, "note", place)
        yield from story.make()
        token = story.thing.token
        self._going.add(token)
        self._resets |= not story.version
        if place and not place.has_forgotten:
            place.has_forgotten = True
            press = yield from self._in_words(token, place)
        elif place or self._resets or not (listed := story.listed()):
            press = yield from self._in_words(token)
        else:
            press = partial(self._in_the_app, "memories/forget", ids=[listed["id"]])
        self._during("reply", token, partial(self._fill_the_buffer, place), press)

    def _a_document(self) -> Steps[None]:
        """While the maintenance function is fetching it."""
        voice = self._voice
        token, data, paragraphs = files.document(voice, long=True)
        with self._world.saboteur.ambush("second download", token) as sprung:
            file = files.send(voice, voice.place(), token, data, paragraphs)
            self._going |= {token, file.message.tag}
            sprung.wait(AMBUSH_SECS)
            self._resets |= not self._world.telegram.wait_for(
                file.message.chat, 0, lambda s: s.has("document_reading") and token in s.fixed, 1
            )
            self._erase(self._typed(token))
        yield False

    def _an_imported_fact(self) -> Steps[None]:
        voice = self._voice
        export, agree = yield from importing.offer_an_export(voice)
        self._going.add(fact := export.facts[0])
        with self._world.saboteur.ambush("extraction", fact) as sprung:
            if agree:
                agree()
            self._resets |= not (agree and sprung.wait(AMBUSH_SECS))
            self._erase(self._typed(fact))

    def _during(self, kind: str, mark: str, provoke: Callable[[], None], press: Press) -> None:
        with self._world.saboteur.ambush(kind, mark) as sprung:
            provoke()
            sprung.wait(AMBUSH_SECS)
            self._erase(press)

    def _fill_the_buffer(self, place: Group | None) -> None:
        """With a search, whose results may hold what is about to go."""
        voice = self._voice
        search = voice.write(place, words=35, asking="please: search keeps owns;")
        voice.post(*(voice.write(place, words=35) for _ in range(4)), search)

    def _erase(self, press: Press) -> None:
        pressed_at, going = time.time(), None if self._resets else frozenset(self._going)
        self._voice.did("reset" if self._resets else "forgot something")
        erased = Erased(self._voice.id, going, pressed_at, press(), frozenset(self._along))
        self._world.journal.erased.append(erased)

    def _in_words(self, words: str, group: Group | None = None) -> Steps[Press]:
        voice = self._voice
        self._resets |= voice.kept_waiting
        if not self._resets:
            said, update = voice.write(group, asking=f"please: forget {words};")
            voice.did(f"asked{' a group' * bool(group)} to forget")
            voice.post((said, update))
            offer = yield from voice.sees(group, said.posted_at, lambda s: said.tag in s.text)
            if offer and offer.has("forget_confirm"):
                self._going.add(said.tag)
                self._along.update(marks(offer.text, "m"))
                return partial(self._confirm, group, offer, "forgotten")
            # Its offer may yet come, and would put the button of a typed reset out of date.
            self._resets = True
            return self._reset_in_the_app
        return self._typed(words)

    def _typed(self, words: str) -> Press:
        voice = self._voice
        if self._resets and voice.random.random() < 0.3:
            return self._reset_in_the_app
        command, question, done = (
            ("/reset", "reset_confirm", "reset_done")
            if self._resets
            else (f"/forget {words}", "forget_confirm", "forgotten")
        )
        self._world.webhook.post(self._world.updates.message(command, by=voice.id))
        offer = self._answer(None, question)
        return partial(self._confirm, None, offer, done) if offer else lambda: math.inf

    def _confirm(self, group: Group | None, offer: Sent, done: str) -> float:
        self._voice.press_twice(group, next(iter(offer.buttons)), offer)
        return answer.at if (answer := self._answer(group, done)) else math.inf

    def _reset_in_the_app(self) -> float:
        self._in_the_app("reset", confirm=True)
        return answer.at if (answer := self._answer(None, "reset_done")) else math.inf

    def _in_the_app(self, path: str, **body: Collection[str] | bool) -> float:
        if not self._world.app.request(self._voice.id, "POST", path, **body):
            self._world.journal.unacknowledged.append(f"POST {path} of {self._voice.id}")
        return time.time()

    def _answer(self, group: Group | None, key: str) -> Sent | None:
        chat = self._voice.chat(group)
        self._world.journal.commands.append((chat, key))
        return self._world.telegram.wait_for(chat, 0, lambda sent: sent.has(key), ANSWER_SECS)
