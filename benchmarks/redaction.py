"""Plant invented secrets in transcripts and count survivors; then look for false alarms.

python -m benchmarks.redaction [DATA_DIR] [--shapes FILE]

DATA_DIR holds real transcripts without secrets, so that whatever is redacted there is suspect.
FILE holds JSON lines: {"shape": "... {secret} ...", "value": "password"|"token"|"hex"} or {"keep"}.
"""

import argparse
import io
import json
import random
import re
import string
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from memory_app.transcripts.events import NotATranscript
from memory_app.transcripts.payloads import payload
from memory_app.transcripts.reading import read_path, read_sessions, transcript_files
from memory_app.transcripts.records import parse
from memory_app.transcripts.redaction import REDACTED, redact, secret_spans

ALPHABETS = {
    "a": string.ascii_letters + string.digits,
    "u": string.ascii_letters + string.digits + "_-",
    "b": string.ascii_letters + string.digits + "+/",
    "h": "0123456789abcdef",
    "C": string.ascii_uppercase + string.digits,
    "d": string.digits,
}
# «a20» stands for 20 random characters of alphabet "a". They are what must not survive.
SECRETS = {
    "Anthropic key": "sk-ant-api03-«u93»AA",
    "OpenAI key": "sk-«a48»",
    "OpenAI project key": "sk-proj-«u120»",
    "OpenRouter key": "sk-or-v1-«h64»",
    "Groq key": "gsk_«a52»",
    "xAI key": "xai-«a80»",
    "Hugging Face token": "hf_«a34»",
    "GitHub token": "ghp_«a36»",
    "GitHub app token": "ghs_«a36»",
    "GitHub fine-grained token": "github_pat_«a22»_«a59»",
    "GitLab token": "glpat-«u20»",
    "AWS key pair": "AKIA«C16»,«b40»",
    "AWS credentials file": "aws_secret_access_key = «b40»",
    "AWS session token": "AWS_SESSION_TOKEN=«b400»",
    "Google API key": "AIza«u35»",
    "Google access token": "ya29.«u100»",
    "Google client secret": "GOCSPX-«u28»",
    "Azure storage key": "AccountName=shop;AccountKey=«b86»==;EndpointSuffix=example.com",
    "Azure signed address": "https://example.com/a?sv=2024&sig=«a43»%3D",
    "Entra client secret": "«a3»8Q~«u34»",
    "Slack token": "xoxb-«d12»-«d13»-«a24»",
    "Slack webhook": "https://hooks.slack.com/services/T«C10»/B«C10»/«a24»",
    "Discord webhook": "https://discord.com/api/webhooks/100000000000000000/«u68»",
    "Discord bot token": "M«a25».«u6».«u38»",
    "Telegram bot token": "«d10»:AA«u33»",
    "Stripe key": "sk_live_«a24»",
    "Stripe webhook secret": "whsec_«a32»",
    "SendGrid key": "SG.«u22».«u43»",
    "Twilio key": "SK«h32»",
    "Mailgun key": "key-«h32»",
    "Mailchimp key": "«h32»-us12",
    "npm token": "npm_«a36»",
    "npmrc token": "//registry.example.com/:_authToken=«h8»-«h4»-«h4»-«h4»-«h12»",
    "PyPI token": "pypi-AgE«u150»",
    "Docker Hub token": "dckr_pat_«u27»",
    "Docker config": '{"auth": "«b40»"}',
    "DigitalOcean token": "dop_v1_«h64»",
    "Shopify token": "shpat_«h32»",
    "Databricks token": "dapi«h32»",
    "Vault token": "hvs.«u90»",
    "Sentry token": "sntrys_«b90»",
    "Linear key": "lin_api_«a40»",
    "Tailscale key": "tskey-auth-«a12»-«a32»",
    "age key": "AGE-SECRET-KEY-1«C58»",
    "our own token": "mem_«u43»",
    "JWT": "eyJ«u33».eyJ«u90».«u43»",
    "PEM block": "-----BEGIN RSA {key}-----\n«b64»\n«b64»\n«b20»==\n-----END RSA {key}-----",
    "PEM block in JSON": '"-----BEGIN {key}-----\\n«b64»\\n«b30»\\n-----END {key}-----\\n"',
    "PEM block cut short": "-----BEGIN OPENSSH {key}-----\n«b70»\n«b70»",
    "PGP block": "-----BEGIN PGP {key} BLOCK-----\n\n«b64»\n-----END PGP {key} BLOCK-----",
    "password in a URL": "postgres://shop:«a14»@db.example.com:5432/shop",
    "password with @ in a URL": "amqp://shop:«a8»@«a8»@mq.example.com/",
    "password without a user": "redis://:«a16»@localhost:6379/0",
    "token as a URL's user": "https://«h40»@example.com/acme/shop.git",
    "token in a query": "https://example.com/v1?page=2&access_token=«a32»&x=1",
    "connection string": "Server=db;User Id=sa;Password=«a14»;Encrypt=true",
    "bearer header": "curl -H 'Authorization: Bearer «u40»' example.com",
    "basic header": "Authorization: Basic «b28»",
    "API key header": "X-Api-Key: «h32»",
    "cookie header": "Cookie: theme=dark; sessionid=«a32»",
    "password flag": "deploy --password «a12» --yes",
    "token flag": "deploy --api-token=«h32»",
    "curl user": "curl -u shop:«a14» example.com",
    "mysql flag": "mysql -u root -p«a12» shop",
    "docker login": "docker login -u shop -p «a14» example.com",
    "piped password": "echo «a14» | docker login -u shop --password-stdin",
    "two arguments": "define('DB_PASSWORD', '«a10»7x');",
    "name and value": '{"name": "API_TOKEN", "value": "«a24»"}',
    "sshpass": "sshpass -p '«a12»' ssh example.com",
    "redis-cli": "redis-cli -h cache -a «a14» ping",
    ".env password": "DB_PASSWORD=«a10»",
    ".env quoted secret": 'export SECRET_KEY="«a20»#(&«a20»"',
    ".env key": "MAPS_KEY=«h32»",
    "PGPASSWORD": "PGPASSWORD=«a12» psql shop",
    "JSON field": '{"clientSecret": "«a24»"}',
    "escaped JSON field": '"{\\"password\\":\\"«a12»\\"}"',
    "YAML field": "db:\n  password: «a12»\n  port: 5432",
    "Kubernetes variable": "- name: DB_PASSWORD\n  value: «a14»\n",
    "XML element": "<password>«a12»</password>",
    "source code": 'api_key: str = "«h32»"',
    "SQL": "ALTER ROLE shop WITH PASSWORD '«a12»';",
    "MySQL": "CREATE USER shop IDENTIFIED BY '«a12»';",
    "netrc": "machine example.com login shop password «a12»",
    "password in a sentence": "the password for staging is «a10»7x, by the way",
    "key in a sentence": "use the API key «a32» for now",
    "default in code": 'Rails.configuration.x.token = ENV["MAPS_TOKEN"].presence || "«a32»"',
    "default on a later line": 'variable "api_key" {\n  type    = string\n  default = "«h32»"\n}',
    "digest-sized default": 'SECRET_KEY = config("SECRET_KEY", cast=str, default="«h64»")',
    "argument of a command": "heroku config:set --app shop-token-signer «a32»",
    "piped into a command": "printf %s «a32» | wrangler secret put SIGNER",
    "argument of a call": 'smtp.login("mailer", "«a20»")',
    "table column": "| Host | Password |\n|--|--|\n" + "| db | none |\n" * 20 + "| mq | «a20» |",
    "aligned column": "\nROLE    TOKEN\nread    -\nwrite   -\nci      -\nbot     «h32»",
    "CSV column": "api_key,owner\n«h32»,ops",
    "German label": "Das Kennwort für die Datenbank lautet «a20».",
    "Korean label": "관리자 비밀번호는 «a20» 입니다",
    "full-width colon": "令牌：«a32»",
    "value before its name": "Try «a20», which should still be the admin password.",
    "value a clause later": "I reset the password, since the old one leaked, and it is now «h16».",
    "value after another's id": "I set the password of user id 7 to «a20»",
    "value on the next line": "Your new API key:\n\n    «b40»==\n",
    "password with signs": "we set the password to «a4»#7«a3»!«a4»$k«a8»",
}
HARMLESS = (
    "git revert 9fceb02d0ae598e95dc970b74767f19372d61af8",
    "fix the token refresh in 9fceb02d0ae598e95dc970b74767f19372d61af8",
    "session 5b613073-e70b-48a1-b6ae-c6aaa99ec2b1 ended",
    '{"key": "5b613073-e70b-48a1-b6ae-c6aaa99ec2b1"}',
    "image@sha256:" + "3b4c5d6e7f8091a2" * 4,
    "src/auth/token_store/SecretKeyProvider2024.test.ts:12: password checks",
    "src/main/java/com/acme/aws/S3ClientFactoryTest",
    "ssh://git@example.com:2222/acme/shop.git and http://localhost:3000/@vite/client",
    "PWD=/home/dev/shop SSH_KEY_PATH=/home/dev/.ssh/id_ed25519 TOKEN_FILE=token.txt",
    "password = request.POST['password']",
    "token = self.access_token",
    "api_key=os.environ['API_KEY'], password=password)",
    "password: string;",
    "DB_PASSWORD=${DB_PASSWORD} API_KEY=<your key> TOKEN=$GITHUB_TOKEN",
    "max_tokens=4096, token_count: 120000",
    "--- PASS: TestLoginWithOAuth2AndSSHv2 (0.01s)",
    "The password is required, and the token is refreshed hourly.",
    "Never log a password: it ends up in the archive.",
    "docker run -u 1000:1000 -p 8080:80 shop && mkdir -p build",
    "pip install sk-learn-contrib-extensions",
    "The token was refused for request id 7Hq2LmX9vB4nKd81Zp and customer cus_Nf8K2mQx7LpR4v",
    "Passwords use PBKDF2WithHmacSHA256, and tokens ChaCha20Poly1305 or RSA2048OAEPSHA256.",
    "signing_key = Ed448PrivateKey.generate(); let apiKey: Uint8Array; password: &[u8],",
    "mysql://USER:PASSWORD@HOST/NAME with password_algorithm = scram-sha-256",
    "SHA256 (token.txt) = 0cc175b9c0f1b6a831c399e269772661, and the token is base64-encoded",
    "d41d8cd98f00b204e9800998ecf8427e  secrets.env",
    "the cache key is 3f2a9c1be47d805a6b1c9e0f7d2a4b58",
    "| Trace | Note |\n|--|--|\n| 4bf92f3577b34da6a3ce929d0e0e4736 | token expired |",
    "the password form is in dist/assets/login-Bx7Kq2LmZp9d.js",
    "Das Passwort wird mit bcrypt gespeichert, siehe Commit 9fceb02d0ae598e9",
)
_VALUES = {"password": "«a14»", "token": "«a32»", "hex": "«h32»"}
_RANDOM = re.compile(r"«(\w)(\d+)»")
_FILLER = "collected 12 items, all of them fine\n"
_IDENTIFIER = re.compile(r"\b(?:[0-9a-f]{40}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})\b")


