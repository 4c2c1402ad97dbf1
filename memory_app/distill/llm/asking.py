"""Ask a back end for one structured answer, within the cap and on the ledger."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError

from memory_app.distill.drafts import Usage
from memory_app.distill.llm.backend import Backend, Question, Reply
from memory_app.distill.llm.errors import BadAnswer, ModelError, ModelRefused, TimedOut, TooLong
from memory_app.text.strings import estimate_tokens

# Servers that do not enforce the schema let a model think aloud first, or fence its answer.
_THINKING = re.compile(r"^\s*<think>.*?</think>", re.DOTALL)
_FENCED = re.compile(r"^```(?:json)?\s*$(.*)^```", re.DOTALL | re.MULTILINE)
_SIGNIFICANT = str.maketrans({mark: f"\\u{ord(mark):04x}" for mark in "<@\x85\u2028\u2029"})

_Choice = TypeVar("_Choice")
AnyCase = Annotated[_Choice, BeforeValidator(lambda value: str(value).strip().lower())]


class Answer(BaseModel):
    """Every field must be required and unbounded, or some servers refuse the schema."""

    model_config = ConfigDict(json_schema_extra={"additionalProperties": False})

    @classmethod
    def described(cls) -> str:
        """Some servers constrain the answer to the schema without showing it to the model."""
        return (
            f"\nAnswer with one JSON object of this schema:\n{json.dumps(cls.model_json_schema())}"
        )


_Shape = TypeVar("_Shape", bound=Answer)


@dataclass(frozen=True, slots=True)
class Model:
    """A back end, and the callbacks that meter its use.

    `before_call` may stop a call by raising, as at the daily cap. `record` runs after each
    call, with the error if it failed.
    """

    backend: Backend
    record: Callable[[Usage, ModelError | None], object] = lambda usage, error: None
    before_call: Callable[[], object] = lambda: None

    def ask(self, instructions: str, data: object, shape: type[_Shape]) -> _Shape:
        schema = shape.model_json_schema()
        instructions += shape.described()
        question = Question(instructions, _encode(data), schema)
        usage = Usage(self.backend.settings.model, 0, 0)
        self.before_call()
        try:
            reply = self.backend.complete(question)
            usage = reply.usage
            answer = _parse(reply, shape)
        except TimedOut as error:
            # The provider bills for a call that we stopped waiting for, so the cap counts it.
            self.record(Usage(usage.model, estimate_tokens(instructions + question.data), 0), error)
            raise
        except ModelError as error:
            self.record(usage, error)
            raise
        self.record(usage, None)
        return answer


def _encode(data: object) -> str:
    """As JSON, no text can end its own string and begin a turn.

    Also escaped: `<`, which opens the chat-template tokens of local models, and `@`, which makes
    the `claude` CLI attach the file named after it.
    """
    text = json.dumps(data, ensure_ascii=False).translate(_SIGNIFICANT)
    return text.encode(errors="replace").decode()


def _parse(reply: Reply, shape: type[_Shape]) -> _Shape:
    if reply.ending == "refused":
        raise ModelRefused("The model refused to answer.")
    if reply.ending == "truncated":
        raise TooLong("The model's answer was cut short.")
    text = _THINKING.sub("", reply.text)
    fenced = _FENCED.search(text)
    try:
        return shape.model_validate_json(fenced[1] if fenced else text)
    except ValidationError as error:
        fault = error.errors()[0]
        place = ".".join(map(str, fault["loc"])) or "the answer"
        # Not chained: pydantic's own message repeats the session's text, which logs must not.
        raise BadAnswer(f"The model gave unusable JSON ({place}: {fault['msg']}).") from None
