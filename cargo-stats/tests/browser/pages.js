// The pages under test, as the command writes them.

const assert = require("node:assert/strict");
const { execSync, spawnSync } = require("node:child_process");
const fs = require("node:fs");
const path = require("node:path");

const ATTACKS = [
  "<script>window.injected = 1</script>",
  '"><img src="missing.png" onerror="window.injected = 1">',
  "</title></style></td><svg onload='window.injected = 1'><!-- &amp; =1+1",
];
const REMARKS = path.join(__dirname, "../../../tests/fixtures/llvm/remarks");

function statistic(group, name, kind, value, description, more) {
  const declaration = { better: null, noisy: false, unit: "count", crate: "opt", file: "src/passes.rs", line: 1 };
  return { group, name, kind, value, description, ...declaration, ...more };
}

function histogram(counts) {
  const buckets = counts.map((count, value) => [value, value, count]).filter(([, , count]) => count > 0);
  const [count, sum] = buckets.reduce(([n, total], [value, , count]) => [n + count, total + value * count], [0, 0]);
  return { count, sum, min: buckets[0][0], max: buckets.at(-1)[0], buckets };
}

function optimizer(isNew) {
  const pick = (base, changed) => (isNew ? changed : base);
  const [higher, lower] = [{ better: "higher" }, { better: "lower" }];
  const uses = pick([0, 90, 410, 380, 220, 130, 70, 30, 12, 0, 3], [0, 70, 330, 400, 260, 150, 90, 44, 20, 8, 3]);
  return [
    statistic("coro-elide", "NumElided", "counter", pick(120, 84), "Coroutines elided", higher),
    statistic("coro-elide", "FrameBytes", "counter", pick(48200, 61440), "Frames left on the heap", { ...lower, unit: "bytes" }),
    statistic("inline", "NumInlined", "counter", pick(9400, 10152), "Calls inlined", higher),
    statistic("inline", "CacheHits", "ratio", { part: pick(710, 820), whole: 1000 }, "Costs found in the cache", higher),
    statistic("sroa", "MaxPartitions", "max", pick(16, 9), "Most partitions of one alloca", lower),
    statistic("sroa", "Uses", "histogram", histogram(uses), "Uses of a partition"),
  ];
}

const hostileStatistics = (value) => ATTACKS.map((text) => statistic(text, text.replaceAll(".", ""), "counter", value, text));

function hostileRemark(text) {
  const quoted = JSON.stringify(text);
  const fields = ["Pass", "Name", "Function"].map((key) => `${key}: ${quoted}\n`).join("");
  return `--- !Missed\n${fields}DebugLoc: { File: ${quoted}, Line: 1, Column: 1 }\nArgs:\n  - String: ${quoted}\n...\n`;
}

// The pages that take a program. Each of its commits moves a limit. A last change, which is not committed,
// costs an input an optimization, with a remark that says why.
function ofProject(folder) {
  const project = path.join(folder, "project");
  const write = (name, text) => fs.writeFileSync(path.join(project, name), text);
  const program = (limit) => `#[stats_runtime::statistic(better = higher)] static FOLDED: stats_runtime::Counter;
    #[stats_runtime::statistic] static RULES: stats_runtime::Keyed<str>;
    fn main() {
        let size = std::fs::read(std::env::args().nth(1).unwrap()).unwrap().len();
        if size >= ${limit} { stats_runtime::remark!(missed, pass: "p", name: "N", "too large") }
        else if RULES.allow(if size > 1 { "wide" } else { "narrow" }) { FOLDED.add(size) }
    }`;
  ["src", "corpus"].forEach((name) => fs.mkdirSync(path.join(project, name), { recursive: true }));
  const runtime = JSON.stringify(path.join(__dirname, "../../../stats-runtime"));
  write("Cargo.toml", `[package]\nname = "app"\nedition = "2024"\n[dependencies]\nstats-runtime.path = ${runtime}`);
  Object.entries({ ".gitignore": "target", "corpus/small": "x", "corpus/large": "xxxxx" }).forEach((it) => write(...it));
  const git = "git -c user.name=test -c user.email=test@example.com";
  for (const limit of [2, 1, 9]) {
    write("src/main.rs", program(limit));
    execSync(`git init -q && git add . && ${git} commit -qm "Leave the largest inputs as they are, and stop at ${limit}"`, { cwd: project });
  }
  const env = { ...process.env, XDG_CACHE_HOME: folder };
  const run = (line) => {
    const words = `${line} -q --format html --each corpus -- {}`.split(" ");
    return spawnSync(process.env.CARGO_STATS, words, { cwd: project, env, stdio: ["ignore", "pipe", "inherit"] }).stdout;
  };
  const pages = { log: run("log HEAD~2"), worth: run("worth --of app.FOLDED") };
  write("src/main.rs", program(3));
  return { ...pages, gate: run("run --against HEAD --remarks") };
}

