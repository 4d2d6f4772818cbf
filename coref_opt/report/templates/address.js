// The view lives in the address, as in #documents?sort=Mentions&document=abc. Controls change the address, and the
// page is drawn from it, so that Back, a reload and a link that was sent all show the same.

function address() {
  const [, section, query] = location.hash.match(/^#?([^?]*)\??(.*)$/s);
  return { ...Object.fromEntries(new URLSearchParams(query)), section };
}

// A change to null or "" drops that part.
function go(changes, { isSmallStep = false } = {}) {
  const { section, ...parts } = { ...address(), ...changes };
  const query = new URLSearchParams(Object.entries(parts).filter(([, value]) => value)).toString();
  const hash = `#${section}${query && "?"}${query}`;
  if (hash !== location.hash) history[isSmallStep ? "replaceState" : "pushState"]("seen", "", hash);
  draw();
}

function draw() {
  drawTable(address());
  drawViewer(address());
}

function scrollToSection() {
  byId(address().section)?.scrollIntoView();
}

function followAddress() {
  for (const link of document.querySelectorAll("nav a")) {
    link.onclick = (event) => {
      if (event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      go({ section: link.hash.slice(1) });
      scrollToSection();
      Object.assign(byId(address().section), { tabIndex: -1 }).focus({ preventScroll: true });
    };
  }
  addEventListener("popstate", ({ state }) => {
    draw();
    if (!state) scrollToSection(); // The address was pasted.
  });
  draw();
  // After a reload the browser itself returns to where the reader was.
  if (performance.getEntriesByType("navigation")[0]?.type === "navigate") scrollToSection();
}
