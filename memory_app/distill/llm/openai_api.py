"""Chat Completions, as OpenAI, OpenRouter, Ollama, llama.cpp and vLLM serve them."""

from typing import Any
from urllib.parse import urlsplit

import openai
from openai.types.chat import ChatCompletion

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

_OPENAI = "https://api.openai.com/v1"
_ENDINGS: dict[str, Ending] = {"length": "truncated", "content_filter": "refused"}


class OpenAIAPI(HttpAPI):
    def _options(self, question: Question) -> list[Options]:
        schema = {"name": "answer", "strict": True, "schema": question.schema}
        strict: Options = {"response_format": {"type": "json_schema", "json_schema": schema}}
        effort = {"reasoning_effort": EFFORT}
        # OpenAI's reasoning models refuse `max_tokens`. Ollama reads nothing else, and ignores
        # its successor without an error, so other servers must be offered the old name first.
        old, new = {"max_tokens": MAX_OUTPUT_TOKENS}, {"max_completion_tokens": MAX_OUTPUT_TOKENS}
        modest = {"max_tokens": MODEST_OUTPUT_TOKENS}
        is_openai = urlsplit(self.settings.url or _OPENAI).hostname == urlsplit(_OPENAI).hostname
        budgets = [new] if is_openai else [old, new]
        return [
            *(strict | budget | extra for budget in budgets for extra in (effort, {})),
            strict | modest,
            budgets[0],
            modest,
        ]

    async def _request(self, question: Question, options: Options) -> Reply:
        # Key, address and headers are all set, or the SDK takes another program's variables.
        client = openai.AsyncOpenAI(
            api_key=self.settings.api_key or "none",
            base_url=self.settings.url or _OPENAI,
            timeout=None,
            max_retries=0,
            http_client=openai.DefaultAsyncHttpxClient(verify=certificates()),
        )
        client.organization = client.project = None
        client._custom_headers = {}
        try:
            async with client:
                completion = await client.chat.completions.create(
                    model=self.settings.model,
                    messages=[
                        {"role": "system", "content": question.instructions},
                        {"role": "user", "content": question.data},
                    ],
                    **options,
                )
            return self._reply(question, completion)
        except openai.APIStatusError as error:
            wait = error.response.headers.get("retry-after", "")
            raise self._error(error.status_code, error.body or error.message, wait) from None
        except openai.APIConnectionError as error:
            raise Unavailable(f"Could not reach {client.base_url.host}.") from error
        except (AttributeError, LookupError, TypeError, ValueError) as error:
            # The SDK does not validate, so a proxy's sign-in page gets this far.
            raise BadAnswer("The answer is no chat completion. Check the URL.") from error

    def _reply(self, question: Question, completion: ChatCompletion) -> Reply:
        # Once its model has started, OpenRouter reports a failure in the body of a 200.
        for part in (completion, *(completion.choices or ())):
            if error := getattr(part, "error", None):
                code = str(error.get("code")) if isinstance(error, dict) else ""
                raise self._error(int(code) if code.isdecimal() else None, error)
        choice = completion.choices[0]
        text = _text_of(choice.message.content)
        counts = (
            getattr(completion.usage, f"{of}_tokens", None) for of in ("prompt", "completion")
        )
        ending = "refused" if choice.message.refusal else _ENDINGS.get(choice.finish_reason)
        return Reply(text, self._usage(question, text, *counts), ending or "complete")


def _text_of(content: Any) -> str:
    """Some servers answer with a list of parts, among which may be the model's thinking."""
    if isinstance(content, str):
        return content
    return "".join(part["text"] for part in content or () if part.get("type") == "text")
