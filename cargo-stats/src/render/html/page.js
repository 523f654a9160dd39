// Starts the page, and looks after what concerns all of it: links, the theme and printing.

const sections = Array.from(document.querySelectorAll("section"), (element) => {
  const [heading, fold, table, footer, figure] = ["h2", "details", "table", "footer", ".plot"].map((it) => element.querySelector(it));
  return { element, heading, fold, table: table && new Table(table, footer), plot: figure && new Plot(figure) };
});
const plots = new Map(sections.filter((it) => it.plot).map(({ plot }) => [plot.figure, plot]));

// A page may have hundreds of plots, so each waits until it comes into view.
const watcher = new IntersectionObserver((entries) => {
  for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
    watcher.unobserve(target);
    plots.get(target).draw();
  }
});

function redrawPlots() {
  watcher.disconnect();
  plots.forEach((_, figure) => watcher.observe(figure));
}

// Makes a link's target show. The filter stays unless it leaves nothing there to read.
function reveal(hash) {
  const section = sections.find(({ element }) => `#${element.id}` === hash);
  if (!section) return;
  if (section.element.hidden || section.table?.body.rows.length === 0) clearFilter();
  if (section.fold) section.fold.open = true;
  hideTip();
  section.element.scrollIntoView();
}

function follow(hash) {
  location.hash = hash;
  reveal(hash);
}

function setUpLinks() {
  // A second click on a link does not change the address.
  document.addEventListener("click", ({ target }) => target.hash === location.hash && reveal(target.hash));
  addEventListener("hashchange", () => reveal(location.hash));
  reveal(location.hash);
}

// The theme is the system's until the button is pressed.
function setUpTheme() {
  const button = document.getElementById("theme");
  const system = matchMedia("(prefers-color-scheme: dark)");
  const { dataset } = document.documentElement;
  const isDark = () => (dataset.theme ? dataset.theme === "dark" : system.matches);
  function update() {
    button.textContent = isDark() ? "Light theme" : "Dark theme";
    redrawPlots();
  }
  button.addEventListener("click", () => {
    dataset.theme = isDark() ? "light" : "dark";
    update();
  });
  system.addEventListener("change", update);
  update();
}

// Paper is white, and can be neither scrolled nor unfolded.
function setUpPrinting() {
  const { style } = document.documentElement;
  let closed = [];
  addEventListener("beforeprint", () => {
    style.colorScheme = "light";
    closed = Array.from(document.querySelectorAll("details:not([open])"));
    closed.forEach((fold) => (fold.open = true));
    plots.forEach((plot) => plot.draw());
  });
  addEventListener("afterprint", () => {
    style.colorScheme = "";
    closed.forEach((fold) => (fold.open = false));
    redrawPlots();
  });
}

document.querySelectorAll(".histogram").forEach(exploreHistogram);
document.getElementById("controls").hidden = false;
addEventListener("resize", redrawPlots);
setUpFilter();
setUpTheme();
setUpPrinting();
setUpLinks();
