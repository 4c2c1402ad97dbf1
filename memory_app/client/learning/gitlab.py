"""Review threads of merged merge requests on GitLab."""

from collections.abc import Iterator
from urllib.parse import quote

from memory_app.client.home import Json
from memory_app.client.learning.forge import Forge, NotFound
from memory_app.client.learning.sources import post, source

_DEVELOPER = 30  # the lowest access level that may push
# Written by GitLab itself, or not for every member's eyes.
_LEFT_OUT = ("system", "confidential", "internal")


class GitLab:
    def __init__(self, forge: Forge, repository: str) -> None:
        self.forge, self.base = forge, f"projects/{quote(repository, safe='')}"
        self._counted: dict[int, bool] = {}

    def merged(self, since: str) -> Iterator[Json]:
        """Most recently changed first."""
        after = f"&updated_after={since}T00:00:00Z" if since else ""
        query = f"state=merged&order_by=updated_at&sort=desc{after}"
        for request in self.forge.all(f"{self.base}/merge_requests?{query}"):
            if request.get("state", "merged") == "merged":
                yield request | {"number": request["iid"]}

    def threads(self, request: Json, ignored: set[str]) -> Iterator[Json]:
        number = int(request["iid"])
        for thread in self.forge.all(f"{self.base}/merge_requests/{number}/discussions"):
            notes = [note for note in thread["notes"] if not any(map(note.get, _LEFT_OUT))]
            posts = [
                post(
                    f"gitlab {note['id']}",
                    note["author"]["username"],
                    note["body"],
                    note.get("created_at") or note.get("updated_at"),
                    f"{request.get('web_url', '')}#note_{note['id']}",
                )
                for note in notes
                if (note.get("body") or "").strip() and self._counts(note.get("author"), ignored)
            ]
            if posts:  # GitLab gives a comment's place, but not the lines there
                place = notes[0].get("position") or {}
                path = place.get("new_path") or place.get("old_path")
                yield source(f"Merge request {number}", posts, paths=[path] if path else [])

    def _counts(self, author: Json | None, ignored: set[str]) -> bool:
        """A person with write access. A note's author carries neither a role nor a bot flag."""
        if not author or author["username"].lower() in ignored:
            return False
        user = int(author["id"])
        if user not in self._counted:
            try:
                level = self.forge.one(f"{self.base}/members/all/{user}")["access_level"]
                counts = level >= _DEVELOPER and not self.forge.one(f"users/{user}").get("bot")
            except NotFound:
                counts = False
            self._counted[user] = counts
        return self._counted[user]
