"""Read a redline as it would be with all of its changes accepted, or all rejected."""

import io
import zipfile

from lxml import etree, html

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"


def word_lines(file, *, accept):
    """Each paragraph and row between the head and the closing line, with a row's cells joined by " | "."""
    body = etree.fromstring(zipfile.ZipFile(io.BytesIO(file)).read("word/document.xml"))[0]
    gone = W + ("del" if accept else "ins")

    def text(node):
        parts = (part for part in node.iter(W + "t", W + "delText", W + "tab") if not list(part.iterancestors(gone)))
        return "".join("\t" if part.tag == W + "tab" else part.text or "" for part in parts)

    lines, unended = [], ""
    for node in body[2:-2]:
        if node.tag == W + "tbl":
            rows = (row for row in node.iter(W + "tr") if row.find(f"{W}trPr/{gone}") is None)
            lines += [" | ".join(map(text, row.iter(W + "tc"))).rstrip(" |") for row in rows]
        elif node.find(f"{W}pPr/{W}rPr/{gone}") is not None:  # What is left of it joins the next paragraph.
            unended += text(node)
        elif len(node) and node.find(f"{W}pPr/{W}pStyle[@{W}val='Cell']") is None:
            lines.append(unended + text(node).removesuffix(" "))
            unended = ""
    return lines


def html_lines(file, *, accept):
    main = html.fromstring(file).find(".//main")
    etree.strip_elements(main, "del" if accept else "ins", with_tail=False)
    blocks = [each for node in main for each in (node.iter("tr") if node.tag == "table" else [node])]
    lines = [
        " | ".join(cell.text_content() for cell in each).rstrip(" |") if each.tag == "tr" else each.text_content()
        for each in blocks
    ]
    return [line for line in lines if line]
