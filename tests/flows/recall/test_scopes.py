"""Who may recall what, and what is gone for good."""

from tests.support.archives import fact, found, had_said, in_prompt, retired
from tests.support.bot import DAY
from tests.support.updates import GROUP, ILKA, TOMAS

OTHER_GROUP = -1007002


def text_found(bot, question, chat_id=ILKA):
    return "\n".join(found(bot, question, chat_id))


def test_each_chat_searches_only_its_own_history(bot):
    places = {ILKA: "attic", TOMAS: "cellar", GROUP: "hut", OTHER_GROUP: "boat"}
    for chat_id, place in places.items():
        bot.say(f"the compass is in the {place}", by=max(chat_id, ILKA), to=chat_id)
    bot.idle()

    for chat_id, place in places.items():
        lines = text_found(bot, "compass", chat_id)
        assert [word for word in places.values() if word in lines] == [place]


def test_a_group_gets_only_items_learned_in_it_even_from_someone_who_shares(bot):
    scopes = {"Compass is secret": "private", "Compass is lent": GROUP, "Compass sank": OTHER_GROUP}
    items = [fact(text, scope=str(scope)) for text, scope in scopes.items()]
    had_said(bot, ["my compass is gold"], old=[retired(item, "shed") for item in items])
    bot.say("/share on")

    lines = in_prompt(bot, "@mate_bot where is the compass?", to=GROUP)

    assert lines == ["2025-03-01 (note, Ilka) Compass is lent"]
    assert len(found(bot, "compass")) == 4
    assert found(bot, "compass", TOMAS) == []


def test_what_is_forgotten_cannot_be_recalled(bot):
    bot.teach("Owns a tarantula", "Plays the oboe")
    assert "tarantula" in text_found(bot, "tarantula")

    bot.say("/forget tarantula")
    bot.press("Forget them")

    assert found(bot, "tarantula") == []
    assert "oboe" in text_found(bot, "oboe")
    assert "tarantula" not in text_found(bot, "oboe")


def test_a_reset_empties_the_persons_archive_and_takes_their_lines_from_groups(bot):
    had_said(bot, ["my compass is gold"], old=[retired(fact("Had a compass"), "removed")])
    bot.say("I have a brass compass", to=GROUP)
    bot.say("I have a plastic compass", to=GROUP, by=TOMAS)
    bot.idle()
    assert "brass" in text_found(bot, "compass", GROUP)

    bot.say("/reset")
    bot.press("Erase everything")

    assert found(bot, "compass") == []
    [line] = found(bot, "compass", GROUP)
    assert line.endswith("Tomas: I have a plastic compass")


def test_a_reset_takes_a_shared_fact_off_the_other_turns_that_it_cited(bot):
    def cite_both(call):
        sources = [line["n"] for line in call.data["transcript"] if line["role"] == "user"]
        fact = {"content": "The Lisbon trip is in June", "sources": sources}
        return {"group_extraction": {"new_facts": [fact]}}

    bot.model.always["group_extraction"] = cite_both
    bot.say("shall we do the Lisbon trip in June?", to=GROUP)
    bot.say("count me in", to=GROUP, by=TOMAS)
    bot.idle()
    assert bot.facts(GROUP) == ["The Lisbon trip is in June"]

    bot.say("/reset")
    bot.press("Erase everything")

    assert found(bot, "Lisbon", GROUP) == []


def test_an_expired_turn_is_gone_before_mongodb_deletes_it(bot):
    bot.configure(CONVERSATION_RETENTION_DAYS=30)
    had_said(bot, ["my compass is gold"])

    bot.clock.advance(29 * DAY)
    assert found(bot, "compass")
    bot.clock.advance(2 * DAY)

    assert bot.archive() == ["my compass is gold"]
    assert found(bot, "compass") == []


def test_no_retention_leaves_no_turn_to_recall(bot):
    bot.configure(CONVERSATION_RETENTION_DAYS=0)
    bot.teach("Plays the oboe")

    assert bot.facts() == ["Plays the oboe"]
    assert found(bot, "oboe") == []


def test_an_edit_replaces_the_words_that_find_a_turn(bot):
    update = bot.send("my compass is gold")
    bot.drain()
    bot.idle()

    bot.deliver(bot.updates.edit(update, "my compass is silver"))
    bot.idle()

    assert "Ilka: my compass is silver" in text_found(bot, "silver")
    assert "Ilka: my compass is gold" not in text_found(bot, "gold")
