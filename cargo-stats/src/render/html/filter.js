// The filter. It keeps the rows and the dots that hold every word, in their own text or in their heading.

const filterInput = document.getElementById("filter");

// What a heading is about, without the tally after it: "3 better, 0 worse" must not make every row match "worse".
function subjectOf(heading) {
  const text = heading?.textContent ?? "";
  return searchable((text.match(/^(.*?)  /) ?? text.match(/^(.*): /))?.[1] ?? text);
}

// Returns how many of its rows match.
function filterSection(section, query) {
  const { element, heading, fold, table, plot } = section;
  const subject = subjectOf(heading);
  const words = query.filter((word) => !subject.includes(word));
  const rows = table?.filter(words) ?? [];

  // A dot also stays with its row, which may match by a word that the dot's name lacks.
  const column = table?.headings.findIndex((it) => it.textContent === "Case");
  const names = new Set(plot && words.length ? rows.map((row) => textOf(row.cells[column])) : []);
  const holds = (dot) => words.every((word) => (dot.text ??= searchable(dot.name)).includes(word));
  plot?.filter(words.length ? (dot) => names.has(dot.name) || holds(dot) : undefined);

  element.hidden = words.length > 0 && rows.length === 0 && !plot?.shown.length;
  if (heading && table && query.length) heading.dataset.matches = tally(rows.length, table.size);
  else heading?.removeAttribute("data-matches");

  if (fold && query.length) {
    section.wasOpen ??= fold.open;
    fold.open = !element.hidden;
  } else if (fold) {
    fold.open = section.wasOpen ?? fold.open;
    section.wasOpen = undefined;
  }
  return rows.length;
}

const tally = (shown, total) => `${exact.format(shown)} of ${exact.format(total)} ${total === 1 ? "row" : "rows"}`;

function clearFilter() {
  filterInput.value = "";
  filterPage();
}

function filterPage() {
  const query = filterInput.value.toLowerCase().split(/\s+/).filter(Boolean);
  const sum = (count) => sections.reduce((sum, section) => sum + count(section), 0);
  let status = tally(sum((it) => filterSection(it, query)), sum((it) => it.table?.size ?? 0));
  const leftOut = sum((it) => Number(it.element.dataset.leftOut ?? 0));
  if (leftOut) status += `; ${exact.format(leftOut)} more are not in this page`;
  document.getElementById("matches").textContent = query.length ? status : "";
  document.getElementById("scope").hidden = query.length === 0;
  hideTip();
  redrawPlots();
}

// The page has changed length, so the reader's old place in it means nothing.
function showFirstMatch() {
  scrollTo(0, 0);
  const first = sections.find(({ element }) => !element.hidden);
  if (first && filterInput.value.trim()) bringIntoSight(first.table?.body.rows[0] ?? first.element);
}

// The rows that come back move whatever has the focus, and may hide it behind a cap or in a fold.
function clearFilterAndKeepFocus() {
  const focused = filterInput.value && document.querySelector("main :focus");
  clearFilter();
  if (focused) focusInSight(focused.checkVisibility() ? focused : filterInput);
}

function setUpFilter() {
  filterInput.addEventListener("input", () => {
    filterPage();
    showFirstMatch();
  });
  document.addEventListener("keydown", (event) => {
    if (event.key === "Escape") {
      clearFilterAndKeepFocus();
    } else if (event.key === "/" && event.target !== filterInput) {
      event.preventDefault();
      filterInput.focus();
    }
  });
}
