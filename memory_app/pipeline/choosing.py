"""Which model, if any, does a piece of work. Nothing else picks a back end.

`owner_id` is the person whose own material the work is, and None for the team's or several
people's. A model on somebody's personal plan is given only their material.
"""

import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

from memory_app.capture.models import Session
from memory_app.distill.choosing import choose_distiller
from memory_app.distill.drafts import Distiller, Usage
from memory_app.distill.llm.asking import Model
from memory_app.distill.llm.backend import Settings
from memory_app.distill.llm.configuration import backend_for, configured_settings
from memory_app.distill.llm.errors import Misconfigured, ModelError
from memory_app.pipeline.ledger import CapReached, cap_reached, record_call
from memory_app.pipeline.models import ModelCall, ModelChoice
from memory_app.pipeline.providers import PROVIDERS, settings_of, stored_choice
from memory_app.teams.models import Project, User

# Given the seconds that the call may take, so that a worker can extend its lease by as much.
BeforeCall = Callable[[float], object]

# A back end remembers which options its server accepts, so keep it while the settings stay.
_backend = lru_cache(maxsize=2)(backend_for)


@dataclass(frozen=True)
class CurrentModel:
    settings: Settings
    choice: ModelChoice | None  # None if the environment variables set it

    @property
    def only_for(self) -> User | None:
        """The admin whose personal plan it runs on."""
        is_personal = self.choice and PROVIDERS[self.choice.provider].program
        return self.choice.chosen_by if self.choice and is_personal else None


def current_model() -> CurrentModel | None:
    """Variables win over the set-up page. Raises Misconfigured.

    It is read for every piece of work, so that a new choice needs no restart.
    """
    if from_variables := configured_settings():
        return CurrentModel(from_variables, None)
    choice = stored_choice()
    return CurrentModel(settings_of(choice), choice) if choice else None


def distiller_for(session: Session, before_call: BeforeCall | None = None) -> Distiller:
    """The model that may read this session, or else the fallback. Raises Misconfigured."""
    if session.source:  # other people wrote it, so it is nobody's own material
        model = model_for(ModelCall.Purpose.LEARN, session.project, before_call=before_call)
        return choose_distiller(model, session.source)
    model = model_for(
        ModelCall.Purpose.DISTILL,
        session.project,
        owner_id=session.user_id,
        before_call=before_call,
    )
    return choose_distiller(model)


def model_for(
    purpose: str,
    project: Project | None = None,
    *,
    owner_id: int | None = None,
    before_call: BeforeCall | None = None,
) -> Model | None:
    """None when no model may do this work. Raises Misconfigured; a call may raise CapReached."""
    chosen = _settings_for(owner_id)
    return metered(chosen, purpose, project, before_call) if chosen else None


def metered(
    chosen: Settings,
    purpose: str,
    project: Project | None = None,
    before_call: BeforeCall | None = None,
) -> Model:
    """With every call on the ledger, and under the daily cap."""
    started = 0.0

    def begin() -> None:
        nonlocal started
        if cap_reached():
            raise CapReached
        if before_call:
            before_call(chosen.timeout_seconds)
        started = time.monotonic()

    def record(usage: Usage, error: ModelError | None) -> None:
        record_call(purpose, project, usage, error, time.monotonic() - started)

    return Model(_backend(chosen), record, begin)


def has_model(owner_id: int | None = None) -> bool:
    """Loads no SDK. Wrong settings count as no model here; Health reports them."""
    try:
        return _settings_for(owner_id) is not None
    except Misconfigured:
        return False


def _settings_for(owner_id: int | None) -> Settings | None:
    current = current_model()
    if current is None or (current.only_for and current.only_for.pk != owner_id):
        return None
    return current.settings
