from tests.browser.pages import terms
from tests.support.mail_server import mail_server, part

DAY = 86_400_000


def changed(cli, site, options=""):
    cli(f"add {site.put('/terms', terms())} --name terms {options}")
    site.put("/terms", terms(14))
    cli("check terms")


def test_mail_with_links_from_the_command_line(cli, site, monkeypatch):
    assert "PAGEWATCH_SMTP_URL" in cli(f"add {site.put('/terms', terms())} --notify legal@example.org", 2).err
    with mail_server() as mailbox:
        monkeypatch.setenv("PAGEWATCH_SMTP_URL", mailbox.url)
        monkeypatch.setenv("PAGEWATCH_MAIL_FROM", "watch@example.org")
        monkeypatch.setenv("PAGEWATCH_PUBLIC_URL", "https://watch.example")
        changed(cli, site, "--notify legal@example.org --share-links")
    assert cli("share terms").out.strip() in part(mailbox.letters[0], "plain")

    def targets():
        return cli("show terms --json").json["jobs"][0]["notification"]

    cli("edit terms --clear share-links")
    assert targets() == "mailto:legal@example.org"
    cli("edit terms --notify boss@example.org --digest '0 9 * * *' --timezone UTC --share-links")
    digest = {"url": "mailto:boss@example.org", "digest": "0 9 * * *", "timezone": "UTC", "share": True}
    assert targets() == ["mailto:legal@example.org", digest]
    cli("destinations edit mailto:boss@example.org --url chief@example.org --clear share-links --clear digest")
    assert targets() == ["mailto:legal@example.org", "mailto:chief@example.org"]
    assert "chief@example.org" in cli("destinations show Chief@example.org").out


def test_share_and_withdraw(anywhere, cli, site):
    changed(cli, site)
    usual, short = (cli(f"share terms {options} --json").json for options in ("", "--for 1w"))
    assert usual["share_path"] == short["share_path"]
    assert round((usual["shared_until"] - short["shared_until"]) / DAY) == 23
    assert "shared by a link until" in cli("history terms").out
    assert all("whole days" in cli(f"share terms --for {time}", 2).err for time in ("2h", "1y", "400d"))
    assert "withdrawn" in cli("share terms --undo").out
    assert "has no link" in cli("share terms --undo", 2).err


def test_brief(anywhere, cli, site, folder):
    changed(cli, site, "--tag Legal")
    assert "within [-30-][+14+] days" in cli("brief --tag legal").out
    assert "Wrote 1 alert" in cli("brief week.html --since 7d").out
    assert "Legal</h2>" in (folder / "week.html").read_text()
    assert "no alert" in cli("brief --until 2d").err
    assert "time zone" in cli("brief --timezone Mars", 2).err
