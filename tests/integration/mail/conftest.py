from dataclasses import replace

import pytest

from pagewatch.mail.mailer import Mailer
from pagewatch.mail.smtp import SmtpServer
from pagewatch.scheduler.runner import Runner
from tests.support.mail_server import mail_server
from tests.support.world import World


class PublicWorld(World):
    def configure(self, **fields):
        self.engine = replace(self.engine, **fields)
        self.runner = Runner(self.engine)

    def set_mail_server(self, url, domains=()):
        self.configure(mail=Mailer.configured(SmtpServer.from_url(url), "Page Watch <watch@example.org>", domains))


@pytest.fixture
def world(tmp_path):
    world = PublicWorld(tmp_path)
    world.configure(public_url="https://watch.example/")
    yield world
    world.database.close()


@pytest.fixture
def mailbox(world):
    with mail_server() as mailbox:
        world.set_mail_server(mailbox.url)
        yield mailbox
