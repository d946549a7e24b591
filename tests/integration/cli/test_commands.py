import json
import logging
import signal
import subprocess
import sys
import time

import pytest
from standardwebhooks import Webhook

from pagewatch.client import Client
from tests.support.server import eventually
from tests.support.site import Reply

PAGEWATCH = [sys.executable, "-m", "pagewatch"]


def pricing(price):
    return f"<h1>Pricing</h1><p id='pro'>Pro plan: ${price}/mo</p><p id='free'>Free plan for one person</p>"


def product(price):
    offer = {"@type": "Offer", "price": price, "priceCurrency": "USD", "availability": "https://schema.org/InStock"}
    data = json.dumps({"@context": "https://schema.org", "@type": "Product", "name": "Kettle", "offers": offer})
    return f'<script type="application/ld+json">{data}</script><h1>Kettle</h1><p>${price}</p>'


def test_a_pricing_page_to_slack(anywhere, cli, site):
    url, hook = site.put("/p", pricing(39)), site.put("/hook/hunter2", "ok")
    added = cli(f"add {url.removeprefix('http://')} --name Rival --every 15m --notify slack:{hook}")
    assert "15m" in added.out
    site.put("/p", pricing(49))
    assert "+Pro plan: $49/mo" in cli("check rival --exit-code", code=1).out
    assert "$49/mo" in json.loads(site.posts.get(timeout=10).body)["text"]
    assert "unchanged" in cli("check rival --exit-code").out
    assert eventually(lambda: "delivered" in cli("history rival").out)
    assert "hunter2" not in "".join(cli(line).out for line in ("list --json", "show rival", "history rival", "export"))


def test_a_price_threshold(anywhere, cli, site):
    url = site.put("/kettle", product(349))
    assert cli(f"preview {url} --product").json["price"] == 349
    assert "price: 349" in cli(f"add {url} --below 300").out
    site.put("/kettle", product(320))
    cli(f"check {url} --exit-code")
    site.put("/kettle", product(299))
    assert cli(f"check {url} --exit-code", code=1).out.count("320 → 299") == 1


def test_new_posts_on_a_job_board(anywhere, cli, site):
    def board(*titles):
        return site.put("/jobs", "".join(f'<li class="job"><a href="/{title}">{title}</a></li>' for title in titles))

    url = board("Baker", "Cook")
    cli(f"add {url} --records .job --field title=a --field link=a@href --only additions")
    board("Cook")
    cli(f"check {url} --exit-code")
    board("Driver", "Cook")
    assert "+ title: Driver" in cli(f"check {url} --exit-code", code=1).out


def test_any_two_versions_can_be_compared(anywhere, cli, site):
    cli(f"add {site.put('/p', pricing(10))} --name terms")
    for price in (20, 30):
        site.put("/p", pricing(price))
        cli("check terms")
    newest, oldest = (event["id"] for event in cli("history terms --json").json["events"])
    assert "-Pro plan: $10/mo\n+Pro plan: $30/mo" in cli("compare terms").out
    assert "-Pro plan: $20/mo\n+Pro plan: $30/mo" in cli(f"compare terms {oldest} {newest}").out
    assert "$10/mo" in cli("snapshot terms 7d").out
    assert "older" in cli("history terms -n 1").err


def test_checking_leaves_another_callers_changes_waiting(anywhere, cli, site):
    job_id = cli(f"add {site.put('/p', pricing(1))} --json").json["job"]["id"]
    site.put("/p", pricing(2))
    cli(f"check {job_id} --exit-code", code=1)
    with Client() as client:
        waiting = client.watch({"action": "check", "job_id": job_id}).changes_since_last
    assert [event.type for event in waiting] == ["watch.changed", "watch.unchanged"]


def test_a_job_answers_to_its_id_a_prefix_its_name_and_its_url(anywhere, cli, site):
    url = site.put("/p", pricing(1))
    job_id = cli(f"add {url} --name 'Big Shop' --json").json["job"]["id"]
    cli(f"add {site.put('/p2', pricing(1))} --name 'Big Shop 2'")
    for reference in (job_id, job_id[:10], job_id[4:12], "'big shop'", url, f"{url.removeprefix('http://')}/"):
        assert cli(f"show {reference} --json").json["jobs"][0]["id"] == job_id
    assert 'Did you mean "Big Shop"?' in cli("show Big", code=3).err
    assert 'Did you mean "Big Shop"?' in cli("delete 'big shpo'", code=3).err
    assert job_id in cli(f"add {url} --selector '#pro'").err
    choices = cli(f"delete {url}", code=2).err
    assert f"{job_id}  every: 1h, name: Big Shop" in choices
    assert "selector: #pro" in choices


