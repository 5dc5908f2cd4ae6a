"""Export and import, and opening a long-polling database."""

import json
import re
from datetime import UTC, datetime

import pytest

from tests.support.backups import as_read, export, exported, holds, restore
from tests.support.bot import DAY
from tests.support.legacy import BACKUP, BOOK_CLUB, MIRA, TOBIN, load_documents
from tests.support.model import calling
from tests.support.updates import GROUP, ILKA
from thinkmate_core.domain.privacy.long_json import MOST_HELD_CHARS
from thinkmate_core.errors import BadBackup
from thinkmate_core.flows.operating import setup
from thinkmate_core.flows.privacy.reset import erase_person
from thinkmate_core.flows.services import Deadline

DATE = re.compile(r'"(\d{4}-\d\d-\d\d \d\d:[^"]+)"')


def respelled(spell):
    text = DATE.sub(lambda m: json.dumps(spell(datetime.fromisoformat(m[1]))), BACKUP.decode())
    return text.encode()


def changed(**fields):
    return json.dumps(json.loads(BACKUP) | fields).encode()


def test_export_erase_import_export_gives_the_same_data(bot):
    bot.configure(CHAT_BUFFER_TRIM=4)
    bot.say("/timezone Lisbon")
    daily = {"text": "stretch", "at": "2030-01-01T08:00", "rrule": "FREQ=DAILY"}
    bot.model.script("reply", calling("set_reminder", **daily))
    bot.say("remind me")
    bot.teach("Keeps bees", "Lives in Graz")
    bot.say("moved")
    moved = {"old_content": "Lives in Graz", "new_content": "Lives in Porto", "sources": [1]}
    bot.model.script("extraction", {"updated_facts": [moved]})
    bot.teach("Hikes", to=GROUP)
    bot.say("@mate_bot hello", to=GROUP)
    bot.say("fact: Not learned yet")
    before, file = exported(bot, ILKA), bot.flow(export, ILKA)
    assert all(
        before[part] for part in ("archived_turns", "archived_items", "reminders", "group_turns")
    )

    bot.flow(erase_person, ILKA)
    bot.flow(restore, file)

    assert exported(bot, ILKA) == before
    bot.wait(DAY)
    bot.say("/profile")
    assert "“fact: Keeps bees”" in bot.say("/why 1")[0]
    assert "Not learned yet" in bot.facts()


def test_the_export_command_sends_the_same_file(bot):
    bot.teach("Keeps bees")
    bot.say("/export")

    [sent] = bot.telegram.calls("sendDocument", ILKA)
    assert sent.params["file_name"] == "backup_501.json"
    assert json.loads(sent.params["file"]) | {"exported_at": None} == exported(bot, ILKA)


def test_a_long_polling_backup_imports_whole_and_is_safe_to_repeat(bot):
    original = json.loads(BACKUP)
    said = [turn["content"] for turn in original["chat_buffers"]["messages"]]
    bot.flow(restore, BACKUP)
    first = exported(bot, MIRA)

    assert bot.flow(restore, BACKUP).repeated
    bot.flow(restore, BACKUP, overwrite=True)
    assert exported(bot, MIRA) == first
    assert bot.buffer(MIRA) == said[-8:]
    assert bot.archive(MIRA) == said
    assert bot.facts(MIRA) == [fact["content"] for fact in original["user_profiles"]["facts"]]
    assert bot.profile(MIRA)["reactions_enabled"] is False
    assert bot.profile(MIRA)["mood_history"][0]["trigger"] == "Upcoming pottery exhibition"


def test_an_old_backup_with_the_new_fields_keeps_its_citations(bot):
    backup = json.loads(BACKUP)
    backup["chat_buffers"]["messages"][1]["message_id"] = "any: string $1"
    walnuts = backup["user_profiles"]["facts"][3]
    walnuts |= {"id": "ü" * 80, "pinned": True, "source_message_ids": ["any: string $1"]}
    bot.flow(restore, json.dumps(backup).encode())
    bot.say("/profile", by=MIRA)

    assert "I'm allergic to walnuts" in bot.press("Why 4?", by=MIRA)[0]


