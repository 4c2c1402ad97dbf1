"""The words that say what a random value is: a secret, or a hash or id that is safe to keep."""

import re

# These count anywhere in a word, as in PGPASSWORD and Datenbankpasswort. A dot is any character.
_SECRET_STEMS = """
    passw passphrase passcode storepass pgpass secret credential apikey access.code
    kennwort schlüssel geheim zugangsdaten wachtwoord sleutel lösenord nyckel passord nøkkel
    adgangskode nøgle salasana jelszó şifre anahtar hasło hasła klucz heslo klíč contraseña
    contrasena credencia credenzial segred segreto mot.de.passe mật.khẩu kata.sandi
    парол токен секрет ключ κωδικ κλειδί
    סיסמ מפתח كلمة.المرور كلمة.السر مفتاح گذرواژه رمز
    पासवर्ड कुंजी टोकन รหัสผ่าน
    密码 密碼 口令 密钥 密鑰 秘钥 金鑰 私钥 令牌 凭证 憑證
    パスワード トークン キー シークレット 秘密 暗証 비밀번호 암호 토큰 시크릿 키
"""
_SECRET_WORDS = "token authtoken pwd creds psk senha parola jeton mdp"
# These have other uses too, so they count only on the value's own line.
_LOOSE_WORDS = """
    key keys keygen pass pw pin auth bearer jwt hmac signing salt log.?in sign.?in admin root
    add.?user useradd encrypt(?:ed)? decrypt enc unlocks? connect connection
    clé clef clave chave chiave kunci khóa
"""
# "Cache key", "page token": the name of something that is no secret.
_NOT_SECRET = re.compile(
    r"(?:public|publishable|site|cache|primary|foreign|idempotency|partition|sort|row|object|s3"
    r"|routing|lock|dedup\w*|page|next|continuation|host) ?(?:key|token)|key error"
    r"|公開?[鍵钥]|キーワード"
)
_ID = re.compile(
    r"(?<![a-z])(?:u?u?ids?|guid|[ks]id|sha ?\d*|md ?5|h1|hash(?:es)?|digest|checksum|integrity"
    r"|e ?tag|fingerprint|thumbprint|commit|rev|revision|nonce|cursor|arn|prüfsumme|empreinte"
    r"|huella)(?![a-z])|提交|哈希|コミット|ハッシュ|커밋|해시|коммит|хеш|хэш|идентификатор"
)
# These name an id only right before it: "in build 7Hq…", but not "the token for the build is …".
_THING = re.compile(
    r"\b(?:build|branch|tag|version|trace|span|request|req|job|run|container|pod|image|order"
    r"|ticket|serial|name|file|bucket|deploy(?:ment)?|migration|user(?:name)?|account|event|task"
    r"|connection|session)(?: ?[#=] ?| |[\"']: ?)[\"'`]?$"
)
_ENDS_IN_IS = re.compile(r" (?:is|was)\W*$")
_CLAUSE_END = re.compile(r"[.,;:!?] | (?:and|but|so|because) ")
_SUBJECT_END = re.compile(r" (?:of|for|with|in|on|from) ")
_CAMEL_JOINT = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")


def _names(words: str) -> re.Pattern[str]:
    stems, whole = ("|".join(listed.split()) for listed in (_SECRET_STEMS, words))
    return re.compile(rf"{stems}|(?<![a-z])(?:{whole})(?![a-z])")


_SECRET = _names(_SECRET_WORDS)
_SECRET_OR_LOOSE = _names(f"{_SECRET_WORDS} {_LOOSE_WORDS}")


def as_words(text: str) -> str:
    """Lower case, with `apiKey` and `API_KEY` as two words, and harmless keys renamed to ids."""
    words = _CAMEL_JOINT.sub(" ", text).lower().replace("_", " ").replace("-", " ")
    return _NOT_SECRET.sub(" id", words).replace("api key", "apikey")


def names_a_secret(words: str, *, loosely: bool = False) -> bool:
    return (_SECRET_OR_LOOSE if loosely else _SECRET).search(words) is not None


def ends_in_an_ids_name(words: str) -> bool:
    """Whether the last label in `words` is that of a hash or an id, and no secret's follows it."""
    if _THING.search(words):
        return True
    if verb := _ENDS_IN_IS.search(words):
        # In "the checksum of the key file is", the label is the head of the subject.
        head = _SUBJECT_END.split(_CLAUSE_END.split(words[: verb.start()])[-1])[0]
        if _ID.search(head) or names_a_secret(head, loosely=True):
            words = head
    *before, after = _ID.split(words)
    is_close = len(re.findall(r"\w+", after)) <= 2
    return bool(before) and is_close and not names_a_secret(after, loosely=True)
