"""A render does not request what would do something in the name of the job's owner."""

import pytest

from pagewatch.domain.document import ActionGuard
from pagewatch.errors import SiteFailed
from tests.browser.render.visitor import data, redirect, shows, text_of

COOKIE = {"Cookie": "sid=1"}


def guard(site):
    return ActionGuard(site.url + "/", site.url + "/", (), True)


def test_a_redirect_to_an_address_that_acts_is_not_followed(visitor, site):
    site.put("/bye", redirect("/logout"))
    with pytest.raises(SiteFailed, match="signs out"):
        visitor.fetch(site.url + "/bye", guard=guard(site), headers=COOKIE)
    assert not site.hits("/logout")


@pytest.mark.parametrize("markup", ["<script>onload = () => location = '/logout'</script>", "<iframe src=/logout>"])
def test_a_page_that_leads_to_an_address_that_acts_is_read_as_it_is(visitor, site, markup):
    site.put("/", f"<h1>Members</h1><p>A berth costs $20.</p>{markup}")
    assert "$20" in visitor.text(site.url, guard=guard(site), headers=COOKIE)
    assert not site.hits("/logout")


@pytest.mark.parametrize(
    "markup",
    [
        "<link rel=prefetch href=/leave>",
        "<script>fetch('/leave', {headers: {'Next-Router-Prefetch': '1'}}).catch(() => {})</script>",
        '<script type=speculationrules>{"prefetch": [{"urls": ["/leave"]}]}</script>',
        '<script type=speculationrules>{"prerender": [{"urls": ["/leave"]}]}</script>',
        '<a href=/leave>Go</a><script type=speculationrules>{"prefetch": [{"source": "document", '
        '"eagerness": "immediate"}]}</script>',
        "<script>document.head.append(Object.assign(document.createElement('script'), "
        "{type: 'speculationrules', text: JSON.stringify({prefetch: [{urls: ['/leave']}]})}))</script>",
    ],
)
def test_a_page_with_credentials_prefetches_nothing(visitor, site, markup):
    site.put("/price", data({"price": "$20"}))
    site.put("/", shows("/price") + markup)
    document = visitor.fetch(site.url, headers=COOKIE)
    assert ("$20" in text_of(document), document.loads.failures, bool(site.hits("/leave"))) == (True, {}, False)