// Of 3,000 inputs, a third get worse in each of two statistics. NEEDLE does in both, by too little to be listed.
const NEEDLE = "needle.ir";
function inputs(isNew) {
  return Array.from({ length: 3000 }, (_, at) => {
    const [base, by] = [1000 + 7 * at, isNew ? 20 + ((at * 37) % 400) : 0];
    const [hoisted, spills] = at === 1500 ? [-Math.sign(by), Math.sign(by)] : [[-by, by, 0], [0, -by, by]].map((it) => it[at % 3]);
    const values = { "licm.NumHoisted": base + hoisted, "regalloc.NumSpills": base + spills, "isel.NumNodes": base + by };
    return { path: [at === 1500 ? NEEDLE : `f${at}.ir`], values };
  });
}

// Of 823 inputs, the later ones grow by more, and the earlier ones by a larger percentage.
const growing = (isNew) => Array.from({ length: 823 }, (_, at) => 100 + at * at + (isNew ? 50 + at : 0));

const sized = () =>
  Array.from({ length: 60 }, (_, at) => {
    const n = Math.round(10 * 1.09 ** at);
    const wobble = (value) => Math.round(value * (1 + Math.sin(at) / 10));
    const values = { "ir.Size": n, "gvn.Pairs": wobble(n * n), "dce.Visits": wobble(at === 30 ? 90 * n : 3 * n + 100), "ir.Passes": 12 };
    return { path: [`f${at}.ir`], values };
  });

