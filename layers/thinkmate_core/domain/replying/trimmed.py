"""What a chat keeps of a prompt that had to be cut down, so that the next one goes through."""

from datetime import timedelta
from typing import NamedTuple

from thinkmate_core.domain.chat.buffer import close_topic
from thinkmate_core.domain.chat.chat import Chat
from thinkmate_core.domain.chat.replies import PromptLimit
from thinkmate_core.domain.occasion import Occasion

# The server's limit may be raised under the same name.
LIMIT_KEPT_FOR = timedelta(days=7)


class Trimmed(NamedTuple):
    chars: int | None = None
    """The size that worked, after a larger one did not fit."""
    history_refused: bool = False

    def note(self, chat: Chat, topic_id: int | None, at: Occasion) -> None:
        if self.chars:
            model, until = at.settings.llm_model, at.now + LIMIT_KEPT_FOR
            chat.replies.prompt_limit = PromptLimit(model=model, chars=self.chars, until=until)
        if self.history_refused:
            close_topic(chat, topic_id)
