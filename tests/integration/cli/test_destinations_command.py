import re

from standardwebhooks import Webhook


def secret_in(result):
    [secret] = re.findall(r"whsec_\S+", result.out)
    return secret


def test_add_edit_and_import_show_one_secret_for_a_webhook(anywhere, cli, site, tmp_path):
    hook, pages = site.put("/hook", "ok"), [site.put(f"/{name}", "<p>Open daily</p>") for name in "abcd"]
    secret = secret_in(cli(f"add {pages[0]} --name a --notify {hook}"))
    cli(f"add {pages[1]} --name b")
    (tmp_path / "rows.csv").write_text(f"name,url\nc,{pages[2]}\nd,{pages[3]}\n")
    assert secret_in(cli(f"edit b --notify {hook}")) == secret
    assert secret_in(cli(f"import {tmp_path / 'rows.csv'} --notify {hook}")) == secret
    cli("test b")
    post = site.posts.get(timeout=60)
    assert Webhook(secret).verify(post.body, post.headers)["name"] == "b"


def test_a_destination_is_named_edited_and_tested(anywhere, cli, site):
    cli(f"add {site.put('/p', '<p>Price: $1</p>')} --name a --notify {site.put('/hook', 'ok')}")
    [found] = cli("destinations --json").json["destinations"]
    cli(f"destinations edit {found['id'][:8]} --name Billing --url {site.put('/new', 'ok')} --digest weekly")
    site.put("/p", "<p>Price: $2</p>")
    cli("check a")
    assert "Billing" in cli("destinations").out
    assert "Waiting: 1 alert, to be sent in" in cli("destinations show billing").out
    secret = secret_in(cli("destinations rotate-secret Billing"))
    assert "delivered" in cli("destinations test Billing").out
    post = site.posts.get(timeout=60)
    assert (post.path, Webhook(secret).verify(post.body, post.headers)["type"]) == ("/new", "watch.test")
    cli("destinations show Shipping", code=3)
