"""SMTP with and without TLS, against a real server, and SES against botocore's model of it."""

import ssl

import pytest
import trustme
from aiosmtpd.smtp import AuthResult
from botocore.stub import Stubber

from pagewatch.errors import BadRequest
from pagewatch.mail import smtp
from pagewatch.mail.letter import MailFailed
from pagewatch.mail.ses import Ses
from pagewatch.mail.smtp import SmtpServer
from tests.support.mail_server import mail_server
from tests.support.server import free_port

pytestmark = pytest.mark.filterwarnings("ignore:Session.login_data", "ignore:Requiring AUTH")
MESSAGE = b"Subject: Hello\r\n\r\nHello\r\n"


def send(url):
    SmtpServer.from_url(url).send("watch@example.org", "legal@example.org", MESSAGE, 5)


@pytest.fixture
def tls(tmp_path, monkeypatch):
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    return context


def admitting(password):
    def authenticator(server, session, envelope, mechanism, login):
        return AuthResult(success=tuple(login) == (b"me@example.org", password.encode()), handled=False)

    return {"authenticator": authenticator, "auth_required": True}


@pytest.mark.parametrize(("password", "written"), [("p@ss:w#rd", "p@ss:w%23rd"), ("grüße", "grüße")])
def test_starttls_and_a_login(tls, password, written):
    with mail_server(tls_context=tls, require_starttls=True, **admitting(password)) as mailbox:
        send(f"smtp://me@example.org:{written}@127.0.0.1:{mailbox.port}")
        with pytest.raises(MailFailed, match="refused the user or the password") as failure:
            send(f"smtp://me@example.org:{written}x@127.0.0.1:{mailbox.port}")
    assert len(mailbox.letters) == 1 and written not in failure.value.message


def test_tls_from_the_start(tls):
    with mail_server(ssl_context=tls) as mailbox:
        send(f"smtps://127.0.0.1:{mailbox.port}")
    assert len(mailbox.letters) == 1


def test_a_certificate_that_is_not_trusted_gets_nothing(tls, monkeypatch):
    monkeypatch.delenv("SSL_CERT_FILE")
    with mail_server(tls_context=tls) as mailbox:
        with pytest.raises(MailFailed, match="certificate is not trusted"):
            send(mailbox.url)
        assert not mailbox.letters
        send(f"{mailbox.url}?starttls=off")
    assert len(mailbox.letters) == 1


def test_another_machine_must_offer_encryption(monkeypatch):
    monkeypatch.setattr(smtp, "_is_this_machine", lambda host: False)
    with mail_server() as mailbox, pytest.raises(MailFailed, match="offers no encryption"):
        send(mailbox.url)
    assert not mailbox.letters


def test_a_server_that_is_down_is_named():
    with pytest.raises(MailFailed, match=r"127\.0\.0\.1:\d+ did not take the message: Connection refused"):
        send(f"smtp://127.0.0.1:{free_port()}")


@pytest.mark.parametrize(
    "url", ["mail.example.org", "http://h", "smtp://", "smtp://u:tide#mark@h", "smtp://u:1/mark@h", "smtp://h?tls=mark"]
)
def test_a_malformed_url_is_refused_and_not_repeated(url):
    with pytest.raises(BadRequest, match="PAGEWATCH_SMTP_URL") as refused:
        SmtpServer.from_url(url)
    assert "mark" not in refused.value.message


def test_ses_gets_the_whole_message_and_its_limit_slows_the_pace(monkeypatch):
    monkeypatch.setenv("AWS_DEFAULT_REGION", "us-east-1")
    for name in ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"):
        monkeypatch.setenv(name, "testing")
    ses = Ses()
    request = {"Destination": {"ToAddresses": ["legal@example.org"]}, "Content": {"Raw": {"Data": MESSAGE}}}
    with Stubber(ses._client) as stub:
        stub.add_response("send_email", {"MessageId": "1"}, request)
        ses.send("watch@example.org", "legal@example.org", MESSAGE, 5)
        for code, status, words in (("TooManyRequestsException", 429, "limit"), ("MessageRejected", 400, "sandbox")):
            stub.add_client_error("send_email", code)
            with pytest.raises(MailFailed, match=words) as failure:
                ses.send("watch@example.org", "legal@example.org", MESSAGE, 5)
            assert failure.value.site_status == status
