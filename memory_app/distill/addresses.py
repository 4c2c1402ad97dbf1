"""Keep the names and numbers of a team's own machines out of a handoff."""

import ipaddress
import re

MARK = "[internal address]"

_URL = re.compile(r"\b[a-z][a-z0-9+]{1,20}://(?P<authority>[^\s/?#`\"'<>),]+)[^\s`\"'<>)]*", re.I)
_HOST = re.compile(
    r"(?<![\w.-])(?:[\w.-]{1,64}@)?"
    r"(?P<host>\[[0-9a-f:]+\]|(?:f[cde][0-9a-f]{2}):[0-9a-f:]+|[a-z0-9][\w-]*(?:\.[\w-]+)*)"
    r"(?P<port>:\d{2,5}\b)?",
    re.IGNORECASE,
)
_PRIVATE_NAME = re.compile(
    r"\.(?:internal|intranet|intra|corp|lan|local|localdomain|localhost|svc|consul|home\.arpa"
    r"|ts\.net|(?:rds|cache|elb)\.amazonaws\.com)$"
    r"|(?:^|[.-])(?:internal|intranet|intra|corp|vpn|staging)[.-](?:[\w-]+\.)*(?:com|net|org|io|dev)$"
)
# Names of files and classes.
_NOT_A_HOST = re.compile(r"(?:env|settings|config|compose|threading)\.local$")
_LOGIN = re.compile(r"(\b(?:ssh|scp|rsync|mosh)\b[^\n`@]{0,80} )[\w.-]+@[\w-]+(?:\.[\w-]+)*")


def without_internal_addresses(text: str) -> str:
    """Replace private and loopback IP addresses, private host names, and URLs that hold them."""
    text = _URL.sub(_url, _LOGIN.sub(rf"\1{MARK}", text))
    return _HOST.sub(_host, text)


def _url(found: re.Match[str]) -> str:
    host = re.sub(r":\d*$", "", found["authority"].rpartition("@")[2].rstrip(".;"))
    # A name without a dot resolves only on a private network.
    if "." in host and not _is_internal(host):
        return found[0]
    return MARK + found[0][len(found[0].rstrip(".,;:")) :]


def _host(found: re.Match[str]) -> str:
    is_local = found["host"].lower() == "localhost" and found["port"]
    return MARK if is_local or _is_internal(found["host"]) else found[0]


def _is_internal(host: str) -> bool:
    try:
        return not ipaddress.ip_address(host.strip("[]")).is_global
    except ValueError:
        name = host.lower()
        return bool(_PRIVATE_NAME.search(name)) and not _NOT_A_HOST.search(name)
