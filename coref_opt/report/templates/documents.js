// The table of documents. Only the rows in sight are made, so its size does not slow it.

const FIRST_ROWS = 20;
const MORE_ROWS = 250;
const hasKey = documents.some((doc) => doc.entries[KEY]);
const hasMargins = documents.some((doc) => doc.leastMargin);
const solverSides = [...solvers.keys()];

// A filter gives the sides for which a document is listed. It opens to one of them.
const ofSolvers = (test) => (doc, sides) => sides.filter((side) => test(doc.entries[side]));
const ofDocument = (test) => (doc, sides) => (test(doc) ? sides : []);
const ofKey = (verdict) => (doc) => (doc.verdict === verdict ? [KEY] : []);
const isTied = (doc, side) =>
  solverSides.some((other) => {
    const [own, others] = [doc.entries[side], doc.entries[other]];
    return isConsistent(own) && isConsistent(others) && own.cost === others.cost && own.clustering !== others.clustering;
  });

const FILTERS = new Map([
  ["all documents", ofDocument(() => true)],
  ["with a gap", ofSolvers((entry) => entry.gap > 0)],
  ["with an inconsistent answer", ofSolvers((entry) => entry.status === "inconsistent")],
  ["with a missing answer", ofSolvers((entry) => ["unknown", "error"].includes(entry.status))],
  ["with a tie", (doc, sides) => sides.filter((side) => isTied(doc, side))],
  ["optimum not proved", ofDocument((doc) => doc.optimum === null && !doc.isInfeasible)],
  ["infeasible", ofDocument((doc) => doc.isInfeasible)],
  ["key is optimal", ofKey("optimal")],
  ["key costs more than the optimum", ofKey("dearer")],
  ["key breaks a constraint", ofKey("inconsistent")],
]);

const changeAtOptimum = (entry, doc) =>
  doc.optimum === null || entry.conll === null ? null : doc.entries[doc.best].conll - entry.conll;

const MEASURES = {
  gap: { of: (entry) => entry.gap },
  cost: { of: (entry) => entry.cost },
  ...(hasKey && {
    "CoNLL F": { of: (entry) => (entry.cost === null ? null : entry.conll) },
    "CoNLL F at the optimum, less its own": { of: changeAtOptimum, shown: signed },
  }),
};

const narrowScreen = matchMedia("screen and (max-width: 640px)");
let isPrinting = false;

function entryCell(entry, value, shown = amount) {
  if (!entry) return ["–", "quiet"];
  if (entry.cost === null) return [`${{ error: "failed", unknown: "no answer" }[entry.status] ?? entry.status}†`, "fault"];
  if (entry.status === "inconsistent") return [value === null ? "×" : `× ${shown(value)}`, "fault"];
  return value ? [shown(value), ""] : [value === 0 ? "0" : "–", "quiet"];
}

function optimumCell(doc) {
  if (doc.optimum !== null) return [amount(doc.optimum), ""];
  return [doc.isInfeasible ? "infeasible" : `? ${amount(doc.entries[doc.best]?.cost)}`, "fault"];
}

function marginCell({ leastMargin: least }) {
  return least ? [`${marginWords(least.margin, least.isFloor)} (${least.links})`, ""] : ["–", "quiet"];
}

// `name` stands for a column in the address. Where `value`s are equal, `then` decides.
function columns() {
  const measure = MEASURES[byId("measure").value];
  const ofSolver = (title, side) => {
    const value = (doc) => measure.of(doc.entries[side], doc);
    return { title, name: `solver:${title}`, side, value, cell: (doc) => entryCell(doc.entries[side], value(doc), measure.shown) };
  };
  const keyCost = (doc) => doc.entries[KEY]?.cost ?? null;
  const key = { title: "Key's cost", name: "key", side: KEY, value: keyCost, cell: (doc) => entryCell(doc.entries[KEY], keyCost(doc)) };
  const margin = {
    title: "Least margin", name: "margin", risesFirst: true, cell: marginCell,
    value: (doc) => doc.leastMargin?.margin ?? null, then: (doc) => -doc.leastMargin.links,
  };
  const opener = (doc) => [element("button", { type: "button" }, doc.id), ""];
  const id = { title: "Document", name: "id", risesFirst: true, value: (doc) => doc.id, cell: opener };
  const facts = [
    { title: "Mentions", name: "mentions", value: (doc) => doc.mentions, cell: (doc) => [doc.mentions.toLocaleString("en"), ""] },
    { title: "Optimum", name: "optimum", value: (doc) => doc.entries[doc.best]?.cost ?? null, cell: optimumCell },
    ...(hasMargins ? [margin] : []),
    ...(hasKey ? [key] : []),
  ];
  const bySolver = solvers.map(ofSolver);
  if (!narrowScreen.matches) return [id, ...facts, ...bySolver];
  // Few columns are in sight here, so the solvers come first, led by those that miss the optimum.
  const leading = missing.map((name) => bySolver[solvers.indexOf(name)]);
  return [id, ...new Set([...leading, ...bySolver]), ...facts];
}

// Documents without a value come last in either direction.
function sorted(docs, { value, then = () => 0 }, isAscending) {
  const byName = new Intl.Collator("en", { numeric: true }).compare;
  const order = (one, other) => (typeof one === "string" ? byName(one, other) : one - other);
  const known = docs.filter((doc) => value(doc) !== null);
  known.sort((one, other) => (isAscending ? 1 : -1) * (order(value(one), value(other)) || then(one) - then(other)));
  return [...known, ...docs.filter((doc) => value(doc) === null)];
}

