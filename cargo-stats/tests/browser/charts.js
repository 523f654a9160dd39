// Tests of bars, histograms and plots.

const assert = require("node:assert/strict");
const { it } = require("node:test");
const { PHONE, column, screenshot, section, visit } = require("./browser.js");

// A section's canvas, its labels, and its lines in the order of its key.
async function drawing(page, heading) {
  const figure = section(page, heading).locator(".plot");
  await figure.scrollIntoViewIfNeeded();
  const canvas = figure.locator("canvas");
  const { labels, lines } = await canvas.evaluate(({ labels, lines }) => ({ labels, lines }));
  return { canvas, labels, lines: lines.filter((it) => it.length), key: await figure.locator("figcaption").innerText() };
}

it("draw a fall to the left and a rise to the right", () =>
  visit("diff", {}, async (page) => {
    const bar = (name) => page.locator("tr", { hasText: name }).locator(".bar i").boundingBox();
    const [fall, rise] = [await bar("NumElided"), await bar("NumInlined")];
    assert.ok(Math.abs(fall.x + fall.width - rise.x) < 0.5);
    assert.ok(Math.abs(fall.width / rise.width - 30 / 8) < 0.1);
  }));

it("draw a share as that much of its bar", () =>
  visit("shares", {}, async (page) => {
    const starts = new Set();
    for (const [key, share] of [["EVEN.add", 0.5], ["SKEWED.load", 0.9], ["SKEWED.store", 0.09]]) {
      const bar = page.locator("tr", { hasText: key }).locator(".bar");
      const [whole, filled] = [await bar.boundingBox(), await bar.locator("i").boundingBox()];
      assert.ok(Math.abs(filled.width / whole.width - share) < 0.01, `${key}: ${filled.width} of ${whole.width}`);
      starts.add(whole.x);
    }
    assert.equal(starts.size, 1);
    assert.equal(await page.locator("tr", { hasText: "(total)" }).locator(".bar").count(), 0);
    await screenshot(page, "shares");
  }));

it("plot a histogram to scale", () =>
  visit("show", {}, async (page) => {
    const height = async (bin) => (await page.locator(".histogram i").nth(bin).boundingBox()).height;
    assert.ok(Math.abs((await height(3)) / (await height(2)) - 0.65) < 0.02);
  }));

it("plot each of 100,000 cases, and name the one that is pointed at", () =>
  visit("cases", { viewport: { width: 1200, height: 900 } }, async (page) => {
    const plot = page.getByRole("img", { name: "new against base: 100000 points" });
    await plot.hover({ position: { x: 300, y: 179 } });
    assert.match(await page.locator("#tip").textContent(), /^f\d+\.ir: base [\d,]+, new [\d,]+$/);
    assert.ok((await page.locator("tr").count()) < 1000);
    await screenshot(page, "cases");
  }));

it("keep the name of a case as text in a plot", () =>
  visit("hostile cases", { bypassCSP: true, viewport: { width: 1200, height: 900 } }, async (page) => {
    await page.getByRole("img", { name: "3 points" }).waitFor();
    assert.equal(await page.evaluate(() => window.injected), undefined);
  }));

it("name a dot beside it, inside the window", () =>
  visit("log", { viewport: { width: 390, height: 500 } }, async (page) => {
    const { canvas, lines } = await drawing(page, "app.FOLDED");
    const dot = lines[0].at(-1);
    await canvas.hover({ position: dot });
    assert.match(await page.locator("#tip").innerText(), /stop at 9\): value 6$/);
    const [tip, corner] = [await page.locator("#tip").boundingBox(), await canvas.boundingBox()];
    assert.ok(tip.x >= 0 && tip.x + tip.width <= 390 && tip.y >= 0 && tip.y + tip.height <= 500);
    assert.ok(Math.abs(tip.y - (corner.y + dot.y)) < 80);
  }));

it("follow a dot's link from the keyboard", () =>
  visit("gate", {}, async (page) => {
    const { canvas } = await drawing(page, "app.FOLDED");
    await canvas.press("End");
    await canvas.press("Enter");
    assert.match(await page.locator(":target").innerText(), /too large/);
  }));

it("have a key", () =>
  visit("failed", {}, async (page) => {
    assert.match((await drawing(page, "licm.NumHoisted")).key, /the same.*better.*worse.*no change/s);
  }));

it("tell close numbers apart on an axis", () =>
  visit("millions", {}, async (page) => {
    const { labels } = await drawing(page, "regalloc.COST");
    ["1,000,002", "1,000,008"].forEach((label) => assert.ok(labels.includes(label), labels.join(" ")));
  }));

it("draw a growth's curve along the slope that it has", () =>
  visit("growth", {}, async (page) => {
    const slope = (line) => (line.at(-1).y - line.at(-2).y) / (line.at(-1).x - line.at(-2).x);
    for (const [heading, power] of [["gvn.Pairs", 2], ["dce.Visits", 1], ["ir.Passes", 0]]) {
      const { key, lines } = await drawing(page, heading);
      assert.match(key, /slope of n.*slope of n².*fitted curve/s);
      const [linear, square, curve] = lines.map(slope);
      assert.ok(Math.abs(square / linear - 2) < 0.01);
      assert.ok(Math.abs(curve / linear - power) < 0.25, `${heading}: ${curve / linear}`);
    }
  }));

it("label a history's axis with its commits", () =>
  visit("log", {}, async (page) => {
    const { labels } = await drawing(page, "app.FOLDED");
    const commits = (await column(page, "Commit")).map((title) => title.split(" ")[0]);
    assert.equal(new Set(commits.filter((commit) => labels.includes(commit))).size, 2);
  }));

it("name a histogram's bin by touch and by keyboard", () =>
  visit("show", PHONE, async (page) => {
    const tip = page.locator("#tip");
    await page.locator(".histogram b").nth(2).tap();
    assert.equal(await tip.innerText(), "3: 400");
    await page.getByRole("button", { name: "Shape" }).press("Tab");
    await tip.getByText("1: 70").waitFor();
    await page.keyboard.press("ArrowRight");
    assert.equal(await tip.innerText(), "2: 330");
  }));
