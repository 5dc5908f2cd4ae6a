"""The custom resource that makes a deployed stack a working bot."""

import asyncio
from contextlib import closing, suppress
from dataclasses import replace
from typing import Any

from aws_lambda_powertools.utilities import parameters
from aws_lambda_powertools.utilities.data_classes import CloudFormationCustomResourceEvent
from aws_lambda_powertools.utilities.typing import LambdaContext
from pymongo.errors import ExecutionTimeout, NetworkTimeout

from thinkmate_core.config import load_settings
from thinkmate_core.domain.jobs import Job
from thinkmate_core.errors import DatabaseFull, ThinkMateError
from thinkmate_core.flows.operating import checks, setup, storage
from thinkmate_core.flows.reporting import report
from thinkmate_core.flows.services import Deadline, Services
from thinkmate_core.misspellings import misspelt_settings
from thinkmate_core.runtime import Worker
from thinkmate_core.store.bucket import Bucket
from thinkmate_core.telemetry import Tally, correlate
from thinkmate_functions.cloudformation import LONGEST_TEXT, answer, is_rolling_back

# Kept back from the invocation, because without an answer the deploy hangs.
ANSWER_SECS = 20
BACKFILL_SECS = 60


def handler(event: dict[str, Any], context: LambdaContext) -> object:
    correlate(context.aws_request_id)
    request = CloudFormationCustomResourceEvent(event)
    url = request.resource_properties.get("WebhookUrl", "")
    # A new id would have CloudFormation delete the old one, and with it the webhook.
    physical_id = request.physical_resource_id or "setup"
    if request.request_type == "Delete" and (bucket := request.resource_properties.get("Bucket")):
        with Tally().apart("emptying the bucket"):
            Bucket(bucket).empty()
    try:
        data = _run(url, context, request.request_type)
    except Exception as error:
        Tally().failure("set-up", error)
        reason = _reason(error)
        # To fail a delete or a rollback would strand the stack, and its old key may be revoked.
        if request.request_type != "Delete" and not is_rolling_back(request):
            logs = f" The log is kept in {context.log_group_name}."
            return answer(
                request, physical_id, data={}, failure=reason[: LONGEST_TEXT - len(logs)] + logs
            )
        data = {"BotLink": "unknown", "Warnings": reason}
    # With SnapStart, a new revision is what publishes a version that has the new settings.
    return answer(request, physical_id, data=data | {"Revision": request.request_id})


def _run(url: str, context: LambdaContext, kind: str) -> dict[str, str]:
    # This very deploy may have changed a secret.
    parameters.clear_caches()  # type: ignore[no-untyped-call]
    with closing(Worker(load_settings())) as worker:
        services = worker.services(context.get_remaining_time_in_millis() / 1000 - ANSWER_SECS)
        work = _leave(services, url) if kind == "Delete" else _set_up(services, url, kind)
        return worker.run(asyncio.wait_for(work, services.deadline.left()))


async def _set_up(services: Services, url: str, kind: str) -> dict[str, str]:
    """The webhook comes last, so that a deploy which fails has not taken the bot over."""
    await storage.check_database(services)
    await checks.check_models(services.settings)
    room = await storage.make_room(services)
    # An update goes on without room: a rollback would undo the setting that makes some.
    if room.still_full and kind == "Create":
        raise DatabaseFull(room.still_full)
    if not room.still_full:
        await setup.prepare_database(services)
        await _start_backfill(services)
    lack_of_room = room.still_full or (await storage.measure(services)).warning
    warnings = [lack_of_room, *misspelt_settings(), *setup.warnings(services.settings)]
    me = await setup.connect_telegram(services, url)
    services.tally.alert("deployed")
    await report(services)
    return {
        "BotLink": f"https://t.me/{me.username}",
        "Warnings": " ".join(filter(None, warnings)) or "None.",
    }


async def _start_backfill(services: Services) -> None:
    """Old documents can be read as they are, so the bot need not wait for the end."""
    patience = Deadline(min(BACKFILL_SECS, services.deadline.left() / 2))
    with suppress(ExecutionTimeout, NetworkTimeout):
        if await setup.backfill(replace(services, deadline=patience)):
            return
    await services.queue.send({Job(kind="backfill"): 0})


async def _leave(services: Services, url: str) -> dict[str, str]:
    await setup.disconnect_telegram(services, url)
    return {}


def _reason(error: Exception) -> str:
    """Only our own errors' messages are known to hold no secret."""
    if isinstance(error, ThinkMateError):
        return str(error)
    if isinstance(error, TimeoutError):
        return "Set-up ran out of time. It is safe to repeat: deploy again, or run thinkmate setup."
    return f"Set-up failed with {type(error).__name__}. Run thinkmate doctor with these settings."
