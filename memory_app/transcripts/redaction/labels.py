"""The words that say what a random value is: a secret, or a hash or id that is safe to keep."""

import re

# These count anywhere in a word, as in PGPASSWORD and Datenbankpasswort. A dot is a space.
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
    key keys keygen pass pw pin auth bearer jwt hmac signing salt login signin admin root
    adduser useradd encrypt encrypted decrypt enc unlock unlocks connect connection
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
# "MD5 (secrets.env) = " and "checksum/secret: " name what was hashed.
_DIGEST_OF = re.compile(
    r"(?:md ?5|sha ?\d+|checksum|digest)(?: ?\([^()]*\)|/[\w .]+)[ \"']*[:=][ \"']*$"
)
_LONGEST_LABEL = 100
_ENDS_IN_IS = re.compile(r" (?:is|was)\W*$")
_CLAUSE_END = re.compile(r"[.,;:!?] | (?:and|but|so|because) ")
_SUBJECT_END = re.compile(r" (?:of|for|with|in|on|from) ")
_CAMEL_JOINT = re.compile(r"[A-Z](?:(?<=[a-z].)|(?<=[A-Z].)(?=[a-z]))")
_WORD = re.compile(r"[a-zà-ÿ]+")
_STEMS = [stem.replace(".", " ") for stem in _SECRET_STEMS.split()]
_ASCII_STEMS = list(filter(str.isascii, _STEMS))
_SURE, _LOOSE = frozenset(_SECRET_WORDS.split()), frozenset(_LOOSE_WORDS.split())
_TWO_WORDS = re.compile(r"(api|log|sign|add) (key|in|user)\b")


def as_words(text: str) -> str:
    """Lower case, with `dbToken` and `DB_TOKEN` as two words, and harmless keys renamed to ids."""
    words = _CAMEL_JOINT.sub(r" \g<0>", text).lower().replace("_", " ").replace("-", " ")
    if "key" in words or "token" in words or not words.isascii():
        words = _NOT_SECRET.sub(" id", words)
    return _TWO_WORDS.sub(r"\1\2", words)


def names_a_secret(words: str, *, loosely: bool = False) -> bool:
    if any(map(words.__contains__, _ASCII_STEMS if words.isascii() else _STEMS)):
        return True
    whole = set(_WORD.findall(words))
    return bool(whole & _SURE or (loosely and whole & _LOOSE))


def ends_in_an_ids_name(words: str) -> bool:
    """Whether the last label in `words` is that of a hash or an id, and no secret's follows it."""
    words = words[-_LONGEST_LABEL:]
    if _THING.search(words[-30:]) or _DIGEST_OF.search(words):
        return True
    if verb := _ENDS_IN_IS.search(words):
        # In "the checksum of the key file is", the label is the head of the subject.
        head = _SUBJECT_END.split(_CLAUSE_END.split(words[: verb.start()])[-1])[0]
        if _ID.search(head) or names_a_secret(head, loosely=True):
            words = head
    *before, after = _ID.split(words)
    # After a number, a comma or a closing bracket, the id has had its own value.
    is_close = len(re.findall(r"\w+", after)) <= 2 and not re.search(r"[\d,;}]", after)
    return bool(before) and is_close and not names_a_secret(after, loosely=True)
