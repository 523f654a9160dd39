// Tests of the filter.

const assert = require("node:assert/strict");
const { it } = require("node:test");
const { PHONE, column, isInView, section, visit } = require("./browser.js");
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

it("does not take a row for a statistic that only moved with it", () =>
  visit("failed", {}, async (page) => {
    const [hoisted, spills] = ["licm.NumHoisted", "regalloc.NumSpills"].map((key) => section(page, key));
    await type(page, "better f1");
    assert.ok((await column(hoisted, "With it")).some((text) => text.includes("NumSpills")));
    await type(page, "spills f1");
    assert.deepEqual([await hoisted.isVisible(), await spills.isVisible()], [false, true]);
  }));

it("finds a number with or without its commas", async () => {
  await visit("diff", {}, async (page) => {
    for (const number of ["10152", "10,152", "10,"]) {
      await type(page, number);
      assert.deepEqual(await column(page, "New"), ["10,152"], number);
    }
  });
  await visit("failed", {}, async (page) => {
    await type(page, "11500 11499");
    assert.deepEqual(await column(section(page, "licm.NumHoisted"), "Case"), [NEEDLE]);
  });
});

for (const [device, options] of [["desktop", {}], ["phone", PHONE]]) {
  it(`brings the first match into view on a ${device}`, async () => {
    for (const [name, words] of [["failed", "f1"], ["failed", "spills f29"], ["ranking", "f2"]]) {
      await visit(name, options, async (page) => {
        await page.getByRole("searchbox").focus();
        await page.evaluate(() => scrollTo(0, document.body.scrollHeight));
        await page.keyboard.type(words);
        assert.ok(await isInView(page.locator("tbody tr:visible").first()), words);
        assert.ok(await isInView(page.getByRole("searchbox")), words);
      });
    }
  });
}

it("keeps the focus in view when Escape brings the other rows back", () =>
  visit("failed", {}, async (page) => {
    const more = section(page, "regalloc.NumSpills").getByRole("button", { name: "Show more" });
    await type(page, "spills f1");
    await more.press("Escape");
    assert.equal(await page.locator(":focus").textContent(), "Show more");
    assert.ok(await isInView(more));
    await type(page, "higher is better");
    await page.getByRole("link", { name: "licm.NumHoisted" }).press("Escape");
    assert.deepEqual(await page.locator("a:focus").allTextContents(), ["licm.NumHoisted"]);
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
