"""Anthropic's Messages API."""

import anthropic

from memory_app.distill.drafts import Usage
from memory_app.distill.llm.backend import MAX_OUTPUT_TOKENS, Ending, Question, Reply, Settings
from memory_app.distill.llm.errors import BadAnswer, TimedOut, Unavailable, error_for

_ENDINGS: dict[str | None, Ending] = {
    "max_tokens": "truncated",
    "model_context_window_exceeded": "truncated",
    "refusal": "refused",
}


class AnthropicAPI:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        # Both are explicit, or the SDK would take another program's from the environment.
        self._client = anthropic.Anthropic(
            api_key=settings.api_key,
            base_url=settings.url or "https://api.anthropic.com",
            timeout=settings.timeout_seconds,
            max_retries=0,
        )

    def complete(self, question: Question) -> Reply:
        try:
            return self._reply(self._request(question))
        except anthropic.APIStatusError as error:
            wait = error.response.headers.get("retry-after", "")
            raise error_for(error.status_code, error.message, wait) from error
        except anthropic.APITimeoutError as error:
            raise TimedOut(f"No answer in {self.settings.timeout_seconds} seconds.") from error
        except anthropic.APIConnectionError as error:
            raise Unavailable(f"Could not reach {self._client.base_url.host}.") from error
        except (AttributeError, TypeError, ValueError) as error:
            # The SDK does not validate, so a proxy's sign-in page gets this far.
            raise BadAnswer("The answer is not from a Messages API. Check the URL.") from error

    def _request(self, question: Question) -> anthropic.types.Message:
        return self._client.messages.create(
            model=self.settings.model,
            max_tokens=MAX_OUTPUT_TOKENS,
            system=question.instructions,
            messages=[{"role": "user", "content": question.data}],
            output_config={"format": {"type": "json_schema", "schema": question.schema}},
        )

    def _reply(self, message: anthropic.types.Message) -> Reply:
        usage = Usage(self.settings.model, message.usage.input_tokens, message.usage.output_tokens)
        text = "".join(block.text for block in message.content if block.type == "text")
        if message.stop_reason == "schema_enforcement_failed":
            text = ""
        return Reply(text, usage, _ENDINGS.get(message.stop_reason, "complete"))
