"""Being a member of a group: when the bot speaks, and what its admins control."""

import pytest

from tests.support.bot import HOUR
from tests.support.model import DOWN
from tests.support.telegram import BOT, refusal
from tests.support.updates import GROUP, ILKA, TOMAS, chat, user
from thinkmate_core.domain.jobs import Job
from thinkmate_core.flows.operating.setup import connect_telegram

OLD = -4001
ANONYMOUS = {
    "from": {"id": 1087968824, "is_bot": True, "first_name": "Group"},
    "sender_chat": chat(GROUP),
}


@pytest.fixture(autouse=True)
def set_up(bot):
    bot.flow(connect_telegram)
    bot.telegram.admins.add(ILKA)


def say(bot, text, **fields):
    return bot.say(text, **{"to": GROUP} | fields)


def affinity(bot, person=ILKA):
    return bot.db.chat_members.find_one(f"{GROUP}:{person}")["affinity"]


@pytest.mark.parametrize(
    "text", ["🥾🥾 @Mate_Bot ready?", "what does thinkmate say", "MATE, come", "你好ThinkMate在吗"]
)
def test_an_address_is_answered_with_a_quote(bot, text):
    update = bot.updates.message(text, to=GROUP)

    assert len(bot.deliver(update)) == 1
    quoted = bot.telegram.messages()[0].params["reply_parameters"]["message_id"]
    assert quoted == update["message"]["message_id"]
    assert affinity(bot) == 0.55


@pytest.mark.parametrize(
    "text", ["my roommate left", "@mate_bot2 hello", "/reset@dice_bot confirm", "/roll"]
)
def test_what_is_not_for_the_bot_gets_nothing(bot, text):
    assert say(bot, text) == bot.model.calls() == []
    assert bot.buffer(GROUP) == ([] if text.startswith("/") else [text])


def test_an_ignored_message_costs_no_job_and_no_model_call(bot):
    say(bot, "first")
    bot.send("second", to=GROUP)

    assert bot.take_jobs() == bot.model.calls() == []


def test_each_sender_gets_their_own_answer_in_turn(bot):
    for text, person in (
        ("@mate_bot boots?", ILKA),
        ("@mate_bot poles?", TOMAS),
        ("or shoes", ILKA),
    ):
        bot.send(text, by=person, to=GROUP, name="Sam")
    bot.drain()

    assert bot.telegram.texts() == ["re: or shoes", "re: @mate_bot poles?"]
    first, second = bot.model.calls("reply")
    assert "boots?" in first.text
    assert "re: or shoes" in second.text
    assert '"Sam #501"' in second.text
    assert '"Sam #502"' in second.text


def test_replies_stay_in_their_topic_and_a_reply_chain_is_not_one(bot):
    opening = bot.updates.from_the_bot(None) | {"forum_topic_created": {"name": "Gear"}}
    topic = {"message_thread_id": 77, "is_topic_message": True, "reply_to_message": opening}
    assert say(bot, "just chatting", **topic) == []
    bot.model.script("reply", {"reply": "a" * 5000})
    say(bot, "@mate_bot boots?", **topic)
    say(bot, "why?", message_thread_id=40, reply_to_message=bot.updates.from_the_bot("take poles"))

    sent = [c for c in bot.telegram.accepted if c.method in ("sendMessage", "sendChatAction")]
    assert [call.params.get("message_thread_id") for call in sent] == [77, 77, 77, None, None]
    assert "boots" not in bot.model.calls()[-1].text


def test_each_active_topic_keeps_its_own_history(bot):
    bot.configure(CHAT_BUFFER_TRIM=2)
    for topic, count in ((7, 3), (8, 5)):
        for n in range(count):
            bot.send(
                f"{topic}.{n}", by=600 + n, to=GROUP, message_thread_id=topic, is_topic_message=True
            )
    bot.idle()

    assert bot.buffer(GROUP) == ["7.1", "7.2", "8.3", "8.4"]


def test_a_rejoinder_is_answered_by_a_fresh_worker_within_its_limits(bot):
    say(bot, "@mate_bot boots?")
    bot.configure()
    assert say(bot, "@someone and you", by=TOMAS) == []
    assert say(bot, "good point", by=TOMAS) == ["re: good point"]
    assert bot.model.calls()[-1].context["turn_is_optional"]
    assert say(bot, "within the cooldown", by=TOMAS) == []
    bot.clock.advance(121)
    assert say(bot, "too late", by=TOMAS) == []


