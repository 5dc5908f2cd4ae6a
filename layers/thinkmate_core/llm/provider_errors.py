"""What a provider's error means, from its status, its code and its shape.

A body may quote the chat or the key, so nothing of it leaves this file but a kind.
"""

import json
import re
from contextlib import suppress
from typing import Any, Literal, NamedTuple

from thinkmate_core.errors import BadAnswer, Filtered, ModelDown, ModelError, OutOfCredit, TooLong

Kind = Literal[
    "filter",
    "too_long",
    "credit",
    "account",  # The key, or the model's name.
    "schema",  # This one is too complex.
    "format",  # This kind of response_format is not offered.
    "parameter",
    "tools",  # The model takes none.
    "reasoning",  # It takes tools only with reasoning off.
    "echo",  # It wants back a field that only it could have sent.
    "input",  # Something else about this request, or about the answer to it.
    "outage",
]

OPTIONAL_PARAMETERS = (
    "max_completion_tokens",
    "max_tokens",
    "temperature",
    "reasoning_effort",
    "tool_choice",
    "stream_options",
    "stream",
)

_CODES: dict[Kind, str] = {
    "filter": r"invalid_prompt|cyber_policy|content_(filter|policy_violation)|moderation_blocked"
    r"|data_inspection_failed|responsibleaipolicyviolation|1301",
    "too_long": r"context_length_exceeded|exceed_context_size_error|string_above_max_length",
    "credit": r"insufficient_quota|credit_balance_exhausted|\w*spend_limit_exceeded|billing_\w+"
    r"|arrearage",
    "account": r"invalid_api_key|invalid_model|model_(not_found|decommissioned)|permission_error"
    r"|authentication_error|account_deactivated|failed_precondition",
    "input": r"tool_use_failed|json_validate_failed",
}
# Whole phrases, for providers that give no code. The first that is found decides.
_PHRASES: dict[Kind, str] = {
    "credit": r"credit balance is too low|credits are depleted|exceeded your current quota"
    r"|insufficient (balance|credits?)|reached your specified \w* ?api usage limits",
    "account": r"api.?key (is )?(not valid|invalid|expired)|(invalid|incorrect) api.?key"
    r"|(invalid|unknown|not a valid) model|model\b.{0,80}\bnot (found|exist)",
    "too_long": r"maximum (context|prompt) length|(prompt|input) is too long"
    r"|exceeds the (maximum number of tokens|(available )?context)|range of input length"
    r"|exceed context limit|is too large to process",
    "filter": r"content exists risk|content (management|filtering) policy|flagged by moderation"
    r"|violates usage guidelines|inappropriate content",
    "schema": r"too many states|schema is too (complex|large|deep)|grammar is too large"
    r"|too many (optional parameters|enum values)|invalid schema for response_format",
    "reasoning": r"tools with reasoning_effort",
    "tools": r"(not|n't) support (tools|tool (use|call)|function call)|found that support tool use"
    r"|tools param requires|tool choice requires|(tool|function) calling is not (supported|enab)",
    "echo": r"thought_signature|reasoning_content|reasoning_details",
    "input": r"found that support image input|image input is not supported",
    "format": r"response.?format|json.?(schema|object|mode)|structured.output",
}
# These can come with any status. The rest are believed only of a request that was refused.
_UNMISTAKABLE: tuple[Kind, ...] = ("credit", "too_long", "filter", "tools", "input")
_REFUSED = (400, 422)
_OBJECTION = re.compile(
    r"unsupported|unknown|unrecogni|unexpected|invalid|deprecated|extra_forbidden|must be"
    r"|not (\w+ )?(support|permit|allow)|too large|less than|only the default"
)
# The room that was asked for the answer was counted too.
_COUNTS_THE_ANSWER = r"max_(completion_)?tokens|in the (completion|output)|output tokens"
_BY_PARAMETER: dict[str, Kind] = {"response_format": "format", "tools": "tools"}
_ERRORS: dict[Kind, type[ModelError]] = {
    "filter": Filtered,
    "too_long": TooLong,
    "credit": OutOfCredit,
    "input": BadAnswer,
}


