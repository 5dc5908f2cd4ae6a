"""How one model wants to be asked. It is learned from what its server refuses."""

from dataclasses import dataclass, field
from typing import Any

from thinkmate_core.domain.settings import Settings, StructuredMode
from thinkmate_core.llm.provider_errors import Complaint


@dataclass
class Dialect:
    mode: StructuredMode
    cap: str
    """The parameter that limits an answer's tokens."""
    refused: set[str] = field(default_factory=set)
    too_complex: set[str] = field(default_factory=set)
    """The purposes whose schema the server cannot enforce, though it can others."""
    native_tools: bool = True
    tools_need_no_reasoning: bool = False
    steps_as_text: bool = False
    """For one request: the server wants fields with the earlier calls that we do not have."""
    thinks_aloud: bool = False
    """It writes its reasoning with no opening tag, so a draft must wait for the closing one."""

    @classmethod
    def usual(cls, settings: Settings) -> "Dialect":
        # OpenAI's newer models refuse max_tokens, and Ollama ignores its successor.
        cap = "max_tokens" if settings.llm_base_url else "max_completion_tokens"
        return cls(
            settings.llm_structured_mode, cap, native_tools=settings.llm_tool_mode == "native"
        )

    def mode_for(self, purpose: str) -> StructuredMode:
        simplified = self.mode == "json_schema" and purpose in self.too_complex
        return "json_object" if simplified else self.mode

    def adapt(self, complaint: Complaint, purpose: str, body: dict[str, Any]) -> bool:
        """False when asking another way would not help."""
        match complaint.kind:
            case "schema" if "response_format" in body and self.mode_for(purpose) == "json_schema":
                self.too_complex.add(purpose)
            case "schema" | "format" if "response_format" in body:
                self.mode = "prompt"
            case "reasoning" if "tools" in body and not self.tools_need_no_reasoning:
                self.tools_need_no_reasoning = True
            case "tools" | "reasoning" | "schema" if "tools" in body:
                self.native_tools = False
            case "echo" if any(message["role"] == "tool" for message in body["messages"]):
                self.steps_as_text = True
            case "parameter" | "input" if complaint.parameter and complaint.parameter in body:
                self.refused.add(complaint.parameter)
                if complaint.parameter == self.cap:
                    self.cap = "max_completion_tokens" if self.cap == "max_tokens" else "max_tokens"
            case "too_long" if complaint.parameter and self.cap in body:
                self.refused.add(self.cap)  # So small a context is limit enough.
            case _:
                return False
        return True
