"""The code by which a shop knows its product."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import unquote

from pagewatch.extract.pages.layout import Box
from pagewatch.extract.pages.source import PageSource
from pagewatch.extract.product.focus import Focus

_NUMBER = r"(?:n[or°º]\b\.?|n[°º]|num(?:ber|mer|éro)?\b\.?|#|№|code\b|id\b)"
_PRODUCT = (
    r"(?:produ\w+|art[ií]\w+|artyku\w+|towaru|tovaru|zboží|izdelka|proizvoda|katalog\w+|interno|référence|ref\w*\.?)"
)
_CODE_WORD = r"(?:r[ée]f(?:[eé]r[eê]n\w+)?|c[oó]d(?:e|igo|ice|ul)?|k[oó]d|koda|[šs]ifra|nr|n[uú]m[eé]ro?|číslo)\b\.?"
# Labels of a shop's own code, as opposed to the maker's model number or the barcode. A vague one may label anything.
_LABEL = re.compile(
    rf"(?<![^\W\d])(?:(?P<exact>sku(?: ?{_NUMBER})?|asin)"
    r"|(?:item|product|article|art\.?|artikel|artikkel|catalog(?:ue)?|cat\.|stock|part|web|style"
    r"|bestell|produkt|vare|best\.)"
    rf"[ -]?{_NUMBER}|{_CODE_WORD} (?:d[eou]l? |d['’]|de l['’])?{_PRODUCT}"
    r"|(?:objednací|katalogové|katalógové) (?:číslo|kód)|indeks|cikkszám|termékkód|tootekood|prekės kod\w+|preces kods"
    r"|tuote(?:numero|koodi|nro)|(?:ürün|stok) kodu|κωδικός(?: προϊόντος)?|артикул|арт\.|код (?:товар[ау]|продукта)"
    r"|מק.?ט|(?:رمز|كود|رقم) المنتج|mã (?:sản phẩm|sp|hàng)|kode produk|รหัสสินค้า|商品(?:番号|コード|编号|編號|貨號|货号)"
    r"|品番|[貨货][號号]|상품 ?(?:번호|코드)"
    rf"|(?P<vague>(?!nr|n[uú]m|čís){_CODE_WORD}(?: ?{_NUMBER})?|art\.|код|riferimento))"
    r"(?:(?<=[#№.])|(?![^\W\d]))[\s.:：#№(]{0,5}",
    re.IGNORECASE,
)
_CODE = re.compile(
    r"\d{2,4}(?: \d{2,4}){1,3}(?=\n|$)|[A-Z]{1,4} \d[\dA-Z-]{1,12}(?=\n|$)"
    r"|[A-Za-zА-Я\d][A-Za-zА-Я\d_./-]{1,38}[A-Za-zА-Я\d](?![\w%])"
)
# After one of these words, a "code" or a "number" is that of something else.
_QUALIFIED = re.compile(
    r"(?:promo\w*|coupon|discount|voucher|use|with|post(?:al)?|zip|bar|qr|colou?r|manufacturer.?s?"
    r"|mfr\.?|supplier|hs|vat|company|tel\.?|phone|hersteller|avec le|con el|mit dem|промо|штрих)[ -]?\Z",
    re.IGNORECASE,
)
_MARKED = re.compile(
    r"(?<![a-z])sku(?![a-z])|(?:product|article|item)[-_]*(?:sku|code|reference|ref\b|number|identifier)", re.IGNORECASE
)
ID_FIELDS = re.compile(
    r"sku|asin|(?:products?|item|article|goods)[-_]?(?:id|code|no|number)|pid|add-to-cart|id_product", re.IGNORECASE
)
_ADDRESS_CODE = re.compile(r"(?<![A-Za-z\d])[a-z]{0,2}(\d{5,14}|(?=[A-Z]*\d)[A-Z\d]{8,12})(?![A-Za-z\d])")
_MAY_HAVE_A_CODE = re.compile(r"\d|SKU")

# Distances from the title, in runs of text. A vague label is believed only nearby, and if the page's data states
# another code, only very near.
_VAGUE_REACH = 150
_VERY_NEAR = 30

# A code's doubt is its distance from the title, changed by these. The word "SKU" outranks any nearer label.
_LABELLED_SKU = -500
_UNLABELLED_DISTANCE_FACTOR = 3
_MAX_CANDIDATES = 20

# Lengths in characters.
_MAX_LABELLED_TEXT = 120
_MAX_MARKED_ELEMENT = 50


class _ShownCode(NamedTuple):
    """A code on the page. The one with the least `doubt` is taken."""

    doubt: float
    code: str
    box: Box


def shown_sku(focus: Focus, stated: str | None) -> str | None:
    """The code that the page shows its readers, which is the one that they will search for or quote."""
    candidates = [*_labelled(focus, stated), *_marked(focus)]
    if stated and (
        agreeing := [
            shown.code for shown in candidates if _without_punctuation(shown.code) == _without_punctuation(stated)
        ]
    ):
        return agreeing[0]
    ranked = sorted(candidates, key=lambda shown: shown.doubt)[:_MAX_CANDIDATES]
    return next((shown.code for shown in ranked if not focus.is_elsewhere(shown.box)), None)


def _without_punctuation(code: str) -> str:
    return re.sub(r"\W", "", code).lower()


def _labelled(focus: Focus, stated: str | None) -> Iterator[_ShownCode]:
    text = focus.layout.text
    for start, end, box in focus.runs_near(before=60, after=900):
        if end - start > _MAX_LABELLED_TEXT or not _MAY_HAVE_A_CODE.search(text, start, end + 24):
            continue
        if not _may_be_a_label(text[start : end + 5]):
            continue
        for label in _LABEL.finditer(text, start, end + 5):
            code = stated if stated and text.startswith(stated, label.end()) else _code_at(text, label)
            steps = focus.distance(start)
            doubtful = label["vague"] and code != stated and steps > (_VERY_NEAR if stated else _VAGUE_REACH)
            # A part number may be the maker's, so the code in the page's data is preferred to it.
            doubtful = doubtful or (stated and label[0].lower().startswith("part"))
            if code and not doubtful and not _QUALIFIED.search(text, max(0, label.start() - 16), label.start()):
                yield _ShownCode(steps + _LABELLED_SKU * bool(label["exact"]), code, box)


@lru_cache(maxsize=16_384)
def _may_be_a_label(text: str) -> bool:
    """The pattern is slow, and a page shows the same texts at every check."""
    return _LABEL.search(text) is not None


def _code_at(text: str, label: re.Match[str]) -> str | None:
    code = _CODE.match(text, label.end())
    return (
        code[0]
        if code and (_has_digit(code[0]) or (label["exact"] and code[0].isupper() and code[0] != "N/A"))
        else None
    )


def _has_digit(code: str) -> bool:
    return any(map(str.isdigit, code))


def _marked(focus: Focus) -> Iterator[_ShownCode]:
    """Codes with no label, in an element whose class says what it holds."""
    text = focus.layout.text
    for start, end, box in focus.runs_near(before=200, after=300):
        if _CODE.fullmatch(text, start, end) and end - start > 3 and re.search(r"\d|[A-Z]-[A-Z]", text[start:end]):
            close = [around for around in box.lineage(2) if around.end - around.start < _MAX_MARKED_ELEMENT]
            names = " ".join(value or "" for around in close for value in around.attributes.values())
            if _MARKED.search(names) and "price" not in box.names.lower():
                yield _ShownCode(_UNLABELLED_DISTANCE_FACTOR * focus.distance(start), text[start:end], box)


def as_printed(focus: Focus, code: str) -> str:
    """Structured data and addresses often drop the punctuation with which the page prints a code."""
    near = (
        word for start, end, _ in focus.runs_near(before=10, after=20) for word in focus.layout.text[start:end].split()
    )
    return next((word for word in near if re.sub(r"(?<=\w)[./-](?=\w)", "", word) == code), code)


def addressed_sku(source: PageSource) -> str | None:
    """The identifier in the page's address, or in the form that orders the product."""
    ordered = list(dict.fromkeys(_form_codes(source)))
    links = [node.attributes.get("href") for node in source.select("link[rel=canonical]")]
    for address in filter(None, [*links, source.tags.get("url"), source.url]):
        path, _, query = unquote(re.sub(r"^\w*:?//[^/]*|#.*", "", address[:2000])).partition("?")
        codes: list[str] = _ADDRESS_CODE.findall(path) or re.findall(
            r"(?:\b|_|product)(?:id|sku)=(\d{3,})", query, re.I
        )
        if codes:
            return next((code for code in ordered if code in codes), codes[-1])
    return ordered[0] if len(ordered) == 1 else None


def _form_codes(source: PageSource) -> Iterator[str]:
    for node in source.select("form :is(input,button)[name][value]"):
        value = node.attributes["value"] or ""
        if ID_FIELDS.fullmatch(node.attributes["name"] or "") and _CODE.fullmatch(value) and len(value) > 4:
            yield value
