// Joins a widget's controls to its canvases. `onMove` is told which frame the controls now ask
// for, and answers by calling `show`, at once or when the frame arrives.

const NARROWEST_PANEL = 190;
const SHORTEST_SLIDER = 140; // in pixels: three or so for each stop, which a finger can manage
const LATE_MS = 25; // a frame and a half of a 60 Hz screen
const LATE_SHARE = 0.15; // two late frames close together, and not one stray
const REST_MS = 150; // a longer pause between moves is no longer a drag
const FOLLOWING_SHARE = 0.5; // of the screen: taller controls would leave no room for a panel

// Editing a text node in place spares the page the restyling that a new child would cause.
function write(element, text) {
  if (!element.firstChild) element.append(text);
  else if (element.firstChild.data !== text) element.firstChild.data = text;
}

class Player {
  constructor(root, onMove, isPutOff = () => false) {
    this.root = root;
    this.isPutOff = isPutOff;
    this.onMove = onMove;
    this.stage = root.querySelector(".priorlab-panels");
    this.readout = root.querySelector(".priorlab-readout");
    this.status = root.querySelector("[role=status]");
    this.console = root.querySelector(".priorlab-console");
    this.painters = [];
    this.lateness = 0; // the running share of a drag's frames that missed a refresh
    this.controls = [...root.querySelectorAll("[data-texts]")].map((input) => ({
      input,
      texts: JSON.parse(input.dataset.texts),
      value: input.closest(".priorlab-control").querySelector(".priorlab-value"),
    }));
    for (const control of this.controls) {
      const longest = Math.max(...control.texts.map((text) => text.length));
      control.input.closest(".priorlab-control").style.setProperty("--longest", longest);
      control.input.addEventListener("input", () => this.moved(control));
      control.input.addEventListener("focus", () => this.reveal(control.input));
    }
    this.tool("reset", () => this.reset());
    this.tool("screen", () => (this.fullScreen ? document.exitFullscreen() : root.requestFullscreen()));
    root.querySelector("[data-tool=screen]").hidden = !document.fullscreenEnabled;
    root.addEventListener("fullscreenchange", () => {
      root.querySelector("[data-tool=screen]").textContent = this.fullScreen ? "Close" : "Full screen";
      this.schedule();
    });
    // A change of theme reaches a canvas through this transition of the text colour.
    this.stage.addEventListener("transitionend", () => this.schedule());
    // Off screen no transition runs, so the ink is also looked at on coming into view.
    this.watchers = [ResizeObserver, IntersectionObserver].map((Kind) => new Kind(() => this.schedule()));
    for (const watcher of this.watchers) watcher.observe(this.stage);
    root.classList.add("priorlab-live");
  }

  get fullScreen() {
    return document.fullscreenElement === this.root;
  }

  get positions() {
    return this.controls.map(({ input }) => Number(input.value));
  }

  frameNumber(positions = this.positions) {
    return positions.reduce((number, at, i) => number * this.controls[i].texts.length + at, 0);
  }

  positionsOf(number) {
    return this.controls.map(({ texts }, i) => {
      const stride = this.controls.slice(i + 1).reduce((count, later) => count * later.texts.length, 1);
      return Math.floor(number / stride) % texts.length;
    });
  }

  // The keyboard brings only the control into view, but its reader needs the readout too.
  reveal(input) {
    if (this.fullScreen || !input.matches(":focus-visible") || this.root.matches(":active")) return;
    const stacked = getComputedStyle(this.console).display !== "contents";
    (stacked ? this.console : this.root).scrollIntoView({ block: "nearest", behavior: "instant" });
  }

  tool(name, action) {
    this.root.querySelector(`[data-tool=${name}]`).addEventListener("click", action);
  }

  set(positionOf) {
    this.controls.forEach((control, i) => (control.input.value = positionOf(control, i)));
    this.moved();
  }

  reset() {
    this.set(({ input }) => input.dataset.start);
  }

  moved(control) {
    for (const { input, texts, value } of this.controls.filter(({ value }) => value)) {
      if (value.textContent === texts[input.value]) continue;
      write(value, texts[input.value]);
      input.setAttribute("aria-valuetext", texts[input.value]);
    }
    if (control) this.noteHand();
    this.onMove(this.frameNumber(), control);
  }

  show(frame, number) {
    this.frame = frame;
    this.number = number;
    this.schedule();
  }

