"use strict";

const valueOf = (cell) => {
  const text = cell.dataset.value;
  return text === undefined || cell.matches(".system") ? text : Number(text);
};

// Rows without a value, and rows that are not ranked, stay at the bottom in either direction.
function sortRows(body, column, order) {
  const sign = order === "ascending" ? 1 : -1;
  const sunk = (row) => 2 * ("flagged" in row.dataset) + (valueOf(row.cells[column]) === undefined);
  const rows = [...body.rows].sort((a, b) => {
    const [x, y] = [a, b].map((row) => valueOf(row.cells[column]));
    return sunk(a) - sunk(b) || sign * ((x > y) - (x < y)) || a.dataset.place - b.dataset.place;
  });
  body.append(...rows);
}

function sortScores(header, order) {
  const body = header.closest("table").tBodies[0];
  for (const other of header.parentElement.cells) other.removeAttribute("aria-sort");
  header.setAttribute("aria-sort", order);
  if ("ranked" in header.dataset) {
    const scoreOf = (row) => ("flagged" in row.dataset ? undefined : valueOf(row.cells[header.cellIndex]));
    const scores = [...body.rows].map(scoreOf);
    for (const row of body.rows) {
      const rank = scoreOf(row) === undefined ? null : 1 + scores.filter((other) => other > scoreOf(row)).length;
      row.cells[0].textContent = rank ?? "–";
      row.cells[0].dataset.value = rank ?? Infinity;
    }
  }
  sortRows(body, header.cellIndex, order);
}

function showTab(group, button) {
  for (const other of button.parentElement.children) other.setAttribute("aria-pressed", other === button);
  for (const part of group.querySelectorAll("[data-tabs]")) {
    part.hidden = !part.dataset.tabs.split(" ").includes(button.dataset.tab);
  }
  sortScores(group.querySelector("[data-headline]:not([hidden])"), "descending");
}

// Equal rows keep the order that the page came with, whatever was sorted before.
for (const row of document.querySelectorAll("tbody tr")) row.dataset.place = row.sectionRowIndex;

for (const group of document.querySelectorAll(".group")) {
  for (const button of group.querySelectorAll(".tabs button")) {
    button.addEventListener("click", () => showTab(group, button));
  }
  for (const header of group.querySelectorAll(".scores thead th")) {
    header.addEventListener("click", () => {
      const opposite = { ascending: "descending", descending: "ascending" };
      sortScores(header, opposite[header.getAttribute("aria-sort")] ?? header.dataset.order);
    });
  }
  for (const cases of group.querySelectorAll(".by-case")) {
    const choice = cases.querySelector("select");
    const afterContextAndGold = 2;
    choice.addEventListener("change", () => {
      sortRows(cases.querySelector("tbody"), choice.selectedIndex + afterContextAndGold, "ascending");
    });
  }
  showTab(group, group.querySelector(".tabs button"));
}
