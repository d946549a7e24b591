import pytest

from pagewatch.domain.document import Document
from pagewatch.formats.sniff import kind_of

RSS = '<?xml version="1.0"?>\n<!-- made by us --><?xml-stylesheet href="a.xsl"?><rss><channel/></rss>'
OCTETS = "application/octet-stream"


@pytest.mark.parametrize(
    ("body", "declared", "kind"),
    [
        ("<!DOCTYPE HTML><p>a", "application/json", "html"),
        ("<!-- hello -->\n<HTML><p>a", "text/plain", "html"),
        ("<html><p>a".encode("utf-16"), "", "html"),
        ('<?xml version="1.0"?><html xmlns="http://www.w3.org/1999/xhtml"/>', "application/xml", "html"),
        ("<div>a</div>", "", "html"),
        ("<my-app></my-app>", "text/html", "html"),
        ("Warning: no cache\n<html><p>a", "TEXT/HTML", "html"),
        ("[Home] <b>news</b>", "text/html", "html"),
        ("", "text/html", "html"),
        ('{"a": "<html>"}', "text/html", "json"),
        ("\ufeff [1, 2]", "text/plain", "json"),
        ('{"a": 1}'.encode("utf-16"), OCTETS, "json"),
        ('{"a": ', "application/problem+json", "json"),
        ("42", "application/json", "json"),
        ("OK", "application/json", "text"),
        ("[section]\nkey=1", "text/plain", "text"),
        ('<p align="center">A readme</p>', "text/plain", "text"),
        ("\x1b[31mred\x1b[0m\n", OCTETS, "text"),
        (RSS, "text/html", "feed"),
        (RSS.encode("utf-16"), OCTETS, "feed"),
        ('<a:feed xmlns:a="http://www.w3.org/2005/Atom"/>', "text/plain", "feed"),
        ('<rdf:RDF xmlns="http://purl.org/rss/1.0/"/>', "text/xml", "feed"),
        ("<rdf:RDF></rdf:RDF>", "application/rdf+xml", "xml"),
        ("<urlset><url/></urlset>", "text/html", "xml"),
        ('<?xml version="1.0"?><table/>', "text/plain", "xml"),
        ('<Project Sdk="a">\n<Version>4</Version></Project>\n', "text/plain", "xml"),
        (f"<!-- {'Licence. ' * 600}--><pom><a/></pom>", OCTETS, "xml"),
        ("<ann> hello\n<bob> hello", "text/plain", "text"),
        ("<template><a @click=go></template>", "text/plain", "text"),
        ("Fees rise in May.", "application/x-gzip", "text"),
        ("a,b", "text/csv; charset=utf-8", "csv"),
        ("a;b", "application/vnd.ms-excel", "csv"),
        (b"\xd0\xcf\x11\xe0" + bytes(99), "application/vnd.ms-excel", "binary"),
        ("%PDF-1.7", "text/html", "pdf"),
        ("See %PDF-1.7 in the standard", "text/plain", "text"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "text/html", "binary"),
        (b"<" + bytes(range(256)), OCTETS, "binary"),
    ],
)
def test_the_bytes_outweigh_the_declared_type(body, declared, kind):
    assert kind_of(Document("https://a.test/", body if isinstance(body, bytes) else body.encode(), declared)) == kind


def test_a_file_name_marks_csv():
    assert kind_of(Document("https://a.test/Rates.CSV?day=1", b"a,b", OCTETS)) == "csv"
    assert kind_of(Document("https://a.test/view?file=a.csv", b"a,b", "text/html")) == "html"
