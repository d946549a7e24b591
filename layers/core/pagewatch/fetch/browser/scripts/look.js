// Makes a document ready to have its look captured. It runs in a world of its own, which the page cannot alter.
() => {
  const BELOW_THE_FOLD = 0.6, SMALLEST_PANE = 0.4, LONG_AFTER_SECONDS = 3600;
  const all = function* (root) {
    for (const element of root.querySelectorAll("*")) {
      yield element;
      if (element.shadowRoot) yield* all(element.shadowRoot);
    }
  };
  const force = (element, styles) => {
    for (const [name, value] of Object.entries(styles)) element.style?.setProperty(name, value, "important");
  };
  const pen = new OffscreenCanvas(1, 1).getContext("2d", {willReadFrequently: true});
  const page = () => document.scrollingElement ?? document.documentElement;

  // An animation that ends is shown at its end. One that never does, or that scrolling drives, is as if there were none.
  const stopAnimations = roots => {
    for (const animation of roots.flatMap(root => root.getAnimations())) {
      if (animation.timeline instanceof DocumentTimeline) {
        try { animation.finish(); } catch { animation.cancel(); }
        continue;
      }
      animation.cancel();
      const {target, pseudoElement} = animation.effect ?? {};
      if (target && !pseudoElement && getComputedStyle(target).opacity === "0") force(target, {opacity: "1"});
    }
  };

  // What fades in as it is scrolled to may fade out again as it is left.
  const reveal = element => {
    if (element.checkVisibility({opacityProperty: true}) || !element.checkVisibility()) return;
    const {opacity, position, transitionDuration, transitionProperty} = getComputedStyle(element);
    const fades = parseFloat(transitionDuration) > 0 && /opacity|all/.test(transitionProperty);
    const isBelow = element.getBoundingClientRect().top > BELOW_THE_FOLD * innerHeight;
    if (opacity === "0" && fades && isBelow && /static|relative/.test(position)) {
      force(element, {transition: "none", opacity: "1", transform: "none"});
    }
  };

  let edits = 0;
  new MutationObserver(() => edits++).observe(document, {subtree: true, attributes: true});

  window[Symbol.for("look")] = {
    isLoading: () => document.fonts.status === "loading",

    // How much higher the window must be to show all of a page that scrolls in a pane of its own.
    paneExcess() {
      if (page().scrollHeight > innerHeight + 50) return 0;
      const excess = box => box.scrollHeight - box.clientHeight;
      const isPane = box => box.clientWidth * box.clientHeight > SMALLEST_PANE * innerWidth * innerHeight
        && excess(box) > 0 && /auto|scroll/.test(getComputedStyle(box).overflowY);
      return Math.max(0, ...[...document.querySelectorAll("*")].filter(isPane).map(excess));
    },

    // Answers the addresses of the pictures that the browser could not show.
    still() {
      const elements = [...all(document)];
      const roots = [document, ...elements.map(element => element.shadowRoot).filter(Boolean)];
      if (window === top) page().scrollTo({top: 0, left: 0, behavior: "instant"});
      stopAnimations(roots);
      for (const element of elements) {
        reveal(element);
        if (element.matches("video, marquee")) force(element, {opacity: "0", transition: "none"});
        if (element instanceof SVGAnimationElement && element.getAttribute("repeatCount") === "indefinite") element.remove();
        if (element instanceof SVGSVGElement) element.setCurrentTime(LONG_AFTER_SECONDS);
        if (element.matches(":focus")) force(element, {"caret-color": "transparent"});
      }
      // No other animation may start, as one would when the screenshot resizes the window.
      const sheet = new CSSStyleSheet();
      sheet.replaceSync(`*, ::before, ::after {
        transition-duration: 0s !important; transition-delay: 0s !important;
        animation-duration: 0s !important; animation-delay: 0s !important}`);
      for (const root of roots) root.adoptedStyleSheets.push(sheet);
      stopAnimations(roots);
      const isBroken = element => element.localName === "img" && element.complete && !element.naturalWidth;
      return elements.filter(isBroken).map(picture => picture.currentSrc || picture.src).filter(Boolean);
    },

    // It stays the same once scripts have finished drawing and fading. A foreign picture hides its canvas.
    async activity() {
      await new Promise(resolve => requestAnimationFrame(resolve));
      const small = new OffscreenCanvas(48, 48), hashes = [edits];
      for (const canvas of [...document.querySelectorAll("canvas")].slice(0, 20)) {
        try {
          small.width = 48;
          const own = small.getContext("2d", {willReadFrequently: true});
          own.imageSmoothingQuality = "high";
          own.drawImage(canvas, 0, 0, 48, 48);
          hashes.push(own.getImageData(0, 0, 48, 48).data.reduce((hash, byte) => hash * 31 + byte | 0, 0));
        } catch { /* It is empty, or may not be read. */ }
      }
      return hashes.join();
    },

    measure: (colours, fonts) => ({
      colours: colours.map(colour => {
        pen.clearRect(0, 0, 1, 1);
        pen.fillStyle = colour;
        pen.fillRect(0, 0, 1, 1);
        return [...pen.getImageData(0, 0, 1, 1).data];
      }),
      fonts: fonts.map(font => {
        pen.font = "10px serif";
        pen.font = font;
        return ["Hamburg", "fill", "Qy 147"].map(text => pen.measureText(text)).flatMap(size =>
          [size.width, size.actualBoundingBoxAscent, size.actualBoundingBoxDescent].map(Math.round));
      }),
    }),
  };
}