def invent(template: str, rng: random.Random) -> tuple[str, list[str]]:
    """A text that holds a secret, and its random stretches."""
    stretches = []

    def fill(slot: re.Match[str]) -> str:
        stretches.append("".join(rng.choices(ALPHABETS[slot[1]], k=int(slot[2]))))
        return stretches[-1]

    return _RANDOM.sub(fill, template.replace("{key}", "PRIVATE KEY")), stretches


def survives(template: str, rng: random.Random) -> bool:
    """Whether any 8 characters in a row of the secret would be uploaded, from any field."""
    text, stretches = invent(template, rng)
    # Long output is trimmed; the secret lands near a cut, in many lines and in one.
    before, after = (_FILLER * 60)[: rng.randrange(250, 400)], _FILLER * 60
    tail = after[: rng.randrange(600, 760)]
    outputs = [f"{before} {text}\n{after}", f"{after}{text}\n{tail}"]
    if "\n" not in text:
        outputs += [output.replace("\n", " ") for output in outputs]
    messages: list[object] = [{"role": role, "content": text} for role in ("user", "assistant")]
    for output in outputs:
        call = {"id": "1", "function": {"name": "shell", "arguments": {"command": text}}}
        messages.append({"role": "assistant", "tool_calls": [call]})
        messages.append({"role": "tool", "tool_call_id": "1", "content": output})
    (session,) = read_sessions(io.BytesIO(json.dumps(messages).encode()), "planted.json")
    sent = json.dumps(payload(session))
    return any(one[i : i + 8] in sent for one in stretches for i in range(len(one) - 7))


