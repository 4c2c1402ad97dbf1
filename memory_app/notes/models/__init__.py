from memory_app.notes.models.candidates import (
    Assessment,
    Candidate,
    Comment,
    Evidence,
    UnpublishedEdit,
    Verdict,
    Vouch,
)
from memory_app.notes.models.content import Confidence, Content, Delivery, Kind
from memory_app.notes.models.firings import Firing
from memory_app.notes.models.log import (
    CandidateChange,
    Decision,
    NoteChange,
    Publication,
    ShareChange,
)
from memory_app.notes.models.notes import Link, Note, Reference, Revision, Share
from memory_app.notes.models.versions import PublishedMarks, PublishedVersion

__all__ = [
    "Assessment",
    "Candidate",
    "CandidateChange",
    "Comment",
    "Confidence",
    "Content",
    "Decision",
    "Delivery",
    "Evidence",
    "Firing",
    "Kind",
    "Link",
    "Note",
    "NoteChange",
    "Publication",
    "PublishedMarks",
    "PublishedVersion",
    "Reference",
    "Revision",
    "Share",
    "ShareChange",
    "UnpublishedEdit",
    "Verdict",
    "Vouch",
]