@pytest.mark.parametrize("cue", ["anyone coming?", "¿vienes", "хахаха", "恭喜", "Good morning all"])
def test_a_cue_may_draw_a_chime_in(bot, cue):
    bot.roll = 0.126
    assert say(bot, cue) == []
    bot.roll = 0.124
    assert say(bot, "no cue here", by=TOMAS) == []
    assert say(bot, cue, by=TOMAS) == [f"re: {cue}"]


def test_the_twelfth_message_is_a_cue_whichever_workers_saw_the_others(bot):
    bot.roll = 0
    for number in range(11):
        bot.in_background(bot.post, bot.updates.message("fine", by=600 + number, to=GROUP)).result()

    assert bot.take_jobs() == []
    assert say(bot, "twelfth") == ["re: twelfth"]


def test_parallel_triggers_draw_one_chime_in_and_a_repeat_does_not_roll_again(bot):
    missed = bot.send("anyone?", to=GROUP)
    bot.roll = 0
    assert bot.deliver(missed) == []

    bot.at_once(bot.post, [bot.updates.message("who?", by=600 + n, to=GROUP) for n in range(20)])
    bot.drain()
    assert len(bot.telegram.texts()) == 1


@pytest.mark.parametrize("answer", [{"reply": "", "reaction": ""}, {"action": "wait"}, DOWN])
def test_a_declined_or_failed_chime_in_is_silent(bot, answer):
    bot.roll = 0
    bot.model.always["reply"] = answer

    assert say(bot, "anyone?") == bot.wait(60) == []
    assert bot.telegram.calls("sendChatAction") == []


def test_modes_scale_the_chance_and_a_members_quiet_beats_the_groups_chatty(bot):
    bot.roll = 0.18
    bot.in_background(lambda: bot.send("/quiet", to=GROUP)).result()
    say(bot, "/groupmode Chatty")

    assert say(bot, "anyone?") == []
    assert say(bot, "somebody?", by=TOMAS) == ["re: somebody?"]
    assert len(say(bot, "@mate_bot still there?")) == 1


def test_spam_cancels_all_but_a_real_reply(bot):
    tags = "@mate_bot @a1 @a2 @a3 @a4 @a5"
    assert say(bot, tags, by=TOMAS) == []
    assert len(say(bot, tags, by=TOMAS, reply_to_message=bot.updates.from_the_bot("hi"))) == 1

    answered = []
    for number in range(3):
        bot.configure()
        answered.append(len(say(bot, f"@mate_bot @u{number} buy cheap coins now {number}")))
    assert answered == [1, 1, 0]


def test_affinity_moves_atomically_once_a_message_and_within_bounds(bot):
    texts = ("boots", "a tent", "weather", "which map", "is it far", "lunch plans")
    updates = [bot.updates.message(f"@mate_bot {text}", to=GROUP) for text in texts]
    bot.at_once(bot.post, updates * 2)
    assert affinity(bot) == 0.8

    bot.model.script("reply", {"reply": "ok", "affinity_delta": -5})
    bot.drain()
    assert affinity(bot) == 0.6
    say(bot, "@mate_bot shut up")
    assert affinity(bot) == 0.5


def test_placeholders_bots_and_service_messages_make_no_profile_and_get_no_reply(bot):
    bot.roll = 0
    bot.configure(ADMIN_USER_IDS=1087968824)
    channel = {"from": user(777000), "sender_chat": {"id": -1007002, "type": "channel"}}
    post = bot.updates.message("news?", to=-1007002)["message"] | {"chat": channel["sender_chat"]}

    assert say(bot, "Who joins on Sunday?", is_automatic_forward=True, **channel) == []
    assert say(bot, "/groupbot off", **channel) == say(bot, "/health", **ANONYMOUS) == []
    assert say(bot, "@mate_bot hi?", **{"from": BOT | {"id": 9001}}) == []
    assert say(bot, None, new_chat_members=[user(TOMAS)]) == say(bot, "/quiet", **ANONYMOUS) == []
    assert bot.deliver(bot.updates.wrap("channel_post", post)) == bot.idle() == []
    assert bot.db.user_profiles.count_documents({}) == len(bot.buffer(GROUP)) == 0


@pytest.mark.parametrize("command", ["/groupbot off", "/groupmode quiet", "/groupmemory clear"])
def test_only_an_admin_or_the_operator_changes_a_group(bot, command):
    bot.configure(ADMIN_USER_IDS=77)
    assert say(bot, command, by=TOMAS) == ["Only an admin of this group can change that."]

    for who in ({}, {"by": 77}, ANONYMOUS):
        assert "Only an admin" not in say(bot, command, **who)[0]


