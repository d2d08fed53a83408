// Lays out, one at a time, the sections that book.css put off. Until that is done or the reader
// moves, it holds the place that the address names at the top of the screen.
(() => {
  "use strict";

  // After a reload or a step back, the browser restores the reader's own place.
  let holding = performance.getEntriesByType("navigation")[0]?.type === "navigate";
  const hold = () => holding && document.getElementById(location.hash.slice(1))?.scrollIntoView();
  for (const type of ["wheel", "pointerdown", "keydown"]) {
    addEventListener(type, () => (holding = false), { passive: true });
  }
  addEventListener("hashchange", () => (holding = true));
  const watcher = new ResizeObserver(hold);
  watcher.observe(document.querySelector("main"));
  hold();

  function layOutNext() {
    const section = document.querySelector(".bd-article section:not(.priorlab-laid-out)");
    if (section) {
      section.classList.add("priorlab-laid-out");
      requestAnimationFrame(() => setTimeout(layOutNext));
    } else {
      watcher.disconnect();
      dispatchEvent(new Event("load"));
    }
  }

  // On "load" the theme measures every block of code, which would lay out the whole page in one
  // long task. So it hears of the event only when that is done.
  function settle(event) {
    event.stopImmediatePropagation();
    Promise.allSettled([window.widgetsStarted]).then(layOutNext);
  }
  addEventListener("load", settle, { once: true });
})();
