// Runs the `freestanding` program with no imports. A failed check traps.
const assert = require("node:assert");
const fs = require("node:fs");

const compiled = new WebAssembly.Module(fs.readFileSync(process.argv[2]));
assert.deepStrictEqual(WebAssembly.Module.imports(compiled), []);
const { count, check } = new WebAssembly.Instance(compiled, {}).exports;

// The totals outlast each call into the module.
count();
count();
count();
console.log(check(3));
