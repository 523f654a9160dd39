"use strict";

const collator = new Intl.Collator("en", { numeric: true });
const textOf = (cell) => cell.firstChild?.textContent ?? "";

// Each table's rows, in the order in which they were written.
const tables = Array.from(document.querySelectorAll("table"), (element) => ({
  element,
  rows: Array.from(element.tBodies[0].rows, (row) => ({
    element: row,
    text: Array.from(row.cells, textOf).join("\n").toLowerCase(),
  })),
}));

// Marks each visible row that belongs to the group of the one above it.
function markGroups(table) {
  let above;
  for (const row of Array.from(table.element.tBodies[0].rows).filter((row) => !row.hidden)) {
    const group = row.querySelector(".group")?.textContent ?? "";
    row.classList.toggle("continues", group === above);
    above = group;
  }
}

// Cells with a number come before those with only text, and empty ones last, whichever way the sort runs.
function sorted(rows, column, sign) {
  const keyed = rows.map((row) => {
    const cell = row.element.cells[column];
    const [order, text] = [cell.dataset.order, textOf(cell)];
    return { row, text, order: Number(order ?? 0), rank: order ? 0 : text ? 1 : 2 };
  });
  const compare = (a, b) => (a.rank === 0 ? a.order - b.order : collator.compare(a.text, b.text));
  return keyed.sort((a, b) => a.rank - b.rank || sign * compare(a, b)).map(({ row }) => row);
}

// One way, then the other, then as written. Numbers start with the largest.
function sortBy(table, heading) {
  const cycle = heading.matches(".number") ? ["descending", "ascending"] : ["ascending", "descending"];
  const direction = cycle[cycle.indexOf(heading.getAttribute("aria-sort")) + 1];
  table.element.querySelector("[aria-sort]")?.removeAttribute("aria-sort");
  let rows = table.rows;
  if (direction) {
    heading.setAttribute("aria-sort", direction);
    rows = sorted(rows, heading.cellIndex, direction === "ascending" ? 1 : -1);
  }
  const body = table.element.tBodies[0];
  body.replaceChildren();
  rows.forEach((row) => body.append(row.element));
  markGroups(table);
}

// Shows the rows that hold every word.
function filterBy(query) {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  let [shown, total] = [0, 0];
  for (const table of tables) {
    const before = shown;
    for (const row of table.rows) {
      row.element.hidden = !words.every((word) => row.text.includes(word));
      shown += !row.element.hidden;
    }
    total += table.rows.length;
    table.element.closest("section").hidden = words.length > 0 && shown === before;
    markGroups(table);
  }
  document.getElementById("matches").textContent = words.length > 0 ? `${shown} of ${total} rows` : "";
}

function setUpFilter() {
  const input = document.getElementById("filter");
  input.addEventListener("input", () => filterBy(input.value));
  document.addEventListener("keydown", (event) => {
    if (event.key === "Escape") {
      input.value = "";
      filterBy("");
    } else if (event.key === "/" && event.target !== input) {
      event.preventDefault();
      input.focus();
    }
  });
}

// The theme is the system's until the button is pressed.
function setUpTheme() {
  const button = document.getElementById("theme");
  const system = matchMedia("(prefers-color-scheme: dark)");
  const { dataset } = document.documentElement;
  const isDark = () => (dataset.theme ? dataset.theme === "dark" : system.matches);
  const label = () => (button.textContent = isDark() ? "Light theme" : "Dark theme");
  button.addEventListener("click", () => {
    dataset.theme = isDark() ? "light" : "dark";
    label();
  });
  system.addEventListener("change", label);
  label();
}

for (const table of tables) {
  for (const heading of table.element.querySelectorAll("th")) {
    heading.addEventListener("click", () => sortBy(table, heading));
  }
  markGroups(table);
}
setUpFilter();
setUpTheme();
document.getElementById("controls").hidden = false;
