"""What a command's function is given, and what it gives back."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field

from thinkmate_core.domain.chat.chat import Chat, Question
from thinkmate_core.domain.commands import command_names
from thinkmate_core.domain.memory.profile import Profile
from thinkmate_core.domain.messages.outgoing import Button, button
from thinkmate_core.domain.messages.updates import Command
from thinkmate_core.domain.values import after, digest, normalised
from thinkmate_core.flows.services import Services
from thinkmate_core.store import profiles
from thinkmate_core.store.versioned import Held

QUESTION_SECS = 900
_ON, _OFF = ("on", "yes", "true", "enable", "1"), ("off", "no", "false", "disable", "0")


@dataclass(frozen=True)
class Answer:
    text: str
    buttons: list[list[Button]] = field(default_factory=list)
    replaces: bool = False
    """It takes the place of the message whose button was pressed."""


@dataclass(frozen=True)
class Call:
    """A command may run again after a crash, so each one is written to be safe to repeat."""

    services: Services
    chat: Held[Chat]
    command: Command

    @property
    def user_id(self) -> int:
        return self.command.sender_id

    @property
    def work_id(self) -> str:
        return _work_id(self.command)

    @property
    def word(self) -> str:
        return normalised(self.command.argument).strip(".!")

    @property
    def switch(self) -> bool | None:
        return True if self.word in _ON else False if self.word in _OFF else None

    def text(self, key: str, /, **values: object) -> str:
        return self.services.text(key, **values)

    def say(self, key: str, /, **values: object) -> Answer:
        return Answer(self.text(key, **values))

    def buttons(self, *specs: tuple[str, str, str]) -> list[Button]:
        """From (label, command, argument), leaving out those of disabled commands."""
        enabled = command_names(self.services.settings)
        return [
            button(label, key, self.user_id, arg) for label, key, arg in specs if key in enabled
        ]

    async def profile(self) -> Held[Profile]:
        return await profiles.load(self.services.store, self.user_id)

    async def ask(self, text: str, label: str, key: str, **about: object) -> Answer:
        """Ask for confirmation. Only the newest question's buttons work."""
        asked = {"token": self.work_id, "asked_at": self.services.clock.now()}
        question = Question.model_validate(asked | about)
        await self.chat.change(lambda chat: setattr(chat, "question", question))
        yes, no = (
            (label, key, f"yes {question.token}"),
            (self.text("cancel"), key, f"no {question.token}"),
        )
        return Answer(text, [self.buttons(yes, no)])

    async def confirmed(self) -> Question | Answer:
        """The question that this press says yes to, or else the answer to give."""
        choice, _, token = self.command.argument.partition(" ")

        def take(chat: Chat) -> Question | Answer:
            question, stamp = chat.question, self.command.stamp
            fresh = (
                question
                and question.token == token
                and after(question.asked_at, QUESTION_SECS) > self.services.clock.now()
            )
            if not question or not fresh or question.answered_by not in (None, stamp):
                return self.say("stale")
            question.answered_by = stamp
            # They saw the question, so its command need not run again if its worker has died.
            chat.commands = [other for other in chat.commands if _work_id(other) != token]
            if choice == "yes":
                return question
            chat.question = None
            return Answer(self.text("cancelled"), replaces=True)

        return await self.chat.change(take)


def _work_id(command: Command) -> str:
    return digest(command.chat_id, command.stamp)


Handler = Callable[[Call], Awaitable[Answer]]
