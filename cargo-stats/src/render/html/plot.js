// Plots. A point is [x, y, tone, name, link]. Each is drawn when it first comes into view.
const [SIDE, MARGIN] = [380, 52];
const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });
const exact = new Intl.NumberFormat("en", { maximumFractionDigits: 6 });

// Like a logarithm for large numbers, but it also takes zero and what is below.
const squeeze = (value) => Math.asinh(value);

function scaleOf(values, warp) {
  const [low, high] = values.reduce(([low, high], it) => [Math.min(low, it), Math.max(high, it)], [Infinity, -Infinity]);
  const span = warp(high) - warp(low) || 1;
  const place = (value) => 8 + ((warp(value) - warp(low)) / span) * (SIDE - 16);
  const round = Array.from({ length: 24 }, (_, power) => 10 ** (power - 3)).filter((it) => it > low && it < high);
  const ticks = [];
  for (const tick of [low, high, ...round]) {
    if (ticks.every((other) => Math.abs(place(other) - place(tick)) > 44)) ticks.push(tick);
  }
  return { place, ticks };
}

function drawPlot(figure) {
  const [kind, axes, points] = JSON.parse(figure.querySelector("script").textContent);
  const along = (axis) => points.map((point) => point[axis]);
  const shared = kind === "comparison" && scaleOf([...along(0), ...along(1)], squeeze);
  const [x, y] = [0, 1].map((axis) => shared || scaleOf(along(axis), kind === "growth" ? Math.log : (it) => it));
  const position = (point) => [MARGIN + x.place(point[0]), SIDE - y.place(point[1])];

  const [canvas, caption] = ["canvas", "figcaption"].map((tag) => figure.appendChild(document.createElement(tag)));
  const size = SIDE + MARGIN;
  Object.assign(canvas, { width: size * devicePixelRatio, height: size * devicePixelRatio, role: "img" });
  canvas.ariaLabel = `${axes[1]} against ${axes[0]}: ${points.length} points`;
  const hint = (caption.textContent = "Point at a dot to see its name.");

  function paint() {
    const pen = canvas.getContext("2d");
    const colour = (name) => ((canvas.style.color = `var(--${name})`), getComputedStyle(canvas).color);
    const [rule, faint, ...tones] = ["rule", "faint", "accent", "better", "worse"].map(colour);
    pen.reset();
    pen.scale(devicePixelRatio, devicePixelRatio);
    Object.assign(pen, { strokeStyle: rule, fillStyle: faint, font: "11px system-ui", textBaseline: "middle" });
    pen.strokeRect(MARGIN + 0.5, 0.5, SIDE - 1, SIDE - 1);
    pen.textAlign = "right";
    y.ticks.forEach((tick) => pen.fillText(compact.format(tick), MARGIN - 6, SIDE - y.place(tick)));
    pen.textAlign = "center";
    x.ticks.forEach((tick) => pen.fillText(compact.format(tick), Math.min(MARGIN + x.place(tick), size - 18), SIDE + 12));
    pen.fillText(`${axes[0]} →     ${axes[1]} ↑`, MARGIN + SIDE / 2, SIDE + 34);
    pen.beginPath();
    (shared ? [[MARGIN, SIDE], [size, 0]] : []).forEach((corner) => pen.lineTo(...corner));
    if (kind === "line") pen.strokeStyle = tones[0];
    if (kind === "line") points.forEach((point) => pen.lineTo(...position(point)));
    pen.stroke();
    // The worse ones go on top.
    tones.forEach((tone, index) => {
      pen.fillStyle = tone;
      const side = points.length > 2000 ? 2 : 6;
      for (const [left, top] of points.filter((point) => point[2] === index).map(position)) {
        pen.fillRect(left - side / 2, top - side / 2, side, side);
      }
    });
  }

  function nearest({ offsetX, offsetY }) {
    const zoom = size / canvas.clientWidth;
    let [best, least] = [undefined, 12];
    for (const point of points) {
      const [left, top] = position(point);
      const distance = Math.hypot(left - offsetX * zoom, top - offsetY * zoom);
      if (distance < least) [best, least] = [point, distance];
    }
    return best;
  }
  canvas.addEventListener("mousemove", (event) => {
    const point = nearest(event);
    caption.textContent = point ? `${point[3]}: ${axes.map((axis, at) => `${axis} ${exact.format(point[at])}`).join(", ")}` : hint;
    canvas.style.cursor = point?.[4] ? "pointer" : "";
  });
  canvas.addEventListener("click", (event) => nearest(event)?.[4] && (location.hash = nearest(event)[4]));
  document.getElementById("theme").addEventListener("click", paint);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", paint);
  paint();
}

const watcher = new IntersectionObserver((entries) => {
  for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
    watcher.unobserve(target);
    drawPlot(target);
  }
});
for (const figure of document.querySelectorAll(".plot")) {
  figure.hidden = false;
  watcher.observe(figure);
}
