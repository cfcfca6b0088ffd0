"use strict";

function sortBy(heading) {
  const table = heading.closest("table");
  const numeric = heading.classList.contains("number");
  const before = heading.getAttribute("aria-sort");
  const descending = before ? before === "ascending" : numeric;
  const collator = new Intl.Collator(undefined, { numeric: true });
  const keyed = Array.from(table.tBodies[0].rows, (row) => {
    const cell = row.cells[heading.cellIndex];
    return { row, key: numeric ? cell.dataset.value : cell.textContent };
  });
  const sign = descending ? -1 : 1;
  // Cells without a value go last, whichever way the rest are sorted.
  keyed.sort((a, b) => !a.key - !b.key || sign * (numeric ? a.key - b.key : collator.compare(a.key, b.key)));
  table.tBodies[0].replaceChildren(...keyed.map((item) => item.row));
  for (const other of heading.parentNode.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", descending ? "descending" : "ascending");
}

function searchable(row) {
  const link = row.querySelector("a");
  const prose = link && document.querySelector(link.hash + " .prose");
  const parts = [...row.cells, prose].map((part) => (part ? part.textContent : ""));
  return parts.join(" ").replace(/\s+/g, " ").toLowerCase();
}

for (const button of document.querySelectorAll(".sortable thead button")) {
  button.addEventListener("click", () => sortBy(button.parentNode));
}

const search = document.getElementById("search");
if (search) {
  let index;
  search.hidden = false;
  search.addEventListener("input", () => {
    index ??= Array.from(document.getElementById("texts").tBodies[0].rows, (row) => [row, searchable(row)]);
    const wanted = search.value.trim().replace(/\s+/g, " ").toLowerCase();
    for (const [row, words] of index) row.hidden = !words.includes(wanted);
    const matches = index.filter(([row]) => !row.hidden).length;
    document.getElementById("matches").textContent = wanted ? `${matches} of ${index.length}` : "";
  });
}
