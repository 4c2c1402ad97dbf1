"""A loopback stand-in for the server's HTTP API."""

import gzip
import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from urllib.parse import parse_qs, urlsplit

TOKEN = "mem_" + "t" * 30
NOTE = "- [n-aaaaaaaa] Use pnpm, not npm."
MEMORY = f"# Team memory: shop\n> Reviewed notes.\n\n## tooling\n{NOTE}\n"
PROJECTS = [
    {"slug": slug, "name": slug, "role": "developer", "remotes": [f"example.com/acme/{slug}"]}
    for slug in ("shop", "blog")
]


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        fake, address = self.server, urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if self.headers.get("Content-Encoding") == "gzip":
            body = gzip.decompress(body)
        request = SimpleNamespace(
            path=address.path,
            route=address.path.split("/", 5)[-1],
            query=parse_qs(address.query),
            headers=self.headers,
            body=json.loads(body or "null"),
        )
        if fake.trickling:
            self.trickle()
            return
        if self.headers["Authorization"] != f"Bearer {TOKEN}":
            status, answer = 401, {"detail": "Bad token."}
        elif fake.status:
            status, answer = fake.status, {"detail": "Not now."}
        else:
            status, answer = 200, fake.answer(request)
        request.status = status
        fake.requests.append(request)
        data = json.dumps(answer).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(data)))
        self.send_header("Location", f"{fake.url}/elsewhere")
        self.end_headers()
        self.wfile.write(data)

    do_POST = do_GET

    def trickle(self):
        """A byte at a time, so that no socket timeout ever fires."""
        while self.server.trickling:
            self.wfile.write(b"H")
            time.sleep(0.05)

    def log_message(self, *arguments):
        pass


class FakeServer(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests = []
        self.status = None
        self.trickling = False
        self.moments = {"start": {"text": MEMORY}}
        self.answers = {}
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def handle_error(self, request, client_address):
        """Clients that give up on a slow answer are expected."""

    def answer(self, request):
        if request.path == "/api/v1/me":
            return {"user": "dev", "projects": PROJECTS}
        if request.path == "/mcp":
            result = {"protocolVersion": "2025-06-18"}
            return {"jsonrpc": "2.0", "id": request.body["id"], "result": result}
        if request.route == "memory":
            moment = request.query.get("moment", ["start"])[0]
            empty = {"text": "", "globs": [], "notices": "", "expires_at": None}
            return empty | self.moments.get(moment, {})
        if request.route == "sessions":
            stored = len(request.body["events"])
            return {"stored": stored, "repeated": 0, "review_url": f"{self.url}/first-review/"}
        if request.route == "sessions/private":
            return self.answers.get(request.route, {"erased": 1, "quotes_kept": 0})
        return self.answers.get(request.route, {})

    def asked(self, route):
        return [request for request in self.requests if request.route == route]

    def uploaded_texts(self):
        accepted = [request.body for request in self.asked("sessions") if request.status == 200]
        return [event["text"] for body in accepted for event in body["events"]]
