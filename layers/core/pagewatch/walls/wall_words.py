"""What stands in a page's place, and how it words itself.

Patterns are RE2, one alternative a line or several divided by `|`. They meet one sentence or heading at a time, in
lower case and without its closing punctuation, so `^…$` means that the words stand alone.
"""

# ruff: noqa: E501

from __future__ import annotations

from dataclasses import dataclass
from functools import cache
from typing import Any

import re2  # type: ignore[import-untyped]


@dataclass(frozen=True, slots=True)
class Wall:
    code: str
    message: str
    statements: str
    """Words that a site says only when it withholds the page."""
    titles: str
    """Whole titles that real pages use too, which count only beside a statement or a hint."""
    hints: str
    """Loose words, which count only under such a title."""
    subject: str
    """An address that asks for such a page on purpose."""


BOT_CHALLENGE = Wall(
    "bot_challenge",
    "The site sent a robot check instead of the page. Check it less often, send a browser's cookies in headers, "
    "or watch the site's feed or API.",
    statements=r"""
        (verify|verifying|confirm|confirming|prove|check|checking|mak(e|ing) sure|show us|let us know) (that |if )?you('re| are) (a |an )?(real )?(human|person|visitor|not a (ro)?bot)
        ^are you (a )?(human|robot|bot)$|^robot or human$|^(human|bot) verification$|^(ro)?bot (check|detected)$|^pardon our interruption$
        (checking|verifying) (your (browser|connection)|if the site connection)|review the security of your connection
        enable (javascript|js) and (cookies to|disable any ad)|(complete|solve) (the|this) (security check|captcha|(challenge|puzzle) (below|to (continue|proceed|access)))|your (request|browser|connection) is being (verified|checked)
        (unusual|suspicious|automated) (traffic|activity|requests|queries) (from|coming from) your|think you (were|are|might be) a bot
        you('ve| have) been (temporarily )?(blocked|rate.limited)|your (request|ip|ip address|access) (has been|was|is) (temporarily )?(blocked|denied)
        access to this (page|site|website) (has been|is) (denied|blocked)|you don't have permission to access|the requested url was rejected
        press (&|and) hold to|request unsuccessful|^(429 )?too many requests$|^403 forbidden$|performing security verification
        (site|website) is (currently )?(not available|unavailable) in your (country|region|location)|^rate limit(ed| exceeded)$|sending too many requests
        you are (now )?in (line|the queue|a virtual queue)|^(the )?request could not be satisfied$
        dass (sie|du) (ein mensch|kein (ro)?bot(er)?) (sind|bist)|ob sie ein mensch sind|^sind sie ein (mensch|roboter)$|(ihr )?browser wird (über|ge)prüft
        (que|si) vous (êtes (bien )?(un )?(être )?humain|n'êtes pas un robot)|vérification de votre navigateur|^êtes-vous un (robot|humain)$
        que (usted )?(eres|es) (un )?(ser )?humano|que no (eres|es) un (ro)?bot|(comprobando|verificando) (tu|su|o seu|seu) navegador
        (che sei|di essere) (un )?(essere )?umano|(che non sei|di non essere) un (ro)?bot|(controllo|verifica) del (tuo )?browser
        (que|se) (você )?é (um )?(ser )?humano|que (você )?não é um rob[ôo]
        (dat|of) (u|je) (een mens|geen (ro)?bot) bent|browser wordt gecontroleerd
        (że|czy) (jesteś człowiekiem|nie jesteś (ro)?botem)|sprawdzanie przeglądarki|att du (är en människa|inte är en robot)
        что вы (не робот|человек)|^вы не робот$|проверка (вашего )?браузера|що ви (не робот|людина)
        [确確][认認][您你]是(真人|人[类類])|[验驗][证證][您你]是(否是)?(真人|人[类類])|[您你]不是[机機]器人|完成.{0,6}[验驗][证證]|拖[动動].{0,4}滑[块塊]|正在[检檢]查[您你]的[浏瀏][览覽]器|^人[机機][验驗][证證]$
        人間であることを(確認|証明)|ロボットで(は)?ないことを(確認|証明)|ブラウザー?を確認して(い|おり)ます|アクセスがブロックされました
    """,
    titles=r"""
        just a moment|one moment,? please|one more step|please wait|attention required|access denied|security (check|checkpoint|verification)
        captcha|verification( required)?|blocked|forbidden|request rejected|ddos-guard|client challenge|waiting room
        (nur )?einen moment( bitte)?|sicherheits(über)?prüfung|zugriff verweigert|un instant|vérification de sécurité|accès refusé
        un momento|um momento|ci siamo quasi|(verificación de seguridad|acceso denegado|accesso negato|acesso negado)|even geduld|cierpliwości
        один момент|доступ (запрещ[её]н|ограничен)|[请請]稍候|安全[验驗][证證]|しばらくお待ちください|セキュリティチェック
    """,
    hints=r"""
        verif|vérif|überprüf|weryfik|провер|your (browser|request|connection|network)|to (continue|proceed)|[验驗][证證]|認証
    """,
    subject="captcha",
)

