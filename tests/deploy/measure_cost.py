"""`make measure-cost`: the counts behind docs/cost.md, from one person's month on the real code."""

import json
import random
import sys
from collections import Counter

import bson
import pytest

from tests.support.bot import DAY, HOUR
from tests.support.model import facts_in

DAYS, MEASURED_DAYS, SITTINGS, MESSAGES = 30, 10, 2, 10
MESSAGE_CHARS, REPLY_CHARS, FACT_CHARS, CHARS_A_TOKEN = 80, 240, 50, 4
CROWD = 30
SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstv" for vowel in "aeiou"]


class Month:
    """Two sittings a day of ten messages, two of which tell a fact."""

    def __init__(self, bot):
        self.bot, self.counts, self._dice = bot, Counter(), random.Random(1)
        self._words = ["".join(self._dice.sample(SYLLABLES, 3)) for _ in range(2000)]
        for kind in ("reply", "extraction", "compression", "consolidation"):
            bot.model.always.setdefault(kind, self._answer)

    def prose(self, chars):
        return " ".join(self._dice.choices(self._words, k=chars // 7))

    def live_a_day(self):
        bot = self.bot
        for _ in range(SITTINGS):
            for n in range(MESSAGES):
                fact = f"{self.prose(MESSAGE_CHARS - FACT_CHARS)} fact: {self.prose(FACT_CHARS)}"
                self._step(bot.send, self.prose(MESSAGE_CHARS) if n % 5 else fact)
                self.counts["webhook requests"] += 1
                bot.clock.advance(40)
            bot.clock.advance(HOUR)
            bot.sweep()  # Sweeps and scans run anyway, so only their jobs are counted.
            self._step(lambda: None)
        bot.clock.advance(DAY - SITTINGS * HOUR)
        bot.scan_consolidations()
        self._step(lambda: None)

    def _step(self, action, *args):
        with self.bot.counting_commands() as commands:
            before, after_nothing = self._bytes_read(), self._bytes_read()
            action(*args)
            while jobs := self.bot.take_jobs():
                for job in jobs:
                    assert self.bot.run_job(job)
                    self.counts[f"{job.kind} jobs"] += 1
            # The status report is itself counted in the next one.
            read = self._bytes_read() - after_nothing - (after_nothing - before)
        self.counts.update({"database commands": len(commands), "database bytes read": read})

    def _bytes_read(self):
        return self.bot.db.command("serverStatus")["network"]["bytesOut"]

    def _answer(self, call):
        if call.kind == "reply":
            answer = self.prose(REPLY_CHARS)
        elif call.kind == "extraction":
            answer = {"new_facts": facts_in(call.data["transcript"])}
        else:
            answer = {"merged": [], "profile_summary": self.prose(400)}
        asked = len(call.text) + len(
            json.dumps(call.body.get("tools") or call.body["response_format"])
        )
        self.counts[f"{call.kind} calls"] += 1
        self.counts[f"{call.kind} tokens in"] += asked / CHARS_A_TOKEN
        self.counts[f"{call.kind} tokens out"] += len(json.dumps(answer)) / CHARS_A_TOKEN
        return answer


def stored(db):
    names = db.list_collection_names()
    sizes = {name: sum(len(bson.encode(row)) for row in db[name].find()) for name in names}
    return Counter({f"bytes stored in {name}": size for name, size in sizes.items()})


def counted_by_atlas(db, name, owner_field):
    """Bytes of data and of indexes a person. Alone, they would not fill an index's first pages."""
    rows = list(db[name].find({}, {"_id": 0}))
    for number, row in enumerate(rows):
        copies = [row | {owner_field: person} for person in range(10**9, 10**9 + CROWD - 1)]
        if name == "archived_turns":
            copies = [copy | {"_id": f"{copy[owner_field]}:{number}"} for copy in copies]
        db[name].insert_many(copies)
    db.client.admin.command("fsync")
    stats = db.command("collStats", name)
    return stats["size"] / CROWD, stats["totalIndexSize"] / CROWD


@pytest.mark.timeout(1800)
def test_one_persons_day_and_an_idle_sweep(bot):
    month = Month(bot)
    for _ in range(DAYS - MEASURED_DAYS):
        month.live_a_day()
    month.counts.clear()
    stored_before = stored(bot.db)
    for _ in range(MEASURED_DAYS):
        month.live_a_day()
    counts = month.counts + (stored(bot.db) - stored_before)

    with bot.counting_commands() as commands:
        bot.sweep()
    for name, count in sorted(counts.items()):
        print(f"{name:36}{count / MEASURED_DAYS:10,.1f} a day", file=sys.stderr)
    print(f"An idle sweep runs {len(commands)} database commands.", file=sys.stderr)
    for name, owner_field in (("archived_turns", "chat_id"), ("llm_audit_log", "user_id")):
        data, indexes = (size / DAYS for size in counted_by_atlas(bot.db, name, owner_field))
        print(
            f"{name}: {data:,.0f} bytes of data, {indexes:,.0f} of indexes a day", file=sys.stderr
        )
    assert counts["reply calls"] == MEASURED_DAYS * SITTINGS * MESSAGES
