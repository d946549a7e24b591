// Finds the parts of a page that its scripts move, show in turn or recolour by themselves. It is called when the look is
// captured, and gives a function for later, when the page has been read. That lets time pass, which spoils the page, and
// answers a flat list: for each such element, the element as it was captured and the ways in which it changes.
() => {
  const STEPS_MS = [300, 700, 1900, 1300, 2300, 1100, 1700, 2900], FIRST_LOOK_MS = 22000, WATCH_MS = 45000;
  const MAX_REAL_MS = 1200, MAX_WATCHED = 1500, MAX_ANSWERS = 400;
  const agent = window[Symbol.for("pagewatch")];
  const shadows = new Map(agent.roots.slice(1).map(root => [root.host, root]));
  const childrenOf = element => [...(shadows.get(element)?.children ?? []), ...element.children];
  const parentOf = node => node.parentElement ?? node.parentNode?.host ?? null;

  // A place is a position in the tree, since a script may draw the same thing with new elements.
  const walk = (element, place, visit) => {
    if (visit(element, place) === false) return;
    childrenOf(element).forEach((child, index) => { walk(child, `${place}/${index}`, visit); });
  };
  const placeOf = element => {
    const parent = parentOf(element);
    return parent ? `${placeOf(parent)}/${childrenOf(parent).indexOf(element)}` : "";
  };
  const captured = new Map();
  walk(document.documentElement, "", (element, place) => { captured.set(place, element); });

  const drawing = canvas => {
    try {
      const pen = new OffscreenCanvas(32, 32).getContext("2d", {willReadFrequently: true});
      pen.imageSmoothingQuality = "high";
      pen.drawImage(canvas, 0, 0, 32, 32);
      return pen.getImageData(0, 0, 32, 32).data.reduce((hash, byte) => hash * 31 + byte | 0, 0);
    } catch { return 0; }
  };
  const signsOf = element => {
    const style = getComputedStyle(element), own = element.style ?? {};
    const drawn = element instanceof SVGElement ? [...element.attributes].map(each => each.value) : [];
    return {
      moves: [style.transform, style.translate, style.rotate, style.scale, style.display, style.visibility, style.opacity,
        style.zIndex, style.backgroundImage, style.backgroundPosition, style.clipPath, own.inset, own.left, own.top,
        own.right, own.bottom, own.marginLeft, own.marginTop, own.width, own.height, element.getAttribute("src"),
        element.localName === "canvas" && drawing(element), drawn].join(),
      flickers: [style.color, style.backgroundColor, style.borderColor, style.fill].join(),
      swaps: [style.backgroundImage, element.getAttribute("src")].join(),
    };
  };

  return async () => {
    const places = new Map(), turns = new Map();
    let touched = new Set(), realMs = 0;
    const observer = new MutationObserver(records => {
      for (const {type, target} of records) touched.add(type === "childList" ? target.host ?? target : parentOf(target) ?? target);
    });
    for (const root of agent.roots) observer.observe(root, {subtree: true, childList: true, attributes: true});
    const canvases = [...captured.values()].filter(element => element.localName === "canvas").slice(0, 20);

    const look = step => {
      for (const animation of agent.roots.flatMap(root => root.getAnimations())) {
        try { animation.finish(); } catch { animation.cancel(); }
      }
      const roots = [...touched, ...canvases].filter(node => node instanceof Element && node.isConnected);
      const looked = new Set();
      touched = new Set();
      // The smallest come first, so that a script which touches the whole page does not use up the allowance.
      for (const root of roots.sort((a, b) => a.getElementsByTagName("*").length - b.getElementsByTagName("*").length)) {
        walk(root, placeOf(root), (element, place) => {
          if (looked.has(place) || looked.size >= MAX_WATCHED) return false;
          looked.add(place);
          const signs = signsOf(element), known = places.get(place) ?? {signs, changed: new Set(), times: 0};
          const changed = Object.keys(signs).filter(name => signs[name] !== known.signs[name]);
          places.set(place, Object.assign(known, {signs, times: known.times + Boolean(changed.length)}));
          for (const name of changed) known.changed.add(name);
          const parent = place.slice(0, place.lastIndexOf("/"));
          if (changed.length) turns.set(parent, (turns.get(parent) ?? new Set()).add(step));
          return true;
        });
      }
    };
    for (let step = 0, passed = 0; passed < (places.size ? WATCH_MS : FIRST_LOOK_MS) && realMs < MAX_REAL_MS; step++) {
      const started = new Event("").timeStamp, span = STEPS_MS[step % STEPS_MS.length];
      await agent.pass(span, 0);
      look(step);
      passed += span;
      realMs += new Event("").timeStamp - started;
    }
    observer.disconnect();

    const found = new Map(), changedIn = new Map();
    const note = (element, names) => element && found.set(element, new Set([...(found.get(element) ?? []), ...names]));
    for (const [place, {changed}] of places) {
      const parent = place.slice(0, place.lastIndexOf("/"));
      if (!changed.size || turns.get(parent).size < 2) continue;
      note(captured.get(place), changed);
      changedIn.set(parent, [...(changedIn.get(parent) ?? []), place]);
    }
    // Slides and their markers take turns, and the turn of some has not come.
    for (const [parent, changed] of changedIn) {
      const tags = new Set(changed.map(place => captured.get(place)?.localName));
      const siblings = [];
      for (let index = 0; captured.has(`${parent}/${index}`); index++) siblings.push(captured.get(`${parent}/${index}`));
      const alike = siblings.filter(element => tags.has(element.localName));
      const sizes = new Set(alike.map(element => `${element.offsetWidth} ${element.offsetHeight}`).filter(size => size !== "0 0"));
      if (changed.length < 3 || tags.size > 1 || sizes.size > 2 || !parent.includes("/", 1)) continue;
      for (const element of alike) note(element, places.get(changed[0]).changed);
    }
    return [...found].slice(0, MAX_ANSWERS).flatMap(([element, names]) => [element, [...names].join()]);
  };
}
