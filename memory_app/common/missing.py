"""What `memory check` looks for, and what it says about something that is gone."""

from typing import NamedTuple

_NOUNS = {
    "file": "",
    "scope": "",
    "symbol": "",
    "npm": "The script ",
    "make": "The make target ",
    "just": "The just recipe ",
    "package": "The package ",
}


class Sought(NamedTuple):
    kind: str  # a "scope" is a path from the root; a "file" may start further down
    name: str


class Missing(NamedTuple):
    """Something that the repository had, and has no more."""

    sought: Sought
    renamed: str = ""  # its new name, if it has one
    place: str = ""  # the file to annotate in a pull request

    @property
    def sentence(self) -> str:
        fate = f"is now `{self.renamed}`" if self.renamed else "was removed"
        return f"{_NOUNS[self.sought.kind]}`{self.sought.name}` {fate}."
