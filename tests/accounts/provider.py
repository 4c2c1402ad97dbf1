"""An OpenID Connect provider on loopback, which signs in whoever `claims` describes."""

import base64
import hashlib
import json
import secrets
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

import jwt
from cryptography.hazmat.primitives.asymmetric import rsa

CLIENT_ID, CLIENT_SECRET = "team-memory", "not-" + "secret"
KEY = rsa.generate_private_key(65537, 2048)


class Provider(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.claims = {"sub": "7", "preferred_username": "ann", "name": "Ann Example"}
        self.challenges = {}

    def id_token(self):
        now = int(time.time())
        standard = {"iss": self.url, "aud": CLIENT_ID, "iat": now, "exp": now + 60}
        return jwt.encode(standard | self.claims, KEY, "RS256", {"kid": "1"})


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        address, url = urlsplit(self.path), self.server.url
        if address.path == "/authorize":
            query, code = dict(parse_qsl(address.query)), secrets.token_hex()
            self.server.challenges[code] = query["code_challenge"]
            back = urlencode({"code": code, "state": query["state"]})
            self.answer({}, 302, Location=f"{query['redirect_uri']}?{back}")
        elif address.path == "/userinfo":
            self.answer(self.server.claims)
        elif address.path == "/keys":
            key = jwt.algorithms.RSAAlgorithm.to_jwk(KEY.public_key(), as_dict=True)
            self.answer({"keys": [key | {"kid": "1"}]})
        elif address.path == "/.well-known/openid-configuration":
            self.answer(
                {
                    "issuer": url,
                    "authorization_endpoint": f"{url}/authorize",
                    "token_endpoint": f"{url}/token",
                    "userinfo_endpoint": f"{url}/userinfo",
                    "jwks_uri": f"{url}/keys",
                }
            )
        else:
            self.answer({}, 404)

    def do_POST(self):
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        proof = base64.urlsafe_b64encode(hashlib.sha256(form["code_verifier"].encode()).digest())
        proven = self.server.challenges.pop(form["code"], None) == proof.decode().rstrip("=")
        if proven and form["client_secret"] == CLIENT_SECRET:
            self.answer({"access_token": secrets.token_hex(), "id_token": self.server.id_token()})
        else:
            self.answer({"error": "invalid_grant"}, 400)

    def answer(self, body, status=200, **headers):
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *arguments):
        pass
