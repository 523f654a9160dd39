// Plots, drawn on a canvas. A plot's data is read only when it is first drawn or searched.

const HEIGHT = 376;
const [TOP, BOTTOM] = [22, 40];
// By the tone of a point.
const COLOURS = ["accent", "better", "worse"];
const exact = new Intl.NumberFormat("en", { maximumFractionDigits: 9 });

function readPlot(figure) {
  const [kind, names, stored, curve] = JSON.parse(figure.querySelector("script").textContent);
  const points = stored.map(([x, y, tone, name, link]) => ({ x, y, tone, name, link }));
  return { names, points, ...KINDS[kind](points, curve) };
}

// What each kind of plot has: its axes, its lines, and a word for each tone.
const KINDS = {
  comparison(points) {
    const values = points.flatMap(({ x, y }) => [x, y]);
    const axis = axisOf(values, squeeze);
    const ends = [Math.min, Math.max].map((pick) => values.reduce((a, b) => pick(a, b)));
    const diagonal = { name: "no change", colour: "faint", dashes: [6, 4], through: ends.map((it) => [it, it]) };
    const words = [points.some((it) => it.tone) ? "the same" : "a case", "better", "worse"];
    return { x: axis, y: axis, lines: [diagonal], words };
  },
  line(points) {
    const commits = points.map(({ x, name }) => ({ value: x, label: name.split(" ")[0] }));
    const x = { ...axisOf(points.map((it) => it.x), linear), ticks: [commits[0], ...commits.slice(1).reverse()] };
    const lines = [{ colour: "accent", through: points.map(({ x, y }) => [x, y]) }];
    return { x, y: axisOf(points.map((it) => it.y), linear), lines, words: ["a commit", "better", "worse"], isNamedByX: true };
  },
  growth(points, curve) {
    const [first, last] = [points[0], points.at(-1)];
    const least = points.reduce((least, { y }) => Math.min(least, y), Infinity);
    const start = curve.find(([, y]) => y >= least) ?? [first.x, first.y];
    const slope = (name, power, dashes) => {
      const end = [last.x, start[1] * (last.x / start[0]) ** power];
      return { name, colour: "faint", dashes, through: [start, end] };
    };
    const lines = [slope("slope of n", 1, [6, 4]), slope("slope of n²", 2, [2, 3])];
    if (curve.length) lines.push({ name: "fitted curve", colour: "text", through: curve });
    // With room for all of the slope of n, what grows more slowly looks flat.
    const y = axisOf([...points.map((it) => it.y), lines[0].through[1][1]], Math.log);
    return { x: axisOf(points.map((it) => it.x), Math.log), y, lines, words: ["a case", "", "far above the curve"] };
  },
};

class Plot {
  #data;
  // The points that the filter keeps, or nothing if it keeps all.
  #matches;

  constructor(figure) {
    this.figure = figure;
    figure.hidden = false;
  }

  get data() {
    return (this.#data ??= readPlot(this.figure));
  }

  get shown() {
    return this.#matches ?? this.data.points;
  }

  // With no test, every point is kept.
  filter(test) {
    this.#matches = test && this.data.points.filter(test);
  }

  position({ x, y }) {
    const { left, width, height } = this.box;
    return [left + width * this.data.x.place(x), TOP + height * (1 - this.data.y.place(y))];
  }

  draw() {
    if (!this.canvas) this.#addCanvas();
    const { canvas, data } = this;
    const width = Math.min(this.figure.clientWidth || Infinity, 560);
    Object.assign(canvas, { width: width * devicePixelRatio, height: HEIGHT * devicePixelRatio });
    canvas.style.width = `${width}px`;
    const pen = canvas.getContext("2d");
    pen.scale(devicePixelRatio, devicePixelRatio);
    this.#drawAxes(pen, width);
    this.#drawDots(pen);
    pen.beginPath();
    pen.rect(this.box.left, TOP, this.box.width, this.box.height);
    pen.clip();
    for (const { colour, dashes, through } of data.lines) {
      pen.strokeStyle = this.#colour(colour);
      pen.setLineDash(dashes ?? []);
      pen.beginPath();
      through.forEach(([x, y]) => pen.lineTo(...this.position({ x, y })));
      pen.stroke();
    }
    this.#writeKey();
  }

  // A canvas cannot read a variable of the style sheet itself.
  #colour(name) {
    this.canvas.style.color = `var(--${name})`;
    return getComputedStyle(this.canvas).color;
  }

