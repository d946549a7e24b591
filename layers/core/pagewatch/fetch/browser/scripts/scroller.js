// Scrolls through a document and then through its scrolling boxes, a screen at a time. It keeps the rows of a virtual
// list, which exist only while they are on the screen. It runs in a world of its own, which the page cannot alter.
(maxGrowths, maxStops) => {
  const OVERLAP = 0.1, MAX_BOXES = 5, SMALLEST_LIST = 80, MAX_ROWS = 20000;
  const page = document.scrollingElement ?? document.documentElement;
  const inert = document.implementation.createHTMLDocument("");
  const childrenOf = element => [...(element.shadowRoot?.children ?? []), ...element.children];
  const all = function* (root) {
    for (const element of root.querySelectorAll("*")) {
      yield element;
      if (element.shadowRoot) yield* all(element.shadowRoot);
    }
  };
  const scrolls = box => box.clientHeight >= SMALLEST_LIST && box.scrollHeight > box.clientHeight + 20
    && box !== page && !box.matches("textarea, select, pre") && /auto|scroll/.test(getComputedStyle(box).overflowY);
  const area = box => box.clientWidth * box.clientHeight;
  const screenOf = box => box === page ? {top: 0, bottom: innerHeight} : box.getBoundingClientRect();

  // The page learns of a scroll when it is next drawn, and has answered by the frame after. A frame that is off the
  // screen may not be drawn at all.
  const drawn = () => new Promise(resolve => {
    requestAnimationFrame(() => requestAnimationFrame(resolve));
    if (window !== top) setTimeout(resolve, 200);
  });
  const scrollTo = (box, top) => {
    box.scrollTo({top, behavior: "instant"});
    return drawn();
  };

  const lists = new Map(), listAt = new Map();
  let rowCount = 0;
  const rowOf = (element, box, rect = element.getBoundingClientRect()) => ({
    element, x: Math.round(rect.left), y: Math.round(rect.top - screenOf(box).top + box.scrollTop), height: rect.height,
    text: element.textContent.trim(),
  });
  const isAt = (row, other, within) => Math.abs(row.x - other.x) < 3 && Math.abs(row.y - other.y) < within;

  const keep = (container, path, box, rows) => {
    // A list may be drawn anew, container and all.
    const earlier = listAt.get(path)?.container.isConnected === false ? listAt.get(path) : null;
    const list = lists.get(container) ?? earlier ?? {rows: new Set(), last: []};
    if (list.box && list.box !== box) list.rows.clear(), list.last = [];
    lists.delete(list.container);
    lists.set(container, Object.assign(list, {container, box, path: path.split("/").slice(1)}));
    listAt.set(path, list);
    list.last = rows.map(row => {
      const isSame = old => old.text === row.text && (old.element === row.element || isAt(row, old, row.height / 2));
      const same = list.last.find(isSame);
      if (same) return same;
      list.rows.delete(list.last.find(old => isAt(row, old, 3)));
      if (rowCount++ < MAX_ROWS) list.rows.add(Object.assign(row, {copy: inert.importNode(row.element, true)}));
      return row;
    });
  };
  const noteRows = (container, path, box, screen = screenOf(box)) => {
    const rows = [];
    childrenOf(container).forEach((child, index) => {
      const rect = child.getBoundingClientRect(), isOnScreen = rect.bottom > screen.top && rect.top < screen.bottom;
      const overflows = rect.top < screen.bottom && rect.top + child.scrollHeight > screen.top;
      const hasNoBox = !rect.height && child.childElementCount && !child.matches("head, svg");
      if (!(isOnScreen || overflows || hasNoBox)) return;
      const {position, display, visibility} = getComputedStyle(child);
      if (/fixed|sticky/.test(position) || display === "none" || visibility !== "visible") return;
      if (isOnScreen && rect.height && rect.height < 1.5 * innerHeight) rows.push(rowOf(child, box, rect));
      const isLarge = hasNoBox || Math.max(rect.height, child.scrollHeight) >= SMALLEST_LIST;
      if (isLarge && !scrolls(child)) noteRows(child, `${path}/${index}`, box, screen);
    });
    if (rows.some(row => row.text)) keep(container, path, box, rows.filter(row => row.text));
  };

  // Each `yield` lets the page load what has come into view.
  async function* through(box, name) {
    const start = box.scrollTop;
    if (box.scrollHeight <= box.clientHeight) return;
    if (start) yield scrollTo(box, 0);
    for (let growths = 0, stops = 0; box.isConnected; stops++) {
      noteRows(box === page ? document.documentElement : box, name, box);
      if (growths >= maxGrowths || stops >= maxStops) break;
      const {scrollTop: from, scrollHeight: height, clientHeight: screen} = box;
      if (from + screen >= height - 1) break;
      // The last stop is the end, however long the page is.
      yield scrollTo(box, stops === maxStops - 1 ? height : from + Math.floor(screen * (1 - OVERLAP)));
      const left = height - box.scrollTop - screen, grown = box.scrollHeight - height;
      // A list that corrects its estimate of the rows' heights grows too, but by less than it is scrolled.
      if (left < 3 * screen && grown > (left < 2 ? 0 : screen * (1 - OVERLAP))) growths++;
      if (box.scrollTop === from) break;
    }
    yield scrollTo(box, start);
  }

  async function* stops() {
    yield* through(page, "page");
    const start = page.scrollTop, boxes = [...all(document)].filter(scrolls).sort((a, b) => area(b) - area(a));
    for (const [index, box] of boxes.slice(0, MAX_BOXES).entries()) {
      const before = page.scrollTop;
      box.scrollIntoView({block: "nearest", behavior: "instant"});
      if (page.scrollTop !== before) yield drawn();
      yield* through(box, `box ${index}`);
    }
    if (page.scrollTop !== start) yield scrollTo(page, start);
  }

  const restore = ({container, box, rows}) => {
    const kept = [...rows].filter(row => !row.element.isConnected || row.element.textContent.trim() !== row.text);
    if (!kept.length) return false;
    const present = childrenOf(container).map(child => rowOf(child, box)).filter(row => row.text && row.height);
    const covers = (other, {x, y, height}) => Math.abs(other.x - x) < 3 && Math.abs(other.y + other.height / 2 - y
      - height / 2) < Math.max(height, other.height) / 2;
    const gone = kept.filter(row => !present.some(other => covers(other, row)));
    const text = box.textContent;
    if (!gone.some(row => !text.includes(row.text))) return false;
    // Lists park the rows that they do not need above the page.
    for (const row of present) if (row.y < -innerHeight) row.element.remove();
    const ordered = [...present.filter(row => row.element.isConnected), ...gone].sort((a, b) => a.y - b.y || a.x - b.x);
    let previous = null;
    for (const row of ordered) {
      const node = row.copy ?? row.element;
      if (!previous) row.copy && container.prepend(node);
      else if (row.copy || previous.compareDocumentPosition(node) & Node.DOCUMENT_POSITION_PRECEDING) previous.after(node);
      previous = node;
    }
    return true;
  };

  const remaining = stops();
  window[Symbol.for("scroller")] = {
    next: async () => !(await remaining.next()).done,
    drawn,
    restoreRows() {
      const restored = [];
      for (const list of [...lists.values()].sort((a, b) => a.path.length - b.path.length)) {
        const root = list.box === page ? document.documentElement : list.box;
        if (!list.container.isConnected) list.container = list.path.reduce((at, step) => at && childrenOf(at)[step], root);
        if (!list.container) continue;
        const isDone = restored.some(outer => outer.box === list.box && outer.container.contains(list.container));
        if (!isDone && restore(list)) restored.push(list);
      }
      lists.clear();
    },
  };
}
