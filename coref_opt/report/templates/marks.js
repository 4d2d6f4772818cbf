// A mark in a chart opens its document, with the panel's solver beside the optimum.

const REACH = 22; // in pixels: the nearest mark answers for the space around it, so that a finger can hit it
const SAME_SPOT = 2; // in pixels: no pointer can tell marks apart that are closer than this

function centreOf(mark) {
  const { x, y, width, height } = mark.getBoundingClientRect();
  return { x: x + width / 2, y: y + height / 2 };
}

// Return the marks whose centres lie within `reach` of a point, the nearest first. Which one is drawn on top is no matter.
function marksNear(marks, point, reach) {
  const distance = ({ x, y }) => Math.hypot(x - point.x, y - point.y);
  const near = marks.map((mark) => [distance(centreOf(mark)), mark]).filter(([away]) => away <= reach);
  return near.sort(([one], [other]) => one - other).map(([, mark]) => mark);
}

const nearestMark = (marks, { clientX: x, clientY: y }) => marksNear(marks, { x, y }, REACH)[0];

// Open a mark's document, and offer those of the marks that lie on the same spot.
function openMark(mark, marks, solver) {
  const doc = documents.find((each) => each.label === mark.textContent);
  if (!doc) return go({ document: mark.textContent }); // The page then says that it lacks this one.
  const hidden = marksNear(marks, centreOf(mark), SAME_SPOT).filter((other) => other !== mark);
  openDocument(doc, [solver]);
  const offer = (other) => element("button", { type: "button", onclick: () => openMark(other, marks, solver) }, other.textContent);
  if (hidden.length) byId("same-mark").replaceChildren("On the same spot of the chart:", ...hidden.map(offer));
}

for (const panel of document.querySelectorAll(".panel[data-solver]")) {
  const marks = [...panel.querySelectorAll(".point, .cross")];
  const name = (mark) => {
    for (const each of panel.querySelectorAll(".near")) each.classList.remove("near");
    mark?.classList.add("near");
    panel.querySelector("output").value = mark?.textContent ?? "";
  };
  walkWithArrows(panel, () => marks);
  panel.onpointermove = (event) => name(nearestMark(marks, event));
  panel.onpointerleave = () => name();
  panel.addEventListener("focusin", ({ target }) => name(target));
  panel.addEventListener("focusout", () => name());
  let pressed; // A click's own position is rounded to whole pixels.
  panel.onpointerdown = (event) => (pressed = nearestMark(marks, event));
  panel.onclick = ({ detail: isByPointer, target }) => {
    const mark = isByPointer ? pressed : target;
    if (marks.includes(mark)) openMark(mark, marks, Number(panel.dataset.solver));
  };
}
