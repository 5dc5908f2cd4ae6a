"""A model's answer, read from the raw JSON, since servers bend its shape in many ways."""

from dataclasses import dataclass, field
from typing import Any

from thinkmate_core.errors import BadAnswer, Filtered, ModelDown, TooLong, Withheld
from thinkmate_core.llm.request import Meter

_WITHHELD = ("content_filter", "sensitive", "refusal", "safety", "prohibited_content")


@dataclass
class Completion:
    text: str = ""
    has_choice: bool = False
    finish: str = ""
    refused: bool = False
    usage: dict[str, Any] = field(default_factory=dict)

    def take(self, data: dict[str, Any]) -> None:
        self.usage = data.get("usage") or self.usage
        for choice in (data.get("choices") or [])[:1]:
            message = choice.get("message") or {}
            self.has_choice = True
            self.finish = str(choice.get("finish_reason") or self.finish).lower()
            self.refused = self.refused or bool(message.get("refusal"))
            self.text += _text_of(message.get("content"))

    def count(self, meter: Meter) -> None:
        """Some servers count reasoning, which is paid for, only in the total."""
        prompt = self.usage.get("prompt_tokens") or 0
        rest = (self.usage.get("total_tokens") or 0) - prompt
        details = self.usage.get("prompt_tokens_details") or {}
        meter.prompt_tokens += prompt
        meter.completion_tokens += max(self.usage.get("completion_tokens") or 0, rest)
        meter.cached_tokens += details.get("cached_tokens") or 0
        meter.answers += self.has_choice
        meter.raw_chars = len(self.text)

    def check(self) -> None:
        """Raises unless the model finished. Part of an answer is never used."""
        if not self.has_choice:
            raise ModelDown("the server answered 200 with no choices")
        if self.finish == "error":
            raise ModelDown("the server failed partway through its answer")
        if self.finish.startswith("content_filter:"):  # Gemini's way of refusing a prompt.
            raise Filtered("the prompt was blocked")
        if self.refused or self.finish in _WITHHELD:
            raise Withheld("the answer was withheld")
        if self.finish == "model_length":
            raise TooLong("the answer did not fit the context")
        if self.finish == "length" or self.finish.startswith("function_call_filter"):
            raise BadAnswer("the answer was cut off")


def _text_of(content: Any) -> str:
    """A list of parts has the reasoning in it too."""
    if isinstance(content, list):
        return "".join(part.get("text") or "" for part in content if part.get("type") == "text")
    return content if isinstance(content, str) else ""
