"""Setting a time zone by the name of a place."""

import pytest

from tests.support.model import calling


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


def test_a_guess_that_the_gazetteer_contradicts_is_corrected(bot):
    guess = calling("set_preference", name="timezone", value="Europe/London")

    assert "Time zone: America/Toronto" in bot.act(guess, "I live in London, Ontario")[0]
    assert bot.profile()["timezone"] == "America/Toronto"


def test_the_model_is_told_what_an_ambiguous_name_may_mean(bot):
    told = bot.result_of(calling("set_preference", name="timezone", value="Hyderabad"), "Hyderabad")

    assert "Asia/Kolkata" in told["error"] and "Asia/Karachi" in told["error"]
    assert not bot.profile()["timezone"]
