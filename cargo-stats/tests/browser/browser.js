// The browser, and ways to read a page in it.

const assert = require("node:assert/strict");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const { pathToFileURL } = require("node:url");
const { chromium } = require("playwright-core");
const { writePages } = require("./pages.js");

const folder = fs.mkdtempSync(path.join(os.tmpdir(), "cargo-stats-"));
const files = writePages(folder);
let browser;

// Keeps on each canvas the labels and the lines of its last drawing, which begins with a call of `scale`.
function recordDrawing() {
  const spies = {
    scale: (canvas) => Object.assign(canvas, { labels: [], lines: [] }),
    fillText: (canvas, text) => canvas.labels.push(text),
    beginPath: (canvas) => canvas.lines.push([]),
    lineTo: (canvas, x, y) => canvas.lines.at(-1).push({ x, y }),
  };
  for (const [name, spy] of Object.entries(spies)) {
    const original = CanvasRenderingContext2D.prototype[name];
    CanvasRenderingContext2D.prototype[name] = function (...values) {
      spy(this.canvas, ...values);
      original.apply(this, values);
    };
  }
}

// Also checks that the page asks for nothing but itself, and reports no error.
async function visit(name, options, use) {
  const page = await browser.newPage({ viewport: { width: 1200, height: 400 }, offline: true, ...options });
  const [url, requests, errors] = [pathToFileURL(files[name]).href, [], []];
  page.on("request", (request) => requests.push(request.url()));
  page.on("console", (message) => errors.push(message.text()));
  page.on("pageerror", (error) => errors.push(error.message));
  await page.addInitScript(recordDrawing);
  await page.goto(url);
  await use(page).finally(() => page.close());
  assert.deepEqual({ requests, errors }, { requests: [url], errors: [] });
}

async function screenshot(page, name) {
  const folder = process.env.SCREENSHOTS;
  if (!folder) return;
  // A plot is drawn only once it is in the window.
  const height = await page.evaluate(() => Math.min(document.documentElement.scrollHeight, 1800));
  await page.setViewportSize({ ...page.viewportSize(), height });
  await page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
  await page.screenshot({ path: path.join(folder, `${name}.png`) });
}

// The visible cells under a heading of the first table in a page or a section.
async function column(within, heading) {
  const table = within.locator("table").first();
  const index = (await table.locator("th").allTextContents()).indexOf(heading);
  assert.notEqual(index, -1, heading);
  return table.locator(`tbody tr:visible > :nth-child(${index + 1})`).allTextContents();
}

const section = (page, heading) => page.locator("section", { has: page.locator("h2", { hasText: heading }) });

// Whether all of an element is in the window, with nothing over it.
const isInView = (locator) =>
  locator.evaluate((element) => {
    const { left, right, top, bottom } = element.getBoundingClientRect();
    return [top + 2, bottom - 2].every((y) => element.contains(document.elementFromPoint((left + right) / 2, y)));
  });

async function start() {
  browser = await chromium.launch({
    executablePath: process.env.CHROMIUM,
    // Chromium will not start as root with its sandbox on.
    chromiumSandbox: process.getuid?.() !== 0,
    args: ["--disable-gpu", "--disable-quic"],
  });
}

async function stop() {
  await browser?.close();
  fs.rmSync(folder, { recursive: true });
}

const PHONE = { viewport: { width: 390, height: 700 }, hasTouch: true };

module.exports = { PHONE, column, isInView, screenshot, section, start, stop, visit };