def test_a_key_in_an_address_finds_its_job_and_is_never_shown(anywhere, cli, site, folder):
    url = f"{site.put('/p', pricing(1))}?api_key=hunter2"
    runs = [cli(f"add '{url}'"), cli(f"edit '{url.removeprefix('http://')}' --every 1d"), cli(f"check '{url}'")]
    runs += [cli(f"snapshot '{url}' --raw"), cli("export a.warc"), cli(f"show '{url}&page=2'", code=3)]
    assert site.requests[-1].path == "/p?api_key=hunter2"
    assert "hunter2" not in "".join(run.out + run.err for run in runs) + (folder / "a.warc").read_text()


def test_add_says_when_nobody_will_be_told(cli, site):
    assert "No alerts are sent" in cli(f"add {site.put('/p', pricing(1))}").err
    assert "No alerts" not in cli(f"add {site.put('/q', pricing(1))} --notify {site.url}/hook").err


@pytest.mark.parametrize(("typed", "days"), [("90", 90), ("2w", 14), ("1y", 366), ("6 Months", 186)])
def test_history_is_kept_as_long_as_was_typed(cli, site, typed, days):
    job = cli(f"add {site.put('/p', pricing(1))} --keep '{typed}' --json").json["job"]
    assert job["retention_days"] == days


def test_a_chat_webhook_without_its_option_is_not_watched(cli, site, monkeypatch):
    monkeypatch.setenv("PAGEWATCH_URL", site.url)  # So that nothing but this site could be called.
    monkeypatch.setenv("PAGEWATCH_API_KEY", "key")
    refusal = cli(f"add {site.url} https://hooks.slack.com/services/T0/B0/hunter2", code=2).err
    assert "--notify" in refusal
    assert "hunter2" not in refusal
    assert not site.requests


def test_an_edit_keeps_secrets_and_what_it_does_not_mention(anywhere, cli, site):
    hooks = [site.put(f"/hook/{number}", "ok") for number in range(3)]
    cli(
        f"add {site.put('/p', pricing(1))} --name a --header 'X-Key: k' --notify {hooks[0]} --notify {hooks[1]} --tag t"
    )
    assert cli("preview a --selector '#free'").out == "Free plan for one person\n"
    [job] = cli(f"edit a --cron '0 9 * * *' --header 'X-B: b' --notify {hooks[2]} --clear tag --json").json["jobs"]
    assert (job["cron"], job.get("interval_seconds"), job.get("tags")) == ("0 9 * * *", None, None)
    assert site.requests[-1].headers.items() >= {"x-key": "k", "x-b": "b"}.items()
    assert cli("test a").out.count("delivered") == 3
    assert [site.hits(f"/hook/{number}") for number in range(3)] == [1, 1, 1]


def test_a_failed_delivery_can_be_sent_again_under_a_new_secret(anywhere, cli, site):
    cli(f"add {site.put('/p', pricing(1))} --name a --notify {site.put('/hook', Reply(status=500))}")
    assert "500" in cli("test a", code=6).out
    site.put("/p", pricing(2))
    cli("check a")
    eventually(lambda: cli("history a --json").json["events"][0]["deliveries"][0]["attempts"])
    site.put("/hook", Reply("ok", delay=0.3))  # Until it answers, the last attempt on record is the failed one.
    secret = cli("rotate-secret a --overlap 0").out.strip()
    assert "delivered" in cli("resend a").out
    # The target is also sent the test that it missed, so the change need not be the last to arrive.
    resent = [request for request in site.requests if b'"watch.changed"' in request.body][-1]
    assert Webhook(secret).verify(resent.body, resent.headers)["changed"]


def test_a_target_that_asks_for_a_pause_is_waited_for_or_said_to_wait(anywhere, cli, site):
    replies = [Reply(status=429, headers={"Retry-After": "1"})]
    hook = site.put("/hook", lambda _: replies.pop() if replies else Reply("ok"))
    cli(f"add {site.put('/p', pricing(1))} --name a --notify {hook}")
    assert cli("test a").out.endswith(": delivered\n")
    replies.append(Reply(status=429, headers={"Retry-After": "600"}))
    waiting = cli("test a", code=6)
    assert "waiting (the target asked for a pause" in waiting.out
    assert "next in 10m" in waiting.out
    assert "Nothing is lost" in waiting.err


