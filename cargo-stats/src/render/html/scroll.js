// Scrolling to what the reader should see next, which the header must not cover.

const header = document.querySelector("header");

// A long verdict takes several lines, so the style sheet cannot know how much the header covers.
new ResizeObserver(() => document.body.style.setProperty("--header-height", `${header.offsetHeight}px`)).observe(header);

// The part of the window in which something is easy to find: below the header, and clear of the bottom edge.
function isInSight(element) {
  const { top, bottom } = element.getBoundingClientRect();
  return top >= Math.max(header.getBoundingClientRect().bottom, 0) && bottom <= innerHeight - 24;
}

// Scrolls only if it has to. The element then goes to the middle, so that its neighbours show too.
function bringIntoSight(element) {
  if (!isInSight(element)) element.scrollIntoView({ block: "center" });
}

function focusInSight(element) {
  element.focus({ preventScroll: true });
  bringIntoSight(element);
}
