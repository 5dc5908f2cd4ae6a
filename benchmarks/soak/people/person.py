"""A person's script. The seed chooses its steps, and some of them follow what the bot answers."""

import time
from collections.abc import Callable
from functools import partial

from benchmarks.soak.journal import Blocked, Kind
from benchmarks.soak.people import files, importing
from benchmarks.soak.people.changing import Story
from benchmarks.soak.people.erasing import Erasing
from benchmarks.soak.people.world import WORDS, Steps, Voice, as_a_caption

SUPERGROUP = -1_000_000
# One person in so many. Each document costs a new Python process or two.
SHARES, SENDS_A_DOCUMENT, IMPORTS = 6, 7, 5

Step = Callable[[], Steps[None] | None]


class Person:
    def __init__(self, voice: Voice) -> None:
        self._voice, self._world, self._id = voice, voice.world, voice.id
        self._random = voice.random
        self._preferences: list[Kind] = ["call_me", "style"]

    def script(self, messages: int) -> Steps[None]:
        usual: dict[Step, float] = {
            self._talk: 66,
            self._burst: 15,
            self._edit: 4,
            self._album: 1,
            self._noise: 2,
            self._look_up: 3,
            partial(self._keep, "note"): 3,
            partial(self._keep, "reminder"): 2.5,
            self._be_reminded: 2.5,
            self._prefer: 1,
        }
        due = {step: self._random.randrange(messages - 6) for step in self._rare_steps()}
        if self._id % SHARES == 0:
            self._world.journal.sharing.add(self._id)
            self._world.app.request(self._id, "POST", "settings/sharing", on=True)
        while self._voice.count < messages or due:
            step = next((step for step, count in due.items() if count <= self._voice.count), None)
            step = step or self._random.choices(list(usual), list(usual.values()))[0]
            due.pop(step, None)
            yield from step() or ()
            yield False

    def _rare_steps(self) -> list[Step]:
        voice, imports = self._voice, self._id % IMPORTS == 0
        steps: list[Step] = [lambda: Erasing(voice, may_import=not imports).steps()]
        steps += self._random.sample([self._block, self._upgrade, self._talk], 1)
        steps += [partial(importing.import_an_export, voice)] * imports
        return steps + [partial(files.send_a_document, voice)] * (self._id % SENDS_A_DOCUMENT == 0)

    def _talk(self) -> None:
        voice = self._voice
        voice.post(voice.write(voice.place(), plants=self._random.random() < 0.25))

    def _burst(self) -> None:
        voice, place = self._voice, self._voice.place()
        voice.post(*(voice.write(place, plants=number == 0) for number in range(3)))

    def _look_up(self) -> None:
        """With words that every chat has, so that a tool which saw too far would find some."""
        voice, place = self._voice, self._voice.place()
        search = f"search keeps owns clause {self._random.choice(WORDS)}"
        request = self._random.choice(
            [search, search, "read 2020-01-01", "read missed", "list all"]
        )
        voice.did(f"asked{' a group' * bool(place)} to {request.split()[0]}")
        voice.post(voice.write(place, asking=f"please: {request};"))

    def _keep(self, kind: Kind, *, in_private: bool = False) -> Steps[None]:
        story = Story(self._voice, kind, None if in_private else self._voice.place())
        yield from story.make()
        yield from story.go_on()

    def _be_reminded(self) -> Steps[None]:
        return Story(self._voice, "reminder", self._voice.place()).come_soon()

    def _prefer(self) -> Steps[None] | None:
        """Each once, since the receipt of an Undo names only the setting."""
        return self._keep(self._preferences.pop(), in_private=True) if self._preferences else None

    def _edit(self) -> None:
        said, update = self._voice.write(self._voice.place())
        self._voice.post((said, update))
        said.text += " (corrected)"
        self._world.webhook.post(self._world.updates.edit(update, said.text))

    def _album(self) -> None:
        parts = [self._voice.write(None), self._voice.write(None)]
        for said, update in parts:
            photo = [{"file_id": said.tag, "file_unique_id": said.tag, "width": 9, "height": 9}]
            as_a_caption(update, photo=photo, media_group_id=f"a{parts[0][1]['update_id']}")
        self._voice.post(*parts)

    def _noise(self) -> None:
        """A channel's post, another bot's command, or an update of a kind that is yet to come."""
        said, update = self._voice.write(self._voice.groups[0])
        said.expects, message = "ignoring", update["message"]
        channel = {"id": -99, "type": "channel", "title": "News"}
        variants = [
            {"message": message | {"sender_chat": channel, "is_automatic_forward": True}},
            {"message": message | {"text": f"/reset@dice_bot {said.tag}", "entities": []}},
            {"some_future_kind": message},
        ]
        self._voice.post((said, {"update_id": update["update_id"]} | self._random.choice(variants)))

    def _block(self) -> None:
        world, since = self._world, time.time()
        world.telegram.blocked_by.add(self._id)
        self._voice.post(self._voice.write(None))
        time.sleep(self._random.uniform(0, 2))
        world.webhook.post(world.updates.membership(self._id, "member", "kicked"))
        world.telegram.blocked_by.remove(self._id)
        world.webhook.post(world.updates.membership(self._id, "kicked", "member"))
        world.journal.blocked.append(Blocked(self._id, since, time.time()))

    def _upgrade(self) -> None:
        world, group = self._world, self._voice.groups[0]
        old, new = group.id, group.id + SUPERGROUP
        asking = self._voice.write(group)
        if old in world.telegram.moved:
            self._voice.post(asking)
            return
        world.telegram.moved[old] = new
        self._voice.post(asking)
        time.sleep(1)
        world.webhook.post(
            world.updates.message(by=self._id, to=old, migrate_to_chat_id=new),
            world.updates.message(by=self._id, to=new, migrate_from_chat_id=old),
        )
        group.address = new
