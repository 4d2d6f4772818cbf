// A mark in a chart opens its document, with the panel's solver beside the optimum.

const REACH = 22; // in pixels: the nearest mark answers for the space around it, so that a finger can hit it

function nearestMark(marks, { clientX, clientY, target }) {
  const distance = (mark) => {
    const { x, y, width, height } = mark.getBoundingClientRect();
    return Math.hypot(x + width / 2 - clientX, y + height / 2 - clientY);
  };
  if (marks.includes(target)) return target;
  const near = marks.map((mark) => [distance(mark), mark]).filter(([away]) => away <= REACH);
  return near.sort(([one], [other]) => one - other)[0]?.[1];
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
  panel.onclick = (event) => {
    const id = nearestMark(marks, event)?.textContent;
    const doc = documents.find((each) => each.label === id);
    if (doc) openDocument(doc, [Number(panel.dataset.solver)]);
  };
}
