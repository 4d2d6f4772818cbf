// The dialog that shows one document.

const STANDING = {
  optimal: "proved optimal",
  inconsistent: "× inconsistent",
  infeasible: "† proved infeasible",
  unknown: "† no clustering",
  error: "† failed",
};
const choosers = [byId("first"), byId("second")];
const LEGEND = {
  breach: "After × stands the rule that is broken there.",
  unsure: "After ± stands the margin of one of the least sure links.",
  unpriced: "An unpriced mention is one that the problem lacks: it is scored, but has no cost.",
};
let opened = {};

// `candidates` are the sides that may stand beside the optimum.
function openDocument(doc, candidates) {
  const [left, right] = defaultSides(doc, candidates).map((side) => sideNames[side]);
  go({ document: doc.id, left, right, only: null, ...NO_CHOICE });
}

function defaultSides(doc, candidates = [...doc.entries.keys()]) {
  const best = doc.best >= 0 ? doc.best : Math.max(0, doc.entries.findLastIndex((entry) => entry.cost !== null));
  const first = farthestFrom(doc, best, candidates);
  const otherProof = doc.entries.findIndex((entry, side) => side !== first && entry.status === "optimal");
  return [first, first === best && otherProof >= 0 ? otherProof : best];
}

// As in `explain`: the dearest consistent solver that differs, else an inconsistent one, else the key.
function farthestFrom(doc, second, candidates) {
  const interest = (side) => {
    const { clustering, status, cost } = doc.entries[side];
    const differs = clustering !== doc.entries[second].clustering;
    return [side !== second, cost !== null, differs, side !== KEY, status !== "inconsistent", cost ?? 0];
  };
  const order = (one, other) => interest(other).map((value, place) => value - interest(one)[place]).find(Boolean) ?? 0;
  return candidates.toSorted(order)[0];
}

function viewOf(doc) {
  const view = texts[doc.number] && JSON.parse(texts[doc.number].textContent);
  return view?.sentences ? { ...view, tokens: view.sentences.flat(), spaces: spacesBefore(view.sentences) } : view;
}

function drawViewer(parts) {
  const doc = documents.find((each) => each.id === parts.document);
  if (!doc) {
    opened = {};
    return byId("viewer").close();
  }
  drawSides(doc, parts);
  drawChoices(parts);
}

function drawSides(doc, { left, right, only }) {
  const named = [left, right].map((name) => sideNames.indexOf(name));
  const chosen = defaultSides(doc).map((side, place) => (doc.entries[named[place]] ? named[place] : side));
  byId("only-differences").checked = byId("text").classList.toggle("only-differences", Boolean(only));
  const isNew = doc !== opened.doc;
  if (!isNew && chosen.join() === opened.chosen.join()) return;
  opened = { doc, chosen, view: isNew ? viewOf(doc) : opened.view };
  byId("viewer-title").textContent = doc.id;
  choosers.forEach((chooser, place) => {
    if (isNew) chooser.replaceChildren(...doc.entries.map((_, side) => new Option(sideNames[side], side)));
    chooser.value = chosen[place];
  });
  drawDocument(doc, opened.view, chosen);
  if (!byId("viewer").open) byId("viewer").showModal();
  if (isNew) byId("viewer-body").scrollTop = 0;
  if (isNew) byId("same-mark").replaceChildren();
}

function drawDocument(doc, view, chosen) {
  const clusterings = chosen.map((side) => view?.clusterings[doc.entries[side].clustering]);
  const breaches = chosen.map((side, place) => breachesOf(view, clusterings[place], side, place));
  const unsure = unsureLinks(doc, view, clusterings);
  choosers.forEach(({ id }, place) => {
    byId(`${id}-facts`).replaceChildren(...facts(doc, view, chosen[place]));
    drawBreaches(byId(`${id}-breaches`), sideNames[chosen[place]], clusterings[place], breaches[place]);
  });
  drawLinks(doc, view, clusterings, chosen);
  drawMargins(doc, unsure, view?.unranked);
  byId("viewer-note").textContent = notes(doc, view, chosen).filter(Boolean).join(" ");
  byId("command").textContent = explainCommand(doc, chosen);
  byId("pointed").hidden = true;
  byId("text-controls").hidden = !clusterings.some(Boolean);
  byId("text").replaceChildren();
  if (clusterings.some(Boolean)) drawText(view, chosen, clusterings, [...breaches.flat(), ...unsure]);
}

