"""Fills an archive through the product's import, and searches it."""

from datetime import UTC, datetime, timedelta

from tests.support.backups import file_of, restore
from tests.support.updates import ILKA
from thinkmate_core.domain.memory.items import Fact, Retired
from thinkmate_core.domain.memory.profile import Profile
from thinkmate_core.domain.privacy.backup import Backup, SavedTurn
from thinkmate_core.flows.recall.recall import recall

FIRST_DAY = datetime(2025, 3, 1, 22, tzinfo=UTC)


def small_talk(count):
    return [f"chatter number n{n}" for n in range(count)]


def fact(text, *sources, **fields):
    """`sources` count turns from 0."""
    cited = [f"t{n}" for n in sources]
    return Fact(id=text, content=text, source_message_ids=cited, created_at=FIRST_DAY, **fields)


def retired(item, reason):
    return Retired(item=item, reason=reason, retired_at=FIRST_DAY + timedelta(days=92))


def had_said(bot, texts, *, facts=(), old=(), apart=timedelta(days=1)):
    """Ilka's turns, and the bot's where a text starts with `> `. None is left as history."""
    turns = [
        SavedTurn(
            message_id=f"t{n}",
            role="assistant" if text.startswith("> ") else "user",
            sender_id=0 if text.startswith("> ") else ILKA,
            sender_name="ThinkMate" if text.startswith("> ") else "Ilka",
            content=text.removeprefix("> "),
            created_at=FIRST_DAY + n * apart,
            learned=True,
        )
        for n, text in enumerate(texts)
    ]
    backup = Backup(
        user_id=ILKA,
        exported_at=bot.clock.now(),
        user_profiles=Profile(_id=ILKA, display_name="Ilka", facts=list(facts)),
        archived_turns=turns,
        archived_items=list(old),
    )
    bot.flow(restore, file_of(backup))
    bot.db.chat_buffers.update_one({"_id": ILKA}, {"$set": {"messages": []}})


def found(bot, question, chat_id=ILKA, budget=4000, **options):
    hits = bot.flow(recall, chat_id, question, budget=budget, **options)
    return [hit.line(options.get("zone", UTC)) for hit in hits]


def in_prompt(bot, message, **fields):
    """The lines that were recalled for the reply to `message`."""
    assert bot.say(message, **fields)
    return bot.model.calls("reply")[-1].context.get("recalled", [])
