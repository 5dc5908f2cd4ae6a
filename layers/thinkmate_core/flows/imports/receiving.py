"""A file that is sent to the bot: offering to import it, and the job that follows a yes."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import closing
from functools import partial
from io import BytesIO
from typing import IO, NamedTuple

from thinkmate_core.domain.chat.chat import Chat
from thinkmate_core.domain.chat.importing import Offer, Storing, Upload
from thinkmate_core.domain.imports import offers, wording
from thinkmate_core.domain.imports.found import DateOrder
from thinkmate_core.domain.jobs import Job
from thinkmate_core.domain.memory.imported import Import
from thinkmate_core.domain.messages.entries import Entry
from thinkmate_core.domain.messages.outgoing import Button
from thinkmate_core.domain.values import back_off, digest
from thinkmate_core.errors import BadBackup, Denied, TelegramError, TryLater, Unconfirmed
from thinkmate_core.flows.asker import Asker
from thinkmate_core.flows.chat.lease import Holder, leased
from thinkmate_core.flows.imports import examining, storing
from thinkmate_core.flows.privacy import restore
from thinkmate_core.flows.services import Services
from thinkmate_core.flows.wake import wake_for_imports, wake_for_memory, wake_for_reply
from thinkmate_core.outside import exports
from thinkmate_core.store import profiles

MOST_ATTEMPTS, FIRST_WAIT_SECS = 5, 15
# In the history, where the model would otherwise read that the file was not opened.
OFFERED_NOTE = "[a file of past conversations, which the bot offered to import]"

Examine = Callable[[Asker, IO[bytes], DateOrder | None], Awaitable[examining.Reading]]


class Source(NamedTuple):
    """Where a file that they have agreed to is kept, and how it is read."""

    open: Callable[[], Awaitable[IO[bytes]]]
    examine: Examine
    watch: examining.Watch = examining.unwatched


async def take_over(
    services: Services, holder: Holder, entry: Entry, file_id: str, data: bytes
) -> bool:
    """False for a file that is no export. Otherwise the message has had its answer."""
    asker = Asker(entry.sender_id, holder.stored, digest(holder.chat.id, entry.message_id), 0)
    file, offer = BytesIO(data), None
    buttons: list[list[Button]] = []
    try:
        if (kind := await asyncio.to_thread(exports.recognise, file)) is None:
            return False
        if holder.chat.is_group:
            raise Denied("import_in_group")
        if entry.forwarded_from is not None:
            raise Denied("import_forwarded")
        upload = Upload(file_id=file_id, is_backup=kind == "backup")
        examine = partial(examining.examine, services, sent=True)
        offer = await offer_for(services, asker, file, upload, entry.words, examine)
        text, buttons = wording.offered(offer, asker.user_id, services.occasion())
    except (Denied, BadBackup) as refusal:
        text = said(services, refusal)

    def answer(chat: Chat) -> None:
        if sent := chat.find(entry.message_id):  # Unless it was erased meanwhile.
            sent.media = sent.owed = None
            chat.replies.note_progress()
            chat.replies.tell(text, services.clock.now(), entry.topic_id).buttons = buttons
            if offer:
                chat.importing.offer(offer)
                sent.rewrite(OFFERED_NOTE, sent.words, sent.version + 1)

    await holder.change(answer)
    return True


async def answer_offer(
    services: Services, asker: Asker, offer_id: str, choice: str
) -> offers.Outcome:
    """The door calls `wake_for_imports` once it has answered, so that its answer comes first."""
    asker.must_be_in_private()
    if choice == "yes":
        await examining.must_be_able(services, asker)
    now = services.clock.now()
    return await asker.chat.change(
        lambda chat: offers.answer(chat.importing, offer_id, choice, now, asker.topic_id)
    )


async def agree_to(services: Services, asker: Asker, offer_id: str, choices: Sequence[str]) -> None:
    """For a door that asks everything on one screen, and asks again when its answer is lost."""
    person = await examining.must_be_able(services, asker)
    parcel = asker.chat.value.importing.parcel(offer_id)  # A backup leaves no other record.
    if (parcel and parcel.succeeded) or person.find_import(offer_id):
        return
    now = services.clock.now()
    agreeing = await asker.chat.change(lambda c: offers.agree(c.importing, offer_id, choices, now))
    if agreeing != "agreed":
        raise Denied("stale")


async def fetch(services: Services, job: Job) -> None:
    """It also clears away old offers, and what an operator's command left when it was killed."""
    async with leased(services, job.id, "import") as holder:
        if holder is None:
            return
        services = services.in_chat(holder.chat)
        task = await holder.change(lambda chat: chat.importing.attempt(services.clock.now()))
        if task and task.upload is None:
            await storing.settle(services, holder, task)
        elif task and task.upload:
            await _attempt(services, holder, task, task.upload)
        await holder.release()
        for wake in (wake_for_reply, wake_for_memory, wake_for_imports):
            await wake(services, holder.chat, job.hops + 1)