  // However many moves come in, only the latest is painted, once for each refresh of the screen.
  schedule() {
    this.pending ||= requestAnimationFrame((now) => {
      this.pending = 0;
      if (!this.frame) return;
      this.paint();
      if (this.dragging) requestAnimationFrame((next) => (this.lateness = 0.9 * this.lateness + 0.1 * (next - now > LATE_MS)));
    });
  }

  // On a dense screen that the machine cannot keep up with, a drag is painted coarsely, and the
  // picture sharpens as soon as the hand rests.
  noteHand() {
    this.dragging = Boolean(this.resting);
    this.coarse ||= this.dragging && this.lateness > LATE_SHARE;
    clearTimeout(this.resting);
    this.resting = setTimeout(() => {
      if (this.coarse) this.schedule();
      this.resting = this.dragging = this.coarse = false;
    }, REST_MS);
  }

  paint() {
    const { panels, readout, holds } = this.frame;
    if (panels.length && !this.isPutOff() && this.stage.clientWidth) {
      this.arrange();
      const ink = getComputedStyle(this.root).color;
      const sharpness = this.coarse ? Math.min(1, devicePixelRatio) : devicePixelRatio;
      panels.forEach((panel, i) => this.painters[i].paint(panel, ink, sharpness));
    }
    write(this.status, readout);
    this.stage.classList.toggle("priorlab-blank", !panels.length);
    if (readout.length > this.readout.dataset.room.length) this.readout.dataset.room = readout;
    if (this.readout.dataset.holds !== String(holds)) this.readout.dataset.holds = holds;
    this.root.dataset.frame = this.number;
  }

  // Margins grow when a frame needs them and never shrink, so that plots stand still in a drag.
  arrange() {
    const { panels } = this.frame;
    const full = this.fullScreen;
    const stageWidth = this.stage.clientWidth;
    const zoom = full ? Math.max(1, Math.min(stageWidth / 900, innerHeight / 620)) : 1;
    const fits = stageWidth / zoom >= this.frame.columns * NARROWEST_PANEL;
    const columns = fits ? this.frame.columns : 1;
    const width = Math.floor(stageWidth / zoom / columns);
    const key = [stageWidth, zoom, devicePixelRatio, panels.map((panel) => panel.square)].join();
    if (key !== this.layoutKey) {
      this.painters = panels.map((_, i) => this.painters[i] ?? new Painter());
      this.stage.replaceChildren(...this.painters.map((painter) => painter.canvas));
      this.stage.style.gridTemplateColumns = `repeat(${columns}, ${width * zoom}px)`;
      this.top = this.left = 0;
      this.widenSliders();
      this.layoutKey = key;
    }
    const needs = panels.map((panel, i) => this.painters[i].margins(panel, width));
    const top = Math.max(this.top, ...needs.map((need) => need.top));
    const left = Math.max(this.left, ...needs.map((need) => need.left));
    if (top === this.top && left === this.left) return;
    // The first frame fixes each panel's height; a later, larger margin only shrinks its plot.
    const settled = this.top > 0;
    const spare = innerHeight - this.heightOfText();
    const share = spare / zoom / Math.ceil(panels.length / columns) - top - BOTTOM;
    const stacked = panels.some((panel) => panel.square) ? 200 : 150;
    const tallest = full ? Math.max(share, 150) : panels.length > columns ? stacked : 280;
    panels.forEach((panel, i) => {
      this.painters[i].resize(panel, { width, tallest, top, left, zoom, fill: full, settled });
    });
    this.console.classList.toggle("priorlab-follows", this.console.offsetHeight < FOLLOWING_SHARE * innerHeight);
    this.top = top;
    this.left = left;
  }

  // A slider that its label and its value have squeezed gets a line to itself.
  widenSliders() {
    const rows = this.controls.filter(({ value }) => value).map(({ input, value }) => [input, value.parentNode]);
    for (const [, row] of rows) row.classList.remove("priorlab-two-lines");
    const squeezed = rows.filter(([input]) => input.offsetWidth < SHORTEST_SLIDER);
    for (const [, row] of squeezed) row.classList.add("priorlab-two-lines");
  }

  heightOfText() {
    const parts = this.root.querySelectorAll(".priorlab-head, .priorlab-controls, .priorlab-readout");
    return [...parts].reduce((sum, part) => sum + part.offsetHeight, 90);
  }

  close() {
    for (const watcher of this.watchers) watcher.disconnect();
    clearTimeout(this.resting);
    cancelAnimationFrame(this.pending);
  }
}