OUTAGE_NOTICE = Wall(
    "outage_notice",
    "The site sent an outage or maintenance notice instead of the page. Try again later.",
    statements=r"""
        \b(we're|we are) (currently |temporarily )*(down for|offline|under maintenance)
        (\b(site|website|server) is|(^|(the|this|our) )(shop|store|service|system|page|application) is) (currently |temporarily |now )*(down|offline|unavailable|not available|under maintenance|being updated|overloaded|over capacity)
        \b(we're|we are|is) (currently )?(undergoing|performing|doing|carrying out) (some |a little )?(\w+ )?maintenance
        ^((site|website) )?(temporarily |currently )?(down for|offline for|under|in) (scheduled )?maintenance( mode)?$|^maintenance (mode|in progress)$
        briefly unavailable for scheduled maintenance|^(we'll |we will )?be (right back|back (soon|shortly))$|^back (soon|shortly)$
        (we're|we are) (currently )?(experiencing|having) (some )?technical|something went wrong|an? (unexpected |internal |server )?error (has )?occurred
        ^((http )?(error |status )?50\d\W*)?(service (temporarily )?unavailable|bad gateway|gateway time-?out|internal server error)$|^50[0234] error$|^(http )?error 5[02]\d\b.{0,40}$
        ^(site|website) (temporarily )?(unavailable|offline)$|^(server|application|database) error$|^no healthy upstream$|upstream connect error
        error establishing a database connection|(could not|unable to|can't|cannot) connect to (the )?(database|mysql)|has been a critical error on (this|your) website
        website encountered an unexpected error|^(fatal|parse) error: |(client|server)-side exception has occurred|^server error in '.*' application$|^whitelabel error page$
        ^welcome to nginx$|nginx web server is successfully installed|^apache2? \w+ default page|^error 50\d backend|^upstream request timeout$
        kritischen fehler auf (deiner|dieser|ihrer) website|erreur critique sur (ce|votre) site|error crítico en (esta|tu) web|errore critico (sul tuo|su questo) sito|サイトで重大なエラー
        aufbau einer datenbankverbindung|connexion à la base de données$|establecer una conexión con la base de datos|データベース接続確立エラー|(서비스|시스템|서버) ?점검 ?중
        server is temporarily unable to|^web server is down$|^(this )?account (has been )?suspended$|^bandwidth limit exceeded$
        (seite|website|shop|dienst|service) (ist )?(derzeit |vorübergehend |momentan |zurzeit |aktuell )+(wegen wartungsarbeiten )?nicht (erreichbar|verfügbar)
        führen (wir )?(derzeit|gerade|momentan|zurzeit|aktuell) .{0,20}wartungsarbeiten|wartungsmodus|wird (derzeit|gerade) gewartet|^wir sind (bald|gleich|in kürze) (wieder da|zurück)$|ist ein (unerwarteter |technischer )?fehler (ist )?aufgetreten|^ein fehler ist aufgetreten$
        (site|service|boutique) (web )?(est )?(actuellement |temporairement |momentanément )*(en (cours de )?maintenance|indisponible)|^maintenance en cours$|une erreur (est survenue|s'est produite)
        (sitio|web|servicio|tienda) (web )?(está |se encuentra )?(actualmente |temporalmente )?(en mantenimiento|no (está )?disponible|fuera de servicio)|estamos (en|realizando (tareas|labores|trabajos) de) mantenimiento|^volvemos (pronto|enseguida)$|se ha producido un error
        (sito|servizio) (web )?(è )?(attualmente |temporaneamente |momentaneamente )?(in manutenzione|non (è )?disponibile)|^manutenzione in corso$|si è verificato un errore
        (site|serviço|estamos) (está )?(temporariamente )?(em manutenção|indisponível)|^voltamos (já|em breve)$|ocorreu um erro
        (site|website|webshop|dienst) (is )?(momenteel |tijdelijk )+(niet (beschikbaar|bereikbaar)|in onderhoud)|bezig met onderhoud|er is iets misgegaan
        ^przerwa techniczna$|trwają prace (techniczne|konserwacyjne|serwisowe)|(strona|serwis) (jest )?(chwilowo|tymczasowo) niedostępn
        palvelussa on (huolto|käyttö)katko|^huoltokatko$|probíhá údržba|(site|sitemiz) bakımda|karbantartás alatt|webbplatsen är (tillfälligt )?(nere|otillgänglig)
        (сайт|сервис) временно (недоступен|не работает)|(ведутся|идут|проводятся) технические работы|сайт .{0,12}на (техническом )?обслуживании|сайт тимчасово недоступний
        ([网網]站|系[统統]|服[务務]器)(正在)?(升[级級])?([维維][护護]|升[级級])中|([网網]站|系[统統])正在(进行|進行)?([维維][护護]|升[级級])|服[务務]器?(暂时不可用|暫時無法使用|繁忙)|系[统統]繁忙
        (ただいま|只今|現在|サイトは)、?.{0,12}メンテナンス(中|を(行って|実施して))|^(システム)?メンテナンス中(です)?$|アクセスが集中して|システムエラーが発生
    """,
    titles=r"""
        ((site|scheduled|system) )?maintenance|error|(temporarily )?unavailable|offline|technical difficulties
        wartung(sarbeiten)?|fehler|erreur|mantenimiento|manutenzione|errore|manutenção|erro|onderhoud|технические работы|ошибка
        (系[统統])?[维維][护護]|メンテナンス(のお知らせ)?|エラー
    """,
    hints=r"""
        try again|(check|be|are) back|come back (later|soon|in)|back (soon|shortly|online|up)|currently unavailable|working (on it|to)|we('re| are) (upgrading|updating|improving)|in progress
        (bald|gleich|kürze|schnell wie möglich) wieder|später (erneut|noch|wieder)|arbeiten (daran|gerade)|revien|revenons|de retour|réessay|plus tard
        volve(re)?mos|vuelv[ae]|más tarde|torn(er|i)[ae]mo|riprov|più tardi|volta(re)?mos|mais tarde|zo terug|later (opnieuw|nog)|wracamy|później|позже|скоро
        稍[后後候]|恢[复復]|しばらく|時間をおいて
    """,
    subject="status|maintenance|wartung|outage|incident|health",
)