def test_trouble_shows_in_the_list_and_can_be_listed_alone(anywhere, cli, site):
    cli(f"add {site.put('/fine', pricing(1))} --name fine")
    assert "NOTES" not in cli("list").out
    assert "No job is in trouble" in cli("list --trouble").err
    assert "warning" in cli(f"add {site.put('/k', product(5))} --name cheap --below 10").out
    cli(f"add {site.put('/p', pricing(1))} --name unheard --notify {site.put('/hook', Reply(status=500))}")
    site.put("/p", pricing(2))
    cli("check unheard")
    assert eventually(lambda: "1 undelivered" in cli("list").out)
    assert "has refused 1 alert" in cli("show unheard").out
    troubled = cli("list --trouble")
    assert [word in troubled.out for word in ("fine", "warning", "unheard")] == [False, True, True]
    assert "cheap: " in troubled.err


def test_edit_chooses_by_tag_only_when_no_job_is_named(anywhere, cli, site):
    for name in "abc":
        cli(f"add {site.put(f'/{name}', pricing(1))} --name {name}")
    cli("edit a b --tag t")
    assert cli("edit --tag t --every 1d --add-tag slow").out == "Edited 2 jobs\n"
    jobs = cli("edit --all --keep 90 --json").json["jobs"]
    assert [(job["interval_seconds"], job.get("tags"), job["retention_days"]) for job in jobs] == [
        *[(86400, ["t", "slow"], 90)] * 2,
        (3600, None, 90),
    ]
    cli(f"edit b --notify {site.url}/hook")
    partly = cli("edit --all --digest daily", code=6)
    assert (partly.out, partly.err.count("Not edited")) == ("Edited 1 job\n", 2)


def test_a_digest_goes_to_the_targets_given_or_else_to_all(cli, site, monkeypatch):
    def targets(line):
        return cli(f"{line} --json").json["jobs"][0]["notification"]

    monkeypatch.setattr("tzlocal.get_localzone_name", lambda: "Asia/Tokyo")
    first, second = site.put("/first", "ok"), site.put("/second", "ok")
    cli(f"add {site.put('/p', pricing(1))} --name a --notify {first} --notify {second}")
    at_once, weekly = targets(f"edit a --notify {second} --digest weekly")
    assert (type(at_once), weekly["digest"], weekly["timezone"]) == (str, "0 9 * * MON", "Asia/Tokyo")
    assert targets("edit a --timezone Europe/Paris")[1]["timezone"] == "Europe/Paris"
    assert [target["digest"] for target in targets("edit a --digest '0 8 * * *'")] == ["0 8 * * *"] * 2
    site.put("/p", pricing(2))
    cli("check a")
    assert site.posts.empty()
    assert [type(target) for target in targets("edit a --clear digest")] == [str, str]
    cli("test a")
    assert site.hits("/first") == site.hits("/second") > 0


def test_an_amount_that_could_mean_two_things_is_read_as_the_page_writes_amounts(cli, site):
    def limit(line):
        return cli(f"{line} --json").json["jobs"][0]["conditions"][0]["below"]

    url = site.put("/k", "<h1>Herd</h1><p>Preis: <b>1.499,00 €</b></p>")
    assert limit(f"add {url} --name a --field price=b --below '1.300 €'") == 1300
    assert limit("edit a --below 1.200") == 1200
    assert "may mean" in cli(f"add {site.put('/p', pricing(1))} --below 1.300", code=2).err


def test_preview_shows_the_lists_that_could_be_read(cli, site):
    posts = "".join(
        f"<li class=job><h3><a href='/{title}'>{title}</a></h3><p>Full time, in Leeds</p></li>"
        for title in ("Baker", "Cook", "Driver", "Welder")
    )
    schema = json.dumps({"type": "array", "items": {"type": "object", "properties": {"title": {"type": "string"}}}})
    url = site.put("/jobs", f"<h1>Jobs</h1><ul>{posts}</ul>")
    shown = cli(f"preview {url} --schema '{schema}'")
    assert "4 records, read now\n    title: Baker" in shown.err
    selector = shown.err.partition("--records:\n  ")[2].partition("  4 records")[0]
    assert cli(f"preview {url} --schema '{schema}' --records '{selector}'").json == shown.json


