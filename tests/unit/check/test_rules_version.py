"""An upgrade that reads the same bytes differently must raise RULES_VERSION, or it would alert on unchanged pages."""

import hashlib
import json

import pytest

from pagewatch.check.observe import observe
from pagewatch.domain.document import Document
from pagewatch.domain.job import JobSettings
from pagewatch.domain.rows import Job
from pagewatch.domain.time import Deadline
from pagewatch.reading.read import RULES_VERSION
from tests.integration.formats.test_pdf import pdf
from tests.support.pages import INTRO, URL
from tests.unit.formats.test_json import SHOP
from tests.unit.formats.test_xml import ATOM, RSS, STOCK
from tests.unit.noise.test_mask import MASKED, NEWS
from tests.unit.noise.test_regions import CONTENT, NOISE
from tests.unit.page.html.test_markdown import FORMS
from tests.unit.reading.test_read import OFFER, VARIED

NAMING_FIELDS = ["id", "sku", "name", "title", "label", "tag_name", "slug", "code", "product_name", "url", "loc", "x"]
RECORDS = [{field: f"{field} {n}" for field in NAMING_FIELDS[n:]} | {"price": n} for n in range(len(NAMING_FIELDS))]
RECORDS_AS_XML = "".join(f"<r>{''.join(f'<{k}>{v}</{k}>' for k, v in each.items())}</r>" for each in RECORDS)
CSV = 'Prices, May\n\nname;price\ntea;1,50\n"rye\nbread";2,10\nUpdated 3 hours ago;0\n'
PLANS = "".join(
    f"<div class=plan><h3>{name}</h3><p class=price>${price}/mo</p><ul><li>{price} seats<li>Support</ul></div>"
    for name, price in [("Basic", 9), ("Pro", 29), ("Team", 99)]
)
PLAN = {"type": "object", "properties": {"name": {"type": "string"}, "price": {"type": "number"}}}
HTML = [form for form, _ in FORMS] + [markup for _, markup in NOISE] + CONTENT + VARIED + [OFFER % 5]
HTML += [f"<p>{text}" for text in [text for text, _ in MASKED] + NEWS]


def either_way(content_type, *bodies):
    return [(content_type, body, {"noise": noise}) for body in bodies for noise in ("on", "off")]


SAMPLES = {
    "html": either_way("text/html", *(INTRO + markup for markup in HTML)),
    "json": either_way("application/json", *map(json.dumps, [SHOP, RECORDS, {"took": "3 ms", "data": [1.0, None]}])),
    "feed": either_way("application/xml", RSS, ATOM),
    "xml": either_way(
        "application/xml", STOCK, f"<all>{RECORDS_AS_XML}</all>", "<urlset><url><loc>/b</loc></url></urlset>"
    ),
    "csv": either_way("text/csv", CSV),
    "text": either_way("text/plain", "Tides \r\n\n\n  © 2031 Harbour, updated 3 hours ago"),
    "pdf": either_way("application/pdf", pdf([b"Fees for 2031", b"Mooring: 340"], [b"Page two"])),
    "fields": [
        ("text/html", INTRO + PLANS, {"schema": {"type": "array", "items": PLAN}}),
        ("text/html", INTRO + PLANS, {"prompt": "plan names, prices and features"}),
        ("text/html", INTRO + PLANS, {"records": ".plan", "fields": {"name": "h3", "price": ".price"}}),
        ("text/html", f"<h1>Saw</h1><p>€5.00</p><button>Add to cart</button>{OFFER % 5}", {"schema": "product"}),
        ("application/json", json.dumps(RECORDS), {"fields": {name: name for name in ("x", "price")}}),
        ("text/csv", CSV, {"schema": {"type": "array", "items": PLAN}}),
        ("application/xml", RSS, {"fields": {"title": "title"}}),
    ],
}
DIGESTS = {
    "html": "eee450c88ca9c40a",
    "json": "143270c9e2dc14fd",
    "feed": "77bf333d198e3c46",
    "xml": "8b60e40f6549a2db",
    "csv": "b4c60e8bf0b90c82",
    "text": "2bb7f49c0fe44b51",
    "pdf": "7b30ab15a88228f2",
    "fields": "3fefc20725c2208c",
}


def watched_text(content_type, body, settings):
    document = Document(URL, body if isinstance(body, bytes) else body.encode(), f"{content_type}; charset=utf-8")
    job = Job(job_id="", settings=JobSettings(url=URL, **settings), secret="", created_at=0, anchor=0)
    return observe(document, job, lambda: None, Deadline(9), 0).snapshot.text


def digest(kind):
    return hashlib.sha256(repr([watched_text(*sample) for sample in SAMPLES[kind]]).encode()).hexdigest()[:16]


@pytest.mark.parametrize("kind", SAMPLES)
def test_the_rules_version_moves_with_the_output(kind):
    """If this fails, raise RULES_VERSION and then put the new values here. New samples need only the new digest."""
    assert (RULES_VERSION, digest(kind)) == (3, DIGESTS[kind])
