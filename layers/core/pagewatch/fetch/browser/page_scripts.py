"""The JavaScript that runs in a rendered page. The longer scripts are files in scripts/."""

from importlib.resources import files


def script(name: str) -> str:
    return files(__package__).joinpath("scripts", f"{name}.js").read_text(encoding="utf-8")


AGENT = script("agent")
ASK_AGENT = "(name, ...given) => window[Symbol.for('pagewatch')][name](...given)"

MOVEMENT = script("movement")

SCROLLER = script("scroller")
ASK_SCROLLER = "name => window[Symbol.for('scroller')]?.[name]()"

FIND = script("find")

VIEW = """
() => {
  const shown = css => [...document.querySelectorAll(css)].filter(one => one.checkVisibility());
  const alerts = shown("[role=alert], [aria-live=assertive]").map(one => one.innerText).join("\\n");
  const passwords = shown("input[type=password]:not([autocomplete=new-password])").map(box => box.name);
  return [document.body?.innerText ?? "", alerts, ...passwords]
    .map(text => text.slice(0, 100000).replaceAll("\\0", "")).join("\\0");
}
"""
"""Returns the page's text, its alerts and the name of each box for a password, with NUL between them."""

BRING_INTO_VIEW = """
function () {
  this.scrollIntoView({block: "center", inline: "center", behavior: "instant"});
  const box = this.getBoundingClientRect();
  return this.contains(this.getRootNode().elementFromPoint(box.x + box.width / 2, box.y + box.height / 2));
}
"""
"""Returns whether the mouse can reach the element, which a banner may cover."""

CLICK = "function () { this.click(); }"

ORIGIN = "function () { return window.origin; }"

DESCRIBE_FIELD = """
function (value) {
  const names = `${this.type} ${this.name} ${this.id} ${this.autocomplete} ${this.role} ${this.ariaLabel}`;
  const isSearch = /search|query|filter|keyword|(^| )[qs]( |$)/i.test(names) || this.closest("search, [role=search]");
  const isPrivate = /pass|pwd|secret|token|otp|one-time|user|login|mail|account|card|cc-|key(?!word)|(^|[^a-z])pin/i;
  const signsIn = this.matches("[type=password]") || (!isSearch && this.form?.querySelector("[type=password]"));
  return {
    name: this.name ?? "",
    purpose: signsIn ? "credential" : isSearch ? "search" : isPrivate.test(names) ? "credential" : "other",
    wasShown: document.body.innerText.toLowerCase().split(/[^\\p{L}\\p{N}]+/u).includes(value.toLowerCase()),
  };
}
"""

FILL = """
function (value) {
  if (!this.matches(":read-write") || this.matches("[type=file]")) return false;
  this.style.setProperty("-webkit-text-security", "disc");  // This keeps the value out of the screenshot.
  this.focus();
  if (this.getRootNode().activeElement !== this) return false;
  window[Symbol.for("typed")] = this;
  if (this.matches("[type=date], [type=time], [type=month], [type=week], [type=datetime-local]")) {
    this.value = value;
    for (const name of ["input", "change"]) this.dispatchEvent(new Event(name, {bubbles: true, composed: true}));
    return true;
  }
  if (this.select) this.select(); else getSelection().selectAllChildren(this);
  // Typing from here, and not with the keyboard, means that the value cannot follow the focus to another frame.
  document.execCommand(value ? "insertText" : "delete", false, value);
  return true;
}
"""

CHOOSE = """
function (wanted) {
  const options = [...(this.options ?? [])], fold = words => words.replace(/\\s+/g, " ").trim().toLowerCase();
  const option = options.find(each => fold(each.label) === fold(wanted)) ?? options.find(each => each.value === wanted);
  if (!option) return false;
  option.selected = true;
  for (const name of ["input", "change"]) this.dispatchEvent(new Event(name, {bubbles: true, composed: true}));
  return true;
}
"""

PREPARE_TO_READ = """
() => {
  // Sites use content-visibility to put off laying out what is off the screen, which would then seem to be hidden.
  const sheet = window[Symbol.for("sheet")] ??= new CSSStyleSheet();
  if (!document.adoptedStyleSheets.includes(sheet)) {
    sheet.replaceSync("* { content-visibility: visible !important }");
    document.adoptedStyleSheets.push(sheet);
  }
  return document.getElementsByTagName("*").length;
}
"""
"""Returns the number of elements."""
