// The scripts share one module. Users' text enters the page only through `element` and `textContent`.

const byId = (id) => document.getElementById(id);
const { solvers, missing, documents } = JSON.parse(byId("index").textContent);
const texts = document.querySelectorAll("script.text");
const sideNames = [...solvers, "the key"];
const KEY = solvers.length;

documents.forEach((doc, number) => {
  doc.number = number;
  doc.best = solvers.indexOf(doc.best);
  doc.entries = doc.entries.map(([status, cost, gap, conll, clustering]) => ({ status, cost, gap, conll, clustering }));
});

const isConsistent = (entry) => ["optimal", "feasible"].includes(entry.status);
const isSelecting = () => !getSelection().isCollapsed;

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function counted(count, noun, plural = `${noun}s`) {
  return `${count.toLocaleString("en")} ${count === 1 ? noun : plural}`;
}

function groupedBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) (groups.get(keyOf(item)) ?? groups.set(keyOf(item), []).get(keyOf(item))).push(item);
  return groups;
}

// Hundreds of stops would trap the Tab key. So a group has one, and the arrow keys move it; Enter and Space choose.
function walkWithArrows(group, stopsAround) {
  group.addEventListener("keydown", (event) => {
    const stops = stopsAround(event.target);
    const place = stops.indexOf(event.target);
    if (place < 0 || event.altKey || event.ctrlKey || event.metaKey) return;
    const [previous, next] = [stops[place - 1], stops[place + 1]];
    const moves = { ArrowLeft: previous, ArrowUp: previous, ArrowRight: next, ArrowDown: next, Home: stops[0], End: stops.at(-1) };
    if (event.key in moves) moves[event.key]?.focus();
    else if (["Enter", " "].includes(event.key)) event.target.dispatchEvent(new MouseEvent("click", { bubbles: true }));
    else return;
    event.preventDefault();
  });
  group.addEventListener("focusin", ({ target }) => {
    const stops = stopsAround(target);
    if (stops.includes(target)) stopAt(target, stops);
  });
}

function stopAt(chosen, stops) {
  for (const stop of stops) if (stop === chosen || stop.tabIndex === 0) stop.tabIndex = stop === chosen ? 0 : -1;
}

const twoDecimals = new Intl.NumberFormat("en", { minimumFractionDigits: 2, maximumFractionDigits: 2, signDisplay: "negative" });

function amount(value) {
  if (value === null || value === undefined) return "–";
  return value > 0 && value < 0.005 ? "<0.01" : twoDecimals.format(value).replace("-", "−");
}

function marginWords(margin, isFloor) {
  return `${isFloor ? "≥" : ""}${amount(margin)}`;
}

function signed(value, digits = 2) {
  const size = Math.abs(value).toFixed(digits);
  if (Number(size) === 0) return size;
  return `${value < 0 ? "−" : "+"}${size}`;
}
