// The lists above the text: breaches, differing pairs and margins. Each mention in them leads to its place in the text.
// An item has its `words`, the `mentions` that it points at, and their `places` (0 left, 1 right). Some are `marked` for good.
// Its `link` stands for it in the address.

const LINKS_SHOWN = 200;

const shortWords = (view, mention) => mentionWords(view, mention).replace(/^(.{47}).{3,}/su, "$1…");

// A mention is followed by its number if another one reads the same.
function mentionButton(view, mention, item) {
  view.byWords ??= groupedBy((view.spans ?? view.texts ?? []).keys(), (each) => shortWords(view, each).toLowerCase());
  const words = shortWords(view, mention);
  const number = view.byWords.get(words.toLowerCase())?.length > 1 ? [element("small", {}, `\u00a0#${mention}`)] : [];
  const properties = { type: "button", className: "words", title: `#${mention}`, tabIndex: -1, onclick: chooseLink, item, mention };
  return element("button", properties, words, ...number);
}

// In a phrase, a tab stands for the next mention and a return for the side's name.
function sentence(view, [phrase, ...mentions], side, item) {
  return view.phrases[phrase].split("\t").flatMap((text, place) => [
    text.replace("\r", () => sideNames[side]),
    place < mentions.length ? mentionButton(view, mentions[place], item) : "",
  ]);
}

function fill(details, summary, ...content) {
  details.hidden = !summary;
  details.replaceChildren(element("summary", {}, summary), ...content);
  details.querySelector(".words")?.setAttribute("tabindex", 0);
}

function table(labels, header, rows) {
  const row = (tag, cells) =>
    element("tr", {}, ...cells.map((cell, column) => element(tag, { className: labels.includes(column) ? "label" : "figure" }, ...[cell].flat())));
  const parts = [element("thead", {}, row("th", header)), element("tbody", {}, ...rows.map((cells) => row("td", cells)))];
  return element("div", { className: "scroll", hidden: !rows.length }, element("table", {}, ...parts));
}

const note = (...sentences) => element("p", { className: "note" }, sentences.filter(Boolean).join(" "));

function breachesOf(view, clustering, side, place) {
  return (clustering?.breaches ?? []).map(([rule, mentions, said], number) => {
    const item = { kind: "breach", label: view.phrases[rule], mentions, marked: mentions, places: [place] };
    item.link = `${["left", "right"][place]}-breach.${number}`;
    item.words = () => [element("b", { className: "fault" }, item.label), " · ", ...sentence(view, said, side, item)];
    return item;
  });
}

function drawBreaches(details, name, clustering, items) {
  const byRule = [...groupedBy(items, ({ label }) => label)].sort(([, one], [, other]) => other.length - one.length);
  const count = clustering?.breachCount;
  const rules = byRule.map(([rule, own]) => `${rule} ${own.length}`).join(", ");
  const listed = items.length < count ? `, of which ${items.length.toLocaleString("en")} are listed` : "";
  const list = element("ul", {}, ...items.map((item) => element("li", {}, ...item.words())));
  fill(details, count && `${name} has ${counted(count, "breach", "breaches")}${listed}${rules && ": "}${rules}`, list);
}