LOGIN_WALL = Wall(
    "login_wall",
    "The site sent a sign-in page instead of the page. Sign in with `steps`, or give a current cookie or token. "
    "To watch the sign-in page itself, give its own address, or a selector.",
    statements=r"""
        (sign|log) ?in (or \w+( \w+){0,2} )?to (continue|proceed|(view|see|access|read) (this|the|your) (page|content|site|resource|account))
        (must|need to|have to) (be (logged|signed) in|(sign|log) ?in)( first$|$| to (continue|view th|see th|access|do th)| before)
        session (has )?(expired|timed out|ended)|you('ve| have) been (logged|signed) out|^(login|sign.in|authentication) (is )?required$|(page|content) is password.protected
        sitzung ist abgelaufen|melden sie sich (bitte )?an,? um (fortzufahren|diese)|müssen (angemeldet|eingeloggt) sein|^anmeldung erforderlich$
        session a expiré|(connectez-vous|vous connecter|identifiez-vous) pour (continuer|accéder)|devez être connecté|^connexion requise$
        sesión ha (caducado|expirado)|inici[ae]r? sesión para (continuar|acceder|ver esta)|sessione (è )?scaduta|accedi per continuare|devi (effettuare l'accesso|accedere) per
        sessão expirou|(faça login|inicie sessão|entre) para (continuar|acessar|aceder)|sessie is verlopen|log in om (verder|door) te gaan
        sesja wygasła|zaloguj się,? aby (kontynuować|zobaczyć tę)|logga in för att fortsätta|сессия истекла|(войдите|авторизуйтесь).{0,20}чтобы продолжить|(требуется|необходима) авторизация
        [请請]先?登[录錄入]後?后?([继繼][续續]|再|[访訪][问問]|$)|登[录錄入]已?([过過]期|超[时時]|失效)|ログインが必要です|ログインしてください|セッション.{0,8}(切れ|タイムアウト)
    """,
    titles=r"""
        (please |member |members |customer |user |account |secure )?(sign|log)[ -]?(in|on)( page| to .{1,40}| or (sign up|register))?|welcome back|single sign-on
        (bitte )?(anmelden|einloggen)|anmeldung|(se )?connecter|connexion|connectez-vous|identification|identifiez-vous|inici(ar|a|o de) sesión|acceder|acceso
        accedi|accesso|entrar|iniciar sessão|fazer login|inloggen|aanmelden|logowanie|zaloguj( się)?|logga in|log ind|logg inn|kirjaudu( sisään)?|přihlášení
        вход( в .{1,30})?|войти|авторизация|вхід|(用[户戶]|[会會][员員]|[账帳][号號])?登[录錄入]|(会員)?ログイン|サインイン
    """,
    hints=r"""
        (sign|log) ?[io]n|password|passwort|anmeld|melden sie sich|einlogg|connect(er|ez)|connexion|sesión|acced|entrar|sessão|inlog|logga in|zaloguj|войти|войдите|登[录錄入]|ログイン
    """,
    subject=r"log[-_]?[io]n|signin|\b(log |sign[-_ ]?)[io]n\b|\b(o?auth2?|authenticate|sso|anmelden|connexion|inloggen|accedi|entrar)\b|/anmeldung|sesion|sessions?/new",
)