class Complaint(NamedTuple):
    kind: Kind
    status: int
    parameter: str | None = None

    def as_error(self) -> ModelError:
        """What is not known to be about the input is never blamed on it."""
        return _ERRORS.get(self.kind, ModelDown)(f"HTTP {self.status}")


class _Said(NamedTuple):
    """An error's message, and the words that we sent, which it may be quoting."""

    message: str
    sent: str

    def has(self, pattern: str) -> bool:
        return any(not self._quotes(found) for found in re.finditer(pattern, self.message))

    def _quotes(self, found: re.Match[str]) -> bool:
        introduced = re.search(r"""[:'"`“]""", self.message[: found.start()])
        return introduced is not None and found[0] in self.sent


def classify(status: int, body: object, sent: str = "") -> Complaint:
    """`status` is 200 for an error inside an answer. `sent` has the request's words."""
    error = _innermost(body)
    code = error.get("code")
    if status == 200 and isinstance(code, int) and 400 <= code < 600:
        status = code
    said = _Said(_message(error).lower(), sent.lower())
    kind = _by_code(status, error) or _by_phrase(status, said)
    if kind == "too_long" and said.has(_COUNTS_THE_ANSWER):
        return Complaint(kind, status, "max_tokens")
    if kind is None and status in _REFUSED:
        if name := _parameter(error, said):
            return Complaint("parameter", status, name)
        kind = _BY_PARAMETER.get(str(error.get("param")), "input")
        if kind == "input":  # A word that the person used too may be a parameter all the same.
            return Complaint(kind, status, _parameter(error, said._replace(sent="")))
    return Complaint(kind or ("account" if status in (401, 403, 404) else "outage"), status)


def _innermost(body: object) -> dict[str, Any]:
    """Most wrap it in "error", Gemini in a list too, and OpenRouter passes another's on as text."""
    if isinstance(body, list) and body:
        return _innermost(body[0])
    if not isinstance(body, dict):
        return {"message": body}
    if body.get("error") and not (isinstance(body["error"], str) and body.get("message")):
        return _innermost(body["error"])
    with suppress(LookupError, TypeError, ValueError, RecursionError):
        return {"code": body.get("code")} | _innermost(json.loads(body["metadata"]["raw"]))
    return body


def _message(error: dict[str, Any]) -> str:
    """Of a list of validation errors, only the kinds and places: each also holds its input."""
    message = error.get("message") or error.get("detail") or ""
    details = message.get("detail") if isinstance(message, dict) else message
    if isinstance(details, list):
        return " ".join(f"{d.get('type')} {d.get('loc')}" for d in details if isinstance(d, dict))
    return str(message)[:2000]


def _by_code(status: int, error: dict[str, Any]) -> Kind | None:
    codes = [str(error.get(name)).lower() for name in ("code", "type", "status")]
    for kind, pattern in _CODES.items():
        if any(re.fullmatch(pattern, code) for code in codes):
            return kind
    metadata = error.get("metadata")
    if isinstance(metadata, dict) and metadata.keys() & {"reasons", "flagged_input"}:
        return "filter"
    by_status: dict[int, Kind] = {401: "account", 402: "credit", 413: "too_long"}
    return by_status.get(status)


def _by_phrase(status: int, said: _Said) -> Kind | None:
    kinds = _PHRASES if status in _REFUSED else _UNMISTAKABLE
    return next((kind for kind in kinds if said.has(_PHRASES[kind])), None)


def _parameter(error: dict[str, Any], said: _Said) -> str | None:
    if error.get("param") in OPTIONAL_PARAMETERS:
        return str(error["param"])
    # The first that is named: "max_tokens is not supported, use max_completion_tokens".
    named = [name for name in OPTIONAL_PARAMETERS if said.has(rf"\b{name}\b")]
    return min(named, key=said.message.find) if named and _OBJECTION.search(said.message) else None
