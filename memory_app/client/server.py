"""Requests to the team's server.

`http.client` follows no redirect, so the token reaches one address.
"""

import json
import threading
from contextlib import closing
from http.client import HTTPException
from urllib.parse import quote, urlencode, urlsplit

from memory_app.client.errors import ServerRefused, Unreachable
from memory_app.client.home import Json
from memory_app.client.proxies import proxy_for, route_to
from memory_app.client.settings import Connection, cloud_project

PATIENT = 30.0  # seconds, when no agent is waiting
# Nobody watches a cloud agent, it has no cached copy, and its first request may be slow.
_CLOUD_SECONDS = 5.0


def me(connection: Connection, seconds: float = PATIENT) -> Json:
    return _json(connection, *send(connection, "GET", "/api/v1/me", seconds=seconds))


def get(connection: Connection, route: str, query: Json, seconds: float = PATIENT) -> Json:
    given = {name: value for name, value in query.items() if value}
    path = f"{_path(connection, route)}?{urlencode(given, doseq=True, errors='replace')}"
    return _json(connection, *send(connection, "GET", path, seconds=seconds))


def post(connection: Connection, route: str, body: Json, seconds: float = PATIENT) -> Json:
    return post_bytes(connection, route, json.dumps(body).encode(), {}, seconds)


def post_bytes(
    connection: Connection, route: str, body: bytes, headers: dict[str, str], seconds: float
) -> Json:
    answer = send(connection, "POST", _path(connection, route), body, headers, seconds)
    return _json(connection, *answer)


def send(
    connection: Connection,
    method: str,
    path: str,
    body: bytes | None = None,
    headers: dict[str, str] | None = None,
    seconds: float = PATIENT,
) -> tuple[int, bytes]:
    """One exchange within `seconds` in all.

    It runs in a thread because a socket timeout covers neither DNS nor a trickling answer.
    """
    address = urlsplit(connection.url)
    seconds = max(seconds, _CLOUD_SECONDS) if cloud_project() else seconds
    all_headers = {
        "Authorization": f"Bearer {connection.token}",
        "Content-Type": "application/json",
        "User-Agent": "team-memory-client",
        **(headers or {}),
    }
    outcome: list[tuple[int, bytes] | str] = []

    def exchange() -> None:
        try:
            http, prefix, for_proxy = route_to(address, seconds)
            with closing(http):
                http.request(method, prefix + path, body, all_headers | for_proxy)
                response = http.getresponse()
                if 300 <= response.status < 400:
                    target = response.getheader("Location")
                    outcome.append(f"it redirects to {target!r}, and redirects are not followed")
                elif response.status == 407:
                    outcome.append("the proxy wants a name and password")
                else:
                    outcome.append((response.status, response.read()))
        except (OSError, HTTPException, ValueError) as error:
            outcome.append(str(error) or type(error).__name__)

    thread = threading.Thread(target=exchange, daemon=True)
    thread.start()
    thread.join(seconds)
    result = outcome[0] if outcome else f"no answer within {seconds:.1f} seconds"
    if isinstance(result, str):
        proxy = proxy_for(address)
        way = f" through the proxy {proxy.hostname} (NO_PROXY avoids it)" if proxy else ""
        raise Unreachable(f"Cannot reach {connection.url}{way}: {result}.")
    return result


def failure(connection: Connection, status: int, body: bytes) -> ServerRefused | Unreachable:
    if status == 401:
        return ServerRefused(
            status,
            f"{connection.url} refused the token. Make a new one on its Connect page, "
            "then run `memory connect`.",
        )
    detail = (json_object(body) or {}).get("detail", "")
    message = f"{connection.url} answered {status}" + (f": {detail}" if detail else ".")
    return (
        Unreachable(message) if status >= 500 or status == 408 else ServerRefused(status, message)
    )


def _path(connection: Connection, route: str) -> str:
    return f"/api/v1/projects/{quote(connection.project, safe='')}/{route}"


def _json(connection: Connection, status: int, body: bytes) -> Json:
    if status >= 400:
        raise failure(connection, status, body)
    answer = json_object(body or b"{}")
    if answer is None:
        raise Unreachable(f"{connection.url} did not answer like a Team Memory server.")
    return answer


def json_object(body: bytes) -> Json | None:
    try:
        value = json.loads(body)
    except ValueError:
        return None
    return value if isinstance(value, dict) else None
