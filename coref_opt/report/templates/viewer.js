// The dialog that shows one document.

const LINKS_SHOWN = 200;
const STANDING = {
  optimal: "proved optimal",
  inconsistent: "× inconsistent",
  infeasible: "proved infeasible",
  unknown: "no clustering",
  error: "failed",
};
const choosers = [byId("first"), byId("second")];
let opened = null;

function openDocument(doc) {
  opened = { doc, view: texts[doc.number] && JSON.parse(texts[doc.number].textContent) };
  byId("viewer-title").textContent = doc.id;
  const second = doc.best >= 0 ? doc.best : Math.max(0, doc.entries.findLastIndex((entry) => entry.cost !== null));
  [farthestFrom(doc, second), second].forEach((side, place) => {
    choosers[place].replaceChildren(...doc.entries.map((_, number) => new Option(sideNames[number], number)));
    choosers[place].value = side;
  });
  drawDocument();
  byId("viewer").showModal();
  byId("viewer-body").scrollTop = 0;
}

// As in `explain`: the dearest consistent solver that differs, else an inconsistent one, else the key.
function farthestFrom(doc, second) {
  const interest = (side) => {
    const { clustering, status, cost } = doc.entries[side];
    const differs = clustering !== doc.entries[second].clustering;
    return [side !== second, cost !== null, differs, side !== KEY, status !== "inconsistent", cost ?? 0];
  };
  const order = (one, other) => interest(other).map((value, place) => value - interest(one)[place]).find(Boolean) ?? 0;
  return [...doc.entries.keys()].sort(order)[0];
}

function drawDocument() {
  const { doc, view } = opened;
  const chosen = choosers.map((chooser) => Number(chooser.value));
  chosen.forEach((side, place) => byId(`${choosers[place].id}-facts`).replaceChildren(...facts(doc, view, side)));
  byId("viewer-note").textContent = notes(doc, view).filter(Boolean).join(" ");
  byId("command").textContent = explainCommand(doc, chosen);
  const labels = chosen.map((side) => view?.labels[side]);
  const known = labels.find(Boolean);
  byId("links").hidden = !labels.every(Boolean);
  byId("text-controls").hidden = !known;
  byId("text").replaceChildren();
  if (!known) return;
  if (labels.every(Boolean)) drawLinks(view, labels, chosen);
  const sides = alignedEntities(...labels.map((side) => side ?? known));
  for (const row of view.spans ? textRows(view, sides) : clusterRows(view, sides)) {
    labels.forEach((side, place) => side || row.children[place].replaceChildren());
    byId("text").append(row);
  }
}

function facts(doc, view, side) {
  const { status, cost, gap, conll } = doc.entries[side];
  const unproved = doc.optimum === null ? "? optimum not proved" : "consistent";
  const standing = STANDING[status] ?? (cost === doc.optimum ? "at the optimum" : unproved);
  const isSound = doc.optimum !== null && ["optimal", "feasible"].includes(status);
  const figures = [
    cost !== null && `cost ${amount(cost)}`,
    gap > 0 && `gap ${amount(gap)}`,
    conll !== null && `CoNLL F ${amount(conll)}`,
    view?.messages[side],
  ];
  return [element("b", { className: isSound ? "" : "fault" }, standing), ["", ...figures.filter(Boolean)].join(" · ")];
}

function notes(doc, view) {
  const isCut = view && view.shown < doc.mentions;
  return [
    doc.isInfeasible && "No consistent clustering exists. The command below finds constraints that conflict.",
    !view && "This document's clusters are left out, to keep the page small. The command below shows them.",
    isCut && `Only the first ${view.shown.toLocaleString("en")} of ${counted(doc.mentions, "mention")} are shown.`,
  ];
}

// Each of these two gives [left, right, score, whether the first side joins them, its cost less the second's].
function differingPairs(view, labels) {
  const joins = (side, [left, right]) => side[left] !== ALONE && side[left] === side[right];
  return view.links
    .filter((link) => joins(labels[0], link) !== joins(labels[1], link))
    .map((link) => [...link.slice(0, 3), joins(labels[0], link), joins(labels[0], link) ? link[3] : -link[3]]);
}

// As in `explain`: a mention comes with its antecedent on the cheaper side, or else on the dearer one.
function differingChoices(view, chosen) {
  const links = view.choices.map(([mention, sides]) => {
    const [first, second] = chosen.map((side) => sides[side]);
    const cost = first[2] - second[2];
    const [left, score] = (cost < 0 ? [first, second] : [second, first]).find(([antecedent]) => antecedent !== null) ?? [];
    return [left, mention, score?.toFixed(3) ?? "not scored", left === first[0], cost];
  });
  return links.filter((link) => link[4]).sort((one, other) => Math.abs(other[4]) - Math.abs(one[4]));
}

function drawLinks(view, labels, chosen) {
  const links = view.choices ? differingChoices(view, chosen) : differingPairs(view, labels);
  const [first, second] = chosen.map((side) => sideNames[side]);
  const difference = opened.doc.entries[chosen[0]].cost - opened.doc.entries[chosen[1]].cost;
  const count = `${view.hasAllLinks ? "" : "At least "}${counted(links.length, view.choices ? "antecedent" : "priced pair")}`;
  byId("links").querySelector("summary").textContent =
    `${count} ${links.length === 1 ? "differs" : "differ"}; the cost of ${first} less that of ${second} is ${signed(difference, 3)}`;
  const row = (tag, cells) =>
    element("tr", {}, ...cells.map((text, column) => element(tag, { className: column < 3 ? "label" : "figure" }, text)));
  const words = (mention) => mentionWords(view, mention).replace(/^(.{47}).{3,}/su, "$1…");
  const rows = links.slice(0, LINKS_SHOWN).map(([left, right, score, byFirst, cost]) =>
    row("td", [words(left), words(right), byFirst ? first : second, score, signed(cost, 3)]));
  const header = element("thead", {}, row("th", ["Mention", "Mention", "Joined by", view.score, "Cost"]));
  const rest = links.length > LINKS_SHOWN ? `These are the ${LINKS_SHOWN} weightiest.` : "";
  byId("links").querySelector("div").replaceChildren(
    element("table", { hidden: !rows.length }, header, element("tbody", {}, ...rows)),
    element("p", { className: "note" }, rest),
  );
}

function explainCommand(doc, chosen) {
  const quoted = (word) => (/^[\w.,:=/-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);
  const names = chosen.map((side) => solvers[side] ?? "key");
  const options = chosen.every((side) => doc.entries[side].cost !== null) ? [`--solvers=${names}`] : [];
  const words = [...options, ...(doc.id.startsWith("-") ? ["--"] : []), "DIR", doc.id];
  return `coref-opt explain ${words.map(quoted).join(" ")}`;
}

function follow({ target }) {
  const clicked = target.closest(".mention");
  const entity = clicked?.matches(".followed") ? undefined : clicked?.dataset.entity;
  for (const mention of byId("text").querySelectorAll("[data-entity]")) {
    mention.classList.toggle("followed", mention.dataset.entity === entity);
  }
}

for (const chooser of choosers) chooser.onchange = drawDocument;
byId("text").onclick = follow;
byId("only-differences").onchange = ({ target }) => byId("text").classList.toggle("only-differences", target.checked);
byId("close").onclick = () => byId("viewer").close();
byId("viewer").onclick = ({ target }) => {
  if (target === byId("viewer")) target.close(); // The dialog itself is hit only on its backdrop.
};
