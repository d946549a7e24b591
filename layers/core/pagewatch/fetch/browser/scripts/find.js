// Finds the element that a step acts on. `purpose` is "wait", "type" or "use".
(selector, text, purpose) => {
  const elements = function* (root, css) {
    yield* root.querySelectorAll(css);
    for (const host of root.querySelectorAll("*")) if (host.shadowRoot) yield* elements(host.shadowRoot, css);
  };
  const byXPath = () => {
    const result = document.evaluate(selector, document, null, XPathResult.ORDERED_NODE_SNAPSHOT_TYPE);
    const nodes = Array.from({length: result.snapshotLength}, (_, index) => result.snapshotItem(index));
    return nodes.filter(node => node instanceof Element);
  };
  // Sites often hide a list or a checkbox, and draw their own in its place.
  const isStyledOver = element => element.matches("select, [type=checkbox], [type=radio]");
  const isVisible = element => element.checkVisibility({visibilityProperty: true});
  const waits = purpose === "wait";
  const matches = /^[/(]/.test(selector) ? byXPath() : [...elements(document, selector)];
  const all = matches.filter(element => waits || !element.disabled);
  const found = [...all.filter(isVisible), ...all.filter(element => !waits && isStyledOver(element))];

  // A box is known by its label and, where it has none, by whatever else tells a visitor what it is for.
  const fold = words => words.replace(/\s+/g, " ").trim().toLowerCase();
  const bare = words => fold(words).replace(/[\s:*：]+$/, "");
  const BOXES = "input:not([type=submit], [type=button], [type=reset], [type=image], [type=hidden]), textarea, select";
  const labelWords = (label, box) => label.innerText.replace(box.innerText, "");
  const wordsBefore = box => {
    for (let node = box; node.parentElement && node.parentElement.querySelectorAll(BOXES).length === 1;) {
      const words = labelWords(node = node.parentElement, box);
      if (words.trim()) return words.length < 60 ? words : "";
    }
    let before = box.previousSibling;
    while (before && !before.textContent.trim() && !before.matches?.(BOXES)) before = before.previousSibling;
    return before && before.textContent.length < 60 ? before.textContent : "";
  };
  const namesOf = element => {
    const pointedAt = (element.getAttribute("aria-labelledby") ?? "").split(" ");
    const given = [element.ariaLabel, ...pointedAt.map(id => element.getRootNode().getElementById(id)?.textContent)];
    if (!element.matches(BOXES) && purpose !== "type") {
      const pictured = element.getAttribute("alt") ?? element.querySelector("img[alt]")?.alt;
      const shown = element.innerText?.trim() || element.getAttribute("value");
      return shown ? [shown] : [...given, pictured, element.getAttribute("title")];
    }
    const labels = [...element.labels ?? []].map(label => labelWords(label, element));
    const shown = purpose === "type" ? "" : element.innerText || element.value;
    return [...labels, ...given, element.placeholder, element.title, labels.length ? "" : wordsBefore(element), shown];
  };
  const says = (element, test) => namesOf(element).some(name => name && test(name));

  let named = found;
  if (text) {
    const usable = found.filter(element => purpose !== "type" || element.matches(":read-write"));
    const showing = usable.filter(element => says(element, name => fold(name).includes(fold(text))));
    named = showing.filter((element, index) => !element.contains(showing[index + 1] ?? null));
  }
  const isExact = element => Boolean(text) && says(element, name => bare(name) === bare(text));

  // A site's menu often has a link with the same words as the button of its form, and a newsletter asks for an
  // e-mail address too. Whoever has begun to fill in a form means that form.
  const last = window[Symbol.for("typed")];
  const typed = !waits && last?.isConnected && isVisible(last) ? last : null;
  const formOf = element => element.form ?? element.closest("form");
  const isSubmit = element => ["submit", "image"].includes(element.type) && Boolean(element.form);
  const nearness = element => {
    let depth = 0, around = typed;
    while (around && !around.contains(element)) around = around.parentElement;
    for (; around; around = around.parentElement) depth++;
    return depth;
  };
  const preferences = [
    element => Boolean(typed && formOf(typed)) && formOf(element) === formOf(typed) && (Boolean(text) || isSubmit(element)),
    isExact,
    element => Boolean(typed) && isSubmit(element) && element.form === formOf(typed),
    element => typed && text ? nearness(element) : 0,
    element => purpose === "type" && Boolean(text && formOf(element)?.querySelector("[type=password]")),
  ];
  for (const merit of named.length > 1 ? preferences : []) {
    const merits = named.map(element => Number(merit(element))), best = merits.reduce((a, b) => Math.max(a, b));
    named = named.filter((_, index) => merits[index] === best);
  }
  return named[0] ?? null;
}