function drawText(view, chosen, clusterings, items) {
  const own = clusterings.map((clustering, place) => clustering && labelsOf(view, clustering, chosen[place]));
  const labels = own.map((each) => each ?? own.find(Boolean));
  opened.sides = alignedEntities(...labels).map((entities, place) => {
    const noted = items.filter(({ places }) => places.includes(place)).flatMap((item) => item.marked.map((mention) => ({ ...item, mention })));
    labels[place].forEach((label, mention) => {
      if (mention >= view.shown && label !== undefined) noted.push({ kind: "unpriced", label: "unpriced", mention });
    });
    return { entities, labels: labels[place], notes: groupedBy(noted, ({ mention }) => mention) };
  });
  for (const row of view.sentences ? textRows(view, opened.sides) : clusterRows(view, opened.sides)) {
    own.forEach((side, place) => side || row.children[place].replaceChildren());
    byId("text").append(row);
  }
  resetStops();
  byId("legend").textContent = [
    "Mentions with the same small number are one entity, and a dotted mention is alone. A frame and ≠ mark a difference.",
    ...Object.keys(LEGEND).filter((kind) => byId("text").querySelector(`.${kind}`)).map((kind) => LEGEND[kind]),
    "Choose a mention to follow its entity; arrow keys move between mentions.",
  ].join(" ");
}

function facts(doc, view, side) {
  const entry = doc.entries[side];
  const { status, cost, gap, conll } = entry;
  const unproved = doc.optimum === null ? "? optimum not proved" : "consistent";
  const standing = STANDING[status] ?? (cost === doc.optimum ? "at the optimum" : unproved);
  const figures = [
    cost !== null && `cost ${amount(cost)}`,
    gap > 0 && `gap ${amount(gap)}`,
    conll !== null && (cost === null ? "scored as an empty answer" : `CoNLL F ${amount(conll)}`),
    view?.messages[side],
  ];
  const isSound = doc.optimum !== null && isConsistent(entry);
  return [element("b", { className: isSound ? "" : "fault" }, standing), ["", ...figures.filter(Boolean)].join(" · ")];
}

function notes(doc, view, chosen) {
  const isCut = view && view.shown < doc.mentions;
  const unsaved = chosen.find((side) => view?.unpriced?.[side] === null && doc.entries[side].cost !== null);
  return [
    doc.isInfeasible && "No consistent clustering exists. The command below finds constraints that conflict.",
    !view && "This document's clusters are left out, to keep the page small. The command below shows them.",
    isCut && `Only the first ${view.shown.toLocaleString("en")} of ${counted(doc.mentions, "mention")} are shown.`,
    unsaved !== undefined && `Any mentions of ${sideNames[unsaved]} that the problem lacks were scored, but not saved: compare with --overwrite to see them.`,
  ];
}

function explainCommand(doc, chosen) {
  const quoted = (word) => (/^[\w.,:=/-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);
  const names = chosen.map((side) => solvers[side] ?? "key");
  const options = chosen.every((side) => doc.entries[side].cost !== null) ? [`--solvers=${names}`] : [];
  const words = [...options, ...(doc.id.startsWith("-") ? ["--"] : []), "DIR", doc.id];
  return `coref-opt explain ${words.map(quoted).join(" ")}`;
}

function mentionsOn(side) {
  const rows = byId("only-differences").checked ? ".pair.differs" : ".pair";
  return [...byId("text").querySelectorAll(`${rows} .mention[data-side="${side}"]`)];
}

function resetStops() {
  for (const stops of [0, 1].map(mentionsOn)) stopAt(stops[0], stops);
}

const closeDocument = () => go({ document: null, left: null, right: null, only: null, ...NO_CHOICE, ...NO_LISTS });

choosers.forEach((chooser, place) => {
  chooser.onchange = () => go({ [["left", "right"][place]]: sideNames[chooser.value], ...NO_CHOICE });
});
walkWithArrows(byId("text"), (mention) => mentionsOn(mention.dataset.side));
byId("only-differences").onchange = ({ target }) => {
  go({ only: target.checked && "differences" });
  resetStops();
};
byId("close").onclick = closeDocument;
byId("viewer").oncancel = closeDocument;
// A browser may close the dialog without asking first, as on a page that has not been touched yet.
byId("viewer").onclose = ({ target }) => target.open || (opened.doc && closeDocument());
// The dialog itself is hit only on its backdrop. A selection that is dragged out there did not start on it.
byId("viewer").onpointerdown = ({ target }) => {
  byId("viewer").onclick = target === byId("viewer") ? closeDocument : null;
};
