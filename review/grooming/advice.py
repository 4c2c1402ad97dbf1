"""For each kind of finding: what it means, the fix that is proposed, and the alternatives."""

from copy import copy
from dataclasses import dataclass
from typing import assert_never

from memory_app.common.globs import covers
from memory_app.notes.content import Edits, joined_guards
from memory_app.notes.models import Note, Revision
from memory_app.notes.precedence import Precedence, precedence, standing_rank
from memory_app.pipeline.repository.drift import edits_for_renames
from review.grooming.models import Finding
from review.grooming.note_checks import NEEDED_WITHIN
from review.grooming.wording import Wording, by_wording, wording_of

Kind = Finding.Kind

SEARCH_ONLY = (
    "Make it search-only. No session would be sent it any more, even when a prompt or a path "
    "fits it. An agent would have to search for it."
)


@dataclass(frozen=True)
class Fix:
    verb: str
    label: str
    key: str
    note: Note


@dataclass(frozen=True)
class Advice:
    why: str
    effect: str  # of the first fix, which is the proposed one
    fixes: list[Fix]
    edit_label: str = "Edit"
    dismiss_label: str = "Leave it as it is"
    change: tuple[str, str] | None = None  # the words before and after
    guarded: Revision | None = None  # the note that a merge leaves, if it has a guard


def sides(finding: Finding) -> list[Note]:
    """The stronger first. Of a contradiction, that is the side that agents are given."""
    strength = _breadth if finding.kind == Kind.DUPLICATE else _precedence
    return sorted(finding.notes, key=strength, reverse=True)


def _precedence(note: Note) -> Precedence:
    return precedence(note.revision.delivery, note.revision.pinned, note.confirmed_at, note.pk)


def _breadth(note: Note) -> tuple[object, ...]:
    revision = note.revision
    lasting, everywhere = revision.expires_at is None, not revision.paths
    standing = standing_rank(revision.delivery, revision.pinned)
    return standing, lasting, everywhere, note.people, -len(revision.statement)


def merged(kept: Note, other: Note) -> Edits:
    """A merge loses neither side's scope, lifetime or reason."""
    a, b = kept.revision, other.revision
    edits: Edits = {"reason": a.reason or b.reason}
    if a.paths != b.paths:
        both = {*a.paths, *b.paths} if a.paths and b.paths else set()
        edits["paths"] = [
            glob for glob in sorted(both) if not any(_within(glob, wider) for wider in both)
        ]
    if a.branch != b.branch:
        edits["branch"] = ""
    if a.developer_id != b.developer_id:
        edits["developer"] = None
    if a.expires_at and b.expires_at:
        edits["expires_at"] = max(a.expires_at, b.expires_at)
    elif a.expires_at:
        edits["expires_at"], edits["kind"] = None, b.kind
    return edits


def _guarded(kept: Note, other: Note) -> Revision | None:
    """Each side's guard takes on the scope and the strictness of both. Do not save it."""
    if not (kept.revision.guard or other.revision.guard):
        return None
    shown = copy(kept.revision)
    shown.guard = joined_guards(kept.revision.guard, other.revision.guard)
    for name, value in merged(kept, other).items():
        setattr(shown, name, value)
    return shown


def _within(glob: str, wider: str) -> bool:
    return covers([wider], [glob]) and not covers([glob], [wider])


def advice_for(finding: Finding) -> Advice:
    if not finding.other:
        return _about_one(finding, finding.note)
    about_two = {Kind.CONTRADICTION: _about_contradiction, Kind.DUPLICATE: _about_duplicates}
    return about_two[Kind(finding.kind)](finding, *sides(finding))


def _about_contradiction(finding: Finding, first: Note, second: Note) -> Advice:
    has_guard = bool(first.revision.guard or second.revision.guard)
    return Advice(
        "These two notes may disagree, going by their words alone. Agents get both."
        if finding.guessed
        else "These two notes disagree. Where both apply, agents get only the first until you "
        "decide.",
        "Keep the first, and let it supersede the second."
        + " The note that gives way takes its guard with it." * has_guard,
        [
            Fix("supersede", "Keep the first", "a", first),
            Fix("supersede", "Keep the second", "s", second),
        ],
        dismiss_label="Both hold",
    )


def _about_duplicates(finding: Finding, first: Note, second: Note) -> Advice:
    """The first survives, whichever gives the words."""
    kept, lost = by_wording([first, second])
    place = {first: "first", second: "second"}
    effect = [f"Merge them into one note with the evidence of both, in the {place[kept]}’s words."]
    if wording_of(lost) != Wording.AS_PROPOSED:
        effect.append(f"A reviewer worded the {place[lost]} too, and that wording would go.")
    elif wording_of(kept) != Wording.AS_PROPOSED:
        effect.append("A reviewer worded that one.")
    if first.scope_key != second.scope_key:
        effect.append("It covers the scope of both.")
    return Advice(
        "These two notes look alike. If they say the same, agents read it twice."
        if finding.guessed
        else "These two notes say the same, so agents read it twice.",
        " ".join(effect),
        [
            Fix("merge", "Merge", "a", kept),
            Fix("merge", f"Merge, in the {place[lost]}’s words", "s", lost),
        ],
        dismiss_label="They differ",
        change=(lost.revision.statement, kept.revision.statement),
        guarded=_guarded(first, second),
    )


