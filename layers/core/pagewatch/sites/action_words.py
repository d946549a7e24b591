"""The words by which an address or a link's label says that following it does something.

A hyphen joins the words of a phrase. Case, accents and the way in which words are joined do not count.
"""

from __future__ import annotations

import re
import unicodedata

_WORD = re.compile(r"[^\W\d_]+|\d+")
_CAMEL_CASE = re.compile(r"(?<=[a-z])(?=[A-Z])")


def words_of(text: str) -> list[str]:
    if not text.isascii():
        text = "".join(each for each in unicodedata.normalize("NFKD", text) if not unicodedata.combining(each))
    return _WORD.findall(_CAMEL_CASE.sub(" ", text).casefold())


def _phrases(listed: str) -> frozenset[str]:
    return frozenset("".join(words_of(phrase)) for phrase in listed.split())


SIGN_OUT = _phrases("""
    log-out log-off sign-out sign-off log-me-out sign-me-out end-session destroy-session close-session kill-session
    session-end session-close session-kill saml-slo saml2-slo sso-slo
    abmelden abmeldung ausloggen déconnexion déconnecter se-déconnecter me-déconnecter cerrar-sesión desconectar
    desconexión encerrar-sessão terminar-sessão deslogar disconnetti disconnessione uitloggen afmelden log-uit
    logga-ut logg-ut log-ud kirjaudu-ulos wyloguj wylogowanie odhlásit odhlášení odjava kijelentkezés deconectare
    çıkış-yap oturumu-kapat đăng-xuất выйти вийти αποσύνδεση ログアウト 退出登录 注销 登出 로그아웃 تسجيل-الخروج התנתק
""")
LEAVE = _phrases("exit quit disconnect salir sair esci uscita quitter çıkış keluar выход вихід vyhod vykhod 退出 خروج")
"""These sign out where they stand alone, and are ordinary words in a phrase."""

PUT_IN_CART = _phrases("""
    add-to-cart add-2-cart add-cart cart-add add-to-basket add-2-basket add-to-bag add-to-wishlist add-to-compare
    add-to-favorites add-to-favourites in-den-warenkorb ajouter-au-panier ajout-panier añadir-al-carrito
    agregar-al-carrito adicionar-ao-carrinho aggiungi-al-carrello in-winkelwagen toevoegen-aan-winkelwagen
    dodaj-do-koszyka lägg-i-varukorg sepete-ekle в-корзину добавить-в-корзину カートに入れる 加入购物车
""")
CARTS = _phrases("""
    cart basket bag wishlist compare warenkorb panier carrito cesta carrinho carrello winkelwagen koszyk košík varukorg
    sepet корзина korzina
""")

HARMFUL = PUT_IN_CART | _phrases("""
    delete remove destroy erase purge unsubscribe unsub opt-out cancel revoke deactivate disable approve reject upvote
    downvote unfollow unlike unwatch unpublish toggle mark-read mark-as-read mark-all-read empty-cart clear-cart
    löschen loeschen entfernen abbestellen austragen stornieren kündigen kuendigen supprimer effacer annuler résilier
    désinscription désinscrire se-désinscrire désabonner désabonnement se-désabonner eliminar borrar quitar cancelar
    darse-de-baja desuscribir excluir apagar remover deletar descadastrar elimina cancella rimuovi annulla disiscriviti
    verwijder verwijderen annuleren uitschrijven opzeggen usuń anuluj wypisz radera ta-bort slett slet poista smazat
    odstranit törlés șterge hapus удалить отписаться отменить udalit видалити 削除 删除 刪除 退订 삭제 حذف
""")
"""Verbs that seldom name a page, other than one that explains them."""

AMBIGUOUS = _phrases("""
    add del trash archive restore close reopen lock unlock block unblock ban accept decline confirm publish enable
    activate reset clear empty vote like follow subscribe watch star flag pin join leave pay buy reorder renew send
    resend run retry restart stop rollback revert duplicate clone complete dismiss hide favorite favourite
    mark bookmark done finish resolve reboot shutdown suspend pause resume refund redeem claim rsvp mute unmute unpin
    unstar unhide unban upgrade downgrade install uninstall deploy rebuild regenerate flush sync submit
    hinzufügen bestätigen kaufen ajouter confirmer valider acheter añadir agregar confirmar comprar adicionar aggiungi
    conferma toevoegen dodaj ekle baja sil добавить купить подтвердить
""")
"""Verbs that are also the names of ordinary pages. They count only where they are applied to something."""

HARMFUL_ICONS = _phrases("delete remove trash trashcan bin cancel unsubscribe ban cart-plus thumbs-up thumbs-down")
"""What icon sets call the pictures on links that act."""

ARTICLES = _phrases("a an the your how ein eine einen un une una um uma een")
"""A phrase with one of these is a title, as in "Delete a user"."""

MANUALS = _phrases("doc docs documentation manual reference guide help man library")
"""A number after one of these is a version."""
