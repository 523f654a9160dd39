// The tip that names one item of a chart: a plot's dot, or a histogram's bin.

function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

const tip = make("div", { id: "tip", ariaLive: "polite", hidden: true });
const ring = make("div", { id: "ring", hidden: true });
document.body.append(ring, tip);

const hideTip = () => (tip.hidden = ring.hidden = true);

// `x` and `y` are in the window, and the tip stays inside it.
function showTip({ text, x, y }) {
  tip.hidden = ring.hidden = false;
  tip.textContent = text;
  const clamp = (value, most) => Math.max(8, Math.min(value, most - 8));
  const left = clamp(x - tip.offsetWidth / 2, document.documentElement.clientWidth - tip.offsetWidth);
  const top = clamp(y > tip.offsetHeight + 22 ? y - tip.offsetHeight - 14 : y + 14, innerHeight - tip.offsetHeight);
  Object.assign(tip.style, { left: `${scrollX + left}px`, top: `${scrollY + top}px` });
  Object.assign(ring.style, { left: `${scrollX + x}px`, top: `${scrollY + y}px` });
}

// Lets a mouse, a finger and the arrow keys reach each of `items()`.
// `describe` gives an item's text, its place in the window, and its link if it has one.
function explore(element, { items, nearest, describe }) {
  let chosen;
  function choose(item) {
    chosen = item;
    const description = item && describe(item);
    if (description) showTip(description);
    else hideTip();
    element.style.cursor = description?.link ? "pointer" : "";
  }
  const followLink = () => chosen && describe(chosen).link && follow(describe(chosen).link);
  const byMouse = (act) => (event) => event.pointerType === "mouse" && act(event);

  element.tabIndex = 0;
  element.addEventListener("pointermove", byMouse((event) => choose(nearest(event))));
  element.addEventListener("pointerleave", byMouse(() => choose()));
  element.addEventListener("blur", () => choose());
  // By the next frame, the browser has scrolled it into view.
  const start = () => element.matches(":focus-visible") && choose(chosen ?? items()[0]);
  element.addEventListener("focus", () => requestAnimationFrame(start));
  // A finger cannot point, so its first tap names an item, and its second follows the link.
  element.addEventListener("click", (event) => (nearest(event) === chosen ? followLink() : choose(nearest(event))));
  element.addEventListener("keydown", (event) => {
    if (event.key === "Enter") return followLink();
    const all = items();
    const at = all.indexOf(chosen);
    const next = { ArrowLeft: Math.max(at - 1, 0), ArrowRight: at + 1, Home: 0, End: all.length - 1 }[event.key];
    if (next === undefined) return;
    event.preventDefault();
    choose(all[next] ?? chosen);
  });
}

function exploreHistogram(figure) {
  const bins = Array.from(figure.querySelectorAll("b"), (element) => ({ element, text: element.title }));
  // The title is for when scripts are off. Now it would be a second tip.
  bins.forEach(({ element }) => element.removeAttribute("title"));
  explore(figure, {
    items: () => bins,
    nearest: (event) => bins.findLast((bin) => bin.element.getBoundingClientRect().left <= event.clientX),
    describe({ element, text }) {
      const { left, width, top } = element.firstChild.getBoundingClientRect();
      return { text, x: left + width / 2, y: top };
    },
  });
}
