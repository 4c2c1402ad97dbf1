"""Plain rules in languages that the classifier was not trained on."""

import re
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class _Language:
    remember: str  # asks for what follows to be remembered
    absolute: str  # always, never
    directs: str  # turns "always" from a complaint into an instruction
    custom: str  # a rule with no need of "always"
    limited: str  # this time, for now


_LANGUAGES = {
    "German": _Language(
        r"merke? dir(?:,? dass)?|denk dara?n,? dass",
        r"immer(?! noch| wieder)|niemals|(?<!noch )nie",
        r"bitte|wir|verwenden?|(?:be)?nutzen?|nimm|schreibe?n?|muss|müssen|darf|dürfen|soll\w*|"
        r"ausführen|pushen|committen|ändern|bearbeiten",
        r"wir (?:verwenden|(?:be)?nutzen)|ab (?:jetzt|sofort)|grundsätzlich",
        r"diesmal|dieses mal|vorerst|erst ?mal|heute|vorübergehend",
    ),
    "Spanish": _Language(
        r"recuerda(?: que|:)|ten en cuenta que",
        r"siempre|nunca|jamás",
        r"usa[rs]?|uses|utili[zc]\w+|debe\w*|hay que|hagas|haz|ejecut[ae]s?|edites|subas|escribe",
        r"(?:usamos|utilizamos)|a partir de ahora|de ahora en adelante",
        r"esta vez|por ahora|de momento|hoy",
    ),
    "French": _Language(
        r"(?:souviens|rappelle)-toi(?: que)?|retiens(?: que)?|n'oublie pas que",
        r"toujours(?! pas)|jamais",
        r"utilis\w+|faut|doi[tsv]\w*|ne (?:jamais|\w+ez)|lance[rz]?|modifie[rz]?|pousse[rz]?|fais",
        r"on utilise|nous utilisons|désormais|dorénavant|à partir de maintenant",
        r"cette fois|pour l'instant|pour le moment|aujourd'hui",
    ),
    "Portuguese": _Language(
        r"lembre(?:-se)?(?: de)? que|lembra que",
        r"sempre|nunca|jamais",
        r"us[ae]r?|utilize|deve\w*|faça|rode|execute|edite|escreva",
        r"a partir de agora|de agora em diante",
        r"de[s]?[st]a vez|por enquanto|por agora|hoje",
    ),
    "Italian": _Language(
        r"ricorda(?:ti)? che",
        r"sempre|mai",
        r"usa(?:re)?|utilizza\w*|dev[eio]\w*|bisogna|esegui|fare|modificare",
        r"usiamo|utilizziamo|d'ora in poi",
        r"questa volta|stavolta|per ora|oggi",
    ),
    "Dutch": _Language(
        r"onthoud?(?: dat|:)",
        r"altijd|nooit",
        r"gebruik\w*|moet\w*|mag|mogen|draai|schrijf",
        r"w(?:e|ij) gebruiken|voortaan|vanaf nu",
        r"deze keer|voorlopig|vandaag",
    ),
    "Polish": _Language(
        r"(?:za)?pamiętaj,? że",
        r"zawsze|nigdy",
        r"używaj|uruchamiaj|należy|trzeba|musi\w*|rób|edytuj|commituj",
        r"używamy|od teraz",
        r"tym razem|na razie|dzisiaj",
    ),
    "Russian": _Language(
        r"запомни(?:те)?(?:,? что)?",
        r"всегда|никогда",
        r"\w+[аяу]й(?:те)?|пиши(?:те)?|нужно|надо|долж\w+|нельзя",
        r"мы (?:не )?используем|отныне",
        r"в этот раз|на этот раз|пока|сегодня",
    ),
    "Turkish": _Language(
        r"unutma(?: ki|:)",
        r"her zaman|asla|daima",
        r"kullan\w*|yapma|çalıştır\w*|\w+m[ae]l[ıi]\w*",
        r"kullanıyoruz|bundan sonra",
        r"bu sefer|şimdilik|bugün",
    ),
}
# These are written without spaces between words, or join endings to them.
_UNSPACED = {
    "Chinese": _Language(
        r"请?记住|請?記住",
        r"永远|永遠|始终|总是|一律|绝不|千万|一定|必须|必須|以后",
        r"用|不要|别|运行|提交|修改|写",
        r"我们(?:只|不|都)?使?用|禁止|统一使?用",
        r"这次|這次|暂时|暫時|今天|先不",
    ),
    "Japanese": _Language(
        r"覚えておいて(?:ください)?|覚えて(?:ください)?",
        r"必ず|常に|絶対に?|決して|今後",
        r"使|ください|こと|ないで|して|禁止",
        r"は禁止|に統一",
        r"今回|とりあえず|一旦|今日",
    ),
    "Korean": _Language(
        r"기억해(?:\s?(?:줘|주세요|둬))?",
        r"항상|절대|반드시|앞으로",
        r"사용|마세요|하지 마|하세요|해야|쓰",
        r"금지",
        r"이번|일단|오늘",
    ),
}


def _patterns(part: str) -> list[re.Pattern[str]]:
    spaced = [rf"\b(?:{getattr(language, part)})(?!\w)" for language in _LANGUAGES.values()]
    unspaced = [getattr(language, part) for language in _UNSPACED.values()]
    return [re.compile(pattern, re.IGNORECASE) for pattern in spaced + unspaced]


_REMEMBER, _ABSOLUTE, _DIRECTS, _CUSTOM, _LIMITED = map(
    _patterns, ("remember", "absolute", "directs", "custom", "limited")
)
_QUESTION = re.compile(r"[?？¿]")


def is_foreign_rule(sentence: str) -> bool:
    if _QUESTION.search(sentence) or is_limited_abroad(sentence):
        return False
    return any(
        custom.search(sentence) or (absolute.search(sentence) and directs.search(sentence))
        for absolute, directs, custom in zip(_ABSOLUTE, _DIRECTS, _CUSTOM, strict=True)
    )


def is_limited_abroad(sentence: str) -> bool:
    return any(limited.search(sentence) for limited in _LIMITED)


def to_remember_abroad(sentence: str) -> str:
    """What the sentence asks to have remembered, or "" if it does not ask."""
    if _QUESTION.search(sentence):
        return ""
    for remember in _REMEMBER:
        found = remember.search(sentence)
        if found and (found.start() < 8 or found.end() >= len(sentence) - 1):
            rest = sentence[found.end() :] if found.start() < 8 else sentence[: found.start()]
            return rest.strip(" ,:;，：、。")
    return ""
