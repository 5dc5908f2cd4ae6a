"""Telling a new kind of message from an event in the chat, which nobody expects answered."""

import re

from thinkmate_core.bot import wire

# Members that say something about a message, and are not what was sent.
_ABOUT = re.compile(r"forward_\w+|\w+_(?:user|chat|bot|options|markup|topic|info|entities)")
# Most events are named for what happened, so later ones will match too.
_EVENT = re.compile(
    r"\w+_(?:[a-z]+ed|left|set|sent|done|paid|(?:un)?hidden|payment|data)"
    r"|(?:new|left)_chat_\w+|pinned_message|connected_website|(?:unique_)?gift"
)


def is_of_a_new_kind(message: wire.Message) -> bool:
    """For a message in which nothing could be read."""
    return message.rich_message is not None or any(
        isinstance(value, dict | list) and not (_ABOUT.fullmatch(name) or _EVENT.fullmatch(name))
        for name, value in (message.model_extra or {}).items()
    )
