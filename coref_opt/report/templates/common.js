// The four scripts share one module. Users' text enters the page only through `element` and `textContent`.

const byId = (id) => document.getElementById(id);
const { solvers, documents } = JSON.parse(byId("index").textContent);
const texts = document.querySelectorAll("script.text");
const sideNames = [...solvers, "the key"];
const KEY = solvers.length;

documents.forEach((doc, number) => {
  doc.number = number;
  doc.best = solvers.indexOf(doc.best);
  doc.entries = doc.entries.map(([status, cost, gap, conll, clustering]) => ({ status, cost, gap, conll, clustering }));
});

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

const twoDecimals = new Intl.NumberFormat("en", { minimumFractionDigits: 2, maximumFractionDigits: 2 });

function amount(value) {
  if (value === null || value === undefined) return "–";
  return value > 0 && value < 0.005 ? "<0.01" : twoDecimals.format(value).replace("-", "−");
}

function signed(value, digits = 2) {
  return `${value < 0 ? "−" : value > 0 ? "+" : ""}${Math.abs(value).toFixed(digits)}`;
}
