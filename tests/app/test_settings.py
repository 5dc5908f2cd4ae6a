"""The routes of the settings screen."""

import json

import pytest

from tests.support.files import attached
from tests.support.imports import chatgpt, learn
from tests.support.model import calling
from tests.support.updates import ILKA, TOMAS
from thinkmate_core.flows.imports.receiving import answer_offer

BEES = chatgpt({"2024-01-01": "fact: Keeps bees"})
TWO_WAYS = b"01/02/25, 10:00 - Ana: fact: Keeps bees\n03/04/25, 10:01 - Ben: fact: Rows\n"


def choose(app, name, value):
    return app.request("POST", f"settings/{name}", {"value": value})


def test_what_is_chosen_here_is_what_the_chat_goes_by(bot, app):
    choose(app, "call_me", "Captain\n<b>")
    choose(app, "style", "No emoji")
    choose(app, "quiet_hours", "23:30-07:00")
    app.send("POST", "settings/sharing", {"on": True})
    bot.say("/checkins off")

    shown = app.get("settings")
    assert (shown["call_me"], shown["quiet"]) == ("Captain <b>", ["23:30", "07:00"])
    assert shown["switches"] == {
        "checkins": False,
        "reactions": True,
        "sharing": True,
        "learning": True,
    }
    assert "Sharing is on" in bot.say("/share")[0]
    assert "No emoji" in bot.say("/profile")[0]

    choose(app, "call_me", "")
    choose(app, "quiet_hours", "off")
    assert [app.get("settings")[name] for name in ("call_me", "quiet")] == [None, None]


@pytest.mark.parametrize(
    ("name", "value", "reason"),
    [
        ("style", "x" * 301, "within 300 characters"),
        ("quiet_hours", "25:00-07:00", "Quiet hours go like"),
        ("timezone", "Mordor/Barad_dur", "don't know that time zone"),
        ("language", "qqqqq", "language"),
        ("call_me", {"$ne": 1}, "value"),
    ],
)
def test_a_bad_value_is_refused_with_its_reason(app, name, value, reason):
    before, refused = app.get("settings"), choose(app, name, value)

    assert refused.status == 400
    assert reason in refused.json["text"]
    assert app.get("settings") == before


def test_a_zone_is_found_by_a_place_or_by_how_its_name_begins(app):
    def found(words):
        return [one["zone"] for one in app.get("zones", q=words)["zones"]]

    assert {"Europe/London", "America/New_York"} <= set(found("Cambridge"))
    assert "Europe/Lisbon" in found("lisb")
    assert "Asia/Kolkata" in found("mumb")
    assert found("utc+5:30") == ["UTC+05:30"]
    assert found("") == found("qqqqq") == []


def test_a_reminder_that_waited_for_a_zone_is_set_with_it(bot, app):
    bot.act(calling("set_reminder", text="Stretch", at=f"{bot.clock.now().year + 2}-01-01T09:00"))

    assert "Stretch" in choose(app, "timezone", "Asia/Tokyo").json["reminders"][0]


def test_a_document_is_forgotten_by_its_owner_alone(bot, app):
    bot.say(**attached(bot, "gate.txt", b"The gate code is 4711."))
    [kept] = app.get("documents")["documents"]
    assert (kept["name"], kept["in_group"]) == ("gate.txt", False)

    assert app.request("DELETE", f"documents/{kept['id']}", by=TOMAS).status == 404
    assert "4711" in bot.everything_stored()
    app.send("DELETE", f"documents/{kept['id']}")

    assert app.get("documents")["documents"] == []
    assert "4711" not in bot.everything_stored()


def test_export_and_reset_are_left_to_a_job(bot, app):
    bot.say("/remember Keeps bees")
    assert app.send("POST", "export") == {"handover": "export"}
    assert not bot.telegram.calls("sendDocument")
    bot.drain()
    assert len(bot.telegram.calls("sendDocument")) == 1

    assert app.request("POST", "reset").status == 400
    for _ in range(2):  # As when its answer was lost.
        app.send("POST", "reset", {"confirm": True}, key="once")
        bot.drain()

    assert len(bot.telegram.calls("sendDocument")) == 2
    assert "erased everything" in bot.telegram.texts()[-1]
    assert "bees" not in json.dumps([bot.profile(), bot.chat()], default=str)
    assert app.get("settings")["handover"] is None


