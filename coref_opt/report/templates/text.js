// Two clusterings side by side: on the text where there is one, and else as lists of mentions.

const ALONE = -1;
const GOLDEN_ANGLE = 137.5;
const NOTE_SIGNS = { breach: "×", unsure: "±", unpriced: "" };

// Label a side's mentions, also those that the problem lacks. One that this side lacks too has no label.
function labelsOf(view, clustering, side) {
  const labels = [...clustering.labels];
  for (const cluster of view.unpriced?.[side] ?? []) for (const mention of cluster) labels[mention] = labels[cluster[0]] ?? cluster[0];
  const members = groupedBy(labels, (label) => label);
  return Array.from(view.spans ?? labels, (_, mention) => labels[mention]).map((label) =>
    label !== undefined && members.get(label).length === 1 ? ALONE : label);
}

// Number both sides' entities, so that those which share most mentions get the same number.
function alignedEntities(...labels) {
  const [first, second] = labels.map((side) => side.map((label) => label ?? ALONE));
  const shared = new Map();
  first.forEach((label, mention) => {
    const pair = `${label} ${second[mention]}`;
    if (label !== ALONE && second[mention] !== ALONE) shared.set(pair, (shared.get(pair) ?? 0) + 1);
  });
  const [partnerOf, taken] = [new Map(), new Set()];
  for (const [pair] of [...shared].sort((one, other) => other[1] - one[1])) {
    const [left, right] = pair.split(" ").map(Number);
    if (partnerOf.has(right) || taken.has(left)) continue;
    partnerOf.set(right, left);
    taken.add(left);
  }
  const numbers = new Map();
  const numberOf = (name) => numbers.get(name) ?? numbers.set(name, numbers.size + 1).size;
  const sides = [[], []];
  first.forEach((left, mention) => {
    const right = second[mention];
    sides[0].push(left === ALONE ? ALONE : numberOf(left));
    sides[1].push(right === ALONE ? ALONE : numberOf(partnerOf.get(right) ?? `second ${right}`));
  });
  return sides;
}

// `sides` hold each mention's `labels` and `entities`, and the `notes` that are written after some.
function mentionElement(sides, side, mention) {
  const [entity, differs] = [sides[side].entities[mention], sides[0].entities[mention] !== sides[1].entities[mention]];
  const made = element("span", { className: "mention", title: `#${mention}`, tabIndex: -1, role: "button" });
  made.classList.toggle("alone", entity === ALONE);
  made.classList.toggle("differs", differs);
  for (const { kind } of sides[side].notes.get(mention) ?? []) made.classList.add(kind);
  Object.assign(made.dataset, { mention, side }, entity !== ALONE && { entity });
  made.style.setProperty("--hue", (75 + entity * GOLDEN_ANGLE) % 360);
  return made;
}

function withLabel(made, side, entity = "") {
  const label = `${entity}${made.matches(".differs") ? "≠" : ""}`;
  const notes = groupedBy(side.notes.get(Number(made.dataset.mention)) ?? [], ({ kind }) => kind);
  const written = [...notes].map(([kind, own]) =>
    element("span", { className: kind }, ` ${NOTE_SIGNS[kind]}${[...new Set(own.map(({ label }) => label))].join(", ")}`));
  if (label || written.length) made.append(element("sub", {}, label, ...written));
  return made;
}

function pairElement(halves) {
  const pair = element("div", { className: "pair" }, ...halves);
  pair.classList.toggle("differs", pair.querySelector(".differs") !== null);
  return pair;
}

// Mentions may cross each other and the ends of sentences. Such a one is closed there, and opened again.
function sentenceElements(view, sides, side) {
  const startingAt = new Map();
  view.spans.forEach((ranges, mention) => {
    if (sides[side].labels[mention] === undefined) return;
    for (const [first, last] of ranges) {
      startingAt.set(first, [...(startingAt.get(first) ?? []), { mention, last }]);
    }
  });
  let [position, unfinished] = [0, []];
  return view.sentences.map((tokens) => {
    const sentence = element("div", { dir: "auto" });
    const open = [];
    const innermost = () => open.at(-1)?.made ?? sentence;
    for (const [place, token] of tokens.entries()) {
      if (place && view.spaces[position]) innermost().append(" ");
      for (const piece of [...unfinished, ...(startingAt.get(position) ?? [])].sort((a, b) => b.last - a.last)) {
        open.push({ ...piece, made: innermost().appendChild(mentionElement(sides, side, piece.mention)) });
      }
      innermost().append(token);
      const outermostEnding = open.findIndex((piece) => piece.last === position);
      const closed = outermostEnding < 0 ? [] : open.splice(outermostEnding);
      for (const piece of closed) if (piece.last === position) withLabel(piece.made, sides[side], piece.made.dataset.entity);
      unfinished = closed.filter((piece) => piece.last > position);
      position += 1;
    }
    unfinished = [...open, ...unfinished];
    return sentence;
  });
}

function textRows(view, sides) {
  const [left, right] = [0, 1].map((side) => sentenceElements(view, sides, side));
  return left.map((sentence, number) => pairElement([sentence, right[number]]));
}

// One row for each set of entities that share mentions.
function clusterRows(view, sides) {
  const parent = new Map();
  const rootOf = (entity) => {
    while (parent.has(entity)) entity = parent.get(entity);
    return entity;
  };
  const entitiesOf = (mention) => sides.map((side) => side.entities[mention]).filter((entity) => entity !== ALONE);
  const mentions = [...Array(view.shown).keys()].filter(
    (mention) => entitiesOf(mention).length || sides.some((side) => side.notes.has(mention)),
  );
  for (const mention of mentions) {
    const [one, other = one] = entitiesOf(mention).map(rootOf);
    if (one !== other) parent.set(other, one);
  }
  const half = (region, side) => {
    const clusters = [...groupedBy(region, (mention) => sides[side].entities[mention]).values()].map((cluster) => {
      const entity = sides[side].entities[cluster[0]];
      const line = element("div", { className: "cluster" }, element("small", {}, entity === ALONE ? "alone" : entity));
      for (const mention of cluster) {
        const made = mentionElement(sides, side, mention);
        made.append(mentionWords(view, mention));
        line.append(withLabel(made, sides[side]), " ");
      }
      return line;
    });
    return element("div", {}, ...clusters);
  };
  const regions = groupedBy(mentions, (mention) => rootOf(entitiesOf(mention)[0]));
  return [...regions.values()].map((region) => pairElement([half(region, 0), half(region, 1)]));
}
