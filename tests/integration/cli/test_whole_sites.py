import gzip

from tests.support.office_files import docx
from tests.support.server import serve
from tests.support.site import Reply
from tests.support.watched_site import sitemap


def manual(site, **pages):
    for name, text in pages.items():
        site.put(f"/docs/{name}", f"<h1>{name}</h1><p>{text}</p>")
    return site.put("/docs/", "<h1>Manual</h1>" + "".join(f"<p><a href='{name}'>{name}</a></p>" for name in pages))


def test_preview_lists_the_pages(cli, site):
    url = manual(site, install="Run the installer.", old="An old page.")
    shown = cli(f"preview {url} --exclude /docs/old")
    assert shown.out.split() == [url, f"{url}install"]
    assert "2 pages would be watched" in shown.err


def test_check_waits_for_the_round_and_shows_its_pages(anywhere, cli, site):
    url = manual(site, limits="You may make 100 calls a day.")
    cli(f"add {url} --site --name docs")
    assert cli("check docs --exit-code").out.startswith("unchanged")
    assert "2 pages" in cli("list").out
    manual(site, limits="You may make 50 calls a day.", billing="We bill monthly.")
    shown = cli("check docs --exit-code", code=1).out
    assert f"+ {url}billing" in shown
    compare = shown.partition(f"~ {url}limits")[2].partition("pagewatch ")[2].partition("\n")[0]
    assert "+You may make 50 calls a day." in cli(compare).out


def test_each_page_has_versions_to_choose_and_to_export(anywhere, cli, site):
    names = ("a", "b", "c")
    url = manual(site, still="Nothing changes here.", **dict.fromkeys(names, "You may make 100 calls a day."))
    cli(f"add {url} --site --name docs")
    cli("check docs")  # An API does not wait for the first round.
    manual(site, still="Nothing changes here.", **dict.fromkeys(names, "You may make 50 calls a day."))
    [event] = cli("check docs --json").json["changes_since_last"]
    assert [page["count"] for page in event["pages"]] == [3]  # So history names the versions of only one of them.

    for page in ("a", "/docs/b", f"{url}c/?utm_source=mail", url.removeprefix("http://") + "a"):
        assert "+You may make 50 calls a day." in cli(f"compare docs --page {page}").out
    for version in ("current", "0s", event["id"]):
        assert "50 calls" in cli(f"snapshot docs {version} --page b").out
    assert "The first that is kept" in cli("snapshot docs 2020-01-01 --page b", code=3).err
    assert "--page" in cli("snapshot docs", code=2).err
    assert "no version of that page" in cli("snapshot docs --page nothing", code=3).err
    assert "Wrote 8 versions" in cli("export docs.warc").err


def test_a_round_is_reported_when_a_server_shares_the_folder(cli, site, folder):
    with serve(folder / "data", PAGEWATCH_HOST_RATE="1000"):
        cli(f"add {manual(site, limits='You may make 100 calls a day.')} --site --name docs")
        manual(site, limits="You may make 50 calls a day.")
        site.pages["/docs/limits"].delay = 1.5  # The server ticks meanwhile, and takes up the round too.
        assert "100 → 50" in cli("check docs --exit-code", code=1).out


def test_a_failed_round_is_a_failed_check(cli, site):
    assert "2" in cli(f"add {manual(site, install='Run the installer.')} --site --name docs").out.partition("pages ")[2]
    site.pages.clear()
    assert cli("check docs", code=4).out.startswith("error")


def test_a_site_with_no_options_stays_a_site(cli, site):
    def options(line):
        return cli(f"{line} --json").json["jobs"][0]["site"]

    assert options(f"add {manual(site, install='Run the installer.')} --site --name docs") == {}
    assert options("edit docs --every 1d") == {}
    assert options("edit docs --exclude '/docs/a*' --max-pages 2,000") == {"exclude": ["/docs/a*"], "max_pages": 2000}
    assert options("edit docs --clear exclude --clear max-pages") == {}
    cli("export jobs.yaml")
    assert "1 unchanged" in cli("import jobs.yaml").out
    cli("delete docs")
    cli("import jobs.yaml --tag again")
    assert options("show docs") == {}


def test_a_packed_sitemap_is_a_start_and_no_redirect_signs_out(cli, site):
    url = manual(site, install="Run the installer.", logout="Goodbye.", go="")
    site.put("/docs/go", "<meta http-equiv=refresh content='0; url=logout'>")
    site.put("/map.xml.gz", gzip.compress(sitemap([url, f"{url}install", f"{url}go", f"{url}logout"])))
    start = url.replace("/docs/", "/map.xml.gz")
    assert f"{url}logout  It looks as if it signs out." in cli(f"preview {start} --site --cookie sid=1").err
    cli(f"add {start} --site --cookie sid=1")
    assert "2 pages" in cli("list").out
    assert "/docs/logout" not in [request.path for request in site.requests]


def test_pages_and_their_versions_are_listed(anywhere, cli, site):
    names = ("a", "b", "c")
    url = manual(site, old="An old page.", **dict.fromkeys(names, "You may make 100 calls a day."))
    cli(f"add {url} --site --name docs")
    cli("check docs")
    manual(site, old="", **dict.fromkeys(names, "You may make 50 calls a day."))
    del site.pages["/docs/old"]
    [event] = cli("check docs --json").json["changes_since_last"]

    assert "5 pages" in cli("pages docs").err
    assert [page["url"] for page in cli("pages docs --status removed --json").json["pages"]] == [f"{url}old"]
    alike = cli(f"pages docs --event {event['id']} --page b").out.splitlines()[1:]
    assert [line.split()[1] for line in alike] == [url + name for name in names]
    assert "+You may make 50 calls" in cli(f"compare docs {' '.join(alike[-1].split()[2:4])}").out
    first = cli("versions docs --page old").out.splitlines()[1].split()[0]
    assert "An old page." in cli(f"snapshot docs {first}").out
    assert "no version of that page" in cli("versions docs --page nothing", code=3).err
    assert "do not go with" in cli(f"pages docs --event {event['id']} --status failing", code=2).err


def test_linked_documents_are_added_checked_listed_and_compared(anywhere, cli, site):
    def put(month):
        site.put("/files/rules.docx", Reply(docx(f"<w:p><w:r><w:t>Apply by {month}.</w:t></w:r></w:p>")))

    put("May")
    url = site.put("/rules", '<h1>Rules</h1><p><a href="/files/rules.docx">The rules</a> <a href="/old.pdf">Old</a>')
    assert "/files/rules.docx" in cli(f"preview {url} --documents").err
    cli(f"add {url} --documents --name Rules")
    assert "old.pdf" in cli("check Rules --exit-code").err
    put("June")
    assert "Apply by June." in cli("check Rules --exit-code", code=1).out
    assert "The rules" in cli("pages Rules").out
    assert "1 watched" in cli("show Rules").out
    assert "-Apply by May." in cli("compare Rules --page rules.docx").out

    cli("edit Rules --no-documents")
    assert "-Apply by May." in cli("compare Rules --page /files/rules.docx").out
    assert "watches one page" in cli("compare Rules --page /other.docx", code=2).err