def test_scrape_asks_for_a_browser_and_tells_a_warning(cli, site, monkeypatch):
    site.put("/v1/scrape", json.dumps({"data": {"markdown": "Loading", "warning": "It may not be all."}}))
    monkeypatch.setenv("PAGEWATCH_URL", site.url)
    monkeypatch.setenv("PAGEWATCH_API_KEY", "key")
    assert "may not be all" in cli(f"scrape {site.url} --render --wait 1.5s").err
    assert json.loads(site.requests[-1].body).items() >= {"renderJs": True, "waitFor": 1500}.items()
    cli(f"scrape {site.url} --no-render")
    assert json.loads(site.requests[-1].body)["renderJs"] is False


def test_jobs_are_paused_resumed_and_deleted_by_tag(anywhere, cli, site):
    cli(f"add {site.put('/a', pricing(1))} {site.put('/b', pricing(1))} --tag t")
    cli(f"add {site.put('/c', pricing(1))}")
    cli("pause --tag t")
    assert cli("list --status paused").out.count("paused") == 2
    cli("resume --all")
    assert cli("list --status paused --json").json == {"jobs": []}
    assert "--yes" in cli("delete --tag t", code=2).err
    cli(f"delete {site.url}/a nothing", code=3)
    assert cli("delete --tag t --yes").out == "Deleted 2 jobs\n"
    assert len(cli("list --json").json["jobs"]) == 1


def test_a_round_of_due_work_prints_and_delivers_its_changes(cli, site, monkeypatch):
    cli(f"add {site.put('/p', pricing(1))} {site.put('/q', pricing(1))} --notify {site.put('/hook', 'ok')}")
    quiet = cli("check --due --quiet")
    assert quiet.out + quiet.err == ""
    site.put("/p", pricing(2))
    site.put("/q", Reply(status=404))
    real = time.time_ns
    monkeypatch.setattr(time, "time_ns", lambda: real() + 7200 * 10**9)
    shown = cli("check --due --quiet", code=4).out
    assert "+Pro plan: $2/mo" in shown
    assert "404" in shown
    assert json.loads(site.posts.get_nowait().body)["changed"]


def test_a_failing_page_is_saved_and_said_to_fail(anywhere, cli, site):
    assert "404" in cli(f"add {site.url}/gone", code=4).out
    assert "errored" in cli("list").out
    assert cli(f"preview {site.url}/gone --json", code=4).json["success"] is False


@pytest.mark.parametrize(
    ("line", "named"),
    [
        ("add URL --every 30s", "1m"),
        ("add URL --every soon", "15m"),
        ("add URL --selector 'a[['", "selector"),
        ("add URL --notify me@example.com", "PAGEWATCH_SMTP_URL"),
        ("add URL --schema missing.json", "missing.json"),
        ("add URL --keep 0", "--keep"),
        ("check", "--due"),
        ("pause", "--all"),
        ("edit --every 1d", "--all"),
        ("edit --all --tag t", "--add-tag"),
        ("add URL --digest daily", "--notify"),
        ("add URL --max-pages many", "--max-pages"),
        ("history --since 7", "unit"),
        ("history --since 1d --until 7d", "earlier"),
        ("history --type news", "quiet"),
        ("scrape URL --wait 2000", "500ms"),
        ("export jobs.xlsx", ".csv"),
        ("export jobs.json", "list --json"),
        ("watch URL --notify channel:a", "pagewatch add"),
        ("scrape URL --format json", "--product"),
        ("diff a.txt b.txt", "a.txt"),
        ("diff URL URL", "not a URL"),
    ],
)
def test_bad_input_is_named(cli, site, line, named):
    assert named in cli(line.replace("URL", site.url), code=2).err


def test_page_text_cannot_drive_the_terminal(cli, site):
    def page(text):
        return site.put("/p", Reply(json.dumps({"a": text}), headers={"Content-Type": "text/plain"}))

    url = page("one")
    cli(f"add {url} --name 'a\x1b[2J'")
    site.put("/p", Reply("two \x1b]0;title\x07 \x9b2J", headers={"Content-Type": "text/plain; charset=utf-8"}))
    lines = [f"{command} {url}" for command in ("check", "history", "compare", "snapshot", "scrape", "preview", "show")]
    for line in [*lines, *(f"{line} --json" for line in lines), "list", "export", "export --format csv"]:
        run = cli(line)
        assert not set(run.out + run.err) & set("\x1b\x07\x9b"), line


def test_scrape_prints_each_format(anywhere, cli, site):
    url = site.put("/p", pricing(39) + "<a href='/next'>Next</a>")
    assert cli(f"scrape {url} --format markdown").out.startswith("# Pricing\n\nPro plan: $39/mo\n")
    assert cli(f"scrape {url} --selector '#pro'").out == "Pro plan: $39/mo\n"
    assert cli(f"scrape {url} --format links").out == f"{site.url}/next\n"
    assert cli(f"scrape {url} --format rawHtml").out.startswith("<h1>")
    assert cli(f"scrape {site.put('/k', product(5))} --product").json["price"] == 5


