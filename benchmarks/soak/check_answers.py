"""Checks of what people saw. Each yields the faults that it finds, and counts what it excuses."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise

from benchmarks.soak.evidence import Evidence
from benchmarks.soak.journal import LEASE_SECS, Asked, Said, Sent, is_fixed_text, marks

# The longest that an answer may take. A group gets only 20 messages a minute.
PATIENCE_SECS = 90
NOTICES = ("no_answer", "model_down", "too_fast", "photo_off")


class Answers:
    def __init__(self, evidence: Evidence) -> None:
        self.counts: Counter[str] = Counter()
        self._evidence, self._journal = evidence, evidence.journal
        self._answering: defaultdict[str, list[Sent]] = defaultdict(list)
        self._parts: defaultdict[str, list[Sent]] = defaultdict(list)
        self._fixed: defaultdict[int, list[Sent]] = defaultdict(list)
        self._calls: defaultdict[str, list[Asked]] = defaultdict(list)
        expected = {*NOTICES, *(key for _, key in self._journal.commands)}
        for sent in self._journal.sent:
            if any(is_fixed_text(sent.text, key) for key in expected):
                self._fixed[sent.chat].append(sent)
                continue
            if not sent.text:
                continue
            self._parts[next(iter(marks(sent.text, "d")), "")].append(sent)
            for tag in marks(sent.text, "m"):
                self._answering[tag].append(sent)
        for asked in self._journal.asked:
            for tag in asked.about if asked.kind == "reply" else ():
                self._calls[tag].append(asked)

    def messages_are_answered(self) -> Iterator[str]:
        for update_id in self._journal.unacknowledged:
            yield f"update {update_id} was never acknowledged"
        for said in self._journal.said:
            answers = self._answering[said.tag]
            if any((sent.chat, sent.topic) != (said.chat, said.topic) for sent in answers):
                yield f"{said.tag} was answered in the wrong chat or topic"
            if answers and said.expects == "ignoring":
                yield f"{said.tag} should have been ignored, and was answered"
            if outcome := "answered" if answers else self._why_unanswered(said):
                self.counts[outcome] += 1
            else:
                yield f"{said.tag} in chat {said.chat} was never answered"

    def commands_are_answered(self) -> Iterator[str]:
        for chat, key in self._journal.commands:
            answers = [sent for sent in self._fixed[chat] if is_fixed_text(sent.text, key)]
            if not answers:
                yield f"chat {chat} never got {key}"
            yield from self._repeats(answers, f"{key} in chat {chat}")

    def replies_arrive_whole(self) -> Iterator[str]:
        """As the model wrote them: no part missing, and no reasoning or JSON added."""
        written = {
            marks(asked.reply, "d")[0]: asked.reply.replace(" ", "")
            for asked in self._journal.asked
            if marks(asked.reply, "d")
        }
        for draft, parts in self._parts.items():
            shown = "".join(dict.fromkeys(part.text for part in parts)).replace(" ", "")
            whole = written.get(draft, "")
            cut_short = whole.startswith(shown) and self._was_voided(parts[-1])
            if shown != whole and not cut_short:
                yield f"chat {parts[0].chat} got what the model did not write: {shown[:60]}"

    def repeats_are_in_the_window(self) -> Iterator[str]:
        for draft, parts in self._parts.items():
            for text in {part.text for part in parts}:
                yield from self._repeats([part for part in parts if part.text == text], draft)
        for tag, answers in self._answering.items():
            drafts = {sent.text: sent for sent in answers}.values()
            for first, _ in pairwise(drafts):
                # A saved reply is only ever sent again as it is, unless an erasure has voided it.
                if self._was_voided(first):
                    self.counts["answered anew, after an erasure voided the reply"] += 1
                else:
                    yield f"{tag} in chat {first.chat} got two different answers"

    def changes_happen_once(self) -> Iterator[str]:
        """A reminder comes if and only if it had a receipt, and only one of its versions does."""
        lines = [(sent, line) for sent in self._journal.sent for line in sent.receipt.splitlines()]
        for said in (said for said in self._journal.said if said.reminder):
            about = [(sent, line) for sent, line in lines if said.reminder in marks(line, "r")]
            came = {marks(line, "v")[0] for sent, line in about if "Done" in sent.buttons}
            told = {marks(line, "v")[0] for sent, line in about if "Done" not in sent.buttons}
            reset = any(
                e.person == said.author and not e.fact and said.at < e.confirmed_at
                for e in self._journal.erased
            )
            if len(came | told) > 1 and not reset:
                yield f"{said.reminder} was set twice"
            if not reset and (told - came or (self._answering[said.tag] and not told)):
                yield f"{said.reminder} was promised, and never came"
            if came - told and not self._was_blocked(said):
                yield f"{said.reminder} came, and had no receipt"
            self.counts["reminders that came, as their receipts said"] += bool(came & told)

    def _was_blocked(self, said: Said) -> bool:
        return any(
            person == said.chat and since - PATIENCE_SECS < said.at < until
            for person, since, until in self._journal.blocked
        )

    def _repeats(self, copies: list[Sent], what: str) -> Iterator[str]:
        for first, again in pairwise(copies):
            if cause := _cause_of_repeat(first, again):
                self.counts[f"repeated part: worker {cause}"] += 1
            else:
                yield f"{what} was sent twice, by workers that nothing had harmed"

    def _why_unanswered(self, said: Said) -> str | None:
        if said.expects != "answer":
            return "rightly ignored"
        erased = self._evidence.erased.get(said.tag)
        if erased and erased.pressed_at - said.at < PATIENCE_SECS:
            return "erased before its answer"
        if self._was_blocked(said):
            return "blocked before its answer"
        batches = {tag for call in self._calls[said.tag] for tag in call.about}
        asked = {self._evidence.origin[tag].reminder for tag in batches}
        bare = (s for s in self._journal.sent if not s.text and "Done" not in s.buttons)
        if any(asked.intersection(marks(sent.receipt, "r")) for sent in bare):
            return "answered by a receipt alone"
        apologies = [s for s in self._fixed[said.chat] if is_fixed_text(s.text, "no_answer")]
        # A worker that has lost its lease may still be calling, so each is judged apart.
        for worker in {call.by for call in self._calls[said.tag]}:
            calls = [call for call in self._calls[said.tag] if call.by is worker]
            hopeless = sum(call.nonsense for call in calls) >= 2 and calls[-1].nonsense
            if hopeless and any(apology.at > calls[-1].at for apology in apologies):
                return "apology, after nonsense twice"
        return None

    def _was_voided(self, sent: Sent) -> bool:
        """Whether someone in its chat erased or blocked before its worker could record it."""
        members = {said.author for said in self._journal.said if said.chat == sent.chat}
        spans = [(e.person, e.pressed_at, e.confirmed_at) for e in self._journal.erased]
        unrecorded_until = sent.by.ended + (PATIENCE_SECS if sent.by.harms else 0)
        return any(
            person in members and began <= unrecorded_until and sent.by.began <= ended
            for person, began, ended in [*spans, *self._journal.blocked]
        )


def _cause_of_repeat(first: Sent, again: Sent) -> str | None:
    """The one window: Telegram accepted a part, and its worker could not record that in time."""
    if first.by.harms:
        return first.by.harms[0]
    if "frozen" in again.by.harms:  # It stalled with the request in hand, and was overtaken.
        return "frozen"
    overtaken = first.by is not again.by and again.by.began < first.by.ended
    return "starved" if overtaken and again.by.began - first.by.began > LEASE_SECS else None
