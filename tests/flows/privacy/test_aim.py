"""An erasure takes what was meant, takes only that, and says what went."""

from datetime import UTC

import pytest

from tests.support.archives import had_said
from tests.support.bot import DAY
from tests.support.telegram import refusal
from tests.support.updates import GROUP, ILKA, TOMAS
from thinkmate_core.domain.jobs import Job
from thinkmate_core.domain.privacy import wording
from thinkmate_core.flows.asker import Asker
from thinkmate_core.flows.privacy.forgetting import offer_to_forget
from thinkmate_core.store import chats

FIVE = ["Alpha", "Bravo", "Charlie", "Delta", "Echo"]


def listed(bot, texts=FIVE):
    for text in texts:
        bot.say(f"/remember {text}")
    bot.say("/profile")


@pytest.mark.parametrize(
    ("words", "meant", "others"),
    [
        ("Will", "Will's my brother", ["I will call", "Will you come?", "Willow is a tree"]),
        ("Don", "my uncle Don died", ["Don't ask", "I don’t know", "Donna rang"]),
        ("Don", "my uncle don died", ["I don't know"]),
        ("IT", "I work in IT.", ["it rains", "It is late"]),
        ("A+", "my blood is A+, I think", ["a plus", "hers is A-", "NA+ ions"]),
        ("C++", "I write c++ daily", ["vitamin C", "C# is fine"]),
        ("vitamin A", "I lack vitamin A", ["I take a vitamin D pill"]),
        ("Will Smith", "I met Will Smith", ["Ann Smith will come"]),
        ("My old job", "the old jobs were dull", ["My new job"]),
        ("can't", "I can’t go on", ["I can go on"]),
        ("The Who", "I saw The Who live", ["who is the man"]),
        ("🤰", "news: 🤰🏽!", ["news: 🎉"]),
        ("❤️", "Sam ❤ me", ["Sam and me"]),
        ("🇮🇸", "off to 🇮🇸", ["off to 🇫🇮🇸🇪"]),
        (":(", "so :( today", ["so :) today"]),
        ("Ella", "Ella es la novia de mi hermano", ["la novia de mi hermano"]),
        ("они", "Они уехали", ["пони уехал"]),
        ("555 1234", "ring 555-1234", ["1234 steps and 555 stairs"]),
    ],
)
def test_any_words_are_found_in_items_and_archived_turns(bot, words, meant, others):
    had_said(bot, [meant, *others])
    listed(bot, [meant, *others])

    assert meant in bot.say(f"/recall {words}")[0]
    [offer] = bot.say(f"/forget {words}")
    assert offer.count(meant) == 2
    bot.press("Forget them")

    assert bot.facts() == bot.archive() == others


def test_another_door_may_offer_twice_and_each_button_takes_only_its_own(bot):
    listed(bot)

    async def door(services, query):
        asker = Asker(ILKA, await chats.load(services.store, ILKA), "one request", 1)
        offer = await offer_to_forget(services, asker, query)
        return offer and wording.offered(services.texts, UTC, offer)

    assert bot.flow(door, "Zulu") is None
    [(_, [[first, _]]), (text, [[second, _]])] = [bot.flow(door, q) for q in ("Alpha", "Bravo")]
    bot.deliver(bot.updates.press(first.data))
    assert bot.facts() == FIVE

    assert "Bravo" in text
    assert "Bravo" in bot.deliver(bot.updates.press(second.data))[0]
    assert bot.facts() == ["Alpha", *FIVE[2:]]


def test_a_search_reads_a_long_archive_from_end_to_end(bot):
    had_said(bot, ["Will rang", "I will go", "Will left"])
    bot.db.archived_turns.update_one({"content": "Will left"}, {"$set": {"position": 30_000}})

    bot.say("/forget Will")
    bot.press("Forget them")

    assert bot.archive() == ["I will go"]


def test_an_item_takes_no_message_that_lacks_its_short_word(bot):
    bot.say("work was long")
    listed(bot, ["Works in IT"])
    bot.say("/forget 1")

    assert bot.buffer() == ["work was long", "re: work was long"]


EVENT = {"description": "Went to hospital", "emotional_context": "grief at the miscarriage"}


@pytest.mark.parametrize(
    "stored",
    [
        {"events": [EVENT]},
        {"emotional_state": {"mood": "sad", "trigger": "the miscarriage"}},
        {"mood_history": [{"mood": "sad", "trigger": "the miscarriage"}]},
        {"mood_history": [{"mood": "numb since the miscarriage"}]},
        {"changes": [{"added": [], "retired": [], "summary_before": "Had a miscarriage"}]},
    ],
)
def test_every_text_in_a_profile_is_searched(bot, stored):
    bot.say("/remember Keeps bees")
    bot.db.user_profiles.update_one({"_id": ILKA}, {"$set": stored})

    assert "miscarriage" in bot.say("/forget miscarriage")[0]
    assert "miscarriage" in bot.press("Forget them")[0]
    assert "miscarriage" not in bot.everything_stored()
    assert bot.facts() == ["Keeps bees"]


def test_a_quote_of_theirs_is_found_and_the_reply_to_it_stays(bot):
    hers = bot.updates.message("I am pregnant", to=GROUP)["message"]
    bot.say("congratulations", by=TOMAS, to=GROUP, reply_to_message=hers)

    assert "I am pregnant" in bot.say("/forget pregnant")[0]
    bot.press("Forget them")
    assert "pregnant" not in bot.everything_stored()
    assert bot.buffer(GROUP) == ["congratulations"]