// Returns the path of each page, by name.
function writePages(folder) {
  const write = (name, text) => {
    fs.writeFileSync(path.join(folder, name), text);
    return name;
  };
  const record = (name, statistics, cases) =>
    write(name, JSON.stringify({ format: "stats-record", version: 1, processes: 1, complete: true, statistics, cases }));
  const corpus = (name, costs, names = []) =>
    record(
      name,
      [statistic("regalloc", "COST", "counter", costs.reduce((sum, cost) => sum + cost), "Cost", { better: "lower" })],
      costs.map((cost, at) => ({ path: [names[at] ?? `f${at}.ir`], values: { "regalloc.COST": cost } })),
    );
  const summed = (name, cases) => {
    const directions = { "licm.NumHoisted": "higher", "regalloc.NumSpills": "lower" };
    const total = (key) => cases.reduce((sum, it) => sum + it.values[key], 0);
    const declare = (key) => statistic(...key.split("."), "counter", total(key), "", { better: directions[key] ?? null });
    return record(name, Object.keys(cases[0].values).map(declare), cases);
  };
  const remarkAt = (line, pass) =>
    `--- !Missed\nPass: ${pass}\nName: N\nFunction: f\nDebugLoc: { File: a.c, Line: ${line}, Column: 1 }\nArgs:\n  - String: not done\n...\n`;
  write("a.c", "int f(int n) {\n  return g(n) * 2;\n}\n");
  const placed = write("a.opt.yaml", remarkAt(1, "sroa") + remarkAt(2, "gvn") + remarkAt(2, "inline"));
  const costs = Array.from({ length: 100_000 }, (_, at) => Math.round(1.0001 ** at + (at % 50)));
  const moved = costs.map((cost, at) => Math.round(cost * (at % 3 ? 1 : 1 + Math.sin(at) ** 9 / 2)));
  // The hostile names move least, so they are past the cap.
  const many = (name, by) => corpus(name, Array.from({ length: 300 }, (_, at) => 1000 + by * (at + 1)), ATTACKS);
  const llvms = (...names) => names.map((name) => path.join(REMARKS, `${name}.opt.yaml`));
  const hostile = write("hostile.opt.yaml", ATTACKS.map(hostileRemark).join(""));
  const keyed = (name, keys) => statistic("isel", name, "keyed", { keys, overflow: 0 }, "Instructions selected, by the rule that matched");
  const batch = (name, size) => write(`${name}.csv`, ["input,size", "kept.ir,1", ...Array.from({ length: 300 }, (_, at) => `${name}${at}.ir,${size}`), ""].join("\n"));
  const wordy = (name, value) =>
    record(name, [statistic("aggressive-instruction-combiner", "NumExpressionsReducedToANarrowerIntegerType", "counter", value, "Expressions reduced")]);
  const commands = {
    shares: ["show", record("shares.json", [keyed("EVEN", { add: 5, sub: 5 }), keyed("SKEWED", { load: 90, store: 9, call: 1 })])],
    capped: ["diff", corpus("small.json", growing(false)), corpus("grown.json", growing(true)), "--cases"],
    "capped gate": ["check", "small.json", "grown.json", "--case-tolerance", "5%"],
    replaced: ["diff", batch("old", 2), batch("young", 3)],
    "long names": ["diff", wordy("few.json", 1_234_567), wordy("many.json", 2_345_678)],
    show: ["show", record("new.json", optimizer(true))],
    diff: ["diff", record("base.json", optimizer(false)), "new.json"],
    remarks: ["remarks", ...llvms("coro", "forced", "hot")],
    changes: ["remarks", ...llvms("forced"), "--base", ...llvms("hot")],
    cases: ["diff", corpus("before.json", costs), corpus("after.json", moved), "--cases"],
    failed: ["check", summed("old-inputs.json", inputs(false)), summed("inputs.json", inputs(true))],
    passed: ["check", "old-inputs.json", "inputs.json", "--tolerance", "50%"],
    ranking: ["show", "inputs.json", "--cases"],
    growth: ["growth", summed("sized.json", sized()), "--size", "ir.Size", "--max-exponent", "1.5"],
    source: ["remarks", placed, "--source=."],
    millions: ["diff", corpus("m.json", [1_000_001, 1_000_004]), corpus("n.json", [1_000_002, 1_000_009]), "--cases"],
    "hostile rest": ["diff", many("c.json", 0), many("d.json", 1), "--cases"],
    "hostile cases": ["diff", corpus("a.json", [1, 2, 3], ATTACKS), corpus("b.json", [2, 3, 4], ATTACKS), "--cases"],
    "hostile show": ["show", record("<img src=x>.json", hostileStatistics(1))],
    "hostile diff": ["diff", "<img src=x>.json", record("hostile.json", hostileStatistics(2))],
    "hostile remarks": ["remarks", hostile],
    "hostile changes": ["remarks", hostile, "--base", ...llvms("hot")],
  };
  function run(command) {
    const options = { cwd: folder, maxBuffer: Infinity, stdio: ["ignore", "pipe", "inherit"] };
    return spawnSync(process.env.CARGO_STATS, [...command, "--format", "html"], options).stdout;
  }
  const texts = [...Object.entries(commands).map(([name, command]) => [name, run(command)]), ...Object.entries(ofProject(folder))];
  texts.forEach(([name, text]) => assert.ok(text.length > 0, `no page for ${name}`));
  const pages = texts.map(([name, text]) => [name, write(`${name}.html`, text)]);
  return Object.fromEntries(pages.map(([name, file]) => [name, path.join(folder, file)]));
}

module.exports = { ATTACKS, NEEDLE, writePages };