def test_off_stores_nothing_stops_a_reply_under_way_and_the_newest_command_wins(bot):
    bot.send("@mate_bot hello", to=GROUP)
    finish = bot.held(bot.take_jobs()[0], "reply")
    early_on = bot.updates.message("/groupbot on", to=GROUP)
    say(bot, "/groupbot off", **ANONYMOUS)
    bot.deliver(early_on)
    finish()

    assert say(bot, "@mate_bot anyone?") == bot.wait(60) == []
    assert bot.buffer(GROUP) == ["@mate_bot hello"]
    assert all("I'm off" in text for text in bot.telegram.texts())


def test_the_bot_introduces_itself_once_and_falls_silent_when_removed(bot):
    joined = bot.updates.membership(GROUP, "left", "member")
    for update in (joined, joined, bot.updates.membership(GROUP, "member", "administrator")):
        bot.post(update)
    [intro] = bot.wait(3)
    assert "remember" in intro
    assert "/memory off" in intro

    bot.send("@mate_bot fact: Hikes", to=GROUP)
    bot.post(bot.updates.membership(GROUP, "administrator", "kicked"))
    assert bot.deliver(joined) == bot.idle() == []
    assert bot.facts() == ["Hikes"]


@pytest.mark.parametrize("order", [1, -1])
def test_a_supergroup_keeps_memory_history_settings_modes_and_standing(bot, order):
    bot.configure(ALLOWED_CHAT_IDS=OLD)
    bot.send("our fact: Meets on Sundays", to=OLD)
    bot.teach("Hikes", to=OLD)
    for command in ("/quiet", "/groupbot off"):
        bot.say(command, to=OLD)
    notices = [
        bot.updates.message(to=OLD, migrate_to_chat_id=GROUP),
        bot.updates.message(to=GROUP, migrate_from_chat_id=OLD),
    ]
    for update in notices[::order] * 2:
        bot.deliver(update)
    assert say(bot, "@mate_bot hi") == []

    say(bot, "/groupbot on")
    bot.roll = 0
    assert say(bot, "anyone?") == []
    say(bot, "@mate_bot when?")
    prompt = bot.model.calls("reply")[-1]
    assert "Meets on Sundays" in prompt.messages[0]["content"]
    assert "Hikes" in prompt.context["about_the_author"]
    assert "fact: Hikes" in prompt.messages[1]["content"]
    assert bot.telegram.texts(GROUP)[-1] == "re: @mate_bot when?"


def test_a_send_to_the_old_id_goes_to_the_new_one_and_early_messages_are_kept(bot):
    moved = refusal(400, "Bad Request: group chat was upgraded", migrate_to_chat_id=GROUP)
    bot.telegram.always["sendMessage"] = lambda c: moved if c.params["chat_id"] == OLD else None
    bot.send("@mate_bot hello", to=OLD)
    early = bot.send("early", by=TOMAS, to=GROUP)
    bot.drain()
    bot.deliver(early)

    [sent] = bot.telegram.messages()
    assert sent.params["chat_id"] == GROUP
    assert "reply_parameters" not in sent.params
    assert bot.buffer(OLD) == ["@mate_bot hello", "early", "re: @mate_bot hello"]
    assert len(bot.model.calls()) == 1


def test_a_group_gets_twenty_messages_a_minute_and_the_rest_later(bot):
    for person in range(600, 625):
        bot.send("@mate_bot hi", by=person, to=GROUP)
    bot.take_jobs()
    bot.run_job(Job(kind="reply", id=GROUP))
    assert len(bot.telegram.texts()) == 20

    bot.wait(HOUR)
    assert len(bot.telegram.texts()) == 25


def test_personal_commands_in_a_group_point_to_the_direct_chat(bot):
    bot.say("/remember Has a secret")
    for command in (
        "/profile",
        "/why 1",
        "/forget secret",
        "/reminders",
        "/export",
        "/timezone",
        "/reset confirm",
    ):
        assert "https://t.me/mate_bot" in say(bot, command)[0]

    assert bot.facts() == ["Has a secret"]
    assert "/groupbot" in say(bot, "/help@Mate_Bot")[0]


def test_everyone_who_is_waiting_hears_of_an_outage_once(bot):
    bot.model.always["reply"] = DOWN

    assert len(say(bot, "@mate_bot boots?") + say(bot, "@mate_bot poles?", by=TOMAS)) == 2
    assert bot.wait(60) == []
