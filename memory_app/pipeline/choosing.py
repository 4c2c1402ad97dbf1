"""Which model, if any, does a piece of work. Nothing else picks a back end or a distiller.

`owner_id` is the person whose own material the work is, and None for the team's or several
people's. A model on somebody's personal plan is given only their material.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache, partial

from django.conf import settings

from memory_app.capture.models import Session
from memory_app.distill.drafts import Distiller
from memory_app.distill.fallback import LocalDistiller
from memory_app.distill.llm.asking import Model
from memory_app.distill.llm.backend import Backend, Settings
from memory_app.distill.llm.configuration import backend_for, configured_settings
from memory_app.distill.llm.distiller import LLMDistiller
from memory_app.distill.llm.errors import Misconfigured
from memory_app.pipeline.ledger import CapReached, cap_reached, record_call
from memory_app.pipeline.models import ModelCall
from memory_app.recall.vectors import embedder
from memory_app.teams.models import Project

# Given the seconds that the call may take, so that a worker can extend its lease by as much.
BeforeCall = Callable[[float], object]

_stand_ins: list[Backend] = []
# One client, and so one pool of connections, for as long as the settings stay the same.
_backend = lru_cache(maxsize=2)(backend_for)


def distiller_for(session: Session, before_call: BeforeCall | None = None) -> Distiller:
    """The model that may read this session, or else the fallback. Raises Misconfigured."""
    model = model_for(
        ModelCall.Purpose.DISTILL,
        session.project,
        owner_id=session.user_id,
        before_call=before_call,
    )
    return LLMDistiller(model) if model else fallback_distiller()


def fallback_distiller() -> Distiller:
    return LocalDistiller(embedder())


def model_for(
    purpose: str,
    project: Project | None = None,
    *,
    owner_id: int | None = None,
    before_call: BeforeCall | None = None,
) -> Model | None:
    """None when no model may do this work. Raises Misconfigured; a call may raise CapReached."""
    chosen = _settings_for(owner_id)
    if chosen is None:
        return None

    def check_cap() -> None:
        if cap_reached():
            raise CapReached
        if before_call:
            before_call(chosen.timeout_seconds)

    backend = _stand_ins[-1] if _stand_ins else _backend(chosen)
    return Model(backend, partial(record_call, purpose, project), check_cap)


def has_model(owner_id: int | None = None) -> bool:
    """Loads no SDK. Wrong settings count as no model here; Health reports them."""
    try:
        return _settings_for(owner_id) is not None
    except Misconfigured:
        return False


@contextmanager
def using(backend: Backend) -> Iterator[None]:
    """Give all of this process's work to `backend`, such as a benchmark's recorded answers."""
    _stand_ins.append(backend)
    try:
        yield
    finally:
        _stand_ins.pop()


def _settings_for(owner_id: int | None) -> Settings | None:
    return _stand_ins[-1].settings if _stand_ins else configured_settings()


def describe_distiller() -> str:
    """A sentence for the health and distiller pages."""
    try:
        configured = configured_settings()
    except Misconfigured as error:
        return f"Nothing is distilled until the model's settings are mended. {error}"
    if configured:
        state = f" {CapReached()}" if cap_reached() else ""
        return f"Distilling with {configured.model} ({configured.backend}).{state}"
    if embedder():
        return "Distilling locally, with the embedding model."
    why = "is not downloaded yet" if settings.MEMORY_EMBEDDINGS else "is turned off"
    return f"Distilling locally, on words alone: the embedding model {why}."