PAGE_NOT_FOUND = Wall(
    "page_not_found",
    'The site sent a "not found" page, though with a success status. Check the url.',
    statements=r"""
        ^(error|http|fehler|erreur|errore|erro) 404$|^(error |http )?404\W*(error|(page |file )?not found)$|^((oops|sorry)\W+)?page not found$|the requested url .{0,80}was not found
        (the|this|that) page (you('re| are| were)? (looking for|requested) )?(could not|couldn't|cannot|can't) be found|page you('re| are| were) looking for (does not|doesn't) exist
        we (could not|couldn't|cannot|can't) (seem to )?find (the|that|this) page|^this page (does not|doesn't) exist$
        seite (wurde |konnte )?(leider )?nicht gefunden|page (est )?(introuvable|non trouvée)|página (no|não) encontrada|pagina (non trovata|niet gevonden)
        nie znaleziono strony|sidan (hittades inte|kunde inte hittas)|страница не найдена|сторінку не знайдено
        [页頁]面(不存在|未找到)|找不到.{0,4}([页頁]面|[网網][页頁])|ページ[がは]見つかりません(でした)?
    """,
    titles="404|not found|error|oops|sorry|fehler|erreur|errore|erro|ошибка|エラー",
    hints=r"(page|url|link) .{0,40}(exist|moved|found|broken)",
    subject=r"\b404\b|not-?found",
)

