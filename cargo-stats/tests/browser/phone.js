// Tests of the tables in a window that is too narrow for their columns.

const assert = require("node:assert/strict");
const { it } = require("node:test");
const { PHONE, column, screenshot, section, visit } = require("./browser.js");

// The text of each cell or heading that reaches past the side of the window or of its table's frame.
const cutOff = (page) =>
  page.locator("td, th").evaluateAll((cells) => {
    const isCutOff = (cell) => {
      const contents = new Range();
      contents.selectNodeContents(cell);
      const edge = Math.min(innerWidth, cell.closest(".frame").getBoundingClientRect().right);
      return contents.getBoundingClientRect().right > edge;
    };
    return cells.filter(isCutOff).map((cell) => cell.textContent);
  });

const labelOf = (cell) => cell.evaluate((it) => getComputedStyle(it, "::before").content.match(/"(.*?)"/)?.[1]);

for (const name of ["show", "shares", "diff", "long names", "failed", "gate", "ranking", "log", "remarks", "changes", "source", "growth", "worth"]) {
  it(`${name}: every cell is in view without scrolling sideways`, () =>
    visit(name, PHONE, async (page) => {
      await page.locator("details").evaluateAll((folds) => folds.forEach((fold) => (fold.open = true)));
      assert.ok((await page.locator("td:visible").count()) > 0);
      assert.deepEqual(await cutOff(page), []);
      await screenshot(page, `${name}-phone`);
    }));
}

it("a number is labelled with its heading, with scripts off too", () =>
  visit("diff", { ...PHONE, javaScriptEnabled: false }, async (page) => {
    assert.equal(await labelOf(page.locator("td", { hasText: "9,400" })), "Base");
    assert.equal(await labelOf(page.locator("td", { hasText: "10,152" })), "New");
  }));

it("the headings still sort, and rows from past the cap are labelled too", () =>
  visit("capped", PHONE, async (page) => {
    const cases = section(page, "regalloc.COST");
    await cases.getByRole("button", { name: "Case" }).tap();
    assert.equal((await column(cases, "Case"))[0], "f0.ir");
    assert.equal(await labelOf(cases.locator("td", { hasText: "+50.0%" }).first()), "Percent");
  }));
