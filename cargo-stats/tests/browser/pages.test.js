// The HTML pages in a real browser. `.ci/html` runs this.

const assert = require("node:assert/strict");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const { after, before, describe, it } = require("node:test");
const { pathToFileURL } = require("node:url");
const { chromium } = require("playwright-core");
const { ATTACKS, writePages } = require("./pages.js");

const folder = fs.mkdtempSync(path.join(os.tmpdir(), "cargo-stats-"));
const files = writePages(folder);
let browser;

// Also checks that the page asks for nothing but itself, and reports no error.
async function visit(name, options, use) {
  const page = await browser.newPage({ viewport: { width: 1200, height: 400 }, offline: true, ...options });
  const [url, requests, errors] = [pathToFileURL(files[name]).href, [], []];
  page.on("request", (request) => requests.push(request.url()));
  page.on("console", (message) => errors.push(message.text()));
  page.on("pageerror", (error) => errors.push(error.message));
  await page.goto(url);
  await use(page);
  await page.close();
  assert.deepEqual({ requests, errors }, { requests: [url], errors: [] });
}

async function screenshot(page, name) {
  const folder = process.env.SCREENSHOTS;
  if (folder) await page.screenshot({ path: path.join(folder, `${name}.png`), fullPage: name !== "cases" });
}

// The visible cells under a heading of the first table.
async function column(page, heading) {
  const table = page.locator("table").first();
  const index = (await table.locator("th").allTextContents()).indexOf(heading);
  assert.notEqual(index, -1, heading);
  return table.locator(`tbody tr:visible > :nth-child(${index + 1})`).allTextContents();
}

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
  before(async () => {
    browser = await chromium.launch({
      executablePath: process.env.CHROMIUM,
      // Chromium will not start as root with its sandbox on.
      chromiumSandbox: process.getuid?.() !== 0,
      args: ["--disable-gpu", "--disable-quic"],
    });
  });
  after(async () => {
    await browser?.close();
    fs.rmSync(folder, { recursive: true });
  });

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

  it("filter by every word, in any case", () =>
    visit("show", {}, async (page) => {
      await page.getByRole("searchbox").fill("CORO heap");
      assert.deepEqual(await column(page, "Statistic"), ["FrameBytes"]);
      assert.equal(await page.getByRole("status").textContent(), "1 of 7 rows");
      assert.equal(await page.locator("table:visible").count(), 1);
    }));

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

  it("draw a fall to the left and a rise to the right", () =>
    visit("diff", {}, async (page) => {
      const bar = (name) => page.locator("tr", { hasText: name }).locator(".bar i").boundingBox();
      const [fall, rise] = [await bar("NumElided"), await bar("NumInlined")];
      assert.ok(Math.abs(fall.x + fall.width - rise.x) < 0.5);
      assert.ok(Math.abs(fall.width / rise.width - 30 / 8) < 0.1);
    }));

  it("plot a histogram to scale", () =>
    visit("show", {}, async (page) => {
      const height = async (title) => (await page.getByTitle(title, { exact: true }).locator("i").boundingBox()).height;
      assert.ok(Math.abs((await height("4: 260")) / (await height("3: 400")) - 0.65) < 0.02);
    }));

  it("can be read with scripts off", () =>
    visit("remarks", { javaScriptEnabled: false }, async (page) => {
      assert.ok((await column(page, "Pass")).includes("coro-elide"));
      assert.equal(await page.locator("#filter").isVisible(), false);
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

  it("plot each of 100,000 cases, and name the one that is pointed at", () =>
    visit("cases", { viewport: { width: 1200, height: 900 } }, async (page) => {
      const plot = page.getByRole("img", { name: "new against base: 100000 points" });
      await plot.hover({ position: { x: 242, y: 190 } });
      assert.match(await page.locator(".plot figcaption").textContent(), /^f\d+\.ir: base \d+, new \d+$/);
      assert.ok((await page.locator("tr").count()) < 1000);
      await screenshot(page, "cases");
    }));

  it("keep the name of a case as text in a plot", () =>
    visit("hostile cases", { bypassCSP: true, viewport: { width: 1200, height: 900 } }, async (page) => {
      await page.getByRole("img", { name: "3 points" }).waitFor();
      assert.equal(await page.evaluate(() => window.injected), undefined);
    }));

  for (const name of ["show", "diff", "remarks", "changes"]) {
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
