"""How many people looked, liked or commented. Stock, votes, replies and a plan's allowance are news.

The same nouns count other things too, so a count is masked only as a label or in a byline. In a sentence, a table or a
plan's features it stays.
"""

from __future__ import annotations

import re

from pagewatch.noise.spans.span_rule import Found, SpanRule, matches_of
from pagewatch.values.ages import AGE_PLACEHOLDER, named_time
from pagewatch.values.dates import has_date
from pagewatch.values.money import has_amount

_NUMBER = r"\d+(?:[.,'’]\d+| \d{3})*(?: ?(?:[km]\b|mil\b|mio\.|tsd\.|тыс\.|млн|万|萬|千|亿))?\+?"
THINGS = (
    "(?:page ?)?views?|viewers?|reads|likes?|upvotes?|claps|reactions?|retweets?|reposts?|followers?"
    "|subscribers|watchers?|watching|forks|downloads|comments?|(?:customer )?reviews?|(?:global )?ratings"
    "|aufrufe?|ansichten|besucher|abonnenten|kommentare?|bewertungen|vues?|visites|abonnés|j['’]aime|commentaires?|avis"
    "|vistas|visitas|visualizaciones|seguidores|me gusta|coment[aá]rios?|opiniones|valoraciones|visualizzazioni"
    "|comment[io]|recensioni|visualizações|curtidas|avaliações|weergaven|keer bekeken|volgers|reacties?|visningar"
    "|wyświetle(?:ń|nia|nie)|odsłon|komentarz[ey]?|zhlédnutí|просмотр(?:а|ов)?|подписчик(?:а|ов)?|комментари(?:й|я|ев)"
    "|отзыв(?:а|ов)?|лайк(?:а|ов)?"
)
_PEOPLE = (
    "(?:other )?(?:people|persons?|others|users?|visitors?|guests?"
    "|customers?|shoppers?|members?|personen|nutzer|besucher"
    "|gäste|personnes?|visiteurs|personas?|usuarios|persone|utenti|pessoas|mensen|bezoekers|osób|osoby|человека?)"
)
_DOING = (
    "(?:(?:are|is|have|has) )?(?:currently |now )?(?:viewing|viewed|looking at|watching|online|reading this|browsing"
    "|found this|like this|bought this|have this in|sehen sich|schauen"
    "|regardent|consultent|en ligne|están viendo|en línea"
    "|stanno (?:guardando|visualizzando)|estão (?:vendo|a ver)|bekijken|ogląda|смотр[яи]т|онлайн)"
)
_LIVE = (
    rf"\b{_NUMBER} (?:{_PEOPLE} {_DOING}|(?:sold|bought|viewed) in (?:the )?(?:last|past)|online now|viewing now)"
    rf"|\b\d+ guests?,? (?:and )?\d+ {_PEOPLE} online"
    rf"|{_NUMBER} ?人(?:正在[浏瀏查观觀]|が(?:閲覧|見て|チェック|検討))|\bvisitor (?:number|no\.|#) ?{_NUMBER}"
)
_TALLIED = (
    rf"\b(?:viewed|read|seen|downloaded|shared) {_NUMBER} times?"
    rf"|\b{_NUMBER}[ -]?(?:mal|x) (?:gelesen|angesehen|aufgerufen)"
    rf"|\b(?:vu|lu) {_NUMBER} fois|\b(?:number of views|view count|nombre de vues):? {_NUMBER}"
    rf"|{_NUMBER} ?(?:人在[线線看]|次(?:[浏瀏][览覽]|[观觀]看|播放|[阅閱][读讀])"
    r"|回(?:視聴|再生|閲覧)|[条條則](?:评论|評論|评价|留言)|件の(?:コメント"
    r"|レビュー|いいね)|人(?:浏览|阅读|关注|看过|点赞)|个赞|いいね)"
    r"|(?:[浏瀏][览覽]|[阅閱][读讀]|点击|點閱|播放|访问|閲覧|再生|視聴|アクセス|조회)(?:量|次?[数數]|回数|수|[:：(（])"
    rf"[:：(（ ]*{_NUMBER}"
)
_COUNTED = rf"\b(?:{_NUMBER} (?:{THINGS})|(?:\d[\d,]*\d|[\d.]+k) (?:stars|visits|plays))"
# Capitals and a colon mark a label on a page. In JSON, `views: 12` is the data.
_LABELLED = (
    r"(?-i:Views|Hits|Visits|Visitors|Likes|Followers|Comments|Reviews"
    r"|Downloads|Aufrufe|Zugriffe|Besucher|Kommentare|Vues"
    rf"|Commentaires|Visitas|Comentarios|Visite|Commenti|Просмотр(?:ов|ы)|Комментарии)(?: ?: ?| ?\(){_NUMBER}"
)
_IS_COUNTED = re.compile(_COUNTED, re.IGNORECASE)
_IS_TALLIED = re.compile(_TALLIED, re.IGNORECASE)
_IS_LABELLED = re.compile(_LABELLED, re.IGNORECASE)
_SCORE = re.compile(r"\d[.,]\d\d?$")
_FIGURE = re.compile(_NUMBER, re.IGNORECASE)
_ALLOWANCE = re.compile(
    r"(?:up to|max\w*\.?|first|includes?|over|least|than|bis zu|\bbe"
    r"|\bmin(?:imum|\.)?|mindestens|au moins|limit\w*:?|最[多大高]"
    r"|jusqu['’]à|hasta|fino a|até|[$€£#]|\d[:/-]) ?\0"
    r"|\0 ?(?:/|(?:per|a|an|each|for"
    r"|required|needed|included|free|pro|par|por|al|в)\b|[-–:=] ?[$€£])",
    re.IGNORECASE,
)
# A round number is likely to be a plan's limit, and "2012 Review" is a title.
_NOT_A_COUNT = re.compile(
    r"(?:[05]00|0 ?[km])\+? \D+$|: ?(?:[\d,.]*[05]|\d)00$|^(?:\d?[05]0|[27]5) (?:sub|visit)|^\d\d? down|^down\D+\d\d?$"
    r"|\d\d (?:review|view|comment|like)$",
    re.IGNORECASE,
)
# Plans sell these. Beside a price, so is any other count that looks chosen, where a tally has an arbitrary last digit.
_METERED = re.compile(
    r"page ?views|downloads|subscribers|visit|plays|abonn|besucher"
    r"|(?:\d[05]|(?<![\d.,])\d+ ?[km])\+? ",
    re.IGNORECASE,
)
_PLAN_REACH = 600  # How many characters a plan's limits may be from its price.
_RATING_REACH = 80
_RATING = re.compile(r"(?<![\d.,$€£])[1-5][.,]\d(?![\d.,]| ?[%kKmM])|[★⭐]|\brating\b", re.IGNORECASE)
_REVIEWS = re.compile(r"review|rating|bewertung|avis|opinion|valoraci|recensi|avalia|отзыв", re.IGNORECASE)
_LIST_ITEM = re.compile(r" *(?:[-✓✔]|\d+\.) ")
_LETTERS = re.compile(r"[^\W\d_]+")


