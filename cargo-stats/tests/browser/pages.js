// The pages under test, as the command writes them.

const { execFileSync, execSync, spawnSync } = require("node:child_process");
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

// The verdict on a change to a small program, which costs one input an optimization, with a remark that says why.
function gate(folder) {
  const project = path.join(folder, "project");
  const write = (name, text) => fs.writeFileSync(path.join(project, name), text);
  const program = (limit) => `#[stats_runtime::statistic(better = higher)] static FOLDED: stats_runtime::Counter;
    fn main() {
        let size = std::fs::read(std::env::args().nth(1).unwrap()).unwrap().len();
        if size < ${limit} { FOLDED.add(size) } else { stats_runtime::remark!(missed, pass: "p", name: "N", "too large") }
    }`;
  ["src", "corpus"].forEach((name) => fs.mkdirSync(path.join(project, name), { recursive: true }));
  const runtime = JSON.stringify(path.join(__dirname, "../../../stats-runtime"));
  write("Cargo.toml", `[package]\nname = "app"\nedition = "2024"\n[dependencies]\nstats-runtime.path = ${runtime}`);
  Object.entries({ "src/main.rs": program(9), "corpus/small": "x", "corpus/large": "xxxxx" }).forEach((it) => write(...it));
  const git = "git -c user.name=test -c user.email=test@example.com";
  execSync(`git init -q && git add . && ${git} commit -qm base`, { cwd: project });
  write("src/main.rs", program(3));
  const line = "run -q --against HEAD --remarks --format html --each corpus -- {}".split(" ");
  const env = { ...process.env, XDG_CACHE_HOME: folder };
  return spawnSync(process.env.CARGO_STATS, line, { cwd: project, env, stdio: ["ignore", "pipe", "inherit"] }).stdout;
}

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
  const costs = Array.from({ length: 100_000 }, (_, at) => Math.round(1.0001 ** at + (at % 50)));
  const moved = costs.map((cost, at) => Math.round(cost * (at % 3 ? 1 : 1 + Math.sin(at) ** 9 / 2)));
  const llvms = (...names) => names.map((name) => path.join(REMARKS, `${name}.opt.yaml`));
  const hostile = write("hostile.opt.yaml", ATTACKS.map(hostileRemark).join(""));
  const commands = {
    show: ["show", record("new.json", optimizer(true))],
    diff: ["diff", record("base.json", optimizer(false)), "new.json"],
    remarks: ["remarks", ...llvms("coro", "forced", "hot")],
    changes: ["remarks", ...llvms("forced"), "--base", ...llvms("hot")],
    cases: ["diff", corpus("before.json", costs), corpus("after.json", moved), "--cases"],
    "hostile cases": ["diff", corpus("a.json", [1, 2, 3], ATTACKS), corpus("b.json", [2, 3, 4], ATTACKS), "--cases"],
    "hostile show": ["show", record("<img src=x>.json", hostileStatistics(1))],
    "hostile diff": ["diff", "<img src=x>.json", record("hostile.json", hostileStatistics(2))],
    "hostile remarks": ["remarks", hostile],
    "hostile changes": ["remarks", hostile, "--base", ...llvms("hot")],
  };
  const run = (command) => execFileSync(process.env.CARGO_STATS, [...command, "--format", "html"], { cwd: folder, maxBuffer: Infinity });
  const pages = Object.entries(commands).map(([name, command]) => [name, write(`${name}.html`, run(command))]);
  pages.push(["gate", write("gate.html", gate(folder))]);
  return Object.fromEntries(pages.map(([name, file]) => [name, path.join(folder, file)]));
}

module.exports = { ATTACKS, writePages };
