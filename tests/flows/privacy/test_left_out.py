"""What an import does not bring back, and that it says so."""

import json

from tests.support.backups import export, restore
from tests.support.updates import GROUP, ILKA
from thinkmate_core.flows.privacy.reset import erase_person


def test_what_a_group_cleared_stays_gone_and_what_was_said_since_comes_back(bot):
    bot.telegram.admins.add(ILKA)
    bot.send("our fact: Meets at the zebra house", to=GROUP)
    before = bot.flow(export, ILKA)
    bot.say("/groupmemory clear", to=GROUP)
    bot.send("a fresh start", to=GROUP)
    since = bot.flow(export, ILKA)
    bot.flow(erase_person, ILKA)

    assert bot.flow(restore, before, overwrite=True).left_out == {"cleared": 1}
    assert bot.flow(restore, since, overwrite=True).left_out == {}
    bot.idle()
    assert "zebra" not in bot.everything_stored()
    assert bot.archive(GROUP) == ["a fresh start"]


def test_an_import_counts_all_that_it_left_out(bot):
    bot.configure(CHAT_BUFFER_TRIM=2)
    bot.teach("Keeps bees")
    bot.say("/memory off")
    bot.say("one")
    bot.say("two")
    bot.say("/memory on")
    backup = json.loads(bot.flow(export, ILKA)) | {"diary": ["a later version's"]}
    bot.say("/checkins off")
    bot.flow(erase_person, ILKA)
    bot.configure(CONVERSATION_RETENTION_DAYS=0)

    done = bot.flow(restore, json.dumps(backup).encode(), overwrite=True)

    assert done.left_out == {"off_record": 2, "not_retained": 2, "switches": 1, "unknown": 1}
    assert done.turns == len(bot.buffer()) == 2
    assert bot.archive() == []