def _rewrite(found: Found) -> str:
    if found.in_table or _is_a_feature(found):
        return found.text
    if _IS_COUNTED.fullmatch(found.text):
        is_label = _stands_alone(found) or _is_in_byline(found) or (_is_beside_a_rating(found) and not found.in_prose)
        # The noun goes too, as it changes with the number: 1 view, 2 views.
        return "‹audience count›" if is_label and not _is_a_term(found) else found.text
    if _IS_LABELLED.fullmatch(found.text):  # One word may qualify the label, as in "Post Views: 12".
        is_label = "(" in found.text or _stands_alone(found, words_before=1) or _is_in_byline(found)
        news = not is_label or found.in_sentence or _is_a_term(found)
    elif _IS_TALLIED.fullmatch(found.text):
        news = (found.in_sentence and not found.before.endswith("been ")) or _is_a_term(found)
    else:  # "14 people are viewing this" opens its clause, and "The licence covers 25 users online" does not.
        before, after = found.words_around()
        news = bool(before and (after or found.in_sentence)) or bool(_ALLOWANCE.search(f"{found.before[-12:]}\0"))
    return found.text if news else _FIGURE.sub("‹count›", found.text)


def _stands_alone(found: Found, words_before: int = 0) -> bool:
    before, after = map(_other_words, found.clause)
    return len(before) <= words_before and not after


def _other_words(text: str) -> list[str]:
    """Counts stand in a row, as in "12 likes 3 comments", and may be for a period, as in "31 stars today"."""
    rest = _IS_LABELLED.sub("", _IS_COUNTED.sub("", text))
    return [] if named_time(rest.strip()) else _LETTERS.findall(rest)


def _is_in_byline(found: Found) -> bool:
    """Whether the count ends a short clause on a line that has a date or an age."""
    if found.in_prose or _other_words(found.clause[1]):
        return False
    line = f"{found.before} {found.after}"
    return AGE_PLACEHOLDER in line or has_date(line)


def _is_beside_a_rating(found: Found) -> bool:
    return bool(_REVIEWS.search(found.text) and _RATING.search(found.around(_RATING_REACH).replace(found.text, "")))


def _is_a_feature(found: Found) -> bool:
    """Whether the count is an item of a list near a price."""
    if not _LIST_ITEM.match(found.before) or _is_beside_a_rating(found) or _is_in_byline(found):
        return False
    return has_amount(found.around(_PLAN_REACH))


def _is_a_term(found: Found) -> bool:
    """Whether the figure is a score, or a term of an offer, such as what a plan allows."""
    if _SCORE.search(found.text) or _NOT_A_COUNT.search(found.text):
        return True
    if _ALLOWANCE.search(f"{found.before[-12:]}\0{found.after[:12]}"):
        return True
    is_metered = _METERED.search(found.text) and not _REVIEWS.search(found.text)
    return bool(is_metered) and has_amount(found.around(_PLAN_REACH))


RULE = SpanRule("counter", matches_of(f"{_LIVE}|{_TALLIED}|{_COUNTED}|{_LABELLED}"), _rewrite)
