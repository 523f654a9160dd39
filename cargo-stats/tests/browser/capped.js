// Tests of the tables that list only some of their rows at first.

const assert = require("node:assert/strict");
const { it } = require("node:test");
const { PHONE, column, isInView, section, visit } = require("./browser.js");

const moreButton = (within) => within.getByRole("button", { name: "Show more" });

// Presses "Show more" until it is gone, and checks each time that the rows so far begin the whole list.
async function assertListsInOrder(table, whole) {
  for (;;) {
    const listed = await column(table, "Case");
    assert.deepEqual(listed, whole.slice(0, listed.length));
    if (!(await moreButton(table).isVisible())) return assert.equal(listed.length, whole.length);
    await moreButton(table).click();
  }
}

const downFrom = (first, last) => Array.from({ length: first - last + 1 }, (_, at) => `f${first - at}.ir`);

it("show more rows when asked", () =>
  visit("failed", {}, async (page) => {
    const cases = section(page, "licm.NumHoisted");
    const listed = await cases.locator("tbody tr").count();
    await moreButton(cases).click();
    assert.equal(new Set(await column(cases, "Case")).size, listed + 200);
    assert.equal(await cases.locator("footer span").textContent(), `Showing ${listed + 200} of 2,000 rows.`);
  }));

it("list cases in order of change, and skip none", () =>
  visit("capped", {}, (page) => assertListsInOrder(section(page, "regalloc.COST"), downFrom(822, 0))));

it("list the cases that fail before larger changes that pass, and mark them", () =>
  visit("capped gate", {}, async (page) => {
    const cases = section(page, "regalloc.COST");
    // Only the first 42 inputs grow by more than 5%.
    await assertListsInOrder(cases, [...downFrom(41, 0), ...downFrom(822, 42)]);
    assert.deepEqual((await column(cases, "Verdict")).slice(41, 43), ["worse, fails", "worse"]);
  }));

it("list all the inputs that are gone before those that are new", () =>
  visit("replaced", {}, (page) => {
    const names = (prefix) => Array.from({ length: 300 }, (_, at) => `${prefix}${at}.ir`).sort();
    return assertListsInOrder(section(page, "not compared"), [...names("old"), ...names("young")]);
  }));

for (const [device, options] of [["desktop", {}], ["phone", PHONE]]) {
  it(`move the focus to the first new row, in view, on a ${device}`, () =>
    visit("capped", options, async (page) => {
      const cases = section(page, "regalloc.COST");
      const rows = cases.locator("tbody tr");
      // The last press also takes the button away.
      for (let listed; (listed = await rows.count()) < 823; ) {
        await moreButton(cases).press("Enter");
        assert.ok(await rows.nth(listed).evaluate((row) => row === document.activeElement), `row ${listed}`);
        assert.ok(await isInView(rows.nth(listed)), `row ${listed}`);
      }
    }));
}