CONSENT_WALL = Wall(
    "consent_wall",
    "The site sent a consent page instead of the page. Answer it in a browser, and put the cookie that it sets in headers.",
    statements=r"""
        ^before you continue to .{1,20}$|^bevor (sie|du) zu .{1,20} weitergeh(en|st)$|^avant d'accéder à .{1,20}$|^antes de (ir a|continuar para) .{1,20}$|^prima di continuare su .{1,20}$|^voordat je (verder|door)gaat naar .{1,20}$
        (must|need to|have to|please) accept (our |the use of |all )?cookies to (continue|proceed|access|view th)|\bprivacy gate$|^cookie ?wall$
    """,
    titles="before you continue|bevor sie fortfahren|avant de continuer|antes de continuar|prima di continuare",
    hints=r"""
        cookie|^(accept|reject) all|alle (akzeptieren|ablehnen)|tout (accepter|refuser)|personali[sz]ed|^more options$
    """,
    subject="consent|cookie",
)

WALLS = (BOT_CHALLENGE, LOGIN_WALL, CONSENT_WALL, PAGE_NOT_FOUND, OUTAGE_NOTICE)

CHALLENGE_MARKUP = r"""
    _cf_chl_opt|cf-browser-verification|id=.?challenge-form|captcha-delivery\.com/|id=.?px-captcha|_Incapsula_Resource\?(CWUDNSAI|SWUDNSAI)
    window\.gokuProps|/errors/validateCaptcha|id=.?anubis_challenge|/\.well-known/sgcaptcha|id=.?sec-if-cpt|sucuri_cloudproxy_js|/\.well-known/ddos-guard/js-challenge
    class=["']?[\w -]*(g-recaptcha|h-captcha|cf-turnstile|frc-captcha|geetest_holder)["' >]
"""
"""Vendors' own challenge pages and widgets. The scripts that they add to ordinary pages are not listed."""

NEEDS_SCRIPTS = r"""
    (enable|activate|turn on|requires?|needs?|without|support) javascript|javascript (is |must be |needs to be )?(required|disabled|enabled|not (enabled|available))
    javascript.{0,40}(aktivier|activ|habilit|abilit|attiv|ativ|inschakel|ingeschakeld|erforderlich|requis|有効)
    (aktivier|benötigt|activ|nécessite|habilit|requiere|abilit|attiv|ativ|schakel|włącz|включите|[启啟]用|[开開][启啟]).{0,30}javascript
    ^(loading|please wait|redirecting|wird geladen|lädt|laden|chargement( en cours)?|cargando|caricamento( in corso)?|carregando|ładowanie|загрузка|(正在)?加[载載]中?|載入中|読み込み中)$
    ^loading (the |your )?(app|application|page|content|data|results)$|^loading your \w+$|^(loading|redirecting)\W+please wait$|^\W*sorry to interrupt$|^css error$
    enable it|(update|upgrade) your browser|supported browser
"""

WAITING = r"""
    moment|\bwait|hold on|loading|redirect|checking|javascript|cookie|augenblick|warten|geladen|weitergeleitet|instant|patient|chargement
    esper[ae]|cargando|attend|aguarde|geduld|czeka|chwil|vänta|ögonblick|подожд|загрузка|稍[候等]|お待ち|잠시
"""
"""What a page says while it loads itself again."""

CONSENT_PURPOSES = r"""
    consent|tracking|advert|\bads\b|personali[sz]|partner|einwillig|zustimm|werbung|publici|pubblicit|partenaire|toestemming|reclame|reklam|zgod|souhlas
    samty[ck]k|annons|annonc|suostum|mainon|mainos|hozzájárul|hirdet|реклам|соглас|διαφημ|同意|広告|[广廣]告|광고
"""
"""What a request for consent says cookies are for. A baker's page does not."""

