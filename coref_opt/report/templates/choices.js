// What the reader has chosen in a document: the open lists, and either a link of a list or an entity of the text.
// Each choice is shown at once and noted in the address. `drawChoices` shows those that come from the address.

const LISTS = [...byId("viewer").querySelectorAll("details")];
const OPEN_AT_FIRST = LISTS.filter((list) => list.open);
const NO_CHOICE = { link: null, mention: null, follow: null };
const NO_LISTS = Object.fromEntries(LISTS.map(({ id }) => [id, null]));

const choiceKey = ({ link, mention, follow }) => [link, mention, follow].join();

// The address names only the lists that are not as they were at first.
function listPart(list, isOpen) {
  const state = isOpen ? "open" : "closed";
  return { [list.id]: isOpen === OPEN_AT_FIRST.includes(list) ? null : state };
}

function noteChoice(choice, otherParts = {}) {
  opened.choice = choiceKey(choice);
  go({ ...NO_CHOICE, ...choice, ...otherParts }, { isSmallStep: true });
}

function drawChoices(parts) {
  for (const list of LISTS) list.open = parts[list.id] ? parts[list.id] === "open" : OPEN_AT_FIRST.includes(list);
  if (choiceKey(parts) === opened.choice) return;
  opened.choice = choiceKey(parts);
  const button = listedButton(parts);
  const followed = followedMention(parts);
  follow(followed);
  followed?.scrollIntoView({ block: "center" });
  followed?.focus({ preventScroll: true });
  if (button) {
    say([button.item.words()], button);
    pointAt(button.item, button.mention);
  }
}

function listedButton({ link, mention }) {
  const buttons = [...byId("viewer-body").querySelectorAll(".words")].filter(({ item }) => item.link === link);
  return buttons.find((button) => String(button.mention) === mention) ?? buttons[0];
}

const placeInText = ({ dataset }) => `${["left", "right"][dataset.side]}.${dataset.mention}`;

function followedMention({ follow }) {
  return follow ? [...byId("text").querySelectorAll(".mention")].find((each) => placeInText(each) === follow) : undefined;
}

function chooseLink({ currentTarget: button }) {
  const { item, mention } = button;
  const list = button.closest("details");
  if (list) say([item.words()], button);
  noteChoice({ link: item.link, mention: String(mention) }, list ? listPart(list, true) : {});
  pointAt(item, mention);
}

function chooseMention({ target, detail }) {
  if (detail && isSelecting()) return;
  const clicked = target.closest(".mention");
  const followed = clicked?.matches(".followed") ? undefined : clicked;
  follow(followed);
  noteChoice({ follow: followed && placeInText(followed) });
}

// The footer keeps what is said in sight while the text scrolls. Its button returns to `origin`, if there is one.
function say(lines, origin) {
  byId("pointed").firstChild.replaceChildren(...lines.map((words) => element("p", {}, ...words)));
  byId("pointed").querySelector(".words")?.setAttribute("tabindex", 0);
  byId("pointed").hidden = !lines.length;
  byId("back").textContent = origin ? "Back to the list" : "Hide";
  byId("back").onclick = () => {
    byId("pointed").hidden = true;
    (origin ?? byId("text").querySelector(".followed, .pointed"))?.focus();
  };
}

function pointAt(item, mention) {
  const isOnItsSide = ({ dataset }) => !item.places.length || item.places.includes(Number(dataset.side));
  const mentions = [...byId("text").querySelectorAll(".mention")];
  for (const each of mentions) {
    each.classList.toggle("pointed", isOnItsSide(each) && [mention, ...item.mentions].includes(Number(each.dataset.mention)));
  }
  const wanted = mentions.find((each) => isOnItsSide(each) && Number(each.dataset.mention) === mention);
  if (byId("text").querySelector(".only-differences .pair:not(.differs) .pointed")) go({ only: null });
  wanted?.scrollIntoView({ block: "center" });
  wanted?.focus({ preventScroll: true });
}

// Mark the entity of a mention in the text, and say what the lists say of that mention. Without one, clear both.
function follow(chosen) {
  const entity = chosen?.dataset.entity;
  for (const mention of byId("text").querySelectorAll(".mention")) {
    mention.classList.toggle("followed", entity !== undefined && mention.dataset.entity === entity);
    mention.classList.remove("pointed");
  }
  const items = (chosen && opened.sides[chosen.dataset.side].notes.get(Number(chosen.dataset.mention))) ?? [];
  say(items.filter(({ words }) => words).map(({ words }) => words()));
}

byId("text").onclick = chooseMention;
for (const list of LISTS) {
  list.onclick = (event) => {
    if (!event.target.closest("summary")) return;
    event.preventDefault();
    go(listPart(list, !list.open), { isSmallStep: true });
  };
}
