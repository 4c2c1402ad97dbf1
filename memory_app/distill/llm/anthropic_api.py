"""Anthropic's Messages API, also as gateways and Bedrock serve it."""

import anthropic

from memory_app.distill.llm.backend import (
    EFFORT,
    MAX_OUTPUT_TOKENS,
    MODEST_OUTPUT_TOKENS,
    Ending,
    Question,
    Reply,
)
from memory_app.distill.llm.errors import BadAnswer, Unavailable
from memory_app.distill.llm.http_api import HttpAPI, Options, certificates

_ENDINGS: dict[str | None, Ending] = {
    "max_tokens": "truncated",
    "model_context_window_exceeded": "truncated",
    "refusal": "refused",
}
_INPUT_COUNTS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")


class AnthropicAPI(HttpAPI):
    def _options(self, question: Question) -> list[Options]:
        schema = {"format": {"type": "json_schema", "schema": question.schema}}
        effort = {"effort": EFFORT}
        # The instructions are the same for every call, and a cached copy costs a tenth.
        cached = [
            {"type": "text", "text": question.instructions, "cache_control": {"type": "ephemeral"}}
        ]
        full = {"system": cached, "max_tokens": MAX_OUTPUT_TOKENS}
        return [
            full | {"output_config": schema | effort},
            full | {"output_config": effort},  # Bedrock has no structured outputs
            full | {"output_config": schema},  # older models have no effort
            full,
            {"system": question.instructions, "max_tokens": MODEST_OUTPUT_TOKENS},
        ]

    async def _request(self, question: Question, options: Options) -> Reply:
        # Key, address and headers are all set, or the SDK takes another program's variables.
        client = anthropic.AsyncAnthropic(
            api_key=self.settings.api_key,
            base_url=self.settings.url or "https://api.anthropic.com",
            timeout=None,
            max_retries=0,
            http_client=anthropic.DefaultAsyncHttpxClient(verify=certificates()),
        )
        client._custom_headers = {}
        try:
            async with client:
                message = await client.messages.create(
                    model=self.settings.model,
                    messages=[{"role": "user", "content": question.data}],
                    **options,
                )
            return self._reply(question, message)
        except anthropic.APIStatusError as error:
            wait = error.response.headers.get("retry-after", "")
            raise self._error(error.status_code, error.body or error.message, wait) from None
        except anthropic.APIConnectionError as error:
            raise Unavailable(f"Could not reach {client.base_url.host}.") from error
        except (AttributeError, TypeError, ValueError) as error:
            # The SDK does not validate, so a proxy's sign-in page gets this far.
            raise BadAnswer("The answer is not from a Messages API. Check the URL.") from error

    def _reply(self, question: Question, message: anthropic.types.Message) -> Reply:
        text = "".join(block.text for block in message.content if block.type == "text")
        sent = sum(getattr(message.usage, name, None) or 0 for name in _INPUT_COUNTS) or None
        usage = self._usage(question, text, sent, getattr(message.usage, "output_tokens", None))
        if message.stop_reason == "schema_enforcement_failed":
            text = ""
        return Reply(text, usage, _ENDINGS.get(message.stop_reason, "complete"))
