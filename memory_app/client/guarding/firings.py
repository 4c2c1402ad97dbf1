"""Refusing a call, letting it through when it comes again, and telling the server of both."""

import hashlib
import json
import os
import sys
import time
from pathlib import Path

from memory_app.client import home
from memory_app.client.agents import AGENTS
from memory_app.client.guarding.tool_calls import substance
from memory_app.client.home import Json
from memory_app.client.hooks.calls import Call
from memory_app.client.sessions import state
from memory_app.client.settings import Connection
from memory_app.common.guards import Breach

_MOST_NOTES = 3  # in one refusal
_MOST_FIRINGS = 500  # in one report
_WHAT = {"commands": "running", "paths": "editing", "text": "adding"}
_AGAIN = (
    "Take another way that keeps to this. If the user asked for exactly this call, or the note "
    "does not apply here, make the same call again and it will run."
)
_STRICT = "Take another way that keeps to this, or ask the user. The same call is always refused."


def refuse(agent: str, payload: Json, breaches: list[tuple[Json, Breach]]) -> None:
    """Print the agent's form of a refusal, unless the agent has read it and insists."""
    call = Call(AGENTS[agent], payload)
    if call.is_foreign:
        return
    path = _file(agent, call.session)
    with state.in_turn(agent, call.session, 0.5):
        firings = home.load(path)
        # Calls that are made side by side have not read each other's refusals, so only the very
        # same call overrides. After that, the command or the file is open.
        this_call = _digest(substance(payload))
        opened = {key.partition(" ")[0] for key, firing in firings.items() if firing["overridden"]}
        refused, repeated = [], []
        subjects = {
            _digest([call.sub_agent, note["id"], breach.pattern, breach.subject]): (note, breach)
            for note, breach in breaches
        }
        for subject, (note, breach) in subjects.items():
            key = f"{subject} {this_call}"
            if note["guard"].get("strict") or not (key in firings or subject in opened):
                refused.append((note, breach))
                firings.setdefault(key, _firing(note, breach))
            elif key in firings:
                repeated.append(firings[key])
        for firing in () if refused else repeated:
            firing["overridden"] = True
        # This raises if it cannot write, since a call that went unrecorded is refused for ever.
        home.save_bytes(path, json.dumps(firings).encode())
    if refused:
        os.write(sys.stdout.fileno(), json.dumps(call.agent.refusal(_reason(refused))).encode())


def _file(agent: str, session: str) -> Path:
    return home.file_for("firings", agent, session)


def report_firings(connection: Connection, agent: str, session: str) -> None:
    """Only which pattern fired is sent, not the call. The caller has asked `privacy`."""
    from memory_app.client import server  # a refusal should not wait for this import

    firings = list(home.load(_file(agent, session)).values())[-_MOST_FIRINGS:]
    sent = home.file_for("firings", "sent", agent, session)
    if firings and firings != home.load(sent).get("firings"):
        server.post(connection, "guards/firings", {"agent": agent, "firings": firings})
        home.save(sent, {"firings": firings})


def _digest(parts: list[object]) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:32]


def _firing(note: Json, breach: Breach) -> Json:
    return {
        "key": os.urandom(16).hex(),
        "note": note["id"],
        "revision": note["revision"],
        "pattern": breach.pattern,
        "overridden": False,
        "at": time.time(),
    }


def _reason(refused: list[tuple[Json, Breach]]) -> str:
    by_note = {note["id"]: (note, breach) for note, breach in refused}
    lines = [
        f"Team memory guards against {_WHAT[breach.kind]} `{breach.pattern}` here.\n{note['line']}"
        for note, breach in list(by_note.values())[:_MOST_NOTES]
    ]
    strict = any(note["guard"].get("strict") for note, _ in refused)
    return "\n".join([*lines, _STRICT if strict else _AGAIN])
