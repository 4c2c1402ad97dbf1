"""Taking in a session, whether it comes by API, by command or from the browser."""

from memory_app.capture.intake import Intake, session_for, store
from memory_app.pipeline.queue.agent_proposals import find_quotes_later
from memory_app.pipeline.sessions.erasure import delete_session, erase_rewound
from memory_app.pipeline.sessions.leases import wake_distiller
from memory_app.teams.models import Membership
from memory_app.transcripts.events import Session
from memory_app.transcripts.private_text import asks_for_privacy


def receive(member: Membership, upload: Session, *, backfill: bool = False) -> Intake:
    typed = (event.text for event in upload.events if event.role == "human")
    if upload.private or any(map(asks_for_privacy, typed)):
        session = session_for(member, upload.agent, upload.id)
        delete_session(session)
        session.refresh_from_db()
        return Intake(session, stored=0, repeated=0)
    if upload.rewound:
        erase_rewound(session_for(member, upload.agent, upload.id), upload.rewound)
    intake = store(member, upload, backfill=backfill)
    find_quotes_later(member.project_id, member.user_id)
    if upload.ended:
        wake_distiller()
    return intake
