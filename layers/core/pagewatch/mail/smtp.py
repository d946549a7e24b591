"""Hand a message to the operator's mail server. No caller chooses that address, so the address guard does not apply."""

from __future__ import annotations

import ipaddress
import smtplib
import ssl
from base64 import b64encode
from contextlib import closing, suppress
from dataclasses import dataclass, field
from urllib.parse import unquote, urlsplit

from pagewatch.domain.time import Deadline
from pagewatch.errors import BadRequest
from pagewatch.mail.letter import MailFailed

_FORM = (
    "PAGEWATCH_SMTP_URL: write it as smtp://USER:PASSWORD@HOST:587 or smtps://USER:PASSWORD@HOST:465. "
    "In a password, write # as %23, / as %2F, ? as %3F and % as %25. The only option is ?starttls=off."
)
_WITHOUT_TLS = "For a relay on a network that you trust, end PAGEWATCH_SMTP_URL with ?starttls=off."
_AUTHENTICATED = 235
_MAX_REPLY = 200


@dataclass(frozen=True)
class SmtpServer:
    host: str
    port: int
    starts_encrypted: bool = False
    uses_starttls: bool = True
    user: str = field(default="", repr=False)
    password: str = field(default="", repr=False)

    @classmethod
    def from_url(cls, url: str) -> SmtpServer:
        try:
            parts = urlsplit(url)
            port = parts.port
        except ValueError:  # Its message would repeat part of the URL, which may be a password.
            raise BadRequest(_FORM, code="invalid_setting") from None
        options = {"smtp": ("", "starttls=off"), "smtps": ("",)}.get(parts.scheme, ())
        if not parts.hostname or parts.query not in options or parts.path.strip("/") or parts.fragment:
            raise BadRequest(_FORM, code="invalid_setting")
        starts_encrypted = parts.scheme == "smtps" or port == 465
        port = port or (465 if starts_encrypted else 587 if parts.username else 25)
        login = unquote(parts.username or ""), unquote(parts.password or "")
        return cls(parts.hostname, port, starts_encrypted, not (starts_encrypted or parts.query), *login)

    def send(self, sender: str, recipient: str, message: bytes, timeout: float) -> None:
        deadline = Deadline(timeout)
        try:
            with closing(self._connect(sender.rpartition("@")[2], timeout)) as session:
                self._secure(_within(session, deadline))
                self._log_in(_within(session, deadline))
                _within(session, deadline).sendmail(sender, [recipient], message)
                with suppress(OSError):  # The message has been taken, whatever becomes of the goodbye.
                    _within(session, deadline).quit()
        except OSError as error:
            raise self._failure(error, recipient) from None

    def _connect(self, own_name: str, timeout: float) -> smtplib.SMTP:
        """Without a name to greet with, smtplib would look up this machine's, which can take seconds."""
        if self.starts_encrypted:
            context = ssl.create_default_context()
            return smtplib.SMTP_SSL(self.host, self.port, own_name, timeout=timeout, context=context)
        return smtplib.SMTP(self.host, self.port, own_name, timeout=timeout)

    def _secure(self, session: smtplib.SMTP) -> None:
        session.ehlo_or_helo_if_needed()
        if self.uses_starttls and session.has_extn("starttls"):
            session.starttls(context=ssl.create_default_context())
            session.ehlo_or_helo_if_needed()
        elif self.uses_starttls and not _is_this_machine(self.host):
            raise MailFailed(f"The mail server offers no encryption, so nothing was sent. {_WITHOUT_TLS}")

    def _log_in(self, session: smtplib.SMTP) -> None:
        if not self.user:
            return
        if (self.user + self.password).isascii():
            session.login(self.user, self.password)
            return
        # smtplib writes a login only in ASCII.
        code, reply = session.docmd("AUTH", "PLAIN " + b64encode(f"\0{self.user}\0{self.password}".encode()).decode())
        if code != _AUTHENTICATED:
            raise smtplib.SMTPAuthenticationError(code, reply)

    def _failure(self, error: OSError, recipient: str) -> MailFailed:
        check = "Check PAGEWATCH_SMTP_URL."
        match error:
            case smtplib.SMTPAuthenticationError():  # The reply may repeat the login.
                return MailFailed(f"The mail server refused the user or the password ({error.smtp_code}). {check}")
            case smtplib.SMTPRecipientsRefused():
                return MailFailed(f"The mail server refused {recipient}: {_reply(*error.recipients[recipient])}")
            case smtplib.SMTPResponseException():
                reply = _reply(error.smtp_code, error.smtp_error)
                is_of_this_message = isinstance(error, smtplib.SMTPDataError) and error.smtp_code >= 500
                status = error.smtp_code if is_of_this_message else None
                return MailFailed(f"The mail server answered: {reply}", site_status=status)
            case ssl.SSLCertVerificationError():
                remedy = _WITHOUT_TLS if self.uses_starttls else check
                return MailFailed(f"The mail server's certificate is not trusted: {error.verify_message}. {remedy}")
            case ssl.SSLError():
                return MailFailed(f"The mail server does not speak TLS on port {self.port}. {check}")
        cause = (error.strerror or str(error)).rstrip(".")
        return MailFailed(f"The mail server at {self.host}:{self.port} did not take the message: {cause}. {check}")


def _within(session: smtplib.SMTP, deadline: Deadline) -> smtplib.SMTP:
    if session.sock:
        session.sock.settimeout(max(deadline.left, 0.1))
    return session


def _is_this_machine(host: str) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def _reply(code: int, text: bytes | str) -> str:
    words = (text.decode(errors="replace") if isinstance(text, bytes) else text).split()
    return f"{code} {' '.join(words)[:_MAX_REPLY].rstrip('.')}."
