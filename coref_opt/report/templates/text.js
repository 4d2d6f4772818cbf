// Two clusterings side by side: on the text where there is one, and else as lists of mentions.

const ALONE = -1;
const GOLDEN_ANGLE = 137.5;
const CLINGS_TO_THE_LEFT = /^([.,;:!?)\]]+|['’]s|n['’]t)$/;
const CLINGS_TO_THE_RIGHT = /^[([]$/;

// Number both sides' entities, so that those which share most mentions get the same number.
function alignedEntities(first, second) {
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

function mentionWords(view, mention) {
  if (!view.spans) return view.texts ? view.texts[mention] : `#${mention}`;
  view.tokens ??= view.sentences.flat();
  return view.spans[mention].map(([first, last]) => view.tokens.slice(first, last + 1).join(" ")).join(" … ");
}

function mentionElement(sides, side, mention) {
  const [entity, differs] = [sides[side][mention], sides[0][mention] !== sides[1][mention]];
  const made = element("span", { className: "mention", title: `#${mention}` });
  made.classList.toggle("alone", entity === ALONE);
  made.classList.toggle("differs", differs);
  if (entity !== ALONE) made.dataset.entity = entity;
  made.style.setProperty("--hue", (75 + entity * GOLDEN_ANGLE) % 360);
  return made;
}

function withLabel(made, before = "", after = "") {
  const label = `${before}${made.matches(".differs") ? "≠" : ""}${after}`;
  if (label) made.append(element("sub", {}, label));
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
    const isMissed = mention >= view.shown;
    if (isMissed && sides[side][mention] === ALONE) return;
    for (const [first, last] of ranges) {
      startingAt.set(first, [...(startingAt.get(first) ?? []), { mention, last, suffix: isMissed ? " missed" : "" }]);
    }
  });
  let [position, unfinished] = [0, []];
  return view.sentences.map((tokens) => {
    const sentence = element("div", { dir: "auto" });
    const open = [];
    const innermost = () => open.at(-1)?.made ?? sentence;
    for (const [place, token] of tokens.entries()) {
      const clings = !place || CLINGS_TO_THE_LEFT.test(token) || CLINGS_TO_THE_RIGHT.test(tokens[place - 1]);
      if (!clings) innermost().append(" ");
      for (const piece of [...unfinished, ...(startingAt.get(position) ?? [])].sort((a, b) => b.last - a.last)) {
        open.push({ ...piece, made: innermost().appendChild(mentionElement(sides, side, piece.mention)) });
      }
      innermost().append(token);
      const outermostEnding = open.findIndex((piece) => piece.last === position);
      const closed = outermostEnding < 0 ? [] : open.splice(outermostEnding);
      for (const piece of closed) if (piece.last === position) withLabel(piece.made, piece.made.dataset.entity, piece.suffix);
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

function groupedBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) (groups.get(keyOf(item)) ?? groups.set(keyOf(item), []).get(keyOf(item))).push(item);
  return [...groups.values()];
}

// One row for each set of entities that share mentions.
function clusterRows(view, sides) {
  const parent = new Map();
  const rootOf = (entity) => {
    while (parent.has(entity)) entity = parent.get(entity);
    return entity;
  };
  const entitiesOf = (mention) => sides.map((side) => side[mention]).filter((entity) => entity !== ALONE);
  const mentions = [...Array(view.shown).keys()].filter((mention) => entitiesOf(mention).length);
  for (const mention of mentions) {
    const [one, other = one] = entitiesOf(mention).map(rootOf);
    if (one !== other) parent.set(other, one);
  }
  const half = (region, side) => {
    const clusters = groupedBy(region, (mention) => sides[side][mention]).map((cluster) => {
      const entity = sides[side][cluster[0]];
      const line = element("div", { className: "cluster" }, element("small", {}, entity === ALONE ? "alone" : entity));
      for (const mention of cluster) {
        const made = mentionElement(sides, side, mention);
        made.append(mentionWords(view, mention));
        line.append(withLabel(made), " ");
      }
      return line;
    });
    return element("div", {}, ...clusters);
  };
  const regions = groupedBy(mentions, (mention) => rootOf(entitiesOf(mention)[0]));
  return regions.map((region) => pairElement([half(region, 0), half(region, 1)]));
}