// Each of these two gives [left, right, score, whether the first side joins them, its cost less the second's].
function differingPairs(view, clusterings) {
  const joins = (place, [left, right]) => clusterings[place].labels[left] === clusterings[place].labels[right];
  return view.links
    .filter((link) => joins(0, link) !== joins(1, link))
    .map((link) => [...link.slice(0, 3), joins(0, link), joins(0, link) ? link[3] : -link[3]]);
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

function linkCells(view, clusterings, chosen, [left, right, score, byFirst, cost]) {
  // The side that goes against the score pays more; where neither does, it is the one with a reason.
  const reasons = clusterings.map((clustering) => clustering.reasons[`${left} ${right}`]);
  const against = cost ? Number(cost < 0) : Number(!reasons[0]);
  const [joiner, payer] = [Number(!byFirst), against].map((place) => sideNames[chosen[place]]);
  const item = { link: `pair.${left}.${right}`, mentions: [left, right], places: [0, 1] };
  const pair = () => item.mentions.map((mention) => mentionButton(view, mention, item));
  const why = () => (reasons[against] ? sentence(view, reasons[against], chosen[against], item) : ["The command below gives the reason."]);
  const price = cost ? `${payer} pays ${Math.abs(cost).toFixed(3)} more` : "both pay the same";
  item.words = () => [...pair().toSpliced(1, 0, " and "), ` are joined by ${joiner}, and ${price}.`, element("br", {}), ...why()];
  return [...pair(), joiner, score, signed(cost, 3), why()];
}

function unlistedWords(view, links, difference) {
  const rest = links.reduce((left, link) => left - link[4], difference);
  const share = view.hasAllLinks ? ` These make up ${signed(Math.round(rest * 1e6) / 1e6, 3)} of the difference.` : "";
  return `Each unlisted pair within a cluster costs ${view.unlistedCost}.${share}`;
}

function drawLinks(doc, view, clusterings, chosen) {
  if (!clusterings.every(Boolean)) return fill(byId("links"), "");
  const links = view.choices ? differingChoices(view, chosen) : differingPairs(view, clusterings);
  const [first, second] = chosen.map((side) => sideNames[side]);
  const difference = doc.entries[chosen[0]].cost - doc.entries[chosen[1]].cost;
  const count = `${view.hasAllLinks ? "" : "At least "}${counted(links.length, view.choices ? "antecedent" : "priced pair")}`;
  const rows = links.slice(0, LINKS_SHOWN).map((link) => linkCells(view, clusterings, chosen, link));
  fill(
    byId("links"),
    `${count} ${links.length === 1 ? "differs" : "differ"}; the cost of ${first} minus that of ${second} is ${signed(difference, 3)}`,
    note(
      rows.length && `Where the cost has a +, ${first} pays more. Where it has a −, ${second} does.`,
      links.length > LINKS_SHOWN && `These are the ${LINKS_SHOWN} that weigh most.`,
      view.unlistedCost && unlistedWords(view, links, difference),
    ),
    table([0, 1, 2, 5], ["Mention", "Mention", "Joined by", view.score, "Cost", "Why"], rows),
  );
}

// Margins belong to the best clustering, so they are marked on the sides that show it.
function unsureLinks(doc, view, clusterings) {
  const best = view?.clusterings[doc.entries[doc.best]?.clustering];
  const places = [0, 1].filter((place) => clusterings[place] === best);
  return (view?.margins ?? []).map(([margin, isFloor, left, right]) => {
    const item = { kind: "unsure", label: marginWords(margin, isFloor), mentions: [left, right], marked: [right], places };
    item.link = `margin.${left}.${right}`;
    item.decision = best.labels[left] === best.labels[right] ? "together" : "apart";
    item.pair = () => item.mentions.map((mention) => mentionButton(view, mention, item));
    item.words = () => [...item.pair().toSpliced(1, 0, " and "), ` are ${item.decision} in ${solvers[doc.best]}, with a margin of ${item.label}.`];
    return item;
  });
}

function drawMargins(doc, items, unranked) {
  const summary = items.length ? `The ${counted(items.length, "least sure link")} of ${solvers[doc.best]}` : "No margin is known";
  fill(
    byId("margins"),
    items.length || unranked ? summary : "",
    note(
      "These are the least sure of all scored pairs that are joined or have a price.",
      "A pair's margin is how much the optimal cost would rise if it had to be decided the other way. A margin of 0 is a tie.",
      items.some(({ label }) => label.startsWith("≥")) && "After ≥, only a lower bound is proved.",
      unranked && `Not ranked: ${counted(unranked, "link")} for which the run found no margin. Compare again with --margins, --overwrite and more time.`,
    ),
    table([0, 1, 2], ["Mention", "Mention", "Decided", "Margin"], items.map((item) => [...item.pair(), item.decision, item.label])),
  );
}

for (const list of byId("viewer").querySelectorAll("details, footer")) walkWithArrows(list, () => [...list.querySelectorAll(".words")]);
