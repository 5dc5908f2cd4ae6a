"""Looks up the bot's fixed texts, which live in texts.toml."""

import re
import tomllib
from importlib.resources import files

from thinkmate_core.domain.commands import COMMANDS, command_names
from thinkmate_core.domain.settings import Settings

CATALOGUE: dict[str, str] = tomllib.loads(
    files("thinkmate_core.domain.text").joinpath("locales/en.toml").read_text(encoding="utf-8")
)
_COMMAND = re.compile(rf"(?<![\w/])/({'|'.join(COMMANDS)})\b")


def text(settings: Settings, key: str, /, **values: object) -> str:
    """Commands get their configured names, and a line about a removed one is left out."""
    names = command_names(settings)
    lines = [
        _COMMAND.sub(lambda match: f"/{names[match[1]]}", line)
        for line in CATALOGUE[key].strip().splitlines()
        if names.keys() >= set(_COMMAND.findall(line))
    ]
    return "\n".join(lines).format(bot=settings.bot_name, **values).strip()
