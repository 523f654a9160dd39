// Checks what Chrome's engine makes of a trace. `.ci/trace` runs this.

import assert from "node:assert/strict";
import fs from "node:fs";

// The engine is written for a browser.
globalThis.DOMRect = class {};
const { TraceModel } = await import("@paulirish/trace_engine");

const { traceEvents } = JSON.parse(fs.readFileSync(process.argv[2]));
const model = TraceModel.Model.createWithAllHandlers();
await model.parse(traceEvents);
const threads = [...model.parsedTrace().data.Renderer.processes.values()].flatMap((it) => [...it.threads.values()]);
const roots = threads.flatMap((thread) => [...thread.tree.roots]);
const all = (nodes) => nodes.flatMap((node) => [node, ...all(node.children)]);

assert.equal(all(roots).length, traceEvents.filter((event) => event.ph === "X").length);
const { entry, children } = roots.find((node) => node.entry.name === '<a "b">');
assert.equal(entry.args["main.COUNTER"], 1);
assert.deepEqual(children.map((node) => node.entry.name), ["main.TIMER"]);
console.log(`trace: Chrome's engine nests all ${all(roots).length} spans`);
