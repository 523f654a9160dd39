// Tests of the filter.

const assert = require("node:assert/strict");
const { it } = require("node:test");
const { column, section, visit } = require("./browser.js");
const { ATTACKS, NEEDLE } = require("./pages.js");

const type = (page, text) => page.getByRole("searchbox").fill(text);

it("goes by every word, in any case", () =>
  visit("show", {}, async (page) => {
    await page.getByRole("searchbox").fill("CORO heap");
    assert.deepEqual(await column(page, "Statistic"), ["FrameBytes"]);
    assert.equal(await page.getByRole("status").textContent(), "1 of 7 rows");
    assert.equal(await page.locator("table:visible").count(), 1);
  }));

it("finds a change that no table lists", () =>
  visit("failed", {}, async (page) => {
    const cells = page.getByRole("cell", { name: NEEDLE });
    assert.equal(await cells.count(), 0);
    await type(page, NEEDLE);
    assert.equal(await cells.count(), 2);
    assert.deepEqual(await column(section(page, "licm.NumHoisted"), "Change"), ["11,500 -> 11,499"]);
    assert.match(await page.getByRole("status").textContent(), /^2 of 4,0\d\d rows$/);
  }));

it("searches 100,000 cases without making an element for each", () =>
  visit("cases", {}, async (page) => {
    await type(page, ".ir");
    assert.ok((await page.locator("tr").count()) < 1000);
    await type(page, "f50004.ir");
    assert.deepEqual(await column(section(page, "regalloc.COST"), "Case"), ["f50004.ir"]);
  }));

it("says what it could not search", () =>
  visit("ranking", {}, async (page) => {
    await type(page, NEEDLE);
    assert.equal(await page.getByRole("status").textContent(), "0 of 600 rows; 8,400 more are not in this page");
  }));

it("matches a whole key", () =>
  visit("diff", {}, async (page) => {
    await type(page, "inline.NumInlined");
    assert.deepEqual(await column(page, "Statistic"), ["NumInlined"]);
  }));

it("matches what a heading is about, but not its tally", () =>
  visit("failed", {}, async (page) => {
    await type(page, "licm.NumHoisted worse");
    assert.equal(await section(page, "licm.NumHoisted").locator("h2").getAttribute("data-matches"), "1,000 of 2,000 rows");
  }));

it("gives way to a link whose target it hides", () =>
  visit("failed", {}, async (page) => {
    await type(page, "higher is better");
    const cases = section(page, "licm.NumHoisted");
    assert.equal(await cases.isVisible(), false);
    await page.getByRole("link", { name: "licm.NumHoisted" }).click();
    await cases.locator("canvas").waitFor();
    assert.equal(await page.getByRole("searchbox").inputValue(), "");
  }));

it("keeps a remark's line of source", () =>
  visit("source", {}, async (page) => {
    const code = page.locator(".code:visible", { hasText: "return g(n)" });
    assert.equal(await code.count(), 1);
    await type(page, "inline");
    assert.deepEqual(await column(page, "Remark"), ["inline: not done"]);
    assert.equal(await code.count(), 1);
  }));

it("narrows plots, and says that the summary is not narrowed", () =>
  visit("failed", { viewport: { width: 1200, height: 900 } }, async (page) => {
    const note = page.getByText("describe everything");
    assert.equal(await note.isVisible(), false);
    await type(page, "worse");
    assert.ok(await note.isVisible());
    await section(page, "licm.NumHoisted").getByText("2,000 filtered out").waitFor();
  }));

it("hides the plots of other statistics", () =>
  visit("growth", {}, async (page) => {
    await type(page, "gvn.Pairs");
    assert.equal(await page.locator(".plot:visible").count(), 1);
  }));

it("keeps markup as text in rows past the cap", () =>
  visit("hostile rest", { bypassCSP: true }, async (page) => {
    const names = async () => (await column(section(page, "regalloc.COST"), "Case")).filter((it) => ATTACKS.includes(it));
    assert.deepEqual(await names(), []);
    await type(page, "injected");
    assert.deepEqual((await names()).sort(), ATTACKS.toSorted());
    assert.equal(await page.evaluate(() => window.injected), undefined);
  }));