def test_a_banned_person_can_see_export_erase_and_pause_learning_only(bot, app, bucket):
    learn(bot, BEES)
    bot.configure(ADMIN_USER_IDS=TOMAS)
    bot.say(f"/ban {ILKA}", by=TOMAS)
    [imported] = app.get("imports")["imports"]

    closed = ["sharing", "checkins", "reactions", "style", "call_me", "language", "timezone"]
    for path in [*(f"settings/{name}" for name in closed), "uploads", "uploads/x", "imports/x"]:
        assert app.request("POST", path, {"on": True, "value": "x", "size": 1}).status == 403
    app.send("POST", "settings/learning", {"on": False})
    app.send("DELETE", f"imports/{imported['id']}")
    app.send("POST", "export")
    bot.drain()
    app.send("POST", "reset", {"confirm": True})
    bot.drain()

    assert len(bot.telegram.calls("sendDocument")) == 2
    assert not app.get("settings")["switches"]["learning"]


def test_an_offer_is_agreed_to_only_with_every_choice_and_as_it_was_shown(bot, app, bucket):
    def agreeing(*choices):
        return app.request("POST", f"imports/{parcel_id}", {"choices": choices}).status

    parcel_id = bucket.send(TWO_WAYS)
    bot.drain()
    people = {p["name"]: p["choice"] for p in app.get("imports")["current"]["offer"]["people"]}
    assert [agreeing(), agreeing(people["Ana"]), agreeing("7", "dmy")] == [400] * 3
    bucket.ask(answer_offer, parcel_id, people["Ben"])  # By a button in the chat.
    assert agreeing(people["Ana"], "dmy") == 400

    assert [agreeing(people["Ben"], "dmy") for _ in range(2)] == [200] * 2
    bot.drain()

    assert bot.facts() == ["Rows"]
    [imported] = app.get("imports")["imports"]
    assert app.request("DELETE", f"imports/{imported['id']}", by=TOMAS).status == 404


@pytest.mark.parametrize("way", ["uploaded", "sent"])
def test_a_yes_that_comes_again_after_the_import_is_no_error(bot, app, bucket, way):
    export = chatgpt({"2024-03-01": "I keep bees"})
    bucket.send(export) if way == "uploaded" else bot.send(**attached(bot, "chats.json", export))
    bot.drain()
    path = f"imports/{app.get('imports')['current']['id']}"
    for _ in range(2):
        assert app.request("POST", path, {}).status == 200
        bot.drain()

    assert len(app.get("imports")["imports"]) == 1
    assert len([text for text in bot.telegram.texts() if text.startswith("Imported")]) == 1


def test_the_page_may_post_to_the_bucket_and_nowhere_else(app, bucket):
    origin = app.send("POST", "uploads", {"size": 5})["url"].removesuffix(f"/{bucket.name}")

    assert (
        f"connect-src 'self' {origin};"
        in app.fetch("GET", "/app").headers["content-security-policy"]
    )


def test_with_no_bucket_it_says_to_use_the_chat(app):
    assert "in our chat" in app.request("POST", "uploads", {"size": 5}).json["text"]


def test_the_chat_points_to_the_app_for_a_large_file(bot):
    large = {"file_id": "x", "file_unique_id": "x", "file_name": "a.zip", "file_size": 2**30}
    assert "app" not in bot.say("/import")[0].replace("WhatsApp", "")
    bot.configure(APP_URL="https://example.net/app")

    assert "upload it in the app" in bot.say("/import")[0]
    assert "Upload a large export" in bot.telegram.messages(ILKA)[-1].buttons
    assert "/app" in bot.say(document=large)[0]
