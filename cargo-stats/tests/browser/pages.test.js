// The HTML pages in a real browser. `.ci/html` runs this.

const assert = require("node:assert/strict");
const { after, before, describe, it } = require("node:test");
const { PHONE, column, screenshot, section, start, stop, visit } = require("./browser.js");
const { ATTACKS } = require("./pages.js");

// The theme that shows, and the least contrast of any text.
function measureColours(page) {
  return page.evaluate(() => {
    const linear = (value) => (value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4);
    const luminance = (colour) =>
      colour.match(/\d+/g).slice(0, 3).reduce((sum, value, at) => sum + [0.2126, 0.7152, 0.0722][at] * linear(value / 255), 0);
    const background = luminance(getComputedStyle(document.body).backgroundColor);
    const contrasts = Array.from(document.querySelectorAll("h1, h2, p, button, td"), (element) => {
      const ratio = (luminance(getComputedStyle(element).color) + 0.05) / (background + 0.05);
      return Math.max(ratio, 1 / ratio);
    });
    return { theme: background > 0.5 ? "light" : "dark", contrast: Math.min(...contrasts) };
  });
}

describe("the pages", () => {
  before(start);
  after(stop);

  describe("filter", () => require("./filter.js"));
  describe("charts", () => require("./charts.js"));
  describe("capped tables", () => require("./capped.js"));
  describe("on a phone", () => require("./phone.js"));

  it("sort by value, one way, the other, then as written", () =>
    visit("diff", {}, async (page) => {
      const heading = page.locator("th", { hasText: "Base" });
      const written = await column(page, "Base");
      const falling = ["47.1 KiB", "9,400", "120", "16", "71.0%"];
      for (const [direction, order] of [["descending", falling], ["ascending", [...falling].reverse()]]) {
        await heading.click();
        assert.equal(await heading.getAttribute("aria-sort"), direction);
        assert.deepEqual((await column(page, "Base")).filter((text) => falling.includes(text)), order);
      }
      await heading.click();
      assert.deepEqual(await column(page, "Base"), written);
    }));

  it("sort all cases by change and by percentage, past the cap too", () =>
    visit("failed", {}, async (page) => {
      const cases = section(page, "regalloc.NumSpills");
      const numbers = async () => (await column(cases, "Percent")).map(parseFloat);
      await cases.getByRole("button", { name: "Percent" }).click();
      const falling = await numbers();
      assert.deepEqual(falling, falling.toSorted((a, b) => b - a));
      await cases.getByRole("button", { name: "Percent" }).click();
      assert.ok((await numbers()).every((it) => it < 0), "the listed rows alone are all rises");
      await cases.getByRole("button", { name: "Change" }).click();
      const sides = (await column(cases, "Change")).map((text) => text.replaceAll(",", "").split(" -> "));
      const changes = sides.map(([base, changed]) => changed - base);
      assert.deepEqual(changes, changes.toSorted((a, b) => b - a));
    }));

  it("sort a history's changes as numbers", () =>
    visit("log", {}, async (page) => {
      await page.getByRole("searchbox").fill("FOLDED");
      await page.getByRole("button", { name: "Change" }).click();
      assert.equal(await page.locator("th[aria-sort]").getAttribute("aria-sort"), "descending");
      assert.deepEqual(await column(page, "Change"), ["0 -> 6", "1 -> 0 (-100.0%)"]);
    }));

  it("tell passed from failed by title and by colour", async () => {
    const [red, green] = [0, 1];
    const verdicts = [
      ["passed", "✓ Passed", green],
      ["failed", "✗ Failed", red],
      ["growth", "✗ Growth of statistics", red],
    ];
    for (const [name, title, strongest] of verdicts) {
      await visit(name, {}, async (page) => {
        assert.ok((await page.title()).startsWith(title));
        const colour = await page.locator("h1").evaluate((it) => getComputedStyle(it).color.match(/\d+/g).map(Number));
        assert.equal(colour.indexOf(Math.max(...colour)), strongest);
      });
    }
  });

  it("fold background to one line, until the filter or a link opens it", () =>
    visit("passed", PHONE, async (page) => {
      const cases = section(page, "licm.NumHoisted");
      const isFolded = async () => (await cases.boundingBox()).height < 30;
      assert.ok(await isFolded());
      await page.getByRole("searchbox").fill("f3.ir");
      assert.ok(await cases.getByText("f3.ir").isVisible());
      await page.keyboard.press("Escape");
      assert.ok(await isFolded());
      // The second time, the address does not change.
      for (const _ of [1, 2]) {
        await page.getByRole("link", { name: "NumHoisted" }).click();
        await cases.locator("canvas").waitFor();
        await cases.locator("summary").click();
        assert.ok(await isFolded());
      }
    }));

  it("print every plot and every folded table, on white", async () => {
    for (const [name, plots] of [["growth", 3], ["passed", 2]]) {
      await visit(name, { colorScheme: "dark" }, async (page) => {
        const folded = await page.locator("details:not([open])").count();
        await page.evaluate(() => {
          const count = (selector) => document.querySelectorAll(selector).length;
          const paper = () => getComputedStyle(document.body).backgroundColor;
          addEventListener("beforeprint", () => (window.printed = [count("canvas"), count("details:not([open])"), paper()]));
        });
        await page.pdf();
        assert.deepEqual(await page.evaluate(() => window.printed), [plots, 0, "rgb(246, 247, 249)"]);
        assert.equal(await page.locator("details:not([open])").count(), folded);
      });
    }
  });

  for (const width of [390, 901]) {
    const options = { viewport: { width, height: 700 } };
    it(`keep a link's heading in sight at ${width} px`, () =>
      visit("failed", options, async (page) => {
        await page.getByRole("searchbox").fill("licm");
        await page.getByRole("link", { name: "licm.NumHoisted" }).first().click();
        const [header, heading] = [await page.locator("header").boundingBox(), await page.locator(":target h2").boundingBox()];
        const gap = heading.y - Math.max(0, header.y + header.height);
        assert.ok(gap >= 0 && gap < 40, `${gap} px below a header of ${header.height} px`);
      }));

    it(`do not outgrow a window of ${width} px when filtered`, async () => {
      for (const name of ["failed", "ranking"]) {
        await visit(name, options, async (page) => {
          await page.getByRole("searchbox").fill("ir");
          assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), width);
        });
      }
    });
  }

  it("work from the keyboard", () =>
    visit("remarks", {}, async (page) => {
      const press = async (...keys) => {
        for (const key of keys) await page.keyboard.press(key);
      };
      await press("/", ..."coro-");
      assert.deepEqual(await column(page, "Pass"), ["coro-annotation-elide", "coro-elide", "coro-split"]);
      await press("Tab", "Space", "Tab", "Enter", "Enter");
      assert.equal((await measureColours(page)).theme, "dark");
      assert.deepEqual(await column(page, "Pass"), ["coro-split", "coro-elide", "coro-annotation-elide"]);
      await press("Escape");
      assert.equal(await page.locator("tbody tr:not(:visible)").count(), 0);
    }));

  it("can be read with scripts off", () =>
    visit("remarks", { javaScriptEnabled: false }, async (page) => {
      assert.ok((await column(page, "Pass")).includes("coro-elide"));
      assert.equal(await page.locator("#filter").isVisible(), false);
    }));

  it("unfold with scripts off, and say which rows need them", () =>
    visit("passed", { javaScriptEnabled: false }, async (page) => {
      const cases = section(page, "licm.NumHoisted");
      await cases.locator("summary").click();
      const listed = (await column(cases, "Case")).length;
      assert.equal(await cases.locator("footer").innerText(), `Turn scripts on to see ${(2000 - listed).toLocaleString("en")} more rows.`);
    }));

  it("lead from a statistic to its cases to their remarks", () =>
    visit("gate", {}, async (page) => {
      const follow = async (name) => {
        await page.getByRole("link", { name }).first().click();
        return page.locator(":target").innerText();
      };
      assert.match(await follow("app.FOLDED"), /0 cases better, 1 worse, 1 the same/);
      await screenshot(page, "gate");
      assert.match(await follow("large"), /newly missed.*too large/);
    }));

  for (const name of ["show", "diff", "passed", "failed", "growth", "log", "remarks", "changes", "source", "worth"]) {
    for (const [theme, other] of [["light", "dark"], ["dark", "light"]]) {
      it(`${name}: follows a ${theme} system, legibly, until the button is pressed`, () =>
        visit(name, { colorScheme: theme }, async (page) => {
          const colours = await measureColours(page);
          assert.equal(colours.theme, theme);
          assert.ok(colours.contrast >= 4.5, `contrast ${colours.contrast}`);
          await screenshot(page, `${name}-${theme}`);
          await page.getByRole("button", { name: `${other} theme` }).click();
          assert.equal((await measureColours(page)).theme, other);
        }));
    }
  }

  for (const name of ["show", "diff", "remarks", "changes"]) {
    it(`${name}: markup in any text stays text`, () =>
      visit(`hostile ${name}`, { bypassCSP: true }, async (page) => {
        await page.locator("th").first().click();
        assert.equal(await page.evaluate(() => window.injected), undefined);
        assert.equal(await page.locator("script, img, svg").count(), 1);
        const cells = await page.locator("td").allTextContents();
        ATTACKS.forEach((attack) => assert.ok(cells.includes(attack), attack));
      }));
  }
});