def test_the_author_of_a_forward_is_found(bot):
    origin = {"type": "hidden_user", "sender_user_name": "Dr Okafor", "date": 1}
    bot.say("see you at nine", forward_origin=origin)
    bot.idle()

    assert "see you at nine" in bot.say("/forget Okafor")[0]
    bot.press("Forget them")
    assert "Okafor" not in bot.everything_stored()


def test_a_shared_item_is_found_by_its_author_alone_after_its_turns_have_gone(bot):
    bot.configure(CONVERSATION_RETENTION_DAYS=0, CHAT_BUFFER_TRIM=0)
    bot.send("our fact: Meets at 5 Elm Street", to=GROUP)
    bot.teach("Rows", by=TOMAS, to=GROUP)

    assert "found nothing" in bot.say("/forget Elm", by=TOMAS)[0]
    assert "Meets at 5 Elm Street" in bot.say("/forget Elm")[0]
    assert "Meets at 5 Elm Street" in bot.press("Forget them")[0]
    assert "Elm" not in bot.everything_stored()


def test_an_erasure_names_its_items_and_counts_its_messages(bot):
    bot.teach("Keeps bees", "Rows")
    bot.say("/profile")

    [answer] = bot.say("/forget 1")

    assert "Keeps bees" in answer
    assert "our messages: 2" in answer
    assert "Rows" not in answer


def test_a_number_after_the_list_of_reminders_means_a_reminder(bot):
    listed(bot, ["Alpha"])
    due = {"due_at": bot.clock.now().replace(year=2040), "first_local": "2040-01-01T08:00"}
    reminder = {"id": "r", "text": "stretch", "zone": None} | due
    bot.db.chat_buffers.update_one({"_id": ILKA}, {"$set": {"reminders": [reminder]}})
    bot.say("/reminders")

    assert "stretch" in bot.say("/forget 1")[0]
    assert bot.press("Cancel 1") == ["Cancelled: stretch"]
    assert bot.facts() == ["Alpha"]


@pytest.mark.parametrize("since", ["a day", "a numbered reply", "a renumbering"])
def test_a_number_from_a_list_that_may_be_stale_is_asked_about(bot, since):
    bot.configure(RATE_LIMIT_MAX_REQUESTS=100)
    listed(bot, [f"Thing n{n}" for n in range(1, 13)])
    if since == "a day":
        bot.clock.advance(DAY + 1)
    elif since == "a numbered reply":
        bot.model.script("reply", {"reply": "Ideas:\n1. Swim\n2. Run"})
        bot.say("ideas?")
    else:
        bot.say("/forget 1")
        bot.press("More →")
    before = bot.facts()

    [offer] = bot.say("/forget 2")

    assert bot.facts() == before
    bot.press("Forget them")
    [gone] = set(before) - set(bot.facts())
    assert gone in offer


@pytest.mark.parametrize("numbers", ["3 4 5", "3,4,5", "#3, #4 and #5", "3-5", "5 3–4."])
def test_several_numbers_offer_those_items(bot, numbers):
    bot.say("3 cats, 4 dogs and 5 fish")
    listed(bot)

    [offer] = bot.say(f"/forget {numbers}")
    assert [text for text in FIVE if text in offer] == FIVE[2:]
    assert bot.facts() == FIVE

    bot.press("Forget them")
    assert bot.facts() == FIVE[:2]
    assert len(bot.buffer()) == 2


def test_several_numbers_may_be_a_pin(bot):
    bot.say("my PIN is 3 4 5")
    listed(bot)

    [offer] = bot.say("/forget 3 4 5")
    assert "my PIN is" in offer
    bot.say(offer.splitlines()[-1].partition(": ")[2])
    bot.press("Forget them")

    assert (bot.facts(), bot.buffer()) == (FIVE, [])


@pytest.mark.parametrize("sharing", ["on", "off"])
def test_forgetting_something_private_leaves_a_groups_draft_alone(bot, sharing):
    bot.say(f"/share {sharing}")
    bot.say("@mate_bot hello", to=GROUP)
    listed(bot, ["Owns a zebra"])
    bot.send("@mate_bot and me?", by=TOMAS, to=GROUP)
    finish = bot.held(Job(kind="reply", id=GROUP), "reply", {"reply": "the first draft"})

    bot.send("/forget 1")
    finish()
    bot.drain()

    assert bot.facts() == []
    assert bot.telegram.texts(GROUP)[1:] == ["the first draft"]


def test_a_group_draft_that_drew_on_private_memory_is_redone(bot):
    bot.say("/share on")
    listed(bot, ["Owns a zebra"])
    bot.send("@mate_bot hello", to=GROUP)
    finish = bot.held(Job(kind="reply", id=GROUP), "reply", {"reply": "how is the zebra?"})

    bot.send("/forget 1")
    finish()
    bot.drain()

    assert bot.telegram.texts(GROUP) == ["re: @mate_bot hello"]


@pytest.mark.parametrize("erasing", ["/forget zebra", "/reset confirm"])
def test_a_groups_notices_outlast_a_members_erasure_unless_they_repeat_it(bot, erasing):
    bot.send("our fact: Meets at the zebra house", to=GROUP)
    bot.idle()
    bot.telegram.always["sendMessage"] = refusal(429, "Too Many Requests", retry_after=30)
    bot.say("/quiet", by=TOMAS, to=GROUP)
    bot.say("/groupmemory", by=TOMAS, to=GROUP)
    del bot.telegram.always["sendMessage"]

    bot.say(erasing)
    if "forget" in erasing:
        bot.press("Forget them")
    bot.wait(60)

    assert bot.telegram.texts(GROUP) == ["I'll answer you here only when you address me."]
