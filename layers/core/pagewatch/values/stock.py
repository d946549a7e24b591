"""The words that shops use for stock and for buying."""

from __future__ import annotations

import re
from functools import lru_cache

IN_STOCK = "InStock"
OUT_OF_STOCK = "OutOfStock"

_OUT = re.compile(
    r"out[ -]?of[ -]?stock|sold[ -]?out|unavailable|not (?:currently )?(?:in stock|available)|no longer (?:\w+ )?"
    r"(?:available|sold|stocked|in stock|for sale)|discontinued|\bno stock|listing (?:has|was) ended|has been sold"
    r"|(?:not enough|no hay suficientes|pas assez de) produ\w+ [ie]n stock|^(?:sold|vendu|verkauft|vendido|venduto)$"
    r"|(?<![\d.,])0 (?:\w+ )?(?:in stock|left|available)"
    r"|(?:stock|available|lager\w*|bestand|estoque|stok|наличи[еи]|在庫数?|[库庫]存) ?[:：]\s?(?:0(?![\d.,])|no$|нет|×)"
    r"|ausverkauft|vergriffen|nicht (?:\w+ )?(?:verfügbar|lieferbar|vorrätig|auf lager|erhältlich|bestellbar"
    r"|zur verfügung)|rupture|épuisé|victime de son succès|indisponib|(?:plus|pas) (?:en stock|disponib)|hors stock"
    r"|\b(?:non?|não) (?:\w+ ){0,2}dispon[ií][bv]|agotad[oa]|sin (?:stock|existencias)|no hay (?:stock|existencias)"
    r"|fuera de stock|descatalogado|esaurit[oa]|esgotad[oa]|indisponível|sem (?:estoque|stock)|fora de estoque"
    r"|uitverkocht|niet (?:meer )?(?:(?:op|in) voorraad|leverbaar|beschikbaar|verkrijgbaar)|slut (?:i|på) lager"
    r"|slutsåld|(?:ej|inte) i lager|tillfälligt slut|utgått|udgået|u[dt]solgt|(?:ikke|tomt) på lager|loppuunmyyty"
    r"|\bloppu(?:nut)?\b|ei (?:ole )?(?:varastossa|saatavilla|saadaval|laos)|läbi müüdud|laost otsas|išparduota"
    r"|neturime|nav (?:pieejam|noliktavā)|niedostępn|nie jest (?:\w+ )?dostępn|brak (?:w magazynie|na stanie|towaru"
    r"|produktu)|wyprzedan|v(?:y|ý)pr[oe]d[aá]n[oéýá]\b|nedostupn|nie je (?:\w+ )?(?:na sklade|skladom|dostupn"
    r"|k dispozícii)|není (?:\w+ )?(?:skladem|k dispozici|dostupn)|(?:predaj|prodej) (?:\w+ )?(?:skončil|ukončen)"
    r"|ni na (?:zalogi|voljo)|ra[sz]prodan|n(?:ema|ije) (?:na (?:stanju|zalihi|lageru)|dostupn)|elfogyott"
    r"|nincs (?:raktáron|készleten)|nem (?:elérhető|rendelhető|kapható)|stoc epuizat|nu (?:mai )?este [îi]n stoc"
    r"|tükendi|tükenmiş|stokta yok|stok\w+ (?:kalma|bulunma)|εξαντλή|εξαντλημ|(?:μη|δεν είναι) διαθέσιμ"
    r"|нет (?:в наличии|в продаже|на складе)|не в наличии|распродан|раскупил|закончил|снят с|недоступ"
    r"|^(?:товар |временно )*отсутствует|немає в наявності|закінчи[вл]|изчерпан|не е наличен|няма наличност|אזל"
    r"|(?:חסר|לא) במלאי|غير متوفر|غير متاح|نفد|نفذ|ناموجود|hết hàng|stok (?:habis|kosong)|สินค้าหมด|在庫切れ"
    r"|在庫(?:なし|がありません)|売り?切れ|品切れ|完売|販売終了|缺[货貨]|售罄|售完|[无無][货貨]|已下架|품절|판매 ?종료"
)
_IN = re.compile(
    r"\bin[ -]?stock|\bavailable\b|low stock|only \d+ left|ready to ship|auf lager|lieferbar|verfügbar\b|vorrätig"
    r"|en stock|disponib(?:i?l[ei]s?|il)\b|disponível|em (?:estoque|stock)|en existencia"
    r"|op voorraad|leverbaar|\bi lager|på lager"
    r"|varastossa|\blaos\b|sandėlyje|noliktavā|dostępny|w magazynie|sklad[eo]m|na sklade|na zalogi|na stanju|na zalihi"
    r"|dostupno\b|dobavljivo|raktáron|készleten|[îi]n stoc\b|stokta|διαθέσιμ|в наличии|в наявності|в наличност|במלאי"
    r"|متوفر|còn hàng|tersedia|มีสินค้า|在庫あり|[有现現][货貨]|재고 ?있음"
)
# These promise stock for later, in the words of `_IN`. "In stock, order soon" does not.
_LATER = re.compile(
    r"(?:in stock|available) (?:again )?(?:soon|shortly)|(?:will|should|to) be (?:back )?(?:in stock|available)"
    r"|(?:bald|demnächst|in kürze) (?:wieder )?(?:verfügbar|lieferbar|vorrätig|auf lager)"
    r"|(?:bientôt|prochainement) (?:de retour )?(?:disponib|en stock)|(?:próximamente|pronto|presto) disponib"
    r"|dispon[ií][bv]\w+ (?:prochainement|próximamente|pronto|a breve|em breve)"
    r"|binnenkort (?:weer )?(?:op voorraad|leverbaar)|snart (?:i|på) lager|wkrótce dostępn|скоро в наличии"
)
_NOTIFY = re.compile(
    r"(?:notify|e-?mail|alert|tell) me (?:when|if) .{0,30}(?:available|stock|back)|^notify me\W*$"
    r"|join (?:the )?wait ?list"
    r"|avise-me|avísame|prévenez-moi|(?:сообщить|уведомить) о (?:поступлении|наличии)|powiadom .{0,8}dostępności"
    r"|benachrichtig.{0,20}verfügbar|avvisami|gelince haber|hlídat dostupnost|повідомити про наявність"
    r"|入荷.{0,3}(?:お知らせ|通知)|[到貨货]{2}通知|재입고 ?알림"
)
BUY = re.compile(
    r"add(?: \w+)? to (?:\w+ ){0,2}(?:cart|bag|basket|trolley)|^buy\b(?! it again)|^pre-?order|^order now|^purchase\b"
    r"|in den (?:warenkorb|einkaufswagen)|zum warenkorb hinzu|^(?:jetzt |sofort.?)?kaufen|au panier|^acheter|j.achète"
    r"|(?:añadir|agregar|adicionar|juntar) a\w* (?:\w+ )?(?:carr|cest|bols|sac)|^compr(?:ar|a|e)\b|(?:al|nel) carrello"
    r"|^acquista|in (?:\w+ )?winkel(?:wagen|mand)|^bestel(?:len)?\b|i (?:varu|kund|handle|indkøbs)?(?:korg|vagn|kurv)"
    r"|^k(?:öp|øb|jøp)\b|ostoskoriin|lisää koriin|ostukorvi|lisa korvi|į krepšelį|grozā|do koszyka|^kup(?:i|it|iť)?\b"
    r"|^kúpiť|^koupit|do košík[au]|[uv] (?:košaric[uo]|korpu)|kosárba|[îi]n co[sșş]\b|^cumpără|sepete ekle|satın al"
    r"|στο καλάθι|^αγορά|в корзину|^купи(?:ть|ти)?\b|до кошика|в кошик|в количката|הוס\w+ לסל|[أا]ض[فا].{0,12}(?:سلة"
    r"|عربة|حقيب)|افزودن به سبد|vào giỏ|mua ngay|ke keranjang|^beli\b|ใส่(?:ตะกร้า|รถเข็น)|カートに|かごに|購入する"
    r"|[加放]入[购購]物|立即[购購][买買]|장바구니 ?담기|구매하기|바로 ?구매"
)
NAMED_OUT = re.compile(r"out[-_]?of[-_]?stock|sold[-_]?out|unavailable|not[-_]?available|no[-_]?stock", re.IGNORECASE)
"""A class that marks something as sold out. A theme's classes are the same in every language."""
# In schema.org's and Open Graph's words. What can be ordered counts as in stock.
_STATED = {
    **dict.fromkeys(("limited availability", "online only", "in store only", "pre order", "preorder"), True),
    **dict.fromkeys(("pre sale", "back order", "backorder", "made to order", "available for order"), True),
    "reserved": False,
}


