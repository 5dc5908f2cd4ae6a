"""The people. Each follows a script that depends only on the seed."""

import itertools
import math
import random
import time
from collections.abc import Iterator
from dataclasses import dataclass

from benchmarks.soak.answers import Json
from benchmarks.soak.journal import Blocked, Erased, Journal, Said, Sent
from benchmarks.soak.model import THORN, Model
from benchmarks.soak.telegram import TOPICS, Telegram
from benchmarks.soak.webhook import Webhook
from tests.support.telegram import BOT
from tests.support.updates import Updates

ANSWER_SECS, AMBUSH_SECS = 90, 8
SUPERGROUP = -1_000_000
WORDS = "rain tea hills music bread river train garden chess winter market lamp boat film".split()  # noqa: SIM905


@dataclass
class Group:
    id: int
    address: int
    topics: tuple[int | None, ...]

    @classmethod
    def numbered(cls, number: int) -> "Group":
        return cls(-number, -number, (None, *TOPICS) if number % 3 == 0 else (None,))


@dataclass(frozen=True)
class World:
    journal: Journal
    updates: Updates
    webhook: Webhook
    telegram: Telegram
    model: Model


class Person:
    def __init__(self, world: World, seed: int, user_id: int, groups: list[Group]) -> None:
        self._world, self._id = world, user_id
        self._random = random.Random(f"{seed} {user_id}")
        self._groups = self._random.sample(groups, 2)
        self._marks = itertools.count(user_id * 10_000)
        self._count = 0

    def script(self, messages: int) -> Iterator[None]:
        """Yields between steps. A person erases once, so each fixed text answers one command."""
        usual = {
            self._talk: 73,
            self._ask: 5,
            self._burst: 15,
            self._edit: 4,
            self._album: 1,
            self._noise: 2,
        }
        rare = [self._erase, *self._random.sample([self._block, self._upgrade, self._talk], 1)]
        due = {step: self._random.randrange(messages - 6) for step in rare}
        while self._count < messages or due:
            step = next((step for step, count in due.items() if count <= self._count), None)
            due.pop(step, None)
            (step or self._random.choices(list(usual), list(usual.values()))[0])()
            yield

    def _talk(self) -> None:
        self._post(self._write(self._place(), plants=self._random.random() < 0.25))

    def _ask(self) -> None:
        """For a reminder, which takes a tool."""
        said, update = self._write(None)
        said.reminder = f"r{next(self._marks)}q"
        update["message"]["text"] = said.text = f"{said.text} remind: {said.reminder}"
        self._post((said, update))

    def _burst(self) -> None:
        place = self._place()
        self._post(*(self._write(place, plants=number == 0) for number in range(3)))

    def _edit(self) -> None:
        said, update = self._write(self._place())
        self._post((said, update))
        said.text += " (corrected)"
        self._world.webhook.post(self._world.updates.edit(update, said.text))

    def _album(self) -> None:
        parts = [self._write(None), self._write(None)]
        for said, update in parts:
            photo = [{"file_id": said.tag, "file_unique_id": said.tag, "width": 9, "height": 9}]
            album = {"photo": photo, "media_group_id": f"a{parts[0][1]['update_id']}"}
            update["message"] |= album | {"caption": update["message"].pop("text")}
        self._post(*parts)

    def _noise(self) -> None:
        """A channel's post, another bot's command, or an update of a kind that is yet to come."""
        said, update = self._write(self._groups[0])
        said.expects, message = "ignoring", update["message"]
        channel = {"id": -99, "type": "channel", "title": "News"}
        variants = [
            {"message": message | {"sender_chat": channel, "is_automatic_forward": True}},
            {"message": message | {"text": f"/reset@dice_bot {said.tag}", "entities": []}},
            {"some_future_kind": message},
        ]
        self._post((said, {"update_id": update["update_id"]} | self._random.choice(variants)))

    def _block(self) -> None:
        world, since = self._world, time.time()
        world.telegram.blocked_by.add(self._id)
        self._post(self._write(None))
        time.sleep(self._random.uniform(0, 2))
        world.webhook.post(world.updates.membership(self._id, "member", "kicked"))
        world.telegram.blocked_by.remove(self._id)
        world.webhook.post(world.updates.membership(self._id, "kicked", "member"))
        world.journal.blocked.append(Blocked(self._id, since, time.time()))

    def _upgrade(self) -> None:
        world, group = self._world, self._groups[0]
        old, new = group.id, group.id + SUPERGROUP
        asking = self._write(group)
        if old in world.telegram.moved:
            self._post(asking)
            return
        world.telegram.moved[old] = new
        self._post(asking)
        time.sleep(1)
        world.webhook.post(
            world.updates.message(by=self._id, to=old, migrate_to_chat_id=new),
            world.updates.message(by=self._id, to=new, migrate_from_chat_id=old),
        )
        group.address = new

    def _erase(self) -> None:
        """Forget a fact, or reset, just as the model is working on it."""
        world, place = self._world, self._place()
        said, update = self._write(place, plants=True)
        self._post((said, update))
        fact = said.fact if self._random.random() < 0.8 else None
        kind = self._random.choice(["extraction", "reply", *(["tidying"] * (1 if place else 3))])
        command, question, done = (
            (f"/forget {fact}", "forget_confirm", "forgotten")
            if fact
            else ("/reset", "reset_confirm", "reset_done")
        )
        asked = self._command(world.updates.message(command, by=self._id), question)
        if asked is None:
            return
        with world.model.ambush(kind, said.fact) as sprung:
            self._post(*(self._write(place, words=35) for _ in range(5)))  # Fills the buffer.
            sprung.wait(AMBUSH_SECS)
            pressed_at, yes = time.time(), next(iter(asked.buttons.values()))
            answer = self._command(world.updates.press(yes, by=self._id), done)
        confirmed_at = answer.at if answer else math.inf
        world.journal.erased.append(Erased(self._id, fact, pressed_at, confirmed_at))

    def _command(self, update: Json, answer_key: str) -> Sent | None:
        self._world.journal.commands.append((self._id, answer_key))
        self._world.webhook.post(update)
        return self._world.telegram.wait_for(self._id, answer_key, ANSWER_SECS)

    def _place(self) -> Group | None:
        return self._random.choice(self._groups) if self._random.random() < 0.5 else None

    def _write(
        self, group: Group | None, *, plants: bool = False, words: int = 5
    ) -> tuple[Said, Json]:
        roll, tag = self._random.random, f"m{next(self._marks)}q"
        text = " ".join([tag, *self._random.choices(WORDS, k=words)])
        said = Said(tag, text, self._id, self._id, None, "answer")
        if group:
            said.chat, said.topic = group.id, self._random.choice(group.topics)
            said.expects = "answer" if roll() < 0.25 and words < 10 else "keeping"
            said.text += f" @{BOT['username']}" if said.expects == "answer" else ""
        if plants:
            shared = group and roll() < 0.3
            said.fact, said.fact_owner = f"f{next(self._marks)}q", said.chat if shared else self._id
            said.text += f" {'our ' if shared else ''}fact: keeps {said.fact}"
        elif roll() < 0.002:
            said.text += f" {THORN}"
        # Outside a topic, a thread id names a chain of replies, and a send to it is refused.
        thread = {"message_thread_id": said.topic or 40, "is_topic_message": bool(said.topic)}
        where = {"to": group.address, **thread} if group else {}
        # Everyone has the same name, so only ids tell them apart.
        return said, self._world.updates.message(said.text, by=self._id, name="Sam", **where)

    def _post(self, *messages: tuple[Said, Json]) -> None:
        self._world.webhook.post(*(update for _, update in messages))
        for said, _ in messages:
            said.at = time.time()
            self._world.journal.said.append(said)
        self._count += len(messages)
