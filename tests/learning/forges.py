"""Local servers that answer as GitHub's and GitLab's REST references say."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from socketserver import ThreadingUnixStreamServer
from urllib.parse import parse_qs, urlsplit

TOKEN = "forge-" + "t" * 12
PAGE = 2  # whatever `per_page` asks for, so that a few items need several pages


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        forge, address = self.server.forge, urlsplit(self.path)
        path = address.path.removeprefix("/api/v4")
        forge.asked.append(path)
        if TOKEN not in f"{self.headers['Authorization']} {self.headers['PRIVATE-TOKEN']}":
            self.send(401, {}, {"message": "Bad credentials"})
        elif forge.faults.get(path):
            self.send(*forge.faults[path].pop(0))
        elif path not in forge.routes:
            self.send(404, {}, {"message": "Not Found"})
        elif isinstance(forge.routes[path], dict):
            self.send(200, {}, forge.routes[path])
        else:
            page = int(parse_qs(address.query).get("page", [1])[0])
            items, headers = forge.routes[path], {}
            if len(items) > page * PAGE:
                following = f"{forge.url}{address.path}?per_page=100&page={page + 1}"
                headers = {"Link": f'<{following}>; rel="next", <{following}>; rel="last"'}
                headers = {"x-next-page": page + 1} if path.startswith("/projects") else headers
            # GitLab drops unreadable notes after paging, which leaves a page short or empty.
            self.send(200, headers, [i for i in items[(page - 1) * PAGE : page * PAGE] if i])

    def send(self, status, headers, body):
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", **headers}.items():
            self.send_header(name, str(value))
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *arguments):
        pass


class Forge:
    """`routes` maps a path to an object or a list; `faults`, to replies that come first."""

    def __init__(self, socket=None):
        self.routes, self.faults, self.asked = {}, {}, []
        if socket:  # as `gh` can be told to use, in place of the network
            self.server = ThreadingUnixStreamServer(str(socket), Handler)
            self.url = "https://api.github.com"
        else:
            self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
            self.url = f"http://127.0.0.1:{self.server.server_port}"
        self.server.forge = self

    def __enter__(self):
        threading.Thread(target=self.server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self.server.shutdown()
        self.server.server_close()

    def pull(self, number, *comments, merged=True):
        """Each comment is (login or None, text), or (login, text, the place of its thread)."""
        day = f"2026-11-{number:02}T09:00:00Z"
        pull = {"number": number, "updated_at": day, "merged_at": day if merged else None}
        self.routes.setdefault("/repos/acme/shop/pulls", []).insert(0, pull)
        first = number * 2**33  # ids need 64 bits
        self.routes[f"/repos/acme/shop/pulls/{number}/comments"] = [
            {
                "id": first + place,
                **({"in_reply_to_id": first + thread[0]} if thread else {}),
                "user": login and {"login": login, "type": "Bot" if "[bot]" in login else "User"},
                "author_association": "MEMBER",
                "body": text,
                "path": "billing/total.py",
                "diff_hunk": "@@ -1 +1 @@\n+total = float(price)",
                "created_at": day,
                "html_url": f"https://github.com/acme/shop/pull/{number}#discussion_r{place}",
            }
            for place, (login, text, *thread) in enumerate(comments)
        ]

    def grant(self, **permissions):
        for login, permission in permissions.items():
            path = f"/repos/acme/shop/collaborators/{login}/permission"
            self.routes[path] = {"permission": permission}
