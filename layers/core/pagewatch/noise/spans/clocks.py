"""What the server says about this response: when it made it, how long that took, its id, and ticking countdowns."""

from __future__ import annotations

import re

from pagewatch.noise.spans.span_rule import Found, SpanRule, matches_of
from pagewatch.values.countdowns import LIKELY_COUNTDOWN, countdown_in

_WORD = r"[a-zà-ÿа-я]{2,10}\.?"
_TIME = r"\d{1,2}[:h]\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[ap]\.?m\b)?"
_DATE = (
    rf"(?:{_WORD},? )?(?:\d{{1,4}}[-./]\d{{1,2}}[-./]\d{{1,4}}|\d{{4}}年\d{{1,2}}月\d{{1,2}}日"
    rf"|(?:\d{{1,2}}(?:\.|st|nd|rd|th)?(?: de)?[ -]{_WORD}(?: de)?|{_WORD} \d{{1,2}}(?:st|nd|rd|th)?),?[ -]\d{{4}})"
)
_AT = r"[T ,–-]{0,3}(?:(?:at|um|à|a las|alle|às|om|в) )?"
_MOMENT = rf"(?:{_DATE}{_AT}{_TIME}|{_WORD} {_WORD} \d\d? {_TIME} (?:[a-z]+ )?\d{{4}}|{_TIME}(?:[ ,]+(?:on )?{_DATE})?)"
_IS = r"(?: (?:on|at|is|am|um|le|à|el|il|em|op|ist))?[ :：]*"

_NOW = (
    r"(?:page (?:was )?(?:generated|rendered|served|loaded|cached)|generated|rendered|last (?:refreshed|checked|polled)"
    r"|(?:server|current(?: local)?) (?:date and )?time|the time now|it is (?:now|currently)|today is|today['’]s date"
    r"|current date|generiert|serverzeit|aktuelle (?:uhr)?zeit|es ist jetzt"
    r"|heute ist|page générée|heure (?:actuelle|du serveur)"
    r"|nous sommes|página generada|hora (?:actual|del servidor)|pagina generata|ora (?:attuale|del server)|gegenereerd"
    r"|текущее время|время сервера|当前时间|當前時間|服务器时间|现在时间|现在是|生成时间|現在時刻|現在の時刻)"
)
_DATE_ONLY = (
    r"(?:today is|today['’]s date|current date|heute ist(?: der)?|nous sommes|hoy es|oggi è|今天是|page generated)"
)
_UPDATED = (
    r"(?:updated|last update|as of|\bstand:|aktualisiert|mise? à jour|actualizad[oa]"
    r"|actualización|aggiorna(?:to|mento)|atualizad[oa]"
    r"|bijgewerkt|aktualizacja|обновлено|更新(?:时间|時間|日時|于)?)"
)
_TOOK = (
    r"(?:(?:generated|rendered|processed|executed|served|page (?:created|loaded)|generiert|générée?|generad[oa]"
    r"|generata) (?:in|en)|(?:render|load|execution|generation|query"
    r"|page) time:?|ladezeit:?|(?:执行|处理|処理)[时時][间間][:：]?"
    r"|耗时[:：]?|用时[:：]?) ?\d+(?:[.,]\d+)? ?(?:ms\b|milliseconds|s\b"
    r"|se[ckg][a-z]*|秒|毫秒)(?:\(s\))?(?:(?:,| with) \d+ queries)?"
)
_ID = (
    r"\b(?:ray|request|trace|correlation)[ -]id[:：] ?`?[\da-f][\da-f-]{11,}"
    r"|\byour ip(?: address)?(?: is)?:? [\da-f.:]{7,}"
)

_IS_TOOK = re.compile(_TOOK, re.IGNORECASE)
_FIGURES = re.compile(r"\d.*", re.DOTALL)
_KINDS = {
    rf"{_UPDATED}{_IS}(?:{_DATE}{_AT})?({_TIME})": "‹time›",  # The date stays: it may be the whole news.
    rf"{_NOW}{_IS}({_MOMENT})": "‹time›",
    # Only a machine gives the seconds.
    rf"(?:generated|rendered) by(?: \S+){{1,8}} (?:at|on) ({_DATE}{_AT}\d\d:\d\d:\d\d)": "‹time›",
    rf"{_DATE_ONLY}{_IS}({_DATE})": "‹date›",
}


def _rewrite(found: Found) -> str:
    if re.search(r"(?i)(?:will|to|is|are|be|next|nächste\w*|prochaine|próxima|次回|下次) ?$", found.before[-12:]):
        return found.text  # "Next update at 14:00" is a schedule.
    if found.in_sentence and re.match(f"{_UPDATED}|generated|rendered", found.text, re.IGNORECASE):
        return found.text  # So is "As of 14:00 the road is closed."
    for pattern, placeholder in _KINDS.items():
        if match := re.fullmatch(pattern, found.text, re.IGNORECASE):
            return found.text[: match.start(1)] + placeholder
    if re.fullmatch(_ID, found.text, re.IGNORECASE):
        return f"{found.text.rpartition(' ')[0] or found.text.partition(':')[0]} ‹id›"
    if countdown := countdown_in(found.text):
        return f"{found.text[: countdown.start]}‹countdown›{found.text[countdown.end :]}"
    return (
        found.text if found.in_prose or not _IS_TOOK.fullmatch(found.text) else _FIGURES.sub("‹duration›", found.text)
    )


RULE = SpanRule("clock", matches_of("|".join([*_KINDS, _TOOK, _ID, LIKELY_COUNTDOWN])), _rewrite)
