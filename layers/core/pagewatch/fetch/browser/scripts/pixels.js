// Reduces a screenshot part by part, here because the browser can decode it and Python would need a large library.
// A pixel belongs to the last region that was painted over it, so a picture is not charged with the text on top of it.
(width, height) => {
  const MOST_SAMPLES = 4000, INK_DISTANCE = 48, STRONGEST_SHARE = 0.015, CLEAR_SHARE = 0.7;
  const canvas = new OffscreenCanvas(width, height), pen = canvas.getContext("2d", {willReadFrequently: true});
  let pixels, owners;

  const inside = ([x, y, w, h]) => [Math.max(x, 0), Math.max(y, 0), Math.min(x + w, width), Math.min(y + h, height)];
  const each = (rects, step, visit) => {
    for (const [left, top, right, bottom] of rects.map(inside)) {
      for (let y = top; y < bottom; y += step) {
        for (let at = y * width + left, end = y * width + right; at < end; at += step) visit(at);
      }
    }
  };
  const gap = (at, [red, green, blue]) => Math.max(
    Math.abs(pixels[4 * at] - red), Math.abs(pixels[4 * at + 1] - green), Math.abs(pixels[4 * at + 2] - blue));
  const counts = new Uint32Array(3 * 256);
  const median = (rects, isCounted) => {
    const area = rects.reduce((sum, [, , w, h]) => sum + w * h, 0);
    let total = 0;
    counts.fill(0);
    each(rects, Math.ceil(Math.sqrt(area / MOST_SAMPLES)) || 1, at => {
      if (!isCounted(at)) return;
      total++;
      for (let channel = 0; channel < 3; channel++) counts[256 * channel + pixels[4 * at + channel]]++;
    });
    if (!total) return null;
    return [0, 256, 512].map(start => {
      let value = 0;
      for (let passed = counts[start]; 2 * passed < total; passed += counts[start + value]) value++;
      return value;
    });
  };

  const gaps = new Uint32Array(256);
  const text = ({rects, colour}, id, regions) => {
    const paper = median(rects, () => true);
    if (!paper) return {};
    let total = 0, inked = 0, strongest = 0, most = -1;
    gaps.fill(0);
    each(rects, 1, at => {
      const distance = gap(at, paper);
      total++;
      gaps[distance]++;
      if (gap(at, colour) < INK_DISTANCE) inked++;
      if (distance > most) [most, strongest] = [distance, at];
    });
    let contrast = 255;
    for (let passed = gaps[255]; contrast && passed < Math.min(STRONGEST_SHARE * total, 12); ) passed += gaps[--contrast];
    // Lines that are set close together touch at their edges, so only their middles count.
    const middles = rects.map(([x, y, w, h]) => [x + 3, y + Math.ceil(h * 0.35), w - 6, Math.floor(h * 0.35)]);
    const over = new Map();
    let samples = 0, byText = 0, byAreas = 0;
    each(middles, 2, at => {
      const owner = owners[at];
      samples++;
      if (owner <= id) return;
      if (regions[owner - 1].mode === "text") byText++;
      else {
        byAreas++;
        over.set(owner, (over.get(owner) ?? 0) + 1);
      }
    });
    const isCovered = byAreas > 0.25 * samples && byAreas + byText > 0.4 * samples;
    return {
      contrast,
      ink: Math.round(1000 * inked / total),
      seen: [...pixels.subarray(4 * strongest, 4 * strongest + 3)],
      under: isCovered ? [...over].reduce((a, b) => b[1] > a[1] ? b : a)[0] - 1 : null,
      is_overlapped: !isCovered && byText >= 12 && byText > 0.1 * samples,
    };
  };

  const grid = ({rects: [shown], whole: [x, y, w, h], columns, rows}, id) => {
    const sums = new Uint32Array(4 * columns * rows), cells = new Uint8Array(4 * columns * rows);
    const [left, top, right, bottom] = inside(shown);
    const cellOf = Uint32Array.from({length: Math.max(right - left, 0)}, (_, n) => (left + n - x) * columns / w);
    for (let row = top; row < bottom; row++) {
      const first = Math.floor((row - y) * rows / h) * columns;
      for (let n = 0, at = row * width + left; n < cellOf.length; n++, at++) {
        if (owners[at] > id) continue;
        const cell = 4 * (first + cellOf[n]);
        sums[cell] += pixels[4 * at];
        sums[cell + 1] += pixels[4 * at + 1];
        sums[cell + 2] += pixels[4 * at + 2];
        sums[cell + 3]++;
      }
    }
    const least = Math.max(1, CLEAR_SHARE * Math.floor(w / columns) * Math.floor(h / rows));
    let clear = 0;
    for (let cell = 0; cell < sums.length; cell += 4) {
      if (sums[cell + 3] < least) continue;
      clear++;
      for (let channel = 0; channel < 3; channel++) cells[cell + channel] = Math.round(sums[cell + channel] / sums[cell + 3]);
      cells[cell + 3] = 1;
    }
    const rim = [[x, y - 1, w, 1], [x, y + h, w, 1], [x - 1, y, 1, h], [x + w, y, 1, h]];
    return clear ? {cells: encoded(cells), rim: median(rim, () => true)} : {};
  };

  const encoded = bytes => bytes.toBase64?.() ?? btoa(Array.from(bytes, byte => String.fromCharCode(byte)).join(""));
  const decoded = text => Uint8Array.fromBase64?.(text) ?? Uint8Array.from(atob(text), letter => letter.charCodeAt(0));

  window[Symbol.for("pixels")] = {
    async add(png, top) {
      const strip = await createImageBitmap(new Blob([decoded(png)]), {colorSpaceConversion: "none"});
      pen.drawImage(strip, 0, top);
      strip.close();
    },

    // The regions come in the order in which they are painted.
    reduce(regions) {
      pixels = pen.getImageData(0, 0, width, height).data;
      owners = new Uint16Array(width * height);
      regions.forEach(({rects, hides, mode}, index) => {
        const margin = mode === "text" ? 2 : 0;
        for (const [x, y, w, h] of hides ? rects : []) {
          const [left, top, right, bottom] = inside([x - margin, y - margin / 2, w + 2 * margin, h + margin]);
          for (let row = top; row < bottom && left < right; row++) owners.fill(index + 1, row * width + left, row * width + right);
        }
      });
      const results = regions.map((region, index) => {
        const id = index + 1;
        if (region.mode === "text") return text(region, id, regions);
        if (region.mode === "grid") return grid(region, id);
        return region.mode === "fill" ? {seen: median(region.rects, at => owners[at] <= id)} : {};
      });
      pixels = owners = null;
      return JSON.stringify(results);
    },

    // A picture's own file as a square grid, or nothing if the browser cannot decode it here.
    async reduceFile(file, side) {
      const options = {resizeWidth: side, resizeHeight: side, resizeQuality: "high"};
      const small = await createImageBitmap(new Blob([decoded(file)]), options).catch(() => null);
      if (!small) return "";
      const own = new OffscreenCanvas(side, side).getContext("2d", {willReadFrequently: true});
      own.fillStyle = "gray";
      own.fillRect(0, 0, side, side);
      own.drawImage(small, 0, 0);
      return encoded(new Uint8Array(own.getImageData(0, 0, side, side).data.buffer));
    },

    // Smaller and smaller, until it fits.
    async jpeg(quality, maxBytes) {
      let blob = await canvas.convertToBlob({type: "image/jpeg", quality});
      for (let scale = 1; blob.size > maxBytes; ) {
        scale *= Math.min(0.9, Math.sqrt(maxBytes / blob.size));
        const small = new OffscreenCanvas(Math.ceil(width * scale), Math.ceil(height * scale));
        small.getContext("2d").drawImage(canvas, 0, 0, small.width, small.height);
        blob = await small.convertToBlob({type: "image/jpeg", quality});
      }
      canvas.width = canvas.height = 0;
      return encoded(new Uint8Array(await blob.arrayBuffer()));
    },
  };
}
