// Tables. The filter and the sort work on every row, but a row past the cap gets an element only when it is shown.
// A row has `cells`. A cell is its text, or [text, class, order, link].

const MORE_ROWS = 200;
const collator = new Intl.Collator("en", { numeric: true });
const textOf = (cell) => (typeof cell === "string" ? cell : cell[0]);
const orderOf = (cell) => (typeof cell === "string" ? null : cell[2]);

// Text as the filter searches it. A number such as 3,132 can be typed with its commas or without.
function searchable(text) {
  const lower = text.toLowerCase();
  const ungrouped = lower.replace(/(?<=\d),(?=\d{3})/g, "");
  return ungrouped === lower ? lower : `${lower}\n${ungrouped}`;
}

function readRow(element) {
  const read = ({ firstChild, dataset }) => [firstChild?.textContent ?? "", "", dataset.order ? Number(dataset.order) : null];
  return { element, cells: Array.from(element.cells, read) };
}

// Cells with a number come before those with only text, and empty ones last, whichever way the sort runs.
function sorted(rows, column, sign) {
  const keyed = rows.map((row) => {
    const [order, text] = [orderOf(row.cells[column]), textOf(row.cells[column])];
    return { row, text, order, rank: order !== null ? 0 : text ? 1 : 2 };
  });
  const compare = (a, b) => (a.rank === 0 ? a.order - b.order : collator.compare(a.text, b.text));
  return keyed.sort((a, b) => a.rank - b.rank || sign * compare(a, b)).map(({ row }) => row);
}

class Table {
  #all;
  #sorted;
  #words = [];

  constructor(element, footer) {
    Object.assign(this, { body: element.tBodies[0], headings: Array.from(element.tHead.rows[0].cells), footer });
    this.written = Array.from(this.body.rows, readRow);
    this.size = this.written.length + Number(footer?.dataset.more ?? 0);
    this.limit = this.written.length;
    this.isSearched = this.headings.map((it) => !it.hasAttribute("data-unsearched"));
    this.labels = Array.from(this.body.rows[0].cells, (it) => it.dataset.label);
    this.isGrouped = Boolean(this.body.querySelector(".group"));
    element.querySelectorAll("th").forEach((heading) => heading.addEventListener("click", () => this.#sortBy(heading)));
    footer?.querySelector("button").addEventListener("click", () => this.#showMore());
    this.#show(this.written, this.size);
  }

  get all() {
    const more = () => JSON.parse(this.footer?.querySelector("script").textContent ?? "[]");
    return (this.#all ??= this.written.concat(more().map((cells) => ({ cells }))));
  }

  // Keeps the rows that hold every word, and returns them.
  filter(words) {
    this.#words = words;
    return this.#update();
  }

  #searchText({ cells }) {
    // A statistic's whole key is its group, a dot and its name.
    const key = this.isGrouped ? `${textOf(cells[0])}.${textOf(cells[1]).trim()}` : "";
    const searched = cells.filter((_, column) => this.isSearched[column]);
    return searchable(`${key}\n${searched.map(textOf).join("\n")}`);
  }

  // The new rows push the button out of the window, or take it away, so the focus goes to the first of them.
  #showMore() {
    const shown = this.body.rows.length;
    this.limit += MORE_ROWS;
    this.#update();
    this.body.rows[shown].tabIndex = -1;
    focusInSight(this.body.rows[shown]);
  }

  #update() {
    const holds = (row) => this.#words.every((word) => (row.text ??= this.#searchText(row)).includes(word));
    const rows = (this.#sorted ?? this.all).filter(holds);
    this.#show(rows.slice(0, this.limit), rows.length);
    return rows;
  }

  // One way, then the other, then as written. Numbers start with the largest.
  #sortBy(heading) {
    const isNumeric = this.written.some((row) => orderOf(row.cells[heading.cellIndex]) !== null);
    const cycle = isNumeric ? ["descending", "ascending"] : ["ascending", "descending"];
    const direction = cycle[cycle.indexOf(heading.ariaSort) + 1];
    this.headings.forEach((it) => (it.ariaSort = it === heading ? (direction ?? null) : null));
    this.#sorted = direction && sorted(this.all, heading.cellIndex, direction === "ascending" ? 1 : -1);
    this.#update();
  }

  #show(rows, total) {
    const elements = rows.map((row) => (row.element ??= make("tr", {}, ...row.cells.map((it, at) => this.#cell(it, at)))));
    const present = Array.from(this.body.rows);
    if (present.length !== elements.length || present.some((it, at) => it !== elements[at])) {
      this.body.replaceChildren();
      elements.forEach((element) => this.body.append(element));
    }
    // A row continues the one above if they share a group or a line of source, which are told by the first cell.
    let above;
    for (const { element, cells } of rows) {
      const owner = element.querySelector(".group, .code") ? textOf(cells[0]) : "";
      element.classList.toggle("continues", owner === above);
      above = owner;
    }
    this.body.closest(".frame").hidden = total === 0;
    if (!this.footer) return;
    this.footer.hidden = rows.length === total;
    this.footer.querySelector("span").textContent = `Showing ${exact.format(rows.length)} of ${exact.format(total)} rows.`;
    this.footer.querySelector("button").hidden = false;
  }

  #cell(cell, column) {
    const [text, tone = "", , href] = typeof cell === "string" ? [cell] : cell;
    const shape = !text ? "empty" : this.headings[column].matches(".number") ? "number" : text.length > 32 ? "long" : "short";
    const element = make("td", { className: `${shape} ${tone}` }, href ? make("a", { href }, text) : text);
    if (this.labels[column]) element.dataset.label = this.labels[column];
    return element;
  }
}
