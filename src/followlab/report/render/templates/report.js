"use strict";
const content = JSON.parse(document.getElementById("content").textContent);
const plotConfig = {
  responsive: true,
  displaylogo: false,
  scrollZoom: false,
  showSendToCloud: false,
  modeBarButtonsToRemove: ["select2d", "lasso2d"],
  toImageButtonOptions: { format: "svg" },
};

// A figure is drawn as it nears the screen, so that the page opens at once.
function drawFigure(place) {
  if (place.data) return;
  const { data, layout } = content.figures[place.dataset.figure];
  Plotly.newPlot(place, data, layout, plotConfig).then(() => place.classList.add("drawn"));
}
const places = [...document.querySelectorAll(".plot")];
const nearing = new IntersectionObserver(
  (entries) => entries.forEach((entry) => entry.isIntersecting && drawFigure(entry.target)),
  { rootMargin: "600px" },
);
places.forEach((place) => nearing.observe(place));
addEventListener("beforeprint", () => places.filter((place) => !place.closest("details:not([open])")).forEach(drawFigure));

// Rows are sorted within their group, and a missing number always goes last.
function sortBy(heading) {
  const table = heading.closest("table");
  const sign = heading.ariaSort === "ascending" ? -1 : 1;
  for (const other of table.tHead.rows[0].cells) other.ariaSort = null;
  heading.ariaSort = sign > 0 ? "ascending" : "descending";
  const compare = (...rows) => {
    const [a, b] = rows.map((row) => row.cells[heading.cellIndex]);
    if (!("value" in a.dataset)) return sign * a.textContent.localeCompare(b.textContent);
    return isNaN(a.dataset.value) - isNaN(b.dataset.value) || sign * (a.dataset.value - b.dataset.value);
  };
  for (const body of table.tBodies) body.append(...[...body.querySelectorAll("tr:not(.group)")].sort(compare));
}
for (const heading of document.querySelectorAll("thead th")) heading.addEventListener("click", () => sortBy(heading));

const reading = new IntersectionObserver(
  (entries) => {
    for (const { target, isIntersecting } of entries) {
      document.querySelector(`nav a[href="#${target.id}"]`).ariaCurrent = isIntersecting ? "true" : null;
    }
  },
  { rootMargin: "-15% 0px -85% 0px" },
);
document.querySelectorAll("section").forEach((section) => reading.observe(section));