@pytest.mark.parametrize(
    "data",
    [
        b"\xef\xbb\xbf" + BACKUP.replace(b"\n", b"\r\n"),
        BACKUP.decode().encode("utf-16"),
        respelled(lambda at: at.isoformat().replace("+00:00", "Z")),
        respelled(lambda at: at.replace(tzinfo=None).isoformat()),
        respelled(lambda at: at.strftime(" %Y/%m/%d %H:%M:%S.%f UTC")),
        respelled(lambda at: at.strftime("%d %B %Y %I:%M:%S.%f %p")),
        respelled(lambda at: at.strftime("%d.%m.%Y %H:%M:%S.%f")),
        respelled(lambda at: {"$date": {"$numberLong": str(int(at.timestamp() * 1000))}}),
    ],
    ids=range(8),
)
def test_a_backup_saved_another_way_reads_the_same(data):
    assert as_read(data) == as_read(BACKUP)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "not JSON"),
        (BACKUP[:2000], "not JSON"),
        (b"[1]", "not a ThinkMate backup"),
        (b"[" * 100_000, "nested more than 50 levels"),
        (changed(later_field=json.loads("[" * 50 + "]" * 50)), "nested more than 50 levels"),
        (lambda: changed(later_field="x" * MOST_HELD_CHARS), "over 32,000,000 characters"),
        (changed(format_version=2), "newer ThinkMate"),
        (changed(user_id=5), "different people"),
        (changed(exported_at="01/02/2026"), "exported_at: '01/02/2026' could mean several days"),
        (changed(exported_at="whenever"), "is not a date"),
        (changed(chat_buffers={"messages": [{"role": "robot"}]}), "messages.0.role"),
    ],
    ids=range(11),
)
def test_a_bad_file_is_refused_with_its_cause_and_nothing_is_written(bot, data, cause):
    with pytest.raises(BadBackup, match=cause):
        bot.flow(restore, data() if callable(data) else data)

    assert bot.db.user_profiles.count_documents({}) == bot.db.chat_buffers.count_documents({}) == 0


def test_newer_memory_is_replaced_only_when_asked_and_even_then_is_archived(bot):
    bot.clock.set(datetime(2027, 3, 1, tzinfo=UTC))
    bot.teach("Is newer", by=MIRA)
    bot.say("/checkins off", by=MIRA)
    with pytest.raises(BadBackup, match="after this backup"):
        bot.flow(restore, BACKUP)
    assert bot.facts(MIRA) == ["Is newer"]

    bot.flow(restore, BACKUP, overwrite=True)
    assert "Lives in Porto" in bot.facts(MIRA)
    assert "Is newer" in bot.retired(MIRA)
    assert bot.profile(MIRA)["proactive_enabled"] is False


def test_the_backfill_loses_no_field_and_is_safe_to_repeat(bot):
    original = load_documents(bot.db)
    before = exported(bot, MIRA)

    assert bot.flow(setup.backfill)
    stored = {name: list(bot.db[name].find()) for name in original}
    assert holds(stored, original)
    assert exported(bot, MIRA) == before
    assert {fact["scope"] for fact in bot.profile(MIRA)["facts"]} == {"private"}
    assert bot.flow(setup.backfill)
    assert {name: list(bot.db[name].find()) for name in original} == stored


@pytest.mark.parametrize("backfilled", [False, True])
def test_every_long_polling_document_opens(bot, backfilled):
    load_documents(bot.db)
    bot.configure(ADMIN_USER_IDS=MIRA)
    if backfilled:
        bot.flow(setup.backfill)

    assert "Has a sister named Inês" in bot.say("/profile", by=MIRA)[0]
    assert "Meets at Café Lumen" in bot.say("/groupmemory", by=TOBIN, to=BOOK_CLUB)[0]
    assert "quiet" in bot.say("/groupmode", by=TOBIN, to=BOOK_CLUB)[0]
    bot.say("@mate_bot which book?", by=MIRA, to=BOOK_CLUB)
    assert "The January book is settled" in bot.model.calls("reply")[-1].text
    assert "walnuts" not in bot.model.calls("reply")[-1].text
    assert bot.db.chat_members.find_one()["affinity"] == 0.62
    assert "llm.reply.calls: 9" in bot.say("/metrics", by=MIRA)[0]


def test_a_backfill_that_runs_out_of_time_resumes_where_it_stopped(bot):
    bot.db.user_profiles.insert_many(
        [{"_id": n, "facts": [{"content": "x"}]} for n in range(1, 451)]
    )
    bot.db.user_profiles.update_one({"_id": 7}, {"$set": {"facts": "unreadable"}})
    seen = []

    async def one_page(services):
        def progress(*figures):
            seen.append(figures)
            vars(services.deadline).update(vars(Deadline(0)))

        return await setup.backfill(services, progress)

    assert not bot.flow(one_page)
    assert not bot.flow(one_page)
    assert seen == [("user_profiles", 200, 450), ("user_profiles", 400, 450)]
    bot.wait(601)
    assert bot.db.user_profiles.count_documents({"format_version": 1}) == 449


def test_changed_retentions_reach_the_ttl_index_and_the_archive(bot):
    bot.teach("Keeps bees")
    bot.configure(AUDIT_LOG_RETENTION_DAYS=7, CONVERSATION_RETENTION_DAYS=10)
    bot.flow(setup.prepare_database)
    bot.flow(setup.backfill)

    indexes = bot.db.llm_audit_log.index_information()
    assert indexes["audit_ttl"]["expireAfterSeconds"] == 7 * DAY
    assert "user_id_1_timestamp_-1" in indexes
    row = bot.db.archived_turns.find_one()
    assert (row["expires_at"] - row["kept_since"]).days == 10
