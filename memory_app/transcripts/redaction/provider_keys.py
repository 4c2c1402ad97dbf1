"""Find secrets that can be told by their own shape, wherever they stand."""

import re
import string
from collections.abc import Iterator

Span = tuple[int, int]

_SHAPES = (
    r"sk-(?=[\w-]{0,40}(?:[A-Z0-9]|[a-z]{16}))[\w-]{20,}",  # OpenAI, Anthropic and others
    r"[sr]k_(?:live|test|prod)_\w{16,}",  # Stripe, Clerk
    r"whsec_[\w+/=]{20,}",
    r"gh[pousr]_[A-Za-z0-9]{20,}",
    r"github_pat_\w{22,}",
    r"gl(?:pat|ptt|rt|dt|cbt|oas|soat|agent)-[\w-]{20,}(?:\.[\w-]+)*",  # GitLab
    r"(?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16}\b",
    r"AIza[\w-]{30,}",
    r"ya29\.[\w.-]{20,}",
    r"GOCSPX-[\w-]{20,}",
    r"1//0[\w-]{30,}",  # Google refresh token
    r"x(?:ox[abcdeoprs]|app)-[\w-]{16,}",  # Slack
    r"SG\.[\w-]{16,64}\.[\w-]{16,}",
    r"(?:SK|key-)[0-9a-f]{32}\b",  # Twilio, Mailgun
    r"[0-9a-f]{32}-us\d{1,2}\b",  # Mailchimp
    r"(?:npm|hf|gsk|r8|ntn|secret|sbp|napi|lin_api|nfp|rubygems|bkua)_[A-Za-z0-9]{30,}",
    r"(?:xai|pplx|nvapi|tvly|pul|PMAK|NRAK|xkeysib)-(?=[\w-]{0,40}[A-Z0-9])[\w-]{27,}",
    r"pypi-Ag[\w-]{30,}",
    r"do[opr]_v1_[0-9a-f]{40,}",  # DigitalOcean
    r"shp(?:at|ca|pa|ss)_[0-9a-fA-F]{32,}",
    r"sq0(?:atp|csp)-[\w-]{22,}",
    r"dapi[0-9a-f]{32,}",
    r"(?:dckr_pat|sb_secret|pscale_(?:tkn|pw|oauth)|lsv2_(?:pt|sk)|figd)_[\w-]{20,}",
    r"(?:sntry[su]_|glsa_|glc_|ops_eyJ|fm2_|ATATT|ATBB)[\w+/=-]{28,}",
    r"hv[sbr]\.[\w-]{24,}",  # Vault
    r"dp\.(?:pt|st|sa|ct)\.[\w.-]{30,}",  # Doppler
    r"tskey-[a-z]{1,10}-[\w-]{20,}",
    r"[A-Za-z0-9]{14}\.atlasv1\.[\w=-]{40,}",  # Terraform Cloud
    r"AGE-SECRET-KEY-1[A-Z0-9]{50,}",
    r"[\w.~-]{3}\dQ~[\w.~-]{30,}",  # Microsoft Entra client secret
    r"(?:bot)?\d{8,10}:AA[\w-]{30,}",  # Telegram
    r"[MNO][\w-]{23,27}\.[\w-]{6}\.[\w-]{27,}",  # Discord
    r"(?<![_-])eyJ[\w-]{8,}\.[\w-]{2,}(?:\.[\w-]*){1,3}",  # JWT and JWE
    r"LS0tLS1CRUdJTi[\w+/=]{40,}",  # a PEM block in base64, as kubeconfig holds it
    r"mem_(?=[\w-]{0,43}[A-Z])[\w-]{32,}",  # our own tokens
)
# A key starts a word, or follows an escaped line break or a URL-encoded sign.
_KEY = re.compile(
    rf"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%[23][0AD]))(?:{'|'.join(_SHAPES)})".encode()
)
# Forty mixed characters are too common to redact unless AWS is mentioned.
_AWS_SECRET = re.compile(rb"(?<![\w/+.-])[A-Za-z0-9/+]{40}(?![\w/+=.-])")
_PRIVATE_KEY = re.compile(rb"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----")
_PRIVATE_KEY_END = re.compile(rb"-----END [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----")
_BASE64_LINE = re.compile(rb"[A-Za-z0-9+/=]{32,}")

_KEY_CHARACTERS = (string.ascii_letters + string.digits + "_-").encode()
_AS_RUNS = bytes(ord("a") if byte in _KEY_CHARACTERS else ord(" ") for byte in range(256))
_LONG_RUN = b"a" * 20
_LONGEST_PREFIX = 100
_PLAIN_NAME = re.compile(rb"(?:[a-z]{0,15}[_-]){1,40}[a-z]{0,15}|(?:[A-Z]{0,15}_){1,40}[A-Z]{0,15}")
_REST_OF_KEY = re.compile(rb"[\w.~+/=:-]*")


def key_spans(data: bytes, lowered: str) -> list[Span]:
    # Every shape holds 20 key characters in a row. Finding such runs takes two C calls, and
    # spares the large pattern nearly all of the text.
    runs = data.translate(_AS_RUNS) + b" "
    spans: list[Span] = []
    scanned = end = 0
    while (start := runs.find(_LONG_RUN, end)) >= 0:
        end = runs.find(b" ", start)
        # Most runs are only short words, joined.
        if _PLAIN_NAME.fullmatch(data, start, end):
            continue
        begin = max(scanned, start - _LONGEST_PREFIX, data.rfind(b" ", scanned, start))
        scanned = end = _REST_OF_KEY.match(data, end).end()  # type: ignore[union-attr]
        spans += (key.span() for key in _KEY.finditer(data, begin, end))
    if "-" in lowered and "-----" in lowered:
        spans += _private_key_spans(data)
    return spans


def aws_spans(data: bytes, lowered: str) -> list[Span]:
    if "akia" not in lowered and "aws" not in lowered:
        return []
    return [key.span() for key in _AWS_SECRET.finditer(data) if _is_scrambled(key[0])]


def _private_key_spans(data: bytes) -> Iterator[Span]:
    whole = 0
    position = 0
    while (begin := _PRIVATE_KEY.search(data, position)) and (
        end := _PRIVATE_KEY_END.search(data, begin.end())
    ):
        yield begin.start(), end.end()
        position = end.end()
        whole += 2
    # `head` or `tail` of a key file shows one marker only, next to part of the key.
    if len(_PRIVATE_KEY.findall(data)) + len(_PRIVATE_KEY_END.findall(data)) > whole:
        yield from (line.span() for line in _BASE64_LINE.finditer(data) if not line[0].islower())


def _is_scrambled(value: bytes) -> bool:
    """Unlike a hash it mixes cases, and unlike a path it has capitals all over."""
    return 7 <= sum(bytes([byte]).isupper() for byte in value) <= 33
