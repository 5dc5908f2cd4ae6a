import json

import pytest

from thinkmate_core.errors import BadAnswer
from thinkmate_core.llm.provider_errors import classify


def error(message="", **fields):
    return {"error": {"message": message, **fields}}


def gemini(message, status="INVALID_ARGUMENT"):
    return [error(message, code=400, status=status)]


def mistral_forbids(name, value=None):
    detail = [{"type": "extra_forbidden", "loc": ["body", name], "input": value}]
    return {"object": "error", "message": {"detail": detail}, "type": "invalid_request_error"}


PASSED_ON = {"raw": json.dumps(error("prompt is too long: 9 tokens > 8 maximum"))}
TABLE = [
    ("filter", 400, error(code="invalid_prompt")),
    ("filter", 400, error(code="cyber_policy")),
    ("filter", 400, error("The response was filtered", code="content_filter", param="prompt")),
    ("filter", 403, error(code=403, metadata={"reasons": ["x"], "flagged_input": "my credit"})),
    ("filter", 400, error("Content Exists Risk", code="invalid_request_error")),
    ("filter", 400, error(code="data_inspection_failed")),
    ("filter", 200, {"code": "data_inspection_failed", "message": ""}),
    ("too_long", 400, error("Reduce the length.", code="context_length_exceeded")),
    ("too_long", 400, {"object": "error", "message": "This model's maximum context length is 8"}),
    ("too_long", 400, error("The maximum context length is 8. Lower max_tokens, which is invalid")),
    ("too_long", 400, error("prompt is too long: 9 tokens > 8 maximum")),
    ("too_long", 400, gemini("The input token count (9) exceeds the maximum number of tokens")),
    ("too_long", 400, error(type="exceed_context_size_error", code=400)),
    ("too_long", 400, error("Provider returned error", code=400, metadata=PASSED_ON)),
    ("too_long", 413, "<html>Request Entity Too Large</html>"),
    ("too_long", 500, error("input (600 tokens) is too large to process. increase the batch size")),
    ("credit", 429, error(code="insufficient_quota")),
    ("credit", 429, error(code="credit_balance_exhausted")),
    ("credit", 429, error(code="project_spend_limit_exceeded")),
    ("credit", 402, None),
    ("credit", 200, error(code=402)),
    ("credit", 400, error("Your credit balance is too low to access the API.")),
    ("credit", 429, gemini("Your prepayment credits are depleted.", "RESOURCE_EXHAUSTED")),
    ("account", 401, error("no")),
    ("account", 403, error("Country not supported")),
    ("account", 404, {"error": "model 'x' not found"}),
    ("account", 400, gemini("API key not valid. Please pass a valid API key.")),
    ("account", 400, gemini("User location is not supported.", "FAILED_PRECONDITION")),
    ("account", 400, error("x/y is not a valid model ID", code=400)),
    ("account", 400, error("Model Not Exist")),
    ("account", 400, {"object": "error", "message": "no", "type": "invalid_model"}),
    ("schema", 400, gemini("The schema produces a constraint with too many states for serving.")),
    ("schema", 400, error("Schema is too complex for compilation.")),
    ("format", 400, error("This response_format type is unavailable now")),
    ("format", 400, error("Input should be 'json_schema'")),
    ("format", 422, mistral_forbids("response_format")),
    ("parameter", 400, error(code="unsupported_parameter", param="max_tokens")),
    ("parameter", 400, error("Only the default", code="unsupported_value", param="temperature")),
    ("parameter", 400, gemini('Invalid JSON payload received. Unknown name "stream_options"')),
    ("parameter", 422, mistral_forbids("max_completion_tokens")),
    ("reasoning", 400, error("Function tools with reasoning_effort are not supported for x")),
    ("tools", 400, error("smol does not support tools")),
    ("tools", 404, error("No endpoints found that support tool use.", code=404)),
    ("tools", 500, error("tools param requires --jinja flag")),
    ("tools", 400, error('"auto" tool choice requires --enable-auto-tool-choice')),
    ("echo", 400, gemini("Function call is missing a thought_signature in functionCall parts.")),
    ("input", 400, error("Failed to call a function.", code="tool_use_failed")),
    ("input", 404, error("No endpoints found that support image input", code=404)),
    ("input", 500, error("image input is not supported - hint: provide the mmproj")),
    ("input", 400, error("Something was wrong")),
    ("input", 422, mistral_forbids("messages", "my credit balance is too low")),
    ("outage", 429, error("Rate limit reached", code="rate_limit_exceeded")),
    ("outage", 503, error("max_tokens must be dreaming")),
    ("outage", 200, error("upstream died")),
    ("outage", 502, []),
]


@pytest.mark.parametrize(("kind", "status", "body"), TABLE)
def test_each_providers_errors_are_told_apart(kind, status, body):
    complaint = classify(status, body)
    assert complaint.kind == kind
    assert isinstance(complaint.as_error(), BadAnswer) == (kind in ("filter", "too_long", "input"))


def test_the_parameter_at_fault_is_the_first_that_is_named():
    body = error("'max_tokens' is not supported. Use 'max_completion_tokens' instead.")
    assert classify(400, body).parameter == "max_tokens"


@pytest.mark.parametrize(
    "said",
    [
        "my credit card, my quota and my temperature",
        "My credit balance is too low",
        "the API key is invalid, and the model was not found",
        "what is a maximum context length?",
        "does it not support tools or response_format?",
    ],
)
def test_a_body_that_quotes_the_person_says_nothing_of_the_account(said):
    assert classify(400, error(f"Invalid input: '{said}'"), said).kind == "input"


def test_a_real_account_error_is_one_whatever_the_person_said():
    body = error("Your credit balance is too low.")
    assert classify(400, body, "my credit balance is too low").kind == "credit"
