// A player whose frames come from a running Python, and whose requests cannot pile up: it has at
// most one open for the frame that is wanted now, and one for frames ahead.

const CACHED_FRAMES = 600;
const FRAMES_PER_REQUEST = 24;
const SETTLED_MS = 250; // while Python itself drives a control, fetching ahead would be wasted

// The frames that one move of one control can reach: those of the control in hand, then the
// others, nearest first. The others wait for a drag to end, or Python would be busy all through it.
function framesInReach(player, held, dragging) {
  const here = player.positions;
  const reach = player.controls.flatMap((control, i) =>
    (dragging && control !== held ? [] : control.texts).map((_, position) => ({
      number: player.frameNumber(here.with(i, position)),
      distance: Math.abs(position - here[i]) * (control === held ? 1 : 8),
    })),
  );
  reach.sort((one, other) => one.distance - other.distance);
  return [...new Set(reach.map(({ number }) => number))].slice(0, CACHED_FRAMES / 2);
}

// `ask(numbers)` promises the first few of those frames, packed. If it fails, its message is shown
// and the next move asks again. `onMove` hears of each move that the reader makes.
function live(element, opening, ask, onMove = () => {}) {
  element.innerHTML = opening.html;
  const root = element.firstElementChild;
  const notice = root.querySelector(".priorlab-notice");
  let cache, wanted, held, failed, driven, closed, settling, dragging;
  const asking = { now: false, ahead: false };

  function say(text) {
    if (notice.textContent !== text) notice.textContent = text;
  }

  function advance(justArrived = false) {
    const ready = cache.has(wanted);
    if (ready) player.show(cache.get(wanted), wanted);
    root.classList.toggle("priorlab-waiting", !ready);
    if (asking.now || failed || closed) return;
    if (!ready) return fetchFrames([wanted], "now");
    // Fetching ahead would compete with the painting that the reader has been waiting for.
    if (justArrived) return requestAnimationFrame(() => setTimeout(advance));
    if (asking.ahead || driven) return;
    const missing = framesInReach(player, held, held && dragging).filter((number) => !cache.has(number));
    if (missing.length) fetchFrames(missing.slice(0, FRAMES_PER_REQUEST), "ahead");
  }

  async function fetchFrames(numbers, kind) {
    const store = cache;
    asking[kind] = true;
    try {
      const { tables, coordinates } = await ask(numbers);
      const arrived = unpack(tables, coordinates);
      arrived.forEach((frame, i) => store.set(numbers[i], frame));
      for (const oldest of store.keys()) {
        if (store.size <= CACHED_FRAMES) break;
        store.delete(oldest);
      }
      // In a fast drag the hand is already elsewhere, but a recent frame beats a frozen picture.
      if (kind === "now" && store === cache && !cache.has(wanted)) player.show(arrived[0], numbers[0]);
      say("");
    } catch (error) {
      failed = true;
      say(error.message);
    }
    asking[kind] = false;
    advance(kind === "now");
  }

  const player = new Player(root, (number, control) => {
    wanted = number;
    held = control;
    failed = false;
    if (control) {
      driven = false;
      clearTimeout(dragging);
      dragging = setTimeout(() => {
        dragging = 0;
        advance();
      }, SETTLED_MS);
    }
    advance();
    onMove(number);
  });

  // A slider's stops may have changed, and with them the frame that each number stands for.
  function open({ texts, frame, tables, coordinates }) {
    player.controls.forEach((control, i) => (control.texts = texts[i]));
    cache = new Map();
    cache.set(frame, unpack(tables, bytesOf(coordinates))[0]);
  }

  function goTo(number) {
    const positions = player.positionsOf(number);
    player.set((_, i) => positions[i]);
  }

  open(opening);
  goTo(opening.frame);
  return {
    root,
    say,
    goTo,
    // Python has set a control, perhaps between its stops.
    reopen(next) {
      driven = true;
      clearTimeout(settling);
      settling = setTimeout(() => {
        driven = false;
        advance();
      }, SETTLED_MS);
      open(next);
      goTo(next.frame);
    },
    close() {
      closed = true;
      player.close();
    },
  };
}