def _words(note: Note, edits: Edits) -> str:
    revision = note.revision
    texts = [edits.get("statement", revision.statement), edits.get("reason", revision.reason)]
    return " ".join([*texts, *edits.get("paths", revision.paths)])


def _about_one(finding: Finding, note: Note) -> Advice:
    def first(verb: str, label: str) -> Fix:
        return Fix(verb, label, "a", note)

    archive = Fix("archive", "Archive", "x", note)
    confirm = Fix("confirm", "Still true", "c", note)
    label = Fix("label", "Keep it with a warning", "l", note)
    search_only = first("search_only", "Make it search-only")
    match kind := Kind(finding.kind):
        case Kind.WRONG:
            return Advice(
                "Someone who was given this note flagged it as wrong.",
                "Archive it, and tell the agents that were given it.",
                [first("archive", "Archive as wrong"), confirm],
                "Correct it",
            )
        case Kind.CONTRADICTION if finding.shared:
            return Advice(
                f"A note from elsewhere {'may say' if finding.guessed else 'says'} otherwise, and "
                "agents get both.",
                "Archive this project’s note. If it is the right one, stop serving the other, "
                "on that one’s page.",
                [first("archive", "Archive")],
                dismiss_label="Both hold",
            )
        case Kind.DUPLICATE:
            return Advice(
                f"A note from elsewhere {'looks like' if finding.guessed else 'repeats'} this one, "
                "and agents read both.",
                "Archive this project’s note, and leave it to the other.",
                [first("archive", "Archive")],
                dismiss_label="They differ",
            )
        case Kind.CONTRADICTION:
            return Advice(
                "A rule file may say otherwise, going by the words alone. Agents get both."
                if finding.guessed
                else "A rule file says otherwise, and outranks any note. Agents do not get this "
                "note until you decide.",
                "Archive the note. If the note is the right one, change the rule file instead.",
                [first("archive", "Archive")],
                dismiss_label="Both hold",
            )
        case Kind.OVERRIDDEN:
            return Advice(
                "Agents overrode this guard more often than they followed it. It may be too wide.",
                "Remove the guard, and keep the note. Or narrow the guard, or make it strict.",
                [first("unguard", "Remove the guard")],
                "Change the guard",
            )
        case Kind.RISKY:
            return Advice(
                "The language model finds that this permits or loosens something in "
                "authentication, data deletion, releases or required checks. Agents still get it.",
                "Make it a rule, if the team stands behind it.",
                [first("promote", "Make it a rule"), archive],
                dismiss_label="It loosens nothing",
            )
        case Kind.DRIFT if note.drift and (edits := edits_for_renames(note)):
            return Advice(
                "Something that this note mentions has been renamed in the repository.",
                "Give the note the new names.",
                [first("rename", "Rename"), label, archive],
                change=(_words(note, {}), _words(note, edits)),
            )
        case Kind.DRIFT if note.drift:
            return Advice(
                "The repository no longer has something that this note mentions.",
                "Archive it, unless you can correct it. If you are unsure, keep it with a warning "
                "to agents that it “needs verification”.",
                [first("archive", "Archive"), label],
            )
        case Kind.DRIFT:
            return Advice(
                "This note is labelled “needs verification”, but nothing in it is missing now.",
                "Confirm it, which takes the label off.",
                [first("confirm", "Remove the label"), archive],
            )
        case Kind.OVERLAP:
            return Advice(
                "A rule file has a line like this. If it says the same, agents read it twice."
                if finding.guessed
                else "A rule file already says this, so agents read it twice.",
                "Archive the note, and leave it to the rule file.",
                [first("archive", "Archive")],
                dismiss_label="They differ",
            )
        case Kind.OVER_BUDGET:
            return Advice(
                "Memory is over its budget, so callers that get one file, such as Cursor, miss "
                "some notes. A session with hooks spends nothing on a note until it fits the work. "
                f"This one was not sent for any prompt or path in {NEEDED_WITHIN.days} days.",
                SEARCH_ONLY,
                [search_only, archive],
                "Shorten",
            )
        case Kind.VAGUE:
            return Advice(
                "This names nothing in particular. An agent would do the same without it.",
                "Archive it, unless you can say exactly what to do.",
                [first("archive", "Archive")],
                "Make it specific",
            )
        case Kind.LONG_LIVED:
            return Advice(
                "This note has been trusted for over six months. If it has gone stale, nobody is "
                "likely to question it. If it has not, it may deserve to be a rule.",
                "Confirm that it is still true.",
                [
                    first("confirm", "Still true"),
                    Fix("promote", "Make it a rule", "o", note),
                    archive,
                ],
            )
        case Kind.NEVER_SERVED:
            return Advice(
                "No agent has been given this note. Perhaps nobody has worked where it applies, "
                "or better notes have filled the file.",
                SEARCH_ONLY,
                [search_only, archive],
            )
        case Kind.DUE:
            return Advice(
                "This note is past its review date. Agents still get it.",
                "Confirm that it is still true, for about another 90 days.",
                [first("confirm", "Still true"), archive],
            )
        case _:
            assert_never(kind)
