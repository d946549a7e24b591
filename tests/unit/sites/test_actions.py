import pytest

from pagewatch.domain.document import Document
from pagewatch.page.parsed import Page
from pagewatch.sites.actions import action_in_address
from pagewatch.sites.addresses import normal_address
from pagewatch.sites.page_links import find_links

ALWAYS, WITH_CREDENTIALS, NEVER = (True, True), (False, True), (False, False)

ADDRESSES = {
    ALWAYS: """
        /posts/7/delete /delete/7 /delete.php?id=7 /?add-to-cart=1 /shop/?add_to_wishlist=9 /cart?add=1&id_product=7
        /cart/add/12 /cart/add?id=3 /basket/remove/4 /unsubscribe?email=ann@a.test /unsubscribe/9f8e7d6c5b4a3210
        /index.php?action=delete&id=3 /index.php?route=checkout/cart/add&product_id=4 /cart/?remove_item=ab12
        /beitrag/7/löschen /panier?ajouter=3 /articulos/7/eliminar /deleteUser.do?userId=4 /comments/5/upvote
        /index.php?action=buy_now&products_id=3&action=add /товар/7/удалить /news/desinscription?token=x
        /?wishlist_add=4
    """,
    WITH_CREDENTIALS: """
        /logout /users/sign_out /Account/LogOff /wp-login.php?action=logout /index.php?route=account/logout /?logout
        /ucp.php?mode=logout /doLogout.action /abmelden /déconnexion /cerrar-sesion /sair /uitloggen /wyloguj /выход
        /logout;jsessionid=1 /#/logout /unsubscribe /account/delete-account /posts/7/archive /vote?id=3 /api/delete
        /notifications/mark-all-read /index.php?title=Special:UserLogout /docs/3/delete /questions/12/remove-file
        /session/end /tasks/12/done /servers/3/reboot /topic.php?t=5&watch=topic&hash=a1b2 /?mark=forums&token=ab
        /saml/slo /messages/4?op=trash
    """,
    NEVER: """
        /api/delete-a-user /blog/how-to-unsubscribe /blog/how-to-log-out /archive/2024 /archive/7 /archive?year=2020
        /search?q=delete /search?q=logout /cart /orders/7 /login?next=/logout /catalog-outlet /news?page=2
        /deleted-scenes /cars?mark=saab /log?hash=a1b2c3 /session/12 /docs/install /slo /t/4?op=view /?cart_page=2
        /docs/add-ons /cancellation-policy /?archive=2020 /wiki?action=history&id=3 /exit-polls /blog/2024/05/like
    """,
}


@pytest.mark.parametrize(
    ("path", "expected"), [(path, expected) for expected, paths in ADDRESSES.items() for path in paths.split()]
)
def test_an_address_acts(path, expected):
    address = normal_address(f"https://a.test{path}")
    assert tuple(bool(action_in_address(address, has_credentials)) for has_credentials in (False, True)) == expected


def test_the_names_in_the_sites_own_address_are_no_commands():
    assert not action_in_address("https://a.test/remove/stains", True, 1)


@pytest.mark.parametrize(
    ("links", "expected"),
    [
        ('<a href="/x" data-method="delete">Go</a>', ALWAYS),
        ('<a href="/x" data-turbo-method="POST">Go</a>', ALWAYS),
        ('<a href="/x" hx-delete="/x">Go</a>', ALWAYS),
        ('<a href="/x" onclick="return confirm(\'Sure?\')">Go</a>', ALWAYS),
        ('<a href="/x"><img src=a.png></a><a href="/x" data-confirm="Sure?">Go</a>', ALWAYS),
        ('<a href="/x" class="btn">In den Warenkorb</a>', ALWAYS),
        ('<a href="/x/7" class="btn btn-danger"><i></i></a>', ALWAYS),
        ('<a href="/x">Se déconnecter</a>', WITH_CREDENTIALS),
        ('<a href="/x" title="Log out"><svg></svg></a>', WITH_CREDENTIALS),
        ('<a href="/x?n=7">Delete</a>', WITH_CREDENTIALS),
        ('<a href="/x?n=7" role="button">Do it</a>', WITH_CREDENTIALS),
        ('<a href="/x?t=5&amp;hash=Ab3">Follow this topic</a>', WITH_CREDENTIALS),
        ('<a href="/x"><i class="fa fa-sign-out"></i></a>', WITH_CREDENTIALS),
        ('<a href="/x" id="logoutLink"><b></b></a>', WITH_CREDENTIALS),
        ('<a href="/x"><svg><use href="/icons.svg#log-out"/></svg></a>', WITH_CREDENTIALS),
        ('<a href="/x?n=7"><img src="/icons/trash.png" alt=""></a>', WITH_CREDENTIALS),
        ('<a href="/x"><i class="bi bi-trash"></i></a>', NEVER),
        ('<a href="/x?n=7"><i class="bi bi-eye"></i></a>', NEVER),
        ('<a href="/x?sesskey=Ab3">Go</a>', WITH_CREDENTIALS),
        ('<a href="/x">Pump</a> <a href="/x" data-method="delete">Go</a>', NEVER),
        ('<a href="/x" data-method="get">Go</a>', NEVER),
        ('<a href="/x/7" class="btn">Read more</a>', NEVER),
        ('<a href="/x?page=2" class="button">Next</a>', NEVER),
        ('<a href="/x">Delete a user</a>', NEVER),
        ('<a href="/x">Archive</a>', NEVER),
    ],
)
def test_markup_acts(links, expected):
    page = Page(Document("https://a.test/", f"<p>{links}".encode(), "text/html"))
    found = [find_links(page, has_credentials=has_credentials) for has_credentials in (False, True)]
    assert [(len(each.acting), len(each.plain)) for each in found] == [(acts, not acts) for acts in expected]
