"""What one model's context holds of the team's memory. A session has one, as has each sub-agent."""

from memory_app.client.home import Json

_PROMPTS_BYTES = 1700  # they travel in a URL
_MOST_PROMPTS = 8
_MOST_PATHS = 8
_MOST_ERRORS = 20
_MOST_FOUND = 100


class Context:
    """A view of `saved`, which is part of the session's state."""

    def __init__(self, saved: Json) -> None:
        self._saved = saved
        if not saved:
            saved.update(prompts=[], paths=[])
            self.empty()
            self.needs_start = False  # a session that was under way when we were installed

    def empty(self) -> None:
        """The model has lost what it was sent, as by compaction. The work goes on."""
        self._saved.update(have=[], spent=0, globs=[], touched=[], errors=[], lean=False)
        self._saved.update(found={}, unread_copy=False)
        self.needs_start = True

    @property
    def needs_start(self) -> bool:
        return bool(self._saved["needs_start"])

    @needs_start.setter
    def needs_start(self, needed: bool) -> None:
        self._saved["needs_start"] = needed

    @property
    def has_unread_copy(self) -> bool:
        """Whether it is a fork's, and we have yet to see which notes its history holds."""
        return bool(self._saved.get("unread_copy"))

    @has_unread_copy.setter
    def has_unread_copy(self, unread: bool) -> None:
        self._saved["unread_copy"] = unread

    @property
    def is_lean(self) -> bool:
        """Whether its start left notes for later prompts to bring."""
        return bool(self._saved["lean"])

    @property
    def is_empty(self) -> bool:
        return not (self._saved["spent"] or self._saved["have"])

    @property
    def has_task(self) -> bool:
        return bool(self._saved["prompts"])

    @property
    def has_scopes(self) -> bool:
        return bool(self._saved["globs"])

    def held(self) -> Json:
        """For the server, so that it sends nothing twice and keeps to one budget."""
        saved = self._saved
        held = {"have": " ".join(saved["have"]), "spent": str(saved["spent"])}
        return held | {"globs_of": str(saved["version"])} if "version" in saved else held

    def work(self) -> Json:
        return {"earlier": self._saved["prompts"], "recent_path": self._saved["paths"]}

    def started(self, answer: Json) -> None:
        """Rules that overflow one hook's output come with the next hook, as a further start."""
        self._saved.update(needs_start=bool(answer.get("unfinished")), lean="offline" in answer)
        self._keep_globs(answer)

    def _keep_globs(self, answer: Json) -> None:
        self._saved.update(globs=answer.get("globs", []), version=answer.get("version", 0))

    def found(self, lines: list[str]) -> None:
        """The model has read these notes, though no hook of this session sent them."""
        sent = {name.partition(".")[0] for name in self._saved["have"]}
        found = self._saved.get("found", {}) | {_id_in(line): line for line in lines}
        unsent = [(note, line) for note, line in found.items() if note not in sent]
        self._saved["found"] = dict(unsent[-_MOST_FOUND:])

    def has_found(self, line: str) -> bool:
        """Whether it has read the note in just these words. `memory_fetch` adds more after them."""
        found: str = self._saved.get("found", {}).get(_id_in(line), "")
        return bool(found) and found.startswith(line)

    def received(self, answer: Json, text: str) -> None:
        """Count the answer's notes that the model had found, or that are in the `text` it gets."""
        held = "\n".join([text, *filter(self.has_found, answer["text"].split("\n"))])
        shown = {
            n["id"]: n["revision"] for n in answer.get("notes", ()) if f"- [{n['id']}]" in held
        }
        # A revision that is replaced or withdrawn must be sent again if an undo brings it back.
        gone = " ".join([*shown, answer.get("notices") or ""])
        kept = [name for name in self._saved["have"] if name.partition(".")[0] not in gone]
        self._saved["have"] = kept + [f"{note}.{revision}" for note, revision in shown.items()]
        found = self._saved.get("found", {})
        self._saved["found"] = {note: line for note, line in found.items() if note not in gone}
        # A cached file was chosen for no task, so it leaves the budget to the session's own notes.
        if not answer.get("cached"):
            self._saved["spent"] += len(text.encode(errors="replace"))
        if "version" in self._saved and answer.get("version", 0) != self._saved["version"]:
            self._keep_globs(answer)

    def got_no_answer(self) -> None:
        """So the same path or error is worth asking about again."""
        self._saved.update(touched=[], errors=[])

    def prompted(self, prompt: str) -> None:
        """A new task may need other notes of a scope, so each is worth asking about again."""
        prompts = [*(each for each in self._saved["prompts"] if each != prompt), prompt]
        while len(prompts) > _MOST_PROMPTS or len("".join(prompts).encode()) > _PROMPTS_BYTES:
            del prompts[0]
        self._saved.update(prompts=prompts, touched=[])

    def worked_in(self, paths: list[str]) -> None:
        earlier = [path for path in self._saved["paths"] if path not in paths]
        self._saved["paths"] = [*earlier, *paths][-_MOST_PATHS:]

    def first_touches(self, paths: list[str]) -> list[str]:
        """Those of the paths that lie in a scope which has not been asked about for this task."""
        from memory_app.common.globs import matches  # other moments need none of it

        globs = [glob for glob in self._saved["globs"] if glob not in self._saved["touched"]]
        hits = {path: [glob for glob in globs if matches(glob, path)] for path in paths}
        self._saved["touched"] += {glob for found in hits.values() for glob in found}
        return [path for path, found in hits.items() if found]

    def is_new_error(self, digest: int) -> bool:
        errors = self._saved["errors"]
        self._saved["errors"] = [*errors, digest][-_MOST_ERRORS:]
        return digest not in errors


def _id_in(line: str) -> str:
    return line.removeprefix("- [").partition("]")[0]
