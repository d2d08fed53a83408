// The website's player: every frame is already in the page.

function inflate(root, part) {
  const packed = bytesOf(root.querySelector(`[data-part=${part}]`).textContent);
  return new Response(new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip")));
}

// A link names each control's setting by its text, so it survives a change to the control's grid.
function linkTo(player) {
  const address = new URL(location.href);
  address.search = new URLSearchParams(
    player.controls.map(({ input, texts }) => [input.name, texts[input.value]]),
  );
  address.hash = player.root.id;
  return address.href;
}

// People type a hyphen for a minus, leave out a unit or a comma, and write 2.0 for 2.
function positionIn(texts, typed) {
  const plain = (text) => text.replaceAll("−", "-").replace(/\s|,(?=\d{3})/g, "").toLowerCase();
  const numberIn = (text) => Number(plain(text).match(/^([-+]?[\d.]+(?:e[-+]?\d+)?)[^\d×]*$/)?.[1]);
  const matches = [
    (text) => text === typed,
    (text) => plain(text) === plain(typed),
    (text) => numberIn(text) === numberIn(typed),
  ];
  return matches.map((match) => texts.findIndex(match)).find((position) => position >= 0);
}

function isLinked(player) {
  return location.hash === `#${player.root.id}` && Boolean(location.search);
}

function followLink(player) {
  if (!isLinked(player)) return;
  const linked = new URLSearchParams(location.search);
  player.set(({ input, texts }) => {
    return (linked.has(input.name) ? positionIn(texts, linked.get(input.name)) : null) ?? input.dataset.start;
  });
}

async function startWidget(root) {
  const [tables, coordinates] = await Promise.all([
    inflate(root, "tables").json(),
    inflate(root, "coordinates").arrayBuffer(),
  ]);
  const frames = unpack(tables, new Uint8Array(coordinates));
  // To paint in a part of the page that is not yet laid out would force that on the browser now.
  const isPutOff = () => root.checkVisibility?.({ contentVisibilityAuto: true }) === false;
  const player = new Player(root, (number) => player.show(frames[number], number), isPutOff);
  player.reset();
  followLink(player);
  // A browser loads nothing for a link that differs from its address by the anchor at most. So a
  // move takes the old setting out of the address, and a change of anchor is listened for.
  const forgetLink = () => isLinked(player) && history.replaceState(null, "", location.pathname + location.hash);
  root.addEventListener("input", forgetLink);
  player.tool("reset", forgetLink);
  addEventListener("hashchange", () => followLink(player));
  player.paint();
  player.tool("link", async ({ target }) => {
    history.replaceState(null, "", linkTo(player));
    try {
      await navigator.clipboard.writeText(location.href);
      target.textContent = "Copied";
    } catch {
      target.textContent = "See address";
    }
    setTimeout(() => (target.textContent = "Copy link"), 2000);
  });
  // The picture that a printer gets is the still, so the readout must go back to match it.
  addEventListener("beforeprint", () => {
    const before = player.positions;
    player.reset();
    player.paint();
    const restore = () => player.set((_, i) => before[i]);
    addEventListener("afterprint", restore, { once: true });
  });
}

window.priorlabWidgets = { live };

const widgetRoots = [...document.querySelectorAll(".priorlab-widget:has([data-part])")];
window.widgetsStarted = Promise.all(widgetRoots.map(startWidget)).then(() => {
  widgetRoots.find((root) => location.hash === `#${root.id}`)?.scrollIntoView();
});
