"""On a schedule: find the people who are due a check-in."""

from typing import Any

from aws_lambda_powertools.utilities.typing import LambdaContext

from thinkmate_core import runtime
from thinkmate_core.flows.checkins.scan import scan


def handler(event: dict[str, Any], context: LambdaContext) -> object:
    with runtime.invocation(context) as services:
        return {"due": runtime.run(scan(services))}
