"""A real SMTP server on loopback."""

import email
import email.policy
from contextlib import contextmanager

from aiosmtpd.controller import Controller

from tests.support.server import free_port


class Mailbox:
    """Set `recipient_reply` or `data_reply` to have the server refuse."""

    def __init__(self):
        self.port, self.envelopes, self.recipient_reply, self.data_reply = free_port(), [], None, None

    @property
    def url(self):
        return f"smtp://127.0.0.1:{self.port}"

    @property
    def letters(self):
        return [email.message_from_bytes(each.content, policy=email.policy.default) for each in self.envelopes]

    async def handle_RCPT(self, server, session, envelope, address, options):
        envelope.rcpt_tos.append(address)
        return self.recipient_reply or "250 OK"

    async def handle_DATA(self, server, session, envelope):
        if not self.data_reply:
            self.envelopes.append(envelope)
        return self.data_reply or "250 OK"


@contextmanager
def mail_server(**options):
    mailbox = Mailbox()
    controller = Controller(mailbox, "127.0.0.1", mailbox.port, server_hostname="localhost", **options)
    controller.start()
    try:
        yield mailbox
    finally:
        controller.stop()


def part(letter, kind):
    return letter.get_body((kind,)).get_content().replace("\r\n", "\n")
