"""Chat Completions, as OpenAI, Ollama, llama.cpp and vLLM serve them."""

import openai
from openai.types.chat import ChatCompletion

from memory_app.distill.drafts import Usage
from memory_app.distill.llm.backend import MAX_OUTPUT_TOKENS, Ending, Question, Reply, Settings
from memory_app.distill.llm.errors import BadAnswer, TimedOut, Unavailable, error_for
from memory_app.text.strings import estimate_tokens

_ENDINGS: dict[str, Ending] = {"length": "truncated", "content_filter": "refused"}


class OpenAIAPI:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        # Given no key, the SDK would send OPENAI_API_KEY to whatever server this is.
        self._client = openai.OpenAI(
            api_key=settings.api_key or "none",
            base_url=settings.url or "https://api.openai.com/v1",
            timeout=settings.timeout_seconds,
            max_retries=0,
        )

    def complete(self, question: Question) -> Reply:
        try:
            return self._reply(question, self._request(question))
        except openai.APIStatusError as error:
            wait = error.response.headers.get("retry-after", "")
            raise error_for(error.status_code, error.message, wait) from error
        except openai.APITimeoutError as error:
            raise TimedOut(f"No answer in {self.settings.timeout_seconds} seconds.") from error
        except openai.APIConnectionError as error:
            raise Unavailable(f"Could not reach {self._client.base_url.host}.") from error
        except (AttributeError, IndexError, TypeError, ValueError) as error:
            # The SDK does not validate, so a proxy's sign-in page gets this far.
            raise BadAnswer("The answer is no chat completion. Check the URL.") from error

    def _request(self, question: Question) -> ChatCompletion:
        return self._client.chat.completions.create(
            model=self.settings.model,
            max_completion_tokens=MAX_OUTPUT_TOKENS,
            messages=[
                {"role": "system", "content": question.instructions},
                {"role": "user", "content": question.data},
            ],
            response_format={
                "type": "json_schema",
                "json_schema": {"name": "answer", "strict": True, "schema": question.schema},
            },
        )

    def _reply(self, question: Question, completion: ChatCompletion) -> Reply:
        choice = completion.choices[0]
        text = choice.message.content or ""
        if counted := completion.usage:
            tokens = counted.prompt_tokens, counted.completion_tokens
        else:  # The daily cap must hold for a server that counts nothing, too.
            tokens = estimate_tokens(question.instructions + question.data), estimate_tokens(text)
        ending = "refused" if choice.message.refusal else _ENDINGS.get(choice.finish_reason)
        return Reply(text, Usage(self.settings.model, *tokens), ending or "complete")
