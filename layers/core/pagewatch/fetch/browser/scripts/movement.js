// Lets time pass on a page that has been read and cut off from the network, and notes whose text keeps changing.
// It answers a list that holds, for each such element as it was read, the element and then its texts as JSON.
async () => {
  const STEPS_MS = [700, 1900, 1300, 2300, 1100, 1700], FIRST_LOOK_MS = 30000, WATCH_MS = 120000, MAX_REAL_MS = 1500;
  const MINUTE_MS = 61000, HOUR_MS = 3661000, YEAR_MS = 400.5 * 86400000, FEWEST_CHANGES = 3, MAX_ELEMENTS = 200;
  const agent = window[Symbol.for("pagewatch")];

  // A place is a position among the elements that are shown, since a slide may be another element each time.
  const isShown = element => element.checkVisibility({visibilityProperty: true})
    || getComputedStyle(element).display === "contents";
  const shadows = new Map(agent.roots.slice(1).map(root => [root.host, root]));
  const shownIn = element => [...(shadows.get(element)?.children ?? []), ...element.children].filter(isShown);
  const parentOf = node => node.parentElement ?? node.parentNode?.host ?? null;
  const placeOf = element => {
    const parent = parentOf(element);
    return parent ? `${placeOf(parent)}/${shownIn(parent).indexOf(element)}` : "";
  };
  const ownText = element => [...element.childNodes].filter(node => node.nodeType === Node.TEXT_NODE)
    .map(node => node.data).join(" ").replace(/\s+/g, " ").trim();
  const walk = (element, place, visit) => {
    const text = ownText(element);
    if (text || !element.firstElementChild) visit(place, element, text);
    shownIn(element).forEach((child, index) => walk(child, `${place}/${index}`, visit));
  };

  const places = new Map(), changed = new Set();
  let touched = new Set();
  walk(document.documentElement, "", (place, element, text) => places.set(place, {element, texts: [text], changes: 0}));
  const observer = new MutationObserver(records => {
    for (const {type, target} of records) {
      touched.add(type === "childList" ? target.host ?? target : parentOf(target) ?? target);
    }
  });
  const options = {subtree: true, childList: true, characterData: true, attributeFilter: ["class", "style", "hidden"]};
  for (const root of agent.roots) observer.observe(root, options);

  const look = counts => {
    const roots = [...touched].filter(node => node instanceof Element && node.isConnected && isShown(node));
    touched = new Set();
    for (const root of roots) {
      walk(root, placeOf(root), (place, _, text) => {
        const record = places.get(place);
        if (!record || !text || record.texts.at(-1) === text) return;
        record.changes += counts(record.texts.at(-1), text);
        record.texts.push(text);
        changed.add(record);
      });
    }
    // An element that has only been pushed to another place is not moving.
    for (const record of changed) {
      const {element, texts} = record;
      record.hasGone ||= !element.isConnected || !isShown(element) || ownText(element) !== texts[0];
    }
  };

  let realMs = 0;
  const pass = async (span, jump, counts) => {
    const started = new Event("").timeStamp;
    await agent.pass(span, jump);
    look(counts);
    realMs += new Event("").timeStamp - started;
  };
  for (let step = 0, passed = 0; passed < (changed.size ? WATCH_MS : FIRST_LOOK_MS) && realMs < MAX_REAL_MS; step++) {
    passed += STEPS_MS[step % STEPS_MS.length];
    await pass(STEPS_MS[step % STEPS_MS.length], 0, () => 1);
  }
  if (agent.clock().wasRead) {
    // What changes by the hour may be a timetable, so there only figures count.
    const words = text => text.replace(/\d+|\b[ap]\.?m\b/gi, ""), inFigures = (a, b) => Number(words(a) === words(b));
    for (let n = 0; n < FEWEST_CHANGES; n++) await pass(0, MINUTE_MS, () => 1);
    for (let n = 0; n < FEWEST_CHANGES; n++) await pass(0, HOUR_MS, inFigures);
    await pass(0, YEAR_MS, () => 0);  // This shows which words of a clock are its date, and its AM or PM.
  }
  observer.disconnect();
  const moving = [...changed].filter(record => record.hasGone && record.changes >= FEWEST_CHANGES);
  return moving.slice(0, MAX_ELEMENTS).flatMap(({element, texts}) => [element, JSON.stringify(texts)]);
}
