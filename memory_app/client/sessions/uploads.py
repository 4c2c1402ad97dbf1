"""Sending sessions to the server.

A transcript's cursor moves only after the server has answered, and the server ignores events that
it already has. So uploaders need no lock: a crash or an overlap repeats work and loses nothing.
"""

import gzip
import json
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from memory_app.client import home, server
from memory_app.client.errors import ServerRefused, Unreachable
from memory_app.client.guarding.firings import report_firings
from memory_app.client.home import Json
from memory_app.client.sessions import discovery, privacy, state
from memory_app.client.sessions.folders import Folders
from memory_app.client.settings import Connection, load_settings
from memory_app.common.repository import find_repository
from memory_app.transcripts.events import NotATranscript, Session
from memory_app.transcripts.payloads import payloads
from memory_app.transcripts.reading import opening, read_new

_SETTLE_SECONDS = 0.5  # an agent may write a turn's last lines after its hook has fired
_KEPT_FOR = 30 * home.DAY  # as long as agents keep their transcripts
_BATCH_SECONDS = 120
_RATE_LIMIT_PAUSES = (2, 10, 30, 60)


def upload_after_hook() -> None:
    time.sleep(_SETTLE_SECONDS)
    try:
        for problem in upload_waiting():
            home.log(f"upload: {problem}")
        _tidy()
    except Exception as error:  # nobody sees this process's output
        home.log(f"upload: {type(error).__name__}: {error}")


def upload_waiting() -> list[str]:
    """Try every waiting upload once. Those that fail keep waiting; their reasons are returned."""
    settings = load_settings()
    problems: list[str] = []
    away: set[Connection] = set()
    for files, job in _waiting_jobs():
        connection = None
        try:
            connection = settings.connection(job.get("key", ""))
            if connection in away:
                continue
            if connection:
                upload_job(connection, job)
        except Exception as error:  # one odd transcript must not hold up the others
            problems.append(f"{job.get('transcript')}: {error}")
            shut_out = isinstance(error, ServerRefused) and error.no_access
            if connection and (shut_out or isinstance(error, Unreachable)):
                away.add(connection)
            files = files[:-1]  # the latest stands for them all
        for file in files:
            file.unlink(missing_ok=True)
    return problems


def upload_job(connection: Connection, job: Json) -> None:
    """Send what one transcript has gained since its last upload."""
    if privacy.is_private(job["id"], job["transcript"], look_ahead=False):
        _keep_out(connection, job)
        return
    _upload_news(connection, job)
    if not privacy.is_known_private(job["id"]):  # the news may have made it private
        report_firings(connection, job["agent"], job["id"])


def _upload_news(connection: Connection, job: Json) -> None:
    transcript = Path(job["transcript"])
    if not transcript.is_file():  # a session that ended before its first prompt has none
        return
    progress_file = _progress_file(connection, job["transcript"])
    progress = home.load(progress_file)
    try:
        news, cursor = read_new(transcript, progress.get("cursor"))
    except NotATranscript as error:
        home.log(f"upload: {error}")
        return
    known: dict[str, str] = progress.get("sessions", {})
    if any(privacy.stays_out(session, transcript) for session in news):
        _keep_out(connection, job)
        return
    news = [session for session in news if session.events or session.rewound]
    if job.get("ended") and not news:
        news = [Session(agent, session_id) for session_id, agent in known.items()]
    for session in news:
        if session.id in known or _began_in(session, job["key"]):
            session.branch = session.branch or job["branch"]
            session.ended = bool(job.get("ended"))
            upload_session(connection, session)
            known[session.id] = session.agent
    home.save(progress_file, {"cursor": cursor, "sessions": known})


def upload_session(connection: Connection, session: Session, **extra: object) -> list[Json]:
    """The server's answer to each batch. The caller has asked `privacy`."""
    return [_post_batch(connection, {**body, **extra}) for body in payloads(session)]


def erase(connection: Connection, job: Json) -> list[Json]:
    """Erase a session, and the forks and sub-agents that came from it. The server's answers."""
    privacy.record_private(job["agent"], job["id"], job["transcript"])
    _erased_file(connection, job).unlink(missing_ok=True)  # a restore may have brought it back
    # The transcript may give the session another agent or id than its hooks do.
    uploaded = home.load(_progress_file(connection, job["transcript"])).get("sessions", {})
    names = {(job["agent"], job["id"]), *((agent, own) for own, agent in uploaded.items())}
    for session, transcript in _sessions_around(job):
        if privacy.comes_from(job["id"], session, transcript):
            names.add((session.agent, session.id))
    answers = [
        server.post(connection, "sessions/private", {"agent": agent, "id": own})
        for agent, own in sorted(names)
    ]
    home.save(_erased_file(connection, job), {})
    return answers


def _keep_out(connection: Connection, job: Json) -> None:
    privacy.record_private(job["agent"], job["id"], job["transcript"])
    privacy.private_records()  # fingerprints the new steps now, so that no hook has to
    if not _erased_file(connection, job).exists():
        erase(connection, job)


def _sessions_around(job: Json) -> Iterator[tuple[Session, Path]]:
    """The opening of each of the repository's transcripts."""
    paths = {Path(seen["transcript"]) for seen in state.in_repository(job["key"])}
    if repository := job.get("root") and find_repository(Path(job["root"])):
        paths.update(discovery.find_transcripts(Folders(repository)))
    return ((session, path) for path in paths if (session := opening(path)))


def _progress_file(connection: Connection, transcript: str) -> Path:
    return home.file_for("cursors", connection.url, connection.project, str(Path(transcript)))


def _erased_file(connection: Connection, job: Json) -> Path:
    return home.file_for("erased", connection.url, connection.project, job["agent"], job["id"])


def _post_batch(connection: Connection, body: Json) -> Json:
    data = gzip.compress(json.dumps(body, ensure_ascii=False).encode(errors="replace"), 3)
    request = (connection, "sessions", data, {"Content-Encoding": "gzip"}, _BATCH_SECONDS)
    for pause in _RATE_LIMIT_PAUSES:
        try:
            return server.post_bytes(*request)
        except ServerRefused as error:
            if error.status != 429:
                raise
        time.sleep(pause)
    return server.post_bytes(*request)


def _began_in(session: Session, key: str) -> bool:
    """False for a session of another repository that merely visited this one."""
    folder = Path(session.cwd)
    if not (folder.is_absolute() and folder.is_dir()):
        return True
    repository = find_repository(folder)
    return repository is not None and repository.key == key


def _waiting_jobs() -> list[tuple[list[Path], Json]]:
    """For each session, oldest first: its job files and the latest job."""
    grouped: dict[tuple[str, ...], tuple[list[Path], Json]] = {}
    for file in home.files("waiting"):
        job = home.load(file)
        key = tuple(job.get(name, "") for name in ("agent", "id", "transcript"))
        grouped[key] = ([*grouped.get(key, ([], {}))[0], file], job)
    return list(grouped.values())


def _tidy() -> None:
    for kind in (
        "sessions",
        "turns",
        "cursors",
        "cache",
        "waiting",
        "erased",
        "firings",
        "reviews",
    ):
        for file in home.files(kind):
            with suppress(FileNotFoundError):
                if time.time() - file.stat().st_mtime > _KEPT_FOR:
                    file.unlink()
