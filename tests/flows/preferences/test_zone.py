"""Setting a time zone by the name of a place."""

import pytest


@pytest.mark.parametrize(
    ("typed", "zone"),
    [
        ("Leeds", "Europe/London"),
        ("Bristol", "Europe/London"),
        ("Москва", "Europe/Moscow"),
        ("London, Ontario", "America/Toronto"),
    ],
)
def test_a_town_is_set_at_once_and_the_answer_names_its_zone(bot, typed, zone):
    [answer] = bot.say(f"/timezone {typed}")

    assert answer.startswith(f"Your time zone is {zone},")
    assert bot.profile()["timezone"] == zone


def test_an_ambiguous_name_changes_nothing_until_a_button_is_pressed(bot):
    bot.say("/timezone Lisbon")

    assert "Which is yours?" in bot.say("/timezone Hyderabad")[0]
    assert list(bot.telegram.messages()[-1].buttons) == [
        "Asia/Kolkata (Hyderabad, India)",
        "Asia/Karachi (Hyderabad, Pakistan)",
    ]
    assert bot.profile()["timezone"] == "Europe/Lisbon"

    assert "Your time zone is Asia/Karachi" in bot.press("Asia/Karachi (Hyderabad, Pakistan)")[0]
    assert bot.profile()["timezone"] == "Asia/Karachi"


def test_a_guess_that_the_gazetteer_contradicts_is_corrected_and_still_only_offered(bot):
    bot.model.script("reply", {"reply": "lovely", "timezone": "Europe/London"})

    bot.say("I live in London, Ontario")

    assert list(bot.telegram.messages()[-1].buttons) == ["My time zone is America/Toronto"]
    assert not bot.profile().get("timezone")
