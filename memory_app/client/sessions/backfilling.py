"""Uploading the sessions that ran before a repository was connected."""

import sys
import time
import webbrowser
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from memory_app.client.errors import ServerRefused
from memory_app.client.home import Json
from memory_app.client.sessions import discovery, privacy
from memory_app.client.sessions.folders import Folders
from memory_app.client.sessions.uploads import upload_session
from memory_app.client.settings import Connection
from memory_app.common.plurals import count
from memory_app.common.repository import Repository
from memory_app.transcripts.events import NotATranscript, Session
from memory_app.transcripts.reading import read_path, transcript_files

_STILL_RUNNING = 1800  # seconds: a transcript newer than this may belong to an open session
_NAME_IT = "To upload it, run `memory backfill FILE`."


class Backfill:
    """What would be sent. Sessions are read again to upload, so that memory stays small."""

    def __init__(self, repository: Repository, named: Sequence[Path] = ()) -> None:
        self.folders = Folders(repository)
        self.named = list(transcript_files(named))
        self.prompts: Counter[tuple[Path, str, str]] = Counter()  # by file, agent and session
        self.passed_over: dict[str, None] = {}
        self._seen: set[str] = set()
        paths = self.named if named else self._own(discovery.find_transcripts(self.folders))
        # SpecStory's files are copies, of use only where the agent's own transcript is gone.
        for path in sorted(paths, key=lambda path: path.suffix == ".md"):
            for session in self._read(path):
                if self._is_wanted(session, path):
                    if session.skipped:
                        skipped = count(session.skipped, "damaged or unknown record")
                        self._pass_over(f"{skipped} in {path}.")
                    # A huge session comes in several parts.
                    prompts = sum(event.role == "human" for event in session.events)
                    self.prompts[path, session.agent, session.id] += prompts
                self._seen.add(session.id)

    def summary(self) -> str:
        totals = Counter(agent for _, agent, _ in self.prompts)
        agents = ", ".join(f"{number} {agent}" for agent, number in totals.most_common())
        return f"{count(totals.total(), 'session')}: {agents}"

    def upload(self, connection: Connection) -> int:
        answers: list[Json] = []
        refused = 0
        paths = list(dict.fromkeys(path for path, _, _ in self.prompts))
        for number, path in enumerate(paths, 1):
            print(f"[{number}/{len(paths)}] {path.name}", flush=True)
            for session in self._read(path):
                # It may have been made private while the question was waiting.
                is_listed = (path, session.agent, session.id) in self.prompts
                if not is_listed or privacy.stays_out(session, path):
                    continue
                session.ended = time.time() - path.stat().st_mtime > _STILL_RUNNING
                try:
                    answers += upload_session(connection, session, backfill=True)
                except ServerRefused as error:
                    if error.no_access:
                        raise
                    refused += 1
                    print(f"Not uploaded: {path}: {error}", file=sys.stderr)
        stored, repeated = (sum(a.get(key, 0) for a in answers) for key in ("stored", "repeated"))
        print(f"Uploaded {count(stored, 'new event')}; the server already had {repeated:,}.")
        if answers and (review := answers[-1].get("review_url")):
            print(f"The first review fills up as they are distilled: {review}")
            if sys.stdout.isatty() and review.startswith(("http://", "https://")):
                webbrowser.open(review)
        return 1 if refused else 0

    def _read(self, path: Path) -> Iterator[Session]:
        try:
            yield from read_path(path)
        except NotATranscript as error:
            self._pass_over(str(error))
        except OSError as error:
            self._pass_over(f"{path} could not be read: {error.strerror}.")

    def _is_wanted(self, session: Session, path: Path) -> bool:
        verdict = "here"
        if session.remote or session.cwd:
            verdict = self.folders.judge(session.cwd, remote=session.remote, branch=session.branch)
        # A store holds the sessions of every repository, so naming it vouches for none of them.
        is_named = path in self.named and path.suffix != ".db"
        if verdict == "elsewhere" and not is_named:
            return False
        if privacy.stays_out(session, path):
            return self._pass_over(f"session {session.id} is private.")
        if verdict == "unsure" and not is_named:
            return self._pass_over(
                f"{path} ran in {session.cwd}, which is gone and may have been another "
                f"repository. {_NAME_IT}"
            )
        return bool(session.events or session.rewound) and not (
            session.agent == "specstory" and session.id in self._seen
        )

    def _own(self, paths: list[Path]) -> list[Path]:
        """Without the histories that teammates have committed: those are not this user's words."""
        git, patterns = self.folders.git, discovery.KEPT_IN_THE_REPOSITORY
        if not any(path.suffix == ".md" for path in paths):
            return paths
        me = git("config", "user.email", fine=(0, 1)).lower()
        log = ("log", "--diff-filter=A", "--no-renames", "--name-only", "--format=%x00%ae")
        theirs: set[Path] = set()
        for commit in git(*log, "--", *patterns, fine=(0, 128)).split("\0")[1:]:
            author, *names = commit.split("\n")
            if author.lower() != me:
                theirs |= {root / name for root in self.folders.worktrees for name in names}
        for path in theirs.intersection(paths):
            self._pass_over(f"{path} was committed by someone else. {_NAME_IT}")
        return [path for path in paths if path not in theirs]

    def _pass_over(self, why: str) -> bool:
        self.passed_over[why] = None
        return False
