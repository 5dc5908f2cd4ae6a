"""The tool loop: the model may call tools for a few rounds, and must then answer."""

from collections.abc import Sequence

from thinkmate_core.domain.changes.receipts import without_forgeries
from thinkmate_core.errors import BadAnswer
from thinkmate_core.flows import model_calls
from thinkmate_core.flows.replying import confirmed
from thinkmate_core.flows.replying.preview import Preview
from thinkmate_core.flows.tools.desk import Desk
from thinkmate_core.flows.tools.registry import changes_something
from thinkmate_core.flows.tools.running import Runner
from thinkmate_core.llm.prompts.fitting import Fitting
from thinkmate_core.llm.request import Message, Request
from thinkmate_core.llm.talk import Answer, Step, Talk, Tool

# With less of the invocation left than this, the next round is the last.
SECS_FOR_TWO_ROUNDS = 30


async def converse(desk: Desk, tools: Sequence[Tool], fitting: Fitting, preview: Preview) -> Answer:
    """The answer has the last words that the model wrote, which a change may leave empty."""
    services, runner = desk.services, Runner(desk, tools)
    steps = confirmed.steps_of(desk)
    # A question that needs long thought would be cut off again, each time on another worker.
    was_put_off = any(entry.not_before for entry in desk.asker.said)

    def has_something_to_show() -> bool:
        return bool(desk.asker.staged or desk.to_forget or desk.held)

    def check(answer: Answer) -> None:
        answer.reply = without_forgeries(answer.reply, services.texts)
        if not (answer.reply or answer.calls or has_something_to_show()):
            raise BadAnswer("the reply is empty")

    async def ask(messages: list[Message]) -> Answer:
        offered = tools if fitting.has_tools else ()
        talk = Talk(offered, fitting.fitted(steps), last, preview.writing, patient=was_put_off)
        request = Request("reply", Answer, messages, check=check, insist=True, talk=talk)
        return await model_calls.complete(services, request, payers=desk.asker.payers)

    while True:
        hurried = bool(steps) and services.deadline.left() < SECS_FOR_TWO_ROUNDS
        last = hurried or len(steps) + 1 >= services.settings.llm_max_tool_rounds
        preview.hides_links = desk.follows_outside_text
        answer = await fitting.ask(ask)
        if last or not answer.calls:
            break
        preview.working(answer.calls[0].name)
        steps.append(Step(answer, await runner.run(answer.calls)))
        await desk.holder.refresh()  # What was erased meanwhile must not go to the model again.
    desk.had_a_refusal |= any(changes_something(call.name) for call in answer.calls)
    if not answer.reply and not has_something_to_show():
        raise BadAnswer("the model called tools to the end, and never answered")
    if not answer.reply and not desk.had_a_refusal:  # Some models say it all beside the call.
        answer.reply = steps[-1][0].reply
    answer.reaction = answer.reaction or next((a.reaction for a, _ in steps if a.reaction), None)
    return answer
