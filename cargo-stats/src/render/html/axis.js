// The axes of plots. An axis places a value between 0 and 1, and offers labelled ticks, the roundest first.

const linear = (value) => value;
// Like a logarithm for large numbers, but it also takes zero and what is below.
const squeeze = Math.asinh;

function evenTicks(low, high, isWhole) {
  const power = 10 ** Math.floor(Math.log10((high - low) / 5));
  const round = [1, 2, 5, 10].map((times) => times * power).find((step) => (high - low) / step <= 5);
  // So large a value may have no neighbour that near.
  const step = Math.max(round, isWhole ? 1 : 0, Math.abs(high) * 1e-14);
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, at) => (first + at) * step + 0);
}

function powerTicks(low, high, least) {
  const powers = Array.from({ length: 32 }, (_, at) => Number(`1e${at - 9}`)).filter((it) => it >= least);
  const times = high > 1000 * Math.max(low, least) ? [1, -1] : [1, -1, 5, 2];
  return [0, ...times.flatMap((times) => powers.map((it) => times * it))].filter((it) => it >= low && it <= high);
}

// Short labels such as "2M" serve only if they round no tick. Otherwise 1,000,001 and 1,000,002 would read alike.
function labelled(ticks) {
  const isShort = ticks.every((tick) => Math.abs(tick.toPrecision(3) - tick) <= Math.abs(tick) * 1e-15);
  const format = new Intl.NumberFormat("en", { notation: isShort ? "compact" : "standard", maximumSignificantDigits: 15 });
  return ticks.map((value) => ({ value, label: format.format(value) }));
}

function axisOf(values, warp) {
  const low = values.reduce((a, b) => Math.min(a, b));
  const high = values.reduce((a, b) => Math.max(a, b));
  const span = warp(high) - warp(low);
  if (!(span > 0)) return { place: (value) => 0.5 + warp(value) - warp(low), ticks: labelled([low]) };
  const powers = warp === linear || span < Math.LN10 ? [] : powerTicks(low, high, warp === squeeze ? 1 : 0);
  const ticks = powers.length > 1 ? powers : evenTicks(low, high, values.every(Number.isInteger));
  return { place: (value) => 0.03 + (0.94 * (warp(value) - warp(low))) / span, ticks: labelled(ticks) };
}

// The ticks whose labels have room on an axis `length` pixels long.
function spaced({ ticks, place }, length, room) {
  const kept = [];
  for (const tick of ticks) {
    const isClear = (other) => length * Math.abs(place(other.value) - place(tick.value)) > (room(tick) + room(other)) / 2;
    if (kept.every(isClear)) kept.push(tick);
  }
  return kept;
}
