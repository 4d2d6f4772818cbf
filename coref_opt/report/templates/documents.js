// The table of documents. Only the rows in sight are made, so its size does not slow it.

const FIRST_ROWS = 20;
const MORE_ROWS = 250;
const hasKey = documents.some((doc) => doc.entries[KEY]);
const solverEntries = (doc) => doc.entries.slice(0, KEY);

const FILTERS = {
  "all documents": () => true,
  "with a gap": (doc) => solverEntries(doc).some((entry) => entry.gap > 0),
  "with an inconsistent answer": (doc) => solverEntries(doc).some((entry) => entry.status === "inconsistent"),
  "with a missing answer": (doc) => solverEntries(doc).some((entry) => ["unknown", "error"].includes(entry.status)),
  "with a tie": (doc) => doc.hasTie,
  "optimum not proved": (doc) => doc.optimum === null && !doc.isInfeasible,
  infeasible: (doc) => doc.isInfeasible,
  "key is optimal": (doc) => doc.verdict === "optimal",
  "key costs more than the optimum": (doc) => doc.verdict === "dearer",
  "key breaks a constraint": (doc) => doc.verdict === "inconsistent",
};

const changeAtOptimum = (entry, doc) =>
  doc.optimum === null || entry.conll === null ? null : doc.entries[doc.best].conll - entry.conll;

const MEASURES = {
  gap: { of: (entry) => entry.gap },
  cost: { of: (entry) => entry.cost },
  ...(hasKey && {
    "CoNLL F": { of: (entry) => entry.conll },
    "CoNLL F at the optimum, less its own": { of: changeAtOptimum, shown: signed },
  }),
};

const state = { sortedBy: null, isAscending: false, rows: FIRST_ROWS };

function entryCell(entry, value, shown = amount) {
  if (!entry) return ["–", "quiet"];
  if (entry.cost === null) return [{ error: "failed", unknown: "no answer" }[entry.status] ?? entry.status, "fault"];
  if (entry.status === "inconsistent") return [value === null ? "×" : `× ${shown(value)}`, "fault"];
  return value ? [shown(value), ""] : [value === 0 ? "0" : "–", "quiet"];
}

function optimumCell(doc) {
  if (doc.optimum !== null) return [amount(doc.optimum), ""];
  return [doc.isInfeasible ? "infeasible" : `? ${amount(doc.entries[doc.best]?.cost)}`, "fault"];
}

function columns() {
  const measure = MEASURES[byId("measure").value];
  const ofSolver = (title, side) => {
    const value = (doc) => measure.of(doc.entries[side], doc);
    return { title, value, cell: (doc) => entryCell(doc.entries[side], value(doc), measure.shown) };
  };
  const keyCost = (doc) => doc.entries[KEY]?.cost ?? null;
  const opener = (doc) => element("button", { type: "button", title: doc.id, onclick: () => openDocument(doc) }, doc.id);
  return [
    { title: "Document", value: (doc) => doc.id, cell: (doc) => [opener(doc), ""] },
    { title: "Mentions", value: (doc) => doc.mentions, cell: (doc) => [doc.mentions.toLocaleString("en"), ""] },
    { title: "Optimum", value: (doc) => doc.entries[doc.best]?.cost ?? null, cell: optimumCell },
    ...(hasKey ? [{ title: "Key's cost", value: keyCost, cell: (doc) => entryCell(doc.entries[KEY], keyCost(doc)) }] : []),
    ...solvers.map(ofSolver),
  ];
}

// Documents without a value come last in either direction.
function sorted(docs, valueOf) {
  const byName = new Intl.Collator("en", { numeric: true }).compare;
  const order = (one, other) => (typeof one === "string" ? byName(one, other) : one - other);
  const known = docs.filter((doc) => valueOf(doc) !== null);
  known.sort((one, other) => (state.isAscending ? 1 : -1) * order(valueOf(one), valueOf(other)));
  return [...known, ...docs.filter((doc) => valueOf(doc) === null)];
}

function drawRows() {
  const shown = columns();
  const wanted = byId("search").value.trim().toLowerCase();
  let docs = documents.filter(FILTERS[byId("filter").value]).filter((doc) => doc.id.toLowerCase().includes(wanted));
  if (state.sortedBy !== null) docs = sorted(docs, shown[state.sortedBy].value);
  const rows = docs.slice(0, state.rows).map((doc) => {
    const cells = shown.map((column, number) => {
      const [content, tone] = column.cell(doc);
      return element("td", { className: `${number ? "figure" : "label"} ${tone}` }, content);
    });
    return element("tr", {}, ...cells);
  });
  byId("document-table").tBodies[0].replaceChildren(...rows);
  byId("count").value = `${rows.length < docs.length ? `${rows.length} of ` : ""}${counted(docs.length, "document")}`;
  byId("more").hidden = rows.length === docs.length;
}

function sortBy(number, heading) {
  state.isAscending = state.sortedBy === number ? !state.isAscending : number === 0;
  state.sortedBy = number;
  for (const other of heading.parentNode.children) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", state.isAscending ? "ascending" : "descending");
  drawRows();
}

function setUpTable() {
  const filters = Object.keys(FILTERS).filter((name) => documents.some(FILTERS[name]));
  byId("filter").append(...filters.map((name) => new Option(name)));
  byId("measure").append(...Object.keys(MEASURES).map((name) => new Option(name)));
  if (documents.every((doc) => doc.optimum === null)) byId("measure").value = "cost";
  const headings = columns().map(({ title }, number) => {
    const heading = element("th", { className: number ? "figure" : "label", scope: "col" });
    heading.append(element("button", { type: "button", onclick: () => sortBy(number, heading) }, title));
    return heading;
  });
  byId("document-table").tHead.append(element("tr", {}, ...headings));
  for (const control of ["search", "filter", "measure"]) byId(control).oninput = drawRows;
  byId("more").onclick = () => {
    state.rows += MORE_ROWS;
    drawRows();
  };
  if (texts.length < documents.length) {
    byId("without-text").textContent =
      `To keep the page small, it holds the clusters of only ${counted(texts.length, "document")}: those with faults or the largest gaps.`;
  }
  drawRows();
}

for (const chart of document.querySelectorAll(".chart")) {
  chart.onclick = ({ target }) => {
    const doc = target.matches(".point, .cross") && documents.find(({ id }) => id === target.textContent);
    if (doc) openDocument(doc);
  };
}
setUpTable();
