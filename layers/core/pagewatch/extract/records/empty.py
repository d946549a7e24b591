"""Tell a list that has no records left from a page on which they can no longer be found."""

from __future__ import annotations

import re

from pagewatch.extract.pages.card import Card
from pagewatch.extract.pages.layout import TextRun
from pagewatch.extract.pages.source import PageSource
from pagewatch.extract.records.find_lists import find_lists
from pagewatch.extract.records.score import RecordList
from pagewatch.extract.schema import Field

_NONE = re.compile(
    r"\b(?:no|0|(?:not|\w+n.t) (?:\w+ ){0,2}any) (?!more|other|further)(?:\w+ ){0,2}(?:results?|matches|items?"
    r"|products?|jobs?|openings?|positions?|roles?|vacanc\w+|opportunities|listings?|offers?|events?|plans?"
    r"|properties|entries)"
    r"(?=[.,!]|$| (?:found|match|avail|open|post|list|current|right|yet|that|w(?:ere|as)|are|at|to show|in|for)\w*)"
    r"|\bno (?:active|current|open|upcoming) \w+s\b|nothing (?:was )?found"
    r"|\bkeine (?:\w+ )?(?:ergebnisse|treffer|produkte|artikel|stellen\w*|angebote|veranstaltungen)"
    r"|\baucune? (?:résultat|produit|article|offre|poste|annonce)"
    r"|\b(?:no hay|sin|no se (?:han )?encontr\w+) (?:resultados|productos|ofertas|vacantes)"
    r"|\bnessuna? (?:risultato|prodotto|posizione|offerta)|\bnenhuma? (?:resultado|produto|vaga)"
    r"|\bgeen (?:\w+ )?(?:resultaten|producten|vacatures)|\bbrak (?:wyników|produktów|ofert)"
    r"|ничего не найдено|нет (?:товаров|вакансий)|見つかりませんでした|暂无(?:结果|商品|职位)|결과가 없습니다",
    re.IGNORECASE,
)
# These mark a message about a basket or a search box, or a question such as "No jobs for you? Write to us".
_NOT_THE_LIST = re.compile(
    r"cart|basket|\bbag\b|wish|compar|warenkorb|panier|carrito|carrello|modal|popup|dropdown|overlay|drawer"
    r"|suggest|autocomplete|search[-_]?(?:box|bar|form)|review|comment|\bif\b|\?",
    re.IGNORECASE,
)
_UNFINISHED = re.compile(r"\bloading\b|enable javascript|went wrong|error|try again later|{{", re.IGNORECASE)
_MAX_MESSAGE = 200
_LINKS = Field("", "object", fields=(Field("name"), Field("url")))


def says_it_is_empty(source: PageSource, *, among_others: bool = False, within: RecordList | None = None) -> bool:
    """Pages carry a spare message for a script to show, so it does not count beside a table or linked cards.

    With `among_others`, the page may have other lists, so only those in the message's own block count. With `within`,
    the message must be one of that list's records.
    """
    content, text = source.listed, source.layout.text
    title = next((box.start for box in content.boxes if box.tag == "h1"), 0)
    short = [run for run in content.runs if run.start >= title and run.end - run.start <= _MAX_MESSAGE]
    if within is not None:
        return any(within.holds(run.box) and _NONE.search(text, run.start, run.end) for run in short)
    message = next((run for run in short if _is_message(text, run)), None)
    if message is None or any(_UNFINISHED.search(text, run.start, run.end) for run in short):
        return False
    start = message.start - 2 if among_others else title
    around = next((box for box in message.box.lineage() if box.start <= start), message.box)
    if sum(box.tag == "tr" for box in source.layout.boxes[around.index : around.after]) > 2:
        return False
    others = find_lists(Card(source.layout, [around], source.asides), _LINKS, source.evidence)
    return not any(other.linked for other in others[:1])


def _is_message(text: str, run: TextRun) -> bool:
    sentence = next(filter(_NONE.search, re.split(r"(?<=[.!?]) ", text[run.start : run.end])), None)
    if sentence is None or run.box.tag == "li":
        return False
    names = [box.names for box in run.box.lineage(4) if box.tag != "body"]
    return not _NOT_THE_LIST.search(" ".join([sentence, *names]))
