"""A letter as the bytes that a mail server takes. Pure."""

from __future__ import annotations

from email.header import Header
from email.message import EmailMessage
from email.policy import SMTP
from email.utils import formataddr, formatdate

from pagewatch.domain.time import SECOND
from pagewatch.mail.letter import Letter

# Any server takes seven bits. Folding would turn a long List-Unsubscribe into encoded words, which mailboxes ignore.
_POLICY = SMTP.clone(cte_type="7bit", refold_source="none")


def encoded(letter: Letter, sender: tuple[str, str], recipient: str, now: int) -> bytes:
    """`sender` is a name and an address."""
    domain = sender[1].rpartition("@")[2]
    headers = {
        "From": formataddr(sender),
        "To": recipient,
        "Subject": _subject(letter.subject),
        "Date": formatdate(now / SECOND, usegmt=True),
        "Message-ID": f"<{letter.id}@{domain}>",
        "Auto-Submitted": "auto-generated",
        "List-Unsubscribe": f"<{letter.unsubscribe_url or unsubscribe_by_mail(sender[1])}>",
    }
    if (letter.unsubscribe_url or "").startswith("https://"):  # RFC 8058 allows no other scheme.
        headers["List-Unsubscribe-Post"] = "List-Unsubscribe=One-Click"
    message = EmailMessage(_POLICY)
    for name, value in headers.items():
        message.set_raw(name, value)
    message.set_content(letter.text, cte="quoted-printable")
    message.add_alternative(letter.html, subtype="html", cte="quoted-printable")
    html = list(message.iter_parts())[-1]
    assert isinstance(html, EmailMessage)
    for name, picture in letter.pictures.items():
        kind = "png" if picture.startswith(b"\x89PNG") else "jpeg"
        html.add_related(picture, "image", kind, cid=f"<{name}>", disposition="inline", filename=f"change.{kind}")
    return message.as_bytes()


def unsubscribe_by_mail(sender: str) -> str:
    """Where no server is known that could take the request, it goes to the operator."""
    return f"mailto:{sender}?subject=unsubscribe"


def _subject(text: str) -> str:
    """Page text that looks like an encoded word is itself encoded, so that no reader decodes it."""
    text = " ".join(text.split())
    charset = "us-ascii" if text.isascii() and "=?" not in text else "utf-8"
    return Header(text, charset, header_name="Subject").encode()
