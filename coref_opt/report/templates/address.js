// The view lives in the address, as in #documents?sort=Mentions&document=abc. Controls change the address, and the
// page is drawn from it, so that Back, a reload and a link that was sent all show the same.

function address() {
  const [, section, query] = location.hash.match(/^#?([^?]*)\??(.*)$/s);
  return { ...Object.fromEntries(new URLSearchParams(query)), section };
}

// Return, for each part of the address that names something which this report lacks, what kind of thing that is.
function unknownParts(parts) {
  const offers = (id) => (value) => [...byId(id).options].some((option) => option.value === value);
  const isSide = (name) => (opened.doc?.entries ?? sideNames)[sideNames.indexOf(name)];
  const checks = {
    section: ["section", byId],
    document: ["document", (id) => documents.some((doc) => doc.id === id)],
    left: ["solver", isSide],
    right: ["solver", isSide],
    solver: ["solver", offers("solver")],
    show: ["filter", offers("filter")],
    measure: ["measure", offers("measure")],
    sort: ["column", (name) => columns().some((column) => column.name === name)],
    link: ["link", () => !opened.doc || listedButton(parts)],
    follow: ["mention", () => !opened.doc || followedMention(parts)],
  };
  const unknown = Object.entries(checks).filter(([part, [, exists]]) => parts[part] && !exists(parts[part]));
  return unknown.map(([part, [kind]]) => ({ part, kind, value: parts[part] }));
}

// The message goes where the reader looks: into the document, if one is open.
function drawUnknownParts(parts) {
  const lacking = unknownParts(parts).map(({ kind, value }) => `no ${kind} “${value}”`);
  const message = `The address asks for something that is not here: this report has ${lacking.join(" and ")}.`;
  const shownIn = byId(opened.doc ? "viewer-notice" : "notice");
  for (const notice of document.querySelectorAll(".notice")) {
    notice.textContent = lacking.length && notice === shownIn ? message : "";
  }
}

// A change to null or "" drops that part. So does any step for the unknown parts, which the reader has been told of.
function go(changes, { isSmallStep = false } = {}) {
  const unknown = Object.fromEntries(unknownParts(address()).map(({ part }) => [part, ""]));
  const { section, ...parts } = { ...address(), ...unknown, ...changes };
  const query = new URLSearchParams(Object.entries(parts).filter(([, value]) => value)).toString();
  const hash = `#${section}${query && "?"}${query}`;
  if (hash !== location.hash) history[isSmallStep ? "replaceState" : "pushState"]("seen", "", hash);
  draw();
}

function draw() {
  drawTable(address());
  drawViewer(address());
  drawUnknownParts(address());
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
