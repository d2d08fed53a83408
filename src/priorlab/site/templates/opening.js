// Runs in the head, so that the first picture of the page is already the right one.
(() => {
  "use strict";

  // The theme's own script, which would settle "auto", runs only after the page is on screen.
  const { dataset } = document.documentElement;
  if (dataset.mode === "auto") dataset.theme = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";

  // Otherwise these are asked for only by the first layout, which must then be done again.
  const FONTS = ["1em MJXZERO", "1em MJXTEX", "1em MJXTEX-I", "900 1em 'Font Awesome 6 Free'"];
  for (const font of FONTS) document.fonts.load(font).catch(() => {});

  // A link to a place need not paint the top of the page first.
  if (location.hash) {
    const wanted = { rel: "expect", href: location.hash, blocking: "render" };
    document.head.append(Object.assign(document.createElement("link"), wanted));
  }
})();
