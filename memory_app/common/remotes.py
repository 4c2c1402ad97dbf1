"""One spelling for a git remote, so that ssh and https clones are the same project."""

import re

_URL = re.compile(r"(?:https?|ssh|git|git\+ssh|ssh\+git)://(?:[^/]*@)?([^/]+?)(?::\d*)?/(.+)")
_SCP = re.compile(r"(?:[^/]*@)?([^/:@]{2,}):(?!//)(.+)")  # one letter would be a Windows drive
_NORMALISED = re.compile(r"([^/:@]+)/(.+)")
_HOST = re.compile(r"\w[\w.-]*|\[[0-9a-f:]+\]")
_LONGEST = 1000

# Hosts that answer ssh under another name than https.
_SSH_HOSTS = {
    "ssh.github.com": "github.com",
    "altssh.gitlab.com": "gitlab.com",
    "altssh.bitbucket.org": "bitbucket.org",
}
_AZURE = "dev.azure.com"
_WITHOUT_SCM = ("github.com", "gitlab.com", "bitbucket.org", _AZURE)  # there, it is somebody's name
_BITBUCKET_SERVER = re.compile(r"(?:[^/]+/)?scm/([^/]+/[^/]+)")


def normalise_remote(url: str) -> str:
    """`git@Example.com:acme/shop.git` becomes `example.com/acme/shop`.

    Credentials and ports are dropped. The error never repeats the input, which may hold a password.
    """
    text = url.strip().lower()
    if len(text) > _LONGEST:
        raise ValueError(f"A git remote is at most {_LONGEST} characters long.")
    found = _URL.fullmatch(text) or _SCP.fullmatch(text) or _NORMALISED.fullmatch(text)
    host, path = found.groups() if found else ("", "")
    path = re.split(r"[?#]", path)[0].strip("/").removesuffix(".git").strip("/")
    if not (_HOST.fullmatch(host) and path and path.isprintable()):
        raise ValueError(
            "That is not a git remote. Give one like https://example.com/acme/shop.git "
            "or git@example.com:acme/shop.git."
        )
    if host == "ssh.dev.azure.com":
        return "dev.azure.com/" + path.removeprefix("v3/")
    if host == "dev.azure.com":
        path = path.replace("/_git/", "/")
    return f"{_SSH_HOSTS.get(host, host)}/{path}"


def canonical_remote(address: str) -> str:
    """The same for all normalised addresses of one repository, where a forge gives it several.

    Addresses are stored as they were given, because installed clients look for that spelling.
    """
    host, _, path = address.partition("/")
    if host == "vs-ssh.visualstudio.com":
        host, path = _AZURE, path.removeprefix("v3/")
    elif host.endswith(".visualstudio.com"):
        organisation = host.partition(".")[0]
        host, path = _AZURE, f"{organisation}/{path.removeprefix('defaultcollection/')}"
    if host == _AZURE:
        names = [name for name in path.split("/") if name != "_git"]
        # An address leaves out the project's name when the repository has the same.
        path = "/".join([*names, names[-1]] if len(names) == 2 else names)
    elif host not in _WITHOUT_SCM and (found := _BITBUCKET_SERVER.fullmatch(path)):
        path = found[1]
    return f"{host}/{path}"