async def offer_for(
    services: Services, asker: Asker, file: IO[bytes], upload: Upload, caption: str, how: Examine
) -> Offer:
    if upload.is_backup:
        await examining.must_be_able(services, asker)
        held = await asyncio.to_thread(restore.preview_own, services, asker, exports.backups(file))
        offer = examining.blank_offer(services, asker, upload)
        offer.remarks = [_counted(services, "restore_found", held)]
        return offer
    with closing(await how(asker, file, None)) as reading:
        upload.me = offers.owner_of(reading.survey, asker.user_id, caption)
        if made := await examining.offer_of(services, asker, reading, upload):
            return made
    raise Denied("import_nothing_new")


async def _attempt(services: Services, holder: Holder, task: Storing, upload: Upload) -> None:
    now = services.clock.now()

    async def download() -> IO[bytes]:
        return BytesIO(await services.download(upload.file_id))

    try:
        source = Source(download, partial(examining.examine, services))
        text = await carry_out(services, holder, task, upload, source)
    except (TelegramError, Denied, BadBackup) as error:
        if isinstance(error, TryLater | Unconfirmed):
            task.retry = back_off(task.retry, now, FIRST_WAIT_SECS)
            await holder.change(lambda chat: setattr(chat.importing, "task", task))
            return
        await storing.clear_away(services, holder.chat.id, task)
        text = said(services, error)

    def finish(chat: Chat) -> None:
        storing.finish(services, chat)
        chat.replies.tell(text, now, task.topic_id)

    await holder.change(finish)


async def carry_out(
    services: Services, holder: Holder, task: Storing, upload: Upload, source: Source
) -> str:
    user_id = holder.chat.id
    asker = Asker(user_id, holder.stored, task.id, 0)
    if record := (await profiles.load(services.store, user_id)).value.find_import(task.id):
        await storing.keep_newest(services, user_id)
        return _stored(services, record)
    if task.attempts > MOST_ATTEMPTS:
        raise Denied("import_failed")
    await examining.must_be_able(services, asker)
    file = await source.open()
    if upload.is_backup:
        still_wanted = partial(holder.change, lambda _: None)
        done = await restore.restore_own(services, asker, exports.backups(file), still_wanted)
        await storing.keep_newest(services, user_id)
        key = "restore_repeated" if done.repeated else "restore_done"
        return _counted(services, key, done)
    with closing(await source.examine(asker, file, upload.dates)) as reading:
        record = await storing.store(services, holder, task, reading, upload.me or "", source.watch)
    return _stored(services, record)


def _counted(services: Services, key: str, backup: restore.Restored) -> str:
    items = services.texts("restore_items", count=backup.items)
    return services.texts(
        key, items=items, turns=services.texts("restore_turns", count=backup.turns)
    )


def _stored(services: Services, record: Import | None) -> str:
    if record is None:
        return services.texts("import_nothing_new")
    key = "import_stored" if services.settings.conversation_retention_days else "import_unretained"
    return services.texts(key, service=record.service, count=record.turns)


def said(services: Services, error: Exception) -> str:
    if isinstance(error, Denied):
        return services.texts(error.key, **error.values)
    if isinstance(error, BadBackup):
        return services.texts("restore_bad", reason=str(error))
    return services.texts("import_failed")
