"""Spot advice so general that no agent would act differently for having read it."""

import re

from memory_app.text.terms import terms

_PRAISE = frozenset(
    terms(
        """
        clean good great nice best better high quality readable maintainable elegant robust proper
        appropriate sensible reasonable careful care thorough well efficient performant performance
        secure security safe simple clear clarity consistent modern idiomatic professional solid
        meaningful descriptive gracefully correct right bad poor messy ugly sloppy hacky smart
        sense mistake bug scalable reusable modular tidy beautiful mindful judgment judgement think
        complexity readability maintainability simplicity wisely stupid helpful accurate
        """
    )
)
_GENERAL = frozenset(
    terms(
        """
        write make keep use follow ensure try strive aim apply maintain produce handle avoid prefer
        consider remember pay attention improve optimize optimise prioritize focus matter important
        sure work job thing everything stuff code coding codebase software solution design practice
        principle standard convention pattern industry common possible necessary needed easy read
        understand name naming variable error edge case test tested document documented structured
        organized change mind introduce time way unnecessary hard act free approach
        """
    )
)
_CONCRETE = re.compile(r"[`\d/_=(]|\w\.\w")


def is_vague(statement: str) -> bool:
    """True when it praises a quality and names nothing in particular. English only."""
    found = set(terms(statement.replace("-", " ")))
    return bool(found & _PRAISE) and found <= _PRAISE | _GENERAL and not _CONCRETE.search(statement)
