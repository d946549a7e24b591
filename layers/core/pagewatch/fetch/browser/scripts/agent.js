// Runs in each document before the page's own scripts. It notes what the page waits for, and runs its timers early.
// The page's clock is `shift` milliseconds ahead, which is 0 unless the render is there to test the clock.
(shift) => {
  const QUIET_MS = 250, SOON_MS = 3000, SLICE_MS = 900, GRACE_MS = 1500, POLL_MS = 500, POINTER_EVERY_MS = 2000;
  const MAX_REQUESTS_OF_A_TIMER = 3, MAX_RUNS = 20000, MAX_MOMENTS = 200, DAY_MS = 86400000;
  const RealDate = Date, realNow = performance.now.bind(performance), {apply, construct} = Reflect;
  const listen = EventTarget.prototype.addEventListener, native = {};
  const wrap = (owner, name, call) => {
    if (owner?.[name]) owner[name] = new Proxy(owner[name], {apply: call});
  };
  const after = (owner, name, note) => wrap(owner, name, (method, self, given) => {
    const result = apply(method, self, given);
    note(self, given, result);
    return result;
  });

  // What the page does with the clock.

  let skew = 0;  // How far the timers, and performance.now() with them, have been run ahead.
  let lead = 0;  // How far the date is ahead for the callback that is running.
  let running = null, clockReads = 0;
  const now = () => realNow() + skew;
  const clock = {timeOfDay: new Set(), moments: new Map()}, stacksTaken = {};
  // Each use is recorded with the origins of the scripts that led to it.
  const note = (use, record) => {
    if ((stacksTaken[use] = (stacksTaken[use] ?? 0) + 1) > 5000) return record("");
    record([...new Set(String(new Error().stack).match(/https?:\/\/[^/\s)]+/g))].join(" "));
  };
  const date = () => {
    clockReads++;
    return RealDate.now() + shift + Math.round(lead);
  };
  const noteMoment = time => {
    const ahead = time - RealDate.now();
    if (ahead > 1000 + lead && ahead < 2 * DAY_MS && clock.moments.size < MAX_MOMENTS) {
      note("moment", caller => clock.moments.set(time, caller));
    }
    return time;
  };
  const dateMethods = {
    now: date,
    parse: text => noteMoment(RealDate.parse(text)),
    UTC: (...parts) => noteMoment(RealDate.UTC(...parts)),
  };
  window.Date = RealDate.prototype.constructor = new Proxy(RealDate, {
    apply: () => String(new RealDate(date())),
    construct: (_, given, kind) => {
      const made = construct(RealDate, given.length ? given : [date()], kind);
      if (given.length) noteMoment(apply(RealDate.prototype.getTime, made, []));
      return made;
    },
    get: (_, name) => Object.hasOwn(dateMethods, name) ? dateMethods[name] : RealDate[name],
    set: (_, name, value) => Reflect.set(Object.hasOwn(dateMethods, name) ? dateMethods : RealDate, name, value),
  });
  const noteTimeOfDay = time => {
    if (Math.abs(time - RealDate.now() - shift - lead) < 60000) note("timeOfDay", caller => clock.timeOfDay.add(caller));
  };
  for (const name of ["getHours", "getUTCHours", "toTimeString", "toLocaleTimeString", "toLocaleString"]) {
    after(RealDate.prototype, name, noteTimeOfDay);
  }
  const formats = Intl.DateTimeFormat.prototype, format = Object.getOwnPropertyDescriptor(formats, "format").get;
  const toFormat = (formatter, time = date()) => {
    if (typeof time === "number" || time instanceof RealDate) formatter.resolvedOptions().hour && noteTimeOfDay(time);
    return time;
  };
  Object.defineProperty(formats, "format", {get() { return time => format.call(this)(toFormat(this, time)); }});
  wrap(formats, "formatToParts", (method, self, [time]) => method.call(self, toFormat(self, time)));
  for (const name of ["instant", "plainDateISO", "plainDateTimeISO", "plainTimeISO", "zonedDateTimeISO"]) {
    after(window.Temporal?.Now, name, () => noteTimeOfDay(date()));
  }
  performance.now = now;

  // What the page listens for, and when it last changed.

  const heard = new Set();
  after(EventTarget.prototype, "addEventListener", (_, [type]) => heard.add(type));
  after(window.IntersectionObserver?.prototype, "observe", () => heard.add("scroll"));
  const hears = type => heard.has(type) || [window, document].some(target => target[`on${type}`]);
  const roots = [document];
  let changedAt = realNow(), changes = 0;
  // What a repeating timer changes will never stand still, so it is not waited for.
  const observer = new MutationObserver(() => {
    changes++;
    if (!running?.isRepeat) changedAt = realNow();
  });
  const observe = root => observer.observe(root, {subtree: true, childList: true, characterData: true});
  observe(document);
  after(Element.prototype, "attachShadow", (_, __, root) => roots.push(root) && observe(root));

  // Timers. A timer's age is the sum of its delay and those of the timers that led to it. Each is run until it reaches
  // the same age, however long the page took to load, so that a slide show stops at the same slide in every render.

  const timers = new Map(), kinds = new Map(), frames = new Map();
  let maxAge = 0, holds = false, mayLead = true, runs = 0, requests = 0, pointedAt = 0, endsAt = 0;
  let isLate = false, refusedAddress = null;

  const schedule = (timer, parent) => {
    const {kind, delay} = timer, isOfSameKind = parent?.kind === kind;
    const earlier = Math.max(parent?.age ?? 0, delay < 20 ? 0 : kind.age);
    return Object.assign(timer, {
      age: earlier + Math.max(delay, 4),
      due: now() + delay,
      realDue: (isOfSameKind || parent?.callback === timer.callback ? parent.realDue : realNow()) + delay,
      isRepeat: timer.isInterval || isOfSameKind || parent?.callback === timer.callback || kind.runs >= 2,
      // A slide that has begun to fade may finish.
      grace: parent && !isOfSameKind && delay <= GRACE_MS ? GRACE_MS : 0,
      isFresh: !parent && !timer.isInterval || Boolean(parent?.isFresh && !isOfSameKind),
    });
  };
  const isHeld = timer => timer.age > maxAge + timer.grace;
  const isPoll = timer => timer.kind.requests >= MAX_REQUESTS_OF_A_TIMER;
  const mayHurry = timer => !isHeld(timer) && !isPoll(timer) && runs < MAX_RUNS && timer.due <= endsAt;

  const run = async (id, ahead = 0) => {
    const timer = timers.get(id), {kind} = timer, ran = {...timer}, readsBefore = clockReads;
    kind.runs++;
    if (timer.isInterval) schedule(timer, ran);
    else {
      timers.delete(id);
      native.clearTimeout(id);
      kind.age = Math.max(kind.age, timer.age);
    }
    [running, lead] = [ran, ahead];
    try { apply(timer.callback, window, timer.given); } catch (error) { reportError(error); }
    for (let turn = 0; turn < 12; turn++) await 0;  // What awaits the timer belongs to it too.
    kind.readsClock ||= clockReads > readsBefore;
    if (clockReads > readsBefore) kind.sawLead = ahead > 0;
    [running, lead] = [null, 0];
  };
  const arm = (id, delay) => native.setTimeout(() => timers.has(id) && !holds && run(id), delay);

  for (const name of ["setTimeout", "setInterval", "clearTimeout", "clearInterval", "requestAnimationFrame"]) {
    native[name] = window[name].bind(window);
  }
  for (const name of ["setTimeout", "setInterval"]) {
    wrap(window, name, (_, __, [code, wanted, ...given]) => {
      const callback = typeof code === "function" ? code : () => (0, eval)(code), delay = Math.max(wanted | 0, 0);
      const source = typeof code === "function" ? Function.prototype.toString.call(code) : code;
      const key = `${delay} ${source}`.slice(0, 200);
      if (!kinds.has(key)) kinds.set(key, {age: 0, runs: 0, requests: 0});
      const timer = {callback, given, delay, kind: kinds.get(key), isInterval: name === "setInterval"};
      const id = native[name](() => {
        if (holds && isHeld(timer)) timer.isOverdue = true;
        else if (timers.has(id)) run(id);
      }, delay);
      timers.set(id, schedule(timer, running));
      return id;
    });
  }
  for (const name of ["clearTimeout", "clearInterval"]) after(window, name, (_, [id]) => timers.delete(Number(id)));
  wrap(window, "requestAnimationFrame", (request, _, [callback]) => {
    const id = request.call(window, time => frames.delete(id) && callback(time + skew));
    frames.set(id, callback);
    return id;
  });
  after(window, "cancelAnimationFrame", (_, [id]) => frames.delete(id));

  const noteRequest = () => {
    requests++;
    if (running?.isRepeat) running.kind.requests++;
  };
  after(window, "fetch", noteRequest);
  after(XMLHttpRequest.prototype, "send", noteRequest);
  after(WebSocket.prototype, "send", noteRequest);

  // A page that reloads itself or signs its visitor out after a while is read as it was before.
  const stay = event => {
    if (!isLate || event.destination.sameDocument) return;
    refusedAddress = event.destination.url;
    event.preventDefault();
  };
  if (window.navigation) listen.call(navigation, "navigate", stay);

  const channel = new MessageChannel();
  const nextTask = () => new Promise(resolve => {
    channel.port1.onmessage = resolve;
    channel.port2.postMessage(0);
  });
  const send = event => (document.body ?? document).dispatchEvent(event);
  const showPresence = ahead => {
    [pointedAt, lead, running] = [now(), ahead, {age: 0, kind: {}, isRepeat: true}];
    const place = {bubbles: true, clientX: innerWidth - 2, clientY: innerHeight / 2 + runs % 2};
    send(new PointerEvent("pointermove", place));
    send(new MouseEvent("mousemove", place));
    send(new KeyboardEvent("keydown", {bubbles: true, key: "Shift", keyCode: 16}));
    send(new KeyboardEvent("keyup", {bubbles: true, key: "Shift", keyCode: 16}));
    [lead, running] = [0, null];
  };
  // A timer that keeps asking whether its time has come is told so. Everything else sees the true date.
  const leadOf = timer => mayLead && timer.isRepeat ? Math.max(0, timer.realDue - realNow()) : 0;
  const hurry = async (id, ahead) => {
    runs++;
    isLate ||= timers.get(id).age > SOON_MS;
    await run(id, ahead);
    await nextTask();
  };
  const ids = test => [...timers.keys()].filter(id => test(timers.get(id)));
  const soonest = test => ids(test).reduce((a, b) => a && timers.get(a).due <= timers.get(b).due ? a : b, 0);

  // A style sheet can put things off too. Its animations are ended once, since the end of one may start the next.
  let mayEndAnimations = false;
  const slowAnimations = () => mayEndAnimations ? document.getAnimations().filter(animation => {
    const left = animation.effect?.getComputedTiming().endTime - animation.currentTime;
    return animation.playState === "running" && animation.playbackRate > 0 && left > QUIET_MS && left <= maxAge;
  }) : [];

  const agent = {
    state: () => ({
      isLoading: document.readyState === "loading",
      isChanging: realNow() - changedAt < QUIET_MS,
      hasTimers: timers.size + frames.size + document.getAnimations().length > 0,
      repeats: frames.size > 0 || ids(timer => timer.isRepeat || timer.delay <= maxAge).length > 0,
      awaitsVisitor: ["mousemove", "mouseover", "mouseenter", "pointermove", "pointerover", "keydown", "keyup", "wheel",
        "scroll"].some(hears),
      awaitsScrolling: ["scroll", "scrollend"].some(hears) || frames.size > 0
        || ids(timer => timer.isRepeat && timer.delay <= POLL_MS).length > 0
        || Array.prototype.some.call(document.getElementsByTagName("*"), element => element.onscroll),
    }),

    clock: () => ({wasRead: clockReads > 0, timeOfDay: [...clock.timeOfDay], moments: [...clock.moments]}),

    wake() {
      send(new WheelEvent("wheel", {bubbles: true}));
      document.dispatchEvent(new Event("scroll", {bubbles: true}));
    },

    // Timers up to this age may be run early from now on. With `holdsOlder`, no older one runs at all.
    allow(age, holdsOlder, mayLeadClock) {
      [maxAge, holds, mayLead, endsAt] = [age, holdsOlder, mayLeadClock, now() + 3 * age];
      mayEndAnimations = holds;
    },

    // Runs the next timers, up to the first that makes a request. Answers whether it ran any.
    async forward() {
      const requestsBefore = requests, started = realNow();
      let id = soonest(mayHurry);
      if (!id) {
        // An animation that counts up to a number comes to its end.
        if (holds && frames.size && skew < maxAge) [skew, changedAt] = [maxAge, realNow()];
        for (const animation of slowAnimations()) {
          animation.finish();
          changedAt = realNow();
        }
        mayEndAnimations = false;
        // Clocks that were drawn while the date was ahead are drawn once more.
        const ahead = ids(timer => timer.kind.sawLead && timer.isRepeat && !isPoll(timer));
        for (id of ahead) if (timers.has(id)) await hurry(id, 0);
        for (const kind of kinds.values()) kind.sawLead = false;
        return ahead.length > 0;
      }
      const until = timers.get(id).due + SLICE_MS;
      for (; id && timers.get(id).due <= until; id = soonest(mayHurry)) {
        const next = Math.min(timers.get(id).due, pointedAt + POINTER_EVERY_MS);
        skew += Math.max(0, next - now());
        if (next < timers.get(id).due) showPresence(mayLead ? skew : 0);
        else await hurry(id, leadOf(timers.get(id)));
        if (requests > requestsBefore || realNow() - started > QUIET_MS) break;
      }
      return true;
    },

    beforeScrolling() {
      showPresence(0);
      for (const timer of timers.values()) timer.isFresh = false;
    },

    // Runs what a scroll has put off for a moment, and with `polls` what keeps looking at the scroll position.
    // Answers whether that led to anything.
    async catchUp(polls) {
      const [requestsBefore, changesBefore] = [requests, changes];
      const isDue = timer => timer.isFresh && timer.delay <= SOON_MS;
      for (const id of polls ? ids(timer => timer.isRepeat && timer.delay <= POLL_MS && !isPoll(timer)) : []) {
        if (timers.has(id) && !timers.get(id).isFresh && requests === requestsBefore) await hurry(id, 0);
      }
      const changesByPolls = changes - changesBefore;
      for (let id, left = 100; left && requests === requestsBefore && (id = soonest(isDue)); left--) {
        await hurry(id, leadOf(timers.get(id)));
      }
      return requests > requestsBefore || changes > changesBefore + changesByPolls;
    },

    // Lets time pass as usual again, and counts ages from now.
    release() {
      [holds, isLate, maxAge] = [false, false, 0];
      for (const kind of kinds.values()) kind.age = 0;
      for (const [id, timer] of timers) {
        timer.age = timer.delay;
        if (timer.isOverdue && !timer.isInterval) arm(id, 0);
      }
    },

    // Goes where a late timer wanted to go. Answers whether there is such a place.
    leave() {
      const address = refusedAddress;
      [isLate, refusedAddress] = [false, null];
      if (address) location.assign(address);
      return Boolean(address);
    },

    // For a page that has been read: lets `span` milliseconds pass, and moves the date on by `jump` besides.
    async pass(span, jump) {
      [isLate, holds, maxAge] = [true, true, -Infinity];
      shift += span + jump;
      const until = now() + span, isDue = timer => timer.due <= until && timer.delay <= DAY_MS / 24;
      showPresence(0);
      for (const id of jump ? ids(timer => timer.kind.readsClock || timer.isInterval) : []) {
        if (timers.has(id)) await hurry(id, 0);
      }
      for (let id, left = 30; left && (id = soonest(isDue)); left--) {
        skew += Math.max(0, timers.get(id).due - now());
        await hurry(id, 0);
      }
      skew += Math.max(0, until - now());
      for (const [id, callback] of [...frames]) {
        try { frames.delete(id) && callback(now()); } catch (error) { reportError(error); }
      }
      await nextTask();
    },

    roots,
  };
  Object.defineProperty(window, Symbol.for("pagewatch"), {value: agent});
}