SIGNING_IN = r"""
    \b(sign|log)[ -]?(in|on)\b|magic link|einlogg|(se|vous|me) connecter|connectez-vous|^connexion|inici(ar|a|e|o de) ses|^accedi\b|inloggen|logga in|logg inn|log ind
    zaloguj|kirjaudu|bejelentkez|giriş yap|войти|увійти|登[录錄入]|ログイン|サインイン|로그인
"""
"""Words that mean signing in and nothing else. "Anmelden" also means to enrol."""

NOTICE = r"""
    closed|cancel|postpon|withdrawn|moved|no longer|has ended|is over|fully booked|now open|\d\d|geschlossen|abgesagt|beendet|fermé|annul|cerrad|chius
"""
"""What a short page says when it has news of its own, beside a button to sign in."""

IDENTITY_SERVICES = r"""
    \b(okta|auth0|entra|shibboleth|openathens|sso|saml|openid|passkeys?|bankid|mitid|digid|spid|franceconnect|itsme)\b
"""
"""Those that do nothing but sign people in."""

SIGN_IN_SERVICES = rf"""
    \b(google|microsoft|apple|github|gitlab|facebook|linkedin|azure|orcid)\b|{IDENTITY_SERVICES.strip()}
"""
"""Names that are the same in every language."""

OTHER_USES_OF_SERVICES = r"""
    \b(pay|play|store|maps?|calendar|wallet|podcasts?|music|forms?|meet|teams|drive|docs|share|follow|like|star|fork|view|download)\b
"""

SMALL_TALK = r"""
    try again|check back|come back|be back|apolog|sorry|inconvenience|patience|thank you|contact (us|support|the)|few (seconds|minutes|moments)|redirected|javascript|cookies
    ray id|reference (#|id|number)|incident id|support id|ip address|cloudflare|^nginx|^apache|©|copyright|all rights reserved|home ?page
    später|verständnis|entschuldig|réessayer|plus tard|excus|compréhension|más tarde|disculp|più tardi|scusi|mais tarde|desculp|later opnieuw|później|przepraszamy|позже|извин
    稍[后後候]|抱歉|[谅諒]解|しばらく|ご迷惑|ご不便|申し訳
    password|passwort|mot de passe|contraseña|senha|wachtwoord|hasło|пароль|密[码碼]|パスワード|remember me|user ?name|^e-?mail( address)?$|have an account
"""
"""Sentences that come with any wall, and so are no sign of a real page."""

STOCK = r"""
    sold out|(in|of) stock|discontinued|no longer (available|sold|made)
    ausverkauft|nicht mehr (lieferbar|erhältlich)|épuisé|rupture de stock|agotado|esaurito|esgotado|uitverkocht|wyprzedan|в наличии
    售罄|缺[货貨]|停[产產]|売り?切れ|完売|販売終了|在庫
"""

NEWS = rf"""
    {STOCK.strip()}
    holiday|vacation|renovat|reopen|urlaub|congés|vacaciones
    operational|investigating|degraded|(partial|major) outage|uptime|^resolved|\bincidents\b
"""
"""Stock, closures and status reports: with prices, what someone watches a short page for."""

BOILERPLATE = "©|copyright|rights reserved|rechte vorbehalten|droits réservés|derechos reservados|^(skip|jump) to "
"""What even an empty shell says."""

EXPLAINING = r"^(how|why|what|understanding|wie|warum|comment|pourquoi|cómo|por qué|perché)\b|^как |\basks? (you|users|visitors)|とは$|什么是"
"""How an article speaks of walls."""

STATUS_HEADING = r"^(\pL+ ){0,3}\pL*status( page)?$|^(état|estado|stato) de|статус|状态|狀態|稼働状況|障害情報"


def search(patterns: str, text: str) -> Any:
    return compiled(patterns).search(text.encode())


@cache
def compiled(patterns: str) -> Any:
    """Compiled when first needed, so that a process that reads no HTML pays nothing."""
    options = re2.Options()
    options.never_capture = True
    return re2.compile(("(?m)" + "|".join(line.strip() for line in patterns.strip().split("\n"))).encode(), options)
