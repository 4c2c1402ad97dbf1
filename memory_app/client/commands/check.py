"""`memory check`."""

import sys
from argparse import ArgumentParser, Namespace
from dataclasses import dataclass

from memory_app.client import server
from memory_app.client.checking.branches import Branches
from memory_app.client.checking.guards import breaches_in
from memory_app.client.checking.history import Git, History
from memory_app.client.checking.output import annotation, breach_lines, plain_lines, printable
from memory_app.client.checking.survey import Survey, survey
from memory_app.client.errors import ClientError, ServerRefused
from memory_app.client.home import Json
from memory_app.client.projects import connection_for, current_repository
from memory_app.client.settings import Connection
from memory_app.common.missing import Missing, Sought
from memory_app.common.plurals import count
from memory_app.common.rule_paths import is_team_rule_file
from memory_app.transcripts.redaction import redact

BROKEN, CANNOT_CHECK = 1, 2
_SECONDS = 120
_LONGEST_RULE_FILE = 2_000_000
_FULL_HISTORY = "Fetch the whole history (`fetch-depth: 0` on GitHub)."


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--base",
        metavar="REF",
        help="report only what broke since REF, and lines added against a guard, as annotations",
    )
    parser.add_argument("--exit-zero", action="store_true", help="exit 0 even if notes are broken")
    parser.epilog = "Exit status: 0 if every note holds, 1 if one is broken, 2 if it cannot check."


def run(arguments: Namespace) -> int:
    try:
        broken = _check(arguments.base)
    except ClientError as error:
        print(f"memory: {error}", file=sys.stderr)
        return CANNOT_CHECK
    return BROKEN if broken and not arguments.exit_zero else 0


@dataclass(frozen=True)
class Results:
    notes: list[Json]
    survey: Survey

    def missing(self, note: Json) -> list[Missing]:
        return [gone for sought in _sought(note) if (gone := self.survey.missing.get(sought))]

    @property
    def broken(self) -> list[Json]:
        return [note for note in self.notes if self.missing(note)]


def _check(base: str | None) -> bool:
    repository = current_repository()
    connection, git = connection_for(repository), Git(repository.root)
    if not (head := git.commit("HEAD")):
        raise ClientError("This repository has no commit yet.")
    since = "" if base is None else _fork_point(git, base, head)
    plan = server.get(connection, "check", {}, _SECONDS)
    default = plan["default_branch"]
    trunk = git.commit(f"refs/remotes/origin/{default}") or git.commit(f"refs/heads/{default}")
    branch = repository.branch or (default if head == trunk else "")
    notes = [note for note in plan["notes"] if note["branch"] in ("", branch)]

    # A commit of the uncommitted changes. It moves no ref and touches no file.
    current = git("stash", "create", fine=(0, 1)) or head
    results = _results(History(git, current, since), notes)
    _show(results, annotate=base is not None)
    guarded = [note for note in plan.get("guarded", ()) if note["branch"] in ("", branch)]
    breached = bool(since and guarded) and _show_breaches(History(git, current, since), guarded)
    if git.is_shallow and not since:
        print(f"This clone is shallow, so earlier removals go unnoticed. {_FULL_HISTORY}")
    try:
        if branch == default and base is None:
            committed = History(git, head)
            of_head = results if current == head else _results(committed, notes)
            _record(connection, plan, committed, of_head)
        elif base is None:
            print(f"No note was marked, because this is not {default}.")
        _remember_branches(connection, plan, Branches(git, trunk or head))
    except ServerRefused as refusal:
        if base is None:
            print(printable(f"Nothing was recorded. {refusal}"), file=sys.stderr)
    return bool(results.broken) or breached


def _fork_point(git: Git, base: str, head: str) -> str:
    commit = git.commit(base) or git.commit(f"origin/{base}")
    if not commit:
        raise ClientError(f"This checkout has no commit named {base!r}. {_FULL_HISTORY}")
    if not (fork := git.merge_base(commit, head)):
        raise ClientError(f"This checkout shares no commit with {base}. {_FULL_HISTORY}")
    return fork


def _sought(note: Json) -> list[Sought]:
    return [Sought(each["kind"], each["name"]) for each in note["seek"]]


def _results(history: History, notes: list[Json]) -> Results:
    return Results(notes, survey(history, {sought for note in notes for sought in _sought(note)}))


def _show(results: Results, *, annotate: bool) -> None:
    for note in results.broken:
        missing = results.missing(note)
        print(plain_lines(note, missing))
        for gone in {gone.sentence: gone for gone in missing}.values() if annotate else ():
            print(annotation(note, gone))
    verdict = f"{len(results.broken):,} broken" if results.broken else "none is broken"
    print(f"Checked {count(len(results.notes), 'note')} against the code: {verdict}.")


def _show_breaches(history: History, notes: list[Json]) -> bool:
    breaches = list(breaches_in(history, notes))
    for note, breach, line in breaches:
        print(breach_lines(note, breach, line))
    verdict = f"{len(breaches):,} refused" if breaches else "none is refused"
    print(f"Checked the added lines against {count(len(notes), 'guard')}: {verdict}.")
    return bool(breaches)


def _record(connection: Connection, plan: Json, history: History, results: Results) -> None:
    """Send names and rule files. No source code leaves the machine."""
    git = history.git
    notes: list[Json] = []
    for note in results.notes:
        if missing := results.missing(note):
            listed = [gone.sought._asdict() | {"renamed": gone.renamed} for gone in missing]
            notes.append({"id": note["id"], "misses": listed})
        elif git.is_shallow and not results.survey.found.issuperset(_sought(note)):
            notes.append({"id": note["id"], "misses": None})
    branches = Branches(git, history.commit)
    fates = [branches.fate(name, patch_id) for name, patch_id in plan["branches"].items()]
    files = [
        {"path": path, "text": _rule_text(git, path, blob)}
        for path, (mode, blob) in history.entries.items()
        if is_team_rule_file(path) and mode.startswith("100")
    ]
    report = {
        "commit": history.commit,
        "committed_at": git.committed_at(history.commit),
        "version": plan["version"],
        "notes": notes,
        "rule_files": files,
        "branches": [fate for fate in fates if fate],
    }
    answer = server.post(connection, "check", report, _SECONDS)
    references = count(answer["references"], "reference")
    print(f"Recorded commit {history.commit[:10]}. The project has {references} from rule files.")
    for url in answer["proposed"]:
        print(f"A note's branch has ended. Proposed what to do with it: {url}")
    for refusal in answer["refusals"]:
        print(printable(f"Skipped {refusal}"), file=sys.stderr)


def _rule_text(git: Git, path: str, blob: str) -> str | None:
    data = git.raw("cat-file", "blob", blob)
    try:
        if len(data) <= _LONGEST_RULE_FILE:
            return redact(data.decode())
        cause = "is too long for a rule file"
    except UnicodeDecodeError:
        cause = "is not UTF-8 text"
    print(printable(f"Skipped {path}, which {cause}."), file=sys.stderr)
    return None


def _remember_branches(connection: Connection, plan: Json, branches: Branches) -> None:
    changed = {
        name: patch_id
        for name, known in plan["branches"].items()
        if (patch_id := branches.patch_id(name)) not in ("", known)
    }
    if changed:
        server.post(connection, "check/branches", {"patch_ids": changed})