  #drawAxes(pen, fullWidth) {
    const { x, y, names } = this.data;
    Object.assign(pen, { strokeStyle: this.#colour("rule"), fillStyle: this.#colour("faint") });
    Object.assign(pen, { font: "11px system-ui", textBaseline: "middle" });
    const room = ({ label }) => pen.measureText(label).width + 12;
    const [left, height] = [Math.ceil(Math.max(24, ...y.ticks.map(room))), HEIGHT - TOP - BOTTOM];
    const width = fullWidth - left - 1;
    this.box = { left, width, height };
    pen.strokeRect(left + 0.5, TOP + 0.5, width, height);
    pen.fillText(`↑ ${names[1]}`, 0, 8);
    pen.textAlign = "right";
    for (const { value, label } of spaced(y, height, () => 22)) {
      const top = TOP + height * (1 - y.place(value));
      pen.fillText(label, left - 6, top);
      pen.fillRect(left - 3, top, 4, 1);
    }
    pen.fillText(`${names[0]} →`, fullWidth, HEIGHT - 8);
    pen.textAlign = "center";
    // A label at the edge is moved inwards, so it needs more room than its width.
    for (const tick of spaced(x, width, (tick) => 1.3 * room(tick))) {
      const [middle, half] = [left + width * x.place(tick.value), room(tick) / 2 - 6];
      pen.fillText(tick.label, Math.max(half, Math.min(middle, fullWidth - half)), TOP + height + 14);
      pen.fillRect(middle, TOP + height, 1, 4);
    }
  }

  #drawDots(pen) {
    const dots = (points, colour, side) => {
      pen.fillStyle = this.#colour(colour);
      for (const point of points) {
        const [left, top] = this.position(point);
        pen.fillRect(left - side / 2, top - side / 2, side, side);
      }
    };
    const sideFor = (points) => (points.length > 2000 ? 2 : points.length > 200 ? 4 : 6);
    if (this.#matches) dots(this.data.points, "rule", sideFor(this.data.points));
    // The worse ones go on top.
    COLOURS.forEach((colour, tone) => dots(this.shown.filter((it) => it.tone === tone), colour, sideFor(this.shown)));
  }

  #writeKey() {
    const { points, lines, words } = this.data;
    const entry = (mark, colour, text) => make("span", {}, make("i", { style: `color: var(--${colour})` }, mark), text);
    const tones = COLOURS.map((colour, tone) => this.shown.some((it) => it.tone === tone) && entry("■", colour, words[tone]));
    const rest = points.length - this.shown.length;
    const others = rest > 0 && entry("■", "rule", `${exact.format(rest)} filtered out`);
    const mark = (dashes) => (!dashes ? "──" : dashes[0] > 2 ? "– –" : "····");
    const named = lines.map(({ name, colour, dashes }) => name && entry(mark(dashes), colour, name));
    this.key.replaceChildren(...[...tones, others, ...named].filter(Boolean));
  }

  #addCanvas() {
    const { names, points, isNamedByX } = this.data;
    this.key = make("figcaption");
    this.canvas = make("canvas", { role: "img", ariaLabel: `${names[1]} against ${names[0]}: ${points.length} points` });
    this.figure.append(this.key, this.canvas);
    const inWindow = (point, corner) => this.position(point).map((it, axis) => it + (axis ? corner.top : corner.left));
    explore(this.canvas, {
      items: () => this.shown.toSorted((a, b) => a.x - b.x),
      nearest: ({ clientX, clientY }) => {
        const corner = this.canvas.getBoundingClientRect();
        let [best, least] = [undefined, 16];
        for (const point of this.shown) {
          const [x, y] = inWindow(point, corner);
          const distance = Math.hypot(x - clientX, y - clientY);
          if (distance < least) [best, least] = [point, distance];
        }
        return best;
      },
      describe: (point) => {
        const [x, y] = inWindow(point, this.canvas.getBoundingClientRect());
        const values = [point.x, point.y].map((value, axis) => `${names[axis]} ${exact.format(value)}`);
        return { text: `${point.name}: ${values.slice(isNamedByX ? 1 : 0).join(", ")}`, x, y, link: point.link };
      },
    });
  }
}