def test_diff_reads_html_as_markdown_and_text_as_it_is(cli, folder):
    files = {"a.html": pricing(39), "b.html": pricing(49), "a.md": "<b>x</b>\r\n1\r\n", "b": "one\n", "empty": ""}
    for name, text in files.items():
        (folder / name).write_bytes(text.encode())
    assert "\n-Pro plan: $39/mo\n+Pro plan: $49/mo\n" in cli("diff a.html b.html").out
    assert cli("diff a.html b.html --selector '#free' --exit-code").out == ""
    assert cli("diff empty b --exit-code", code=1).out == "@@ -0,0 +1,1 @@\n+one\n"
    assert cli("diff a.md b").out == "@@ -1,2 +1,1 @@\n-<b>x</b>\n-1\n+one\n"
    assert cli("diff a.html b.html --json").json["data"]["status"] == "changed"
    assert not (folder / "data").exists()


@pytest.mark.parametrize("suffix", [".txt", ".csv"])
@pytest.mark.parametrize(
    ("text", "encoding"),
    [("Kettle £30", "cp1252"), ("Kettle £30", "utf-16"), ("Цены на чай", "cp1251"), ("価格のページ", "cp932")],
)
def test_diff_sees_no_change_in_a_file_saved_in_another_encoding(cli, folder, suffix, text, encoding):
    (folder / f"a{suffix}").write_bytes(text.encode(encoding))
    (folder / f"b{suffix}").write_bytes(text.encode())
    assert cli(f"diff a{suffix} b{suffix} --exit-code").out == ""


def test_the_feed_address_opens_the_feed(api, cli, monkeypatch):
    monkeypatch.setenv("PAGEWATCH_URL", f"{api.url}/")
    monkeypatch.setenv("PAGEWATCH_API_KEY", api.key)
    assert "<feed" in api.http.get(cli("feed").out.strip()).text


def test_watch_prints_changes_until_it_is_interrupted(site):
    command = [*PAGEWATCH, "watch", site.put("/p", pricing(1)), "--interval", "1", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            eventually(lambda: site.hits("/p") > 1)
            site.put("/p", pricing(2))
            assert "+Pro plan: $2/mo" in json.loads(process.stdout.readline())["diff"]["text"]
        finally:
            process.send_signal(signal.SIGINT)
        assert process.wait(10) == 130


def test_job_names_are_completed(cli, site, monkeypatch):
    cli(f"add {site.put('/p', pricing(1))} --name rival")
    assert "_PAGEWATCH_COMPLETE" in cli("completion bash").out
    for name, value in {
        "_PAGEWATCH_COMPLETE": "bash_complete",
        "COMP_WORDS": "pagewatch show ri",
        "COMP_CWORD": "2",
    }.items():
        monkeypatch.setenv(name, value)
    assert subprocess.run(PAGEWATCH, capture_output=True, text=True).stdout == "plain,rival\n"


def test_help_loads_no_engine():
    imports = subprocess.run(
        [sys.executable, "-X", "importtime", *PAGEWATCH[1:], "add", "--help"], capture_output=True, text=True
    )
    assert "--every" in imports.stdout
    assert not [name for name in ("httpx", "rich", "yaml", "selectolax") if name in imports.stderr]


def test_a_preview_of_text_offers_lists_of_links_and_not_its_paragraphs(cli, site):
    prose = "<h1>Terms</h1><p>We keep your data for thirty days.</p><p>You may leave at any time you like.</p>"
    posts = "".join(f"<li><a href=/{name}>Head of {name} in Lyon</a>" for name in ("sales", "design", "support"))
    assert "Lists on this page" not in cli(f"preview {site.put('/terms', prose)}").err
    assert "Lists on this page" in cli(f"preview {site.put('/jobs', f'<h1>Jobs</h1><ul>{posts}</ul>')}").err


def test_check_tells_of_a_refused_alert_once(cli, site, monkeypatch):
    cli(f"add {site.put('/p', '<p>Open from nine.</p>')} --name a --notify {site.url}/missing")
    site.put("/p", "<p>Open from ten.</p>")
    with monkeypatch.context() as patch:
        patch.setattr(logging.root, "handlers", [])  # As outside pytest.
        told = cli("check a").err
    assert "An alert was not delivered" in told
    assert "has an undelivered alert" not in told
