"""Opening a connection, through the proxy that the usual variables name, as curl would."""

import os
from base64 import b64encode
from http.client import HTTPConnection, HTTPSConnection
from typing import NamedTuple
from urllib.parse import SplitResult, unquote, urlsplit


class Route(NamedTuple):
    http: HTTPConnection
    prefix: str  # of each request's path
    headers: dict[str, str]


def route_to(address: SplitResult, seconds: float) -> Route:
    """Raises ValueError if the proxy's address is unusable."""
    kind = HTTPSConnection if address.scheme == "https" else HTTPConnection
    proxy = proxy_for(address)
    if proxy is None:
        return Route(kind(address.netloc, timeout=seconds), address.path, {})
    if proxy.scheme != "http" or not proxy.hostname:
        raise ValueError("only a proxy at an http:// address can be used")
    http, headers = kind(proxy.hostname, proxy.port or 80, timeout=seconds), _sign_in(proxy)
    if address.scheme == "http":
        return Route(http, address.geturl(), headers)
    # Inside the tunnel, the proxy sees neither the token nor the session.
    http.set_tunnel(address.hostname or "", address.port or 443, headers)
    return Route(http, address.path, {})


def proxy_for(address: SplitResult) -> SplitResult | None:
    variable = f"{address.scheme}_proxy"
    if not (os.environ.get(variable) or os.environ.get(variable.upper())):
        return None
    from urllib import request  # too slow to import in every hook on a laptop with no proxy

    proxy = request.getproxies().get(address.scheme)
    if not proxy or request.proxy_bypass(address.netloc):
        return None
    return urlsplit(proxy if "://" in proxy else f"http://{proxy}")


def _sign_in(proxy: SplitResult) -> dict[str, str]:
    if proxy.username is None:
        return {}
    credentials = f"{unquote(proxy.username)}:{unquote(proxy.password or '')}"
    return {"Proxy-Authorization": f"Basic {b64encode(credentials.encode()).decode()}"}
