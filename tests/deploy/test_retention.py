"""What set-up may delete, and freeing a full cluster."""

import os
import re
import subprocess
from datetime import UTC, datetime, timedelta

import pytest

from tests.deploy.deployment import PERSON, shipped
from tests.deploy.stack import ROOT
from tests.support.atlas import refusing
from tests.support.bot import DAY
from thinkmate_core.flows.operating import setup


def archive(db, name, days_old, kept_for, **fields):
    since = datetime.now(UTC) - timedelta(days=days_old)
    dates = {"kept_since": since, "expires_at": since + timedelta(days=kept_for)}
    db.archived_turns.insert_one({"_id": name} | dates | fields)


def retentions(db):
    turn = db.archived_turns.find_one()
    audit = db.llm_audit_log.index_information()["audit_ttl"]["expireAfterSeconds"]
    return (turn["expires_at"] - turn["kept_since"]).days, audit / DAY


@pytest.mark.parametrize(("turns", "audit"), [(3650, 400), (20, 7)])
def test_only_a_retention_that_is_given_changes_what_is_stored(bot, turns, audit):
    def set_up(turns, audit):
        bot.configure(CONVERSATION_RETENTION_DAYS=turns, AUDIT_LOG_RETENTION_DAYS=audit)
        bot.flow(setup.prepare_database)
        bot.flow(setup.backfill)
        return retentions(bot.db)

    archive(bot.db, "turn", 1, 365)

    assert set_up(turns, audit) == (turns, audit)
    assert set_up("", " ") == (turns, audit)
    assert set_up(365, 30) == (365, 30)


def test_the_docs_recipes_keep_every_extra_setting():
    pasted = "BOT_NAME=Mia; CONVERSATION_RETENTION_DAYS=3650"
    docs = "".join(page.read_text() for page in (ROOT / "docs").glob("*.md"))
    recipes = re.findall(r"\bEXTRA_SETTINGS=\S*\.\.\.\S*", docs)

    assert recipes
    for recipe in recipes:
        script = f"export {recipe.replace('...', pasted)}\nprintenv EXTRA_SETTINGS"
        path = {"PATH": os.environ["PATH"]}
        assert subprocess.check_output(["sh", "-c", script], env=path, text=True).strip() == pasted


def test_a_shorter_retention_deploys_on_a_full_cluster_and_frees_it(deployment):
    db = deployment.db
    deployment.request("Create")
    archive(db, "new", 10, 365)
    archive(db, "old", 100, 365)
    archive(db, "old, edited and not yet learned from", 100, 365, pending=True)
    db.llm_audit_log.insert_one({"timestamp": datetime.now(UTC) - timedelta(days=8)})
    db.chat_members.drop_indexes()  # As if this release had brought a new one.
    deployment.extra |= {"CONVERSATION_RETENTION_DAYS": 60, "AUDIT_LOG_RETENTION_DAYS": 7}
    deployment.update()

    with refusing(db):  # Atlas may be slow to see that there is room.
        answer = deployment.request("Update")

    assert answer["Status"] == "SUCCESS"
    assert answer["Data"]["BotLink"] == "https://t.me/mate_bot"
    assert "Deleted: 2" in answer["Data"]["Warnings"]
    assert db.archived_turns.distinct("_id") == ["new", "old, edited and not yet learned from"]
    assert db.llm_audit_log.count_documents({}) == 0

    db.archived_turns.delete_one({"pending": True})
    deployment.invoke("webhook", shipped("webhook-sweep"))
    deployment.drain()
    assert retentions(db) == (60, 7)
    assert "user_id_1" in db.chat_members.index_information()
    deployment.tell("hello", 1)
    assert deployment.telegram.texts(PERSON) == ["re: hello"]


def test_a_full_cluster_loses_nothing_to_a_deploy_that_gives_no_retention(deployment):
    deployment.request("Create")
    archive(deployment.db, "old", 1000, 3650)

    with refusing(deployment.db):
        answer = deployment.request("Update")

    assert answer["Status"] == "SUCCESS"
    assert answer["Data"]["Warnings"].startswith("The database is full")
    assert deployment.db.archived_turns.count_documents({}) == 1


def test_a_first_deploy_does_not_move_a_bot_to_a_full_cluster(deployment):
    with refusing(deployment.db):
        answer = deployment.request("Create")

    assert answer["Status"] == "FAILED"
    assert answer["Reason"].startswith("The database is full")
    assert deployment.telegram.webhook_url == ""