def read_shapes(path: Path) -> tuple[dict[str, str], list[str]]:
    """The templates in a file of shapes, and its look-alikes."""
    rows = [json.loads(line) for line in path.read_text("utf-8").splitlines() if line.strip()]
    templates = {
        repr(row["shape"]): row["shape"].replace("{secret}", _VALUES[row["value"]])
        for row in rows
        if "shape" in row
    }
    return templates, [row["keep"] for row in rows if "keep" in row]


def report_survivors(secrets: dict[str, str], harmless: Sequence[str], rounds: int = 50) -> int:
    rng = random.Random(0)
    total = 0
    for kind, template in secrets.items():
        if count := sum(survives(template, rng) for _ in range(rounds)):
            print(f"  survived {count} of {rounds} times: {kind}")
            total += count
    print(f"survivors: {total} of {len(secrets) * rounds} secrets of {len(secrets)} kinds")
    changed = [text for text in harmless if redact(text) != text]
    for text in changed:
        print(f"  {redact(text)}")
    print(f"false alarms: {len(changed)} of {len(harmless)} look-alikes")
    return total + len(changed)


def report_false_alarms(folder: Path) -> None:
    """Redact every string in the files, including the bulk that readers trim or skip."""
    texts: set[str] = set()
    events = touched = 0
    for path in transcript_files([folder]):
        try:
            read = [event for session in read_path(path) for event in session.events]
        except NotATranscript:
            continue
        events += len(read)
        touched += sum(REDACTED in event.text + event.command for event in read)
        content = path.read_text(encoding="utf-8-sig", errors="replace")
        texts.update(_strings(parse(content) or [parse(x) or x for x in content.split("\n")]))
    found = {
        (text[max(0, start - 30) : start].rpartition("\n")[2], text[start:end])
        for text in texts
        for start, end in secret_spans(text)
    }
    for before, value in sorted(found):
        print(f"  {before!r} then {value[:12]!r}")
    identifiers = {one for text in texts for one in _IDENTIFIER.findall(text)}
    lost = {one for _, value in found for one in _IDENTIFIER.findall(value)}
    print(f"redacted: {len(found)} distinct places in {sum(map(len, texts)):,} characters")
    print(f"events with a redaction: {touched} of {events:,}")
    print(f"commit hashes and UUIDs redacted: {len(lost)} of {len(identifiers):,}")


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_dir", nargs="?", type=Path)
    parser.add_argument("--shapes", type=Path, metavar="FILE", help="in place of the built-in ones")
    arguments = parser.parse_args()
    folder = arguments.data_dir
    if folder and not folder.is_dir():
        parser.error(f"{folder} is not a folder")
    cases = read_shapes(arguments.shapes) if arguments.shapes else (SECRETS, HARMLESS)
    failures = report_survivors(*cases)
    if folder:
        report_false_alarms(folder)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
