"""Review threads of merged pull requests on GitHub."""

from collections.abc import Iterator
from urllib.parse import quote

from memory_app.client.home import Json
from memory_app.client.learning.forge import Forge, NotFound
from memory_app.client.learning.sources import post, source

_HUNK_LINES = 12  # a comment is about the last line of its hunk


class GitHub:
    def __init__(self, forge: Forge, repository: str) -> None:
        self.forge, self.base = forge, f"repos/{quote(repository)}"
        self._may_write: dict[str, bool] = {}

    def merged(self, since: str) -> Iterator[Json]:
        """Most recently changed first."""
        for pull in self.forge.all(f"{self.base}/pulls?state=closed&sort=updated&direction=desc"):
            if pull.get("updated_at", since) < since:
                return
            if pull.get("merged_at"):
                yield pull

    def threads(self, pull: Json, ignored: set[str]) -> Iterator[Json]:
        threads: dict[int, list[Json]] = {}
        for comment in self.forge.all(f"{self.base}/pulls/{int(pull['number'])}/comments"):
            threads.setdefault(comment.get("in_reply_to_id") or comment["id"], []).append(comment)
        for comments in threads.values():
            first = comments[0]
            posts = [
                post(
                    f"github {each['id']}",
                    each["user"]["login"],
                    each["body"],
                    each.get("created_at") or each.get("updated_at"),
                    each.get("html_url") or "",
                )
                for each in comments
                if (each.get("body") or "").strip() and self._counts(each.get("user"), ignored)
            ]
            if posts:
                hunk = "\n".join((first.get("diff_hunk") or "").splitlines()[-_HUNK_LINES:])
                paths = [first["path"]] if first.get("path") else []
                yield source(f"Pull request {pull['number']}", posts, hunk, paths)

    def _counts(self, user: Json | None, ignored: set[str]) -> bool:
        """A person with write access. A comment's `author_association` does not tell that."""
        if not user or user.get("type") == "Bot" or user["login"].lower() in ignored:
            return False
        login = user["login"]
        if login not in self._may_write:
            try:
                answer = self.forge.one(f"{self.base}/collaborators/{quote(login)}/permission")
            except NotFound:
                answer = {}
            self._may_write[login] = answer.get("permission") in ("admin", "maintain", "write")
        return self._may_write[login]
