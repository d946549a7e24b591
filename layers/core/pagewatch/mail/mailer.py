"""What the operator has set up for e-mail: the sender, the domains that may be written to, and the way out."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from pagewatch.domain.mail_address import mail_address, mail_domain
from pagewatch.errors import BadRequest
from pagewatch.mail.letter import Letter, MailFailed, Transport

NO_MAIL_SERVER = (
    "No mail server is set, so e-mail cannot be sent. Set PAGEWATCH_SMTP_URL and PAGEWATCH_MAIL_FROM "
    "(on AWS, the parameter MailFrom)."
)


@dataclass(frozen=True)
class Mailer:
    """With no transport, it refuses every address."""

    transport: Transport | None = None
    sender: str = ""
    sender_name: str = "pagewatch"
    domains: Sequence[str] = ()
    """Empty for any. One that starts with "*." stands for all of a domain's subdomains."""

    @classmethod
    def configured(cls, transport: Transport, sender: str, domains: Sequence[str]) -> Mailer:
        """From the settings as the operator wrote them."""
        try:
            address = mail_address(sender)
        except ValueError as error:
            raise BadRequest(f"PAGEWATCH_MAIL_FROM: {error}", code="invalid_setting") from None
        name = " ".join(sender.rpartition("<")[0].split()).strip('"')
        return cls(transport, address, name or cls.sender_name, [_domain_rule(each) for each in domains])

    def refusal(self, address: str) -> str | None:
        """Why this address cannot be written to, if it cannot."""
        if self.transport is None:
            return NO_MAIL_SERVER
        domain = address.rpartition("@")[2]
        matches = (domain.endswith(rule[1:]) if rule.startswith("*") else domain == rule for rule in self.domains)
        if self.domains and not any(matches):
            return (
                f"E-mail may go only to {', '.join(self.domains)}, and not to {domain}. "
                "The operator sets this in PAGEWATCH_MAIL_DOMAINS (MailDomains on AWS)."
            )
        return None

    def send(self, address: str, letter: Letter, now: int, timeout: float) -> None:
        """The limit on domains holds here too, since it may have been set after the job was made."""
        from pagewatch.mail.mime import encoded

        if refusal := self.refusal(address):
            raise MailFailed(refusal)
        assert self.transport
        message = encoded(letter, (self.sender_name, self.sender), address, now)
        self.transport.send(self.sender, address, message, timeout)


def _domain_rule(text: str) -> str:
    text = text.removeprefix("@")
    try:
        return f"*.{mail_domain(text[2:])}" if text.startswith("*.") else mail_domain(text)
    except ValueError:
        message = "PAGEWATCH_MAIL_DOMAINS: give domains separated by commas, as in example.org,*.example.org"
        raise BadRequest(message, code="invalid_setting") from None