function listedSides(doc) {
  const solver = byId("solver").selectedIndex - 1;
  return FILTERS.get(byId("filter").value)(doc, solver < 0 ? solverSides : [solver]);
}

// A row opens to the side whose figure was chosen, else to one that the filter asks for: if it can, the one sorted by.
function openRow(doc, column, sortedBy) {
  const isFiltered = byId("filter").selectedIndex + byId("solver").selectedIndex > 0;
  const sides = isFiltered ? listedSides(doc) : [...doc.entries.keys()];
  if (doc.entries[column.side]) openDocument(doc, [column.side]);
  else openDocument(doc, sides.includes(sortedBy?.side) ? [sortedBy.side] : sides);
}

function choose(select, wanted, otherwise = select.options[0].value) {
  select.value = [...select.options].some(({ value }) => value === wanted) ? wanted : otherwise;
}

let drawnTable = null;

function drawTable({ find = "", show, solver, measure, sort, order, rows }) {
  // Rows that stay keep the focus, which the dialog gives back as it closes.
  const wanted = JSON.stringify([find, show, solver, measure, sort, order, rows, isPrinting, narrowScreen.matches]);
  if (wanted === drawnTable) return;
  drawnTable = wanted;
  if (byId("search").value !== find) byId("search").value = find;
  choose(byId("filter"), show);
  choose(byId("solver"), solver);
  choose(byId("measure"), measure, documents.every((doc) => doc.optimum === null) ? "cost" : "gap");
  const shown = columns();
  const [sortedBy, isAscending] = [shown.find(({ name }) => name === sort), order === "up"];
  drawHeadings(shown, sortedBy, isAscending);
  const docs = documents.filter((doc) => listedSides(doc).length && doc.id.toLowerCase().includes(find.trim().toLowerCase()));
  const count = isPrinting ? docs.length : Math.max(Number(rows) || 0, FIRST_ROWS);
  drawRows((sortedBy ? sorted(docs, sortedBy, isAscending) : docs).slice(0, count), shown, sortedBy);
  byId("count").value = `${count < docs.length ? `${count} of ` : ""}${counted(docs.length, "document")}`;
  byId("more").hidden = count >= docs.length;
  byId("more").onclick = () => {
    go({ section: "documents", rows: count + MORE_ROWS }, { isSmallStep: true });
    byId("document-table").tBodies[0].rows[count].querySelector("button").focus();
  };
}

// Headings are made anew only if their order changes, so that the one that was chosen keeps the focus.
function drawHeadings(shown, sortedBy, isAscending) {
  const row = byId("document-table").tHead.rows[0];
  const heading = (column, number) =>
    element("th", { className: number ? "figure" : "label", scope: "col", columnName: column.name },
      element("button", { type: "button", onclick: () => sortBy(column) }, column.title));
  if (shown.some(({ name }, number) => row.cells[number]?.columnName !== name)) row.replaceChildren(...shown.map(heading));
  const direction = isAscending ? "ascending" : "descending";
  shown.forEach((column, number) => (row.cells[number].ariaSort = column === sortedBy ? direction : null));
}

function drawRows(docs, shown, sortedBy) {
  const cell = (doc, column, number) => {
    const [content, tone] = column.cell(doc);
    const onclick = ({ target }) => (isSelecting() && !target.matches("button")) || openRow(doc, column, sortedBy);
    return element("td", { className: `${number ? "figure" : "label"} ${tone}`, onclick }, content);
  };
  const rows = docs.map((doc) => element("tr", {}, ...shown.map((column, number) => cell(doc, column, number))));
  byId("document-table").tBodies[0].replaceChildren(...rows);
}

function sortBy({ name, risesFirst }) {
  const { sort, order } = address();
  go({ section: "documents", sort: name, order: (sort === name ? order !== "up" : risesFirst) ? "up" : "down" });
}

function setPrinting(isOn) {
  isPrinting = isOn;
  drawTable(address());
}

function setUpTable() {
  const filters = [...FILTERS].filter(([, sidesOf]) => documents.some((doc) => sidesOf(doc, solverSides).length));
  byId("filter").append(...filters.map(([name]) => new Option(name)));
  byId("solver").append(new Option("any solver", ""), ...solvers.map((name) => new Option(name, name)));
  byId("measure").append(...Object.keys(MEASURES).map((name) => new Option(name)));
  for (const [control, part] of Object.entries({ search: "find", filter: "show", solver: "solver", measure: "measure" })) {
    byId(control).oninput = ({ target }) =>
      go({ section: "documents", [part]: target.value }, { isSmallStep: Boolean(part === "find" && target.value && address().find) });
  }
  addEventListener("beforeprint", () => setPrinting(true));
  addEventListener("afterprint", () => setPrinting(false));
  matchMedia("print").onchange = ({ matches }) => setPrinting(matches);
  narrowScreen.onchange = () => drawTable(address());
  byId("margin-note").hidden = !hasMargins;
  if (texts.length > 0 && texts.length < documents.length) {
    byId("without-text").textContent =
      `To keep the page small, it holds the clusters of only ${counted(texts.length, "document")}: those with faults or the largest gaps.`;
  }
}

setUpTable();
