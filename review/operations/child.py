"""One of `serve`'s processes: `python -m review.operations.child web FD | worker | beat`.

Its standard input is a pipe that only `serve` holds open. However `serve` ends, even by kill -9,
the pipe closes, and this process ends with all that it started.
"""

import os
import signal
import socket
import sys
import threading
import time

GRACE_SECONDS = 5


def end_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)
    os.kill(os.getpid(), signal.SIGTERM)
    time.sleep(GRACE_SECONDS)
    os.killpg(os.getpid(), signal.SIGKILL)


# Each role imports its own server, so that no process carries another's in memory.
def web(descriptor: str) -> None:
    import uvicorn

    config = uvicorn.Config(
        "memory_app.asgi:application", workers=1, log_config=None, access_log=False
    )
    # asyncio turns off Nagle's delay only for a socket that says it is TCP.
    listener = socket.socket(proto=socket.IPPROTO_TCP, fileno=int(descriptor))
    uvicorn.Server(config).run(sockets=[listener])


def celery(role: str) -> None:
    """Not through Celery's command line, which takes variables such as APP for its options."""
    # `serve` has run Django's checks, which would import every view.
    os.environ["CELERY_SKIP_CHECKS"] = "1"
    from memory_app.celery import app

    if role == "beat":
        app.Beat(quiet=True).run()
        return
    # One process with one copy of the model. SQLite has one writer at a time anyway.
    worker = app.Worker(
        pool_cls="solo", concurrency=1, quiet=True, without_mingle=True, without_gossip=True
    )
    worker.start()
    sys.exit(worker.exitcode)


def main(role: str, *arguments: str) -> None:
    threading.Thread(target=end_with_parent, daemon=True).start()
    if role == "web":
        web(*arguments)
    else:
        celery(role)


if __name__ == "__main__":
    main(*sys.argv[1:])
