"""A judge behind an OpenAI-compatible server. It is given the prompts of ragas unchanged."""

from dataclasses import dataclass, field
from typing import Any

from tutor.errors import ModelError, TutorError


@dataclass(frozen=True)
class ServerJudge:
    endpoint: str
    name: str
    timeout: float
    api_key: str = field(default="", repr=False)

    def __post_init__(self) -> None:
        if not self.endpoint.startswith(("http://", "https://")):
            raise TutorError("The judge's endpoint must be an address such as http://localhost:11434/v1.")
        if not self.name:
            raise TutorError("Name the judge's model with --judge-model or TUTOR_JUDGE_MODEL.")

    def llm(self) -> Any:
        from openai import AsyncOpenAI
        from ragas.llms import llm_factory

        # Given no key, the client would send OPENAI_API_KEY to whichever server this is.
        client = AsyncOpenAI(base_url=self.endpoint, api_key=self.api_key or "none", timeout=self.timeout)
        return llm_factory(self.name, client=client)

    def stop_if_down(self, error: BaseException | None) -> None:
        """A server that is down or refuses us would leave every question unscored, so that ends the run."""
        from openai import APIConnectionError, APIStatusError

        address = self.endpoint.rpartition("@")[2]  # never show a password
        while error:
            if isinstance(error, APIConnectionError):
                raise ModelError(f"The judge at {address} did not answer. Check it, and TUTOR_TIMEOUT.") from error
            if isinstance(error, APIStatusError):
                raise ModelError(
                    f"The judge at {address} answered {error.status_code}. "
                    "Check its address, its model's name and TUTOR_JUDGE_API_KEY."
                ) from error
            error = error.__cause__
