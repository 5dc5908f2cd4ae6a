"""What /ban and /unban say that they did."""

from tests.support.updates import GROUP, ILKA

OPERATOR = 77


def test_each_says_whether_it_changed_anything(bot):
    bot.configure(ADMIN_USER_IDS=OPERATOR)

    said = [bot.say(f"/{word} 5", by=OPERATOR)[0] for word in ("unban", "ban", "ban", "unban")]

    assert said == [
        "5 wasn't banned, so nothing changed.",
        "5 is banned.",
        "5 was banned already.",
        "5 is no longer banned.",
    ]


def test_unban_says_when_an_allow_list_still_keeps_them_out(bot):
    bot.configure(ADMIN_USER_IDS=OPERATOR, ALLOWED_USER_IDS=1, ALLOWED_CHAT_IDS=0)
    bot.say(f"/ban {ILKA}", by=OPERATOR)

    assert "ALLOWED_USER_IDS" in bot.say(f"/unban {ILKA}", by=OPERATOR)[0]
    assert "ALLOWED_CHAT_IDS" in bot.say(f"/unban {GROUP}", by=OPERATOR)[0]


def test_a_supergroup_is_unbanned_by_either_of_its_ids(bot):
    bot.configure(ADMIN_USER_IDS=OPERATOR)
    bot.say("hello", to=GROUP)
    bot.say(to=GROUP, migrate_to_chat_id=-100777)
    bot.say(f"/ban {GROUP}", by=OPERATOR)

    assert bot.say("/unban -100777", by=OPERATOR) == ["-100777 is no longer banned."]
    assert bot.say("@mate_bot hi", to=-100777)