# The patterns are slow, and a page shows the same labels at every check. So the answers for short texts are kept.
_CACHED_TEXTS = 16_384
_MAX_CACHED_LENGTH = 120
_MAX_LABEL_LENGTH = 80


def in_stock(text: str) -> bool | None:
    """What a short text says about stock, or None if it says nothing."""
    return _in_stock(text) if len(text) <= _MAX_CACHED_LENGTH else _in_stock.__wrapped__(text)


@lru_cache(maxsize=_CACHED_TEXTS)
def _in_stock(text: str) -> bool | None:
    text = text.lower()
    if is_reminder(text) or _OUT.search(text):
        return False
    return not _LATER.search(text) if _IN.search(text) else _STATED.get(text)


def states_stock(line: str) -> bool | None:
    """What a line of a page says about stock. A sentence that merely has such a word says nothing."""
    if len(line) > _MAX_LABEL_LENGTH:
        return None
    return True if (stated := in_stock(line)) is None and says_buy(line) else stated


def says_buy(label: str) -> bool:
    """Whether the label of a button offers to buy something, or to put it in a cart."""
    return _says_buy(label[:_MAX_CACHED_LENGTH])


@lru_cache(maxsize=_CACHED_TEXTS)
def _says_buy(label: str) -> bool:
    return BUY.search(label.lower()) is not None


def is_reminder(text: str) -> bool:
    """Whether a text offers to tell the reader when the product is back."""
    return _NOTIFY.search(text.lower()) is not None


def availability(stocked: bool | None) -> str | None:
    return None if stocked is None else IN_STOCK if stocked else OUT_OF_STOCK
