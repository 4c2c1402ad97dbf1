"""The laptop's copy of a project's guards, which the start and prompt hooks keep current."""

from contextlib import suppress
from pathlib import Path

from memory_app.client import home
from memory_app.client.errors import ServerRefused, Unreachable
from memory_app.client.guarding.before_tool import guards_file
from memory_app.client.hooks import cache
from memory_app.client.settings import Connection
from memory_app.common.checkouts import Checkout, find_checkout

_SECONDS = 0.4


def keep_current(connection: Connection, root: Path, stamp: str | None) -> None:
    """`stamp` came with a pull, and is empty if there are no guards. With None, ask the server."""
    checkout = find_checkout(str(root))
    if checkout is None:
        return
    with suppress(OSError):  # a folder that cannot be written must not cost the agent its notes
        _update(connection, checkout, stamp)


def _update(connection: Connection, checkout: Checkout, stamp: str | None) -> None:
    path = Path(guards_file(checkout))
    held = home.load(path).get("stamp", "")
    if stamp not in ("", held):
        from memory_app.client import server  # slow to import, and most hooks ask nothing

        try:
            answer = server.get(connection, "guards", {"unless": held}, _SECONDS)
        except (ServerRefused, Unreachable) as error:
            home.log(f"guards: {error}")
            if isinstance(error, Unreachable):
                cache.note_failure(connection)
            if stamp:  # we know that ours are out of date, and none is better than a wrong one
                path.unlink(missing_ok=True)
            return
        stamp = answer.get("stamp", "")
        if stamp not in ("", held):
            about = {"git": checkout.shared_git, "owner": cache.owner(connection)}
            home.save(path, answer | about)
    if stamp:
        path.touch()  # the before-tool hook ignores a copy that was not confirmed for days
    elif held:
        path.unlink(missing_ok=True)


def forget_guards(connection: Connection) -> None:
    cache.forget(connection, "guards")
