"""Learning from one stored segment. Each owner is updated once, wherever the job dies."""

from collections import defaultdict
from functools import partial

from thinkmate_core.domain.chat.chat import Chat, Segment
from thinkmate_core.domain.jobs import Job
from thinkmate_core.domain.memory import extraction as learning
from thinkmate_core.domain.memory.extraction import Lesson
from thinkmate_core.domain.memory.items import scope_of
from thinkmate_core.domain.memory.profile import Profile
from thinkmate_core.domain.messages.updates import PLACEHOLDER_IDS
from thinkmate_core.flows import model_calls as ask
from thinkmate_core.flows.chat.lease import Holder
from thinkmate_core.flows.memory.retiring import archive_retired
from thinkmate_core.flows.services import Services
from thinkmate_core.flows.wake import wake_for_compression
from thinkmate_core.llm import extraction_prompt
from thinkmate_core.store import archive, erasures, profiles


async def learn_segment(services: Services, holder: Holder, job: Job) -> None:
    chat_id, segment = holder.chat.id, holder.chat.segment
    assert segment is not None
    if segment.lessons is None:
        segment = await _study(services, chat_id, segment)
        await holder.change(partial(_keep, segment))
    for lesson in segment.lessons or []:
        if not await _teach(services, chat_id, segment, lesson, job):
            # The profile has moved on: what is left of the segment is read again.
            await holder.change(partial(_keep, segment.model_copy(update={"lessons": None})))
            return
    await _finish(services, chat_id, segment)

    def close(chat: Chat) -> None:
        chat.segment = chat.memory_retry = None
        chat.unembedded = bool(services.settings.llm_embedding_model)

    await holder.change(close)


async def _study(services: Services, chat_id: int, segment: Segment) -> Segment:
    db, budget = services.db, services.settings.user_memory_budget_chars
    turns = await archive.by_id(db, chat_id, segment.message_ids)
    speakers = [turn.sender_id for turn in turns if turn.is_own_words()]
    people = [i for i in speakers if i > 0 and i not in PLACEHOLDER_IDS]
    held = await profiles.load_many(services.store, dict.fromkeys([chat_id, *people]))
    owners = {owner_id: await profiles.ensure(profile) for owner_id, profile in held.items()}
    # The turns are read again after the generations: an erasure is then either seen here, or
    # will void the result.
    await erasures.purge_again(db, chat_id)
    turns = await archive.by_id(db, chat_id, segment.message_ids)
    present = {chat_id, *(turn.sender_id for turn in turns)}
    owners = {owner_id: owner for owner_id, owner in owners.items() if owner_id in present}
    if not any(turn.is_own_words() for turn in turns):
        proposals, shown = [], set[int]()
    elif chat_id > 0:
        direct = extraction_prompt.extraction(owners[chat_id], turns, budget)
        answer = await ask.complete(services, direct, payers=[chat_id])
        proposals, shown = [answer.proposal(chat_id)], {chat_id}
    else:
        request, shown = extraction_prompt.group_extraction(chat_id, owners, turns, budget)
        proposals = (await ask.complete(services, request, payers=[chat_id])).proposals(chat_id)
    lessons = [
        learning.check(
            p, owners[p.owner_id], turns, chat_id=chat_id, saw_memory=p.owner_id in shown
        )
        for p in proposals
        if p.owner_id in owners
    ]
    return segment.model_copy(update={"lessons": lessons, "skipped": len(proposals) - len(lessons)})


def _keep(segment: Segment, chat: Chat) -> None:
    chat.segment = segment


async def _teach(
    services: Services, chat_id: int, segment: Segment, lesson: Lesson, job: Job
) -> bool:
    def apply(profile: Profile) -> bool:
        if segment.id in profile.applied:
            return True
        if not lesson.fits(profile):
            return False
        profile.first_time(segment.id)
        learning.learn(
            profile,
            lesson,
            segment_id=segment.id,
            scope=scope_of(chat_id),
            now=services.clock.now(),
            moods=services.settings.max_mood_history,
        )
        return True

    held = await profiles.load(services.store, lesson.owner_id)
    taught = await held.change(apply)
    await archive_retired(services, held)
    await wake_for_compression(services, held.value, job.hops + 1)
    return taught


async def _finish(services: Services, chat_id: int, segment: Segment) -> None:
    lessons = segment.lessons or []
    facts = defaultdict(list)
    for item in (edit.new for lesson in lessons for edit in lesson.edits if edit.new):
        for message_id in item.source_message_ids:
            facts[message_id].append(item.text)
    await archive.mark_learned(services.store, chat_id, segment.message_ids, facts)
    if chat_id < 0 and lessons:
        shared, *personal = lessons
        saved = sum(not lesson.is_empty for lesson in personal)
        marker = {
            "group_saved": not shared.is_empty,
            "participant_updates": saved,
            "skipped_updates": segment.skipped + len(personal) - saved,
        }
        await profiles.mark_group(services.store, chat_id, shared.generation, marker)
