// A group's table of scores: its tabs, and the order of its rows.
const valueOf = (cell) => {
  const text = cell.dataset.value;
  return text === undefined || cell.matches(".system") ? text : Number(text);
};

// Shows the tab of this name, or else the first, and gives its button.
function showTab(group, name) {
  const buttons = [...group.querySelectorAll("[data-tab]")];
  const chosen = buttons.find((button) => button.dataset.tab === name) ?? buttons[0];
  if (chosen.getAttribute("aria-pressed") === "true") return chosen;
  for (const button of buttons) button.setAttribute("aria-pressed", button === chosen);
  for (const part of group.querySelectorAll("[data-tabs]")) {
    part.hidden = !part.dataset.tabs.split(" ").includes(chosen.dataset.tab);
  }
  return chosen;
}

// By the column of this name, or else by the first headline. The ranks follow it if it is ranked.
function sortScores(table, name, wantedOrder) {
  const headers = [...table.querySelectorAll("[data-sort]")];
  const headline = table.querySelector("[data-headline]:not([hidden])");
  const header = headers.find((one) => !one.hidden && one.dataset.sort === name) ?? headline;
  const asked = header.dataset.sort === name && ["ascending", "descending"].includes(wantedOrder);
  const order = asked ? wantedOrder : header.dataset.order;
  for (const other of headers) other.removeAttribute("aria-sort");
  header.setAttribute("aria-sort", order);
  rankRows(table.tBodies[0], ("ranked" in header.dataset ? header : headline).cellIndex);
  sortRows(table.tBodies[0], header.cellIndex, order);
}

function rankRows(body, column) {
  const scores = [...body.rows].map((row) => ("flagged" in row.dataset ? undefined : valueOf(row.cells[column])));
  scores.forEach((score, row) => {
    const rank = score === undefined ? "–" : 1 + scores.filter((other) => other > score).length;
    body.rows[row].cells[0].textContent = rank;
  });
}

// Rows without a value, and rows that are not ranked, stay at the bottom in either direction. Equal rows keep
// the order that the page came with.
function sortRows(body, column, order) {
  const sign = order === "ascending" ? 1 : -1;
  const sunk = (row) => 2 * ("flagged" in row.dataset) + (valueOf(row.cells[column]) === undefined);
  const rows = [...body.rows].sort((a, b) => {
    const [x, y] = [a, b].map((row) => valueOf(row.cells[column]));
    return sunk(a) - sunk(b) || sign * ((x > y) - (x < y)) || a.dataset.place - b.dataset.place;
  });
  if (rows.some((row, place) => row !== body.rows[place])) body.append(...rows);
}
