//! Runs a module's `@main`. It checks every access, so a pass that frees something too early is caught.
//!
//! Passes keep the behaviour of programs that run without an error.

use std::collections::HashMap;
use std::mem;
use std::ops::Range;

use crate::ir::{Error, Function, Instruction, Module, Op, Operand, Position};

const MAX_DEPTH: usize = 100;
const MAX_STEPS: usize = 1_000_000;

pub struct Outcome {
    /// What it printed, up to any error.
    pub output: String,
    pub result: Result<(), Error>,
    #[cfg_attr(not(test), expect(dead_code, reason = "tests compare it with the statistics"))]
    pub heap_frames: usize,
}

pub fn run(module: &Module) -> Outcome {
    let mut machine = Machine { module, memory: Vec::new(), output: String::new(), heap_frames: 0, depth: 0, steps: 0 };
    let result = match module.function("main") {
        Some(main) if main.parameters.is_empty() && !main.is_coroutine => {
            machine.resume(&mut Frame::new(main, Vec::new())).map(drop)
        }
        _ => Err(Position { line: 1, column: 1 }.error("nothing to run: define `func @main()`")),
    };
    Outcome { output: machine.output, result, heap_frames: machine.heap_frames }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Value {
    Integer(i64),
    /// An index into memory.
    Address(usize),
}

enum Cell<'a> {
    Slots(Vec<Value>),
    Object { number: i64, references: usize },
    Suspended(Frame<'a>),
    Running,
    Freed,
}

struct Frame<'a> {
    remaining: &'a [Instruction],
    values: HashMap<&'a str, Value>,
    /// The addresses that are freed with this frame.
    stack: Vec<usize>,
}

impl<'a> Frame<'a> {
    fn new(function: &'a Function, arguments: Vec<Value>) -> Self {
        let values = function.parameters.iter().map(String::as_str).zip(arguments).collect();
        Self { remaining: &function.body, values, stack: Vec::new() }
    }

    fn value(&self, operand: &Operand) -> Value {
        match operand {
            Operand::Constant(number) => Value::Integer(*number),
            Operand::Value(name) => self.values[name.as_str()],
        }
    }
}

struct Machine<'a> {
    module: &'a Module,
    memory: Vec<Cell<'a>>,
    output: String,
    heap_frames: usize,
    depth: usize,
    steps: usize,
}

impl<'a> Machine<'a> {
    /// Runs a frame to its next `yield` or `ret`.
    fn resume(&mut self, frame: &mut Frame<'a>) -> Result<Value, Error> {
        self.depth += 1;
        loop {
            let (instruction, rest) = frame.remaining.split_first().expect("a body ends with `ret`");
            frame.remaining = rest;
            self.steps += 1;
            if self.depth > MAX_DEPTH || self.steps > MAX_STEPS {
                return Err(instruction
                    .at
                    .error(format!("gave up: over {MAX_DEPTH} nested calls or {MAX_STEPS} steps")));
            }
            let value = self.execute(instruction, frame)?;
            if let Some(name) = &instruction.result {
                frame.values.insert(name, value);
            }
            if matches!(instruction.op, Op::Yield | Op::Ret) {
                self.depth -= 1;
                return Ok(value);
            }
        }
    }

    fn execute(&mut self, instruction: &Instruction, frame: &mut Frame<'a>) -> Result<Value, Error> {
        use Value::{Address, Integer};

        let operands: Vec<Value> = instruction.operands.iter().map(|operand| frame.value(operand)).collect();
        let needs = |what: &str| instruction.at.error(format!("`{instruction}` needs {what}"));
        let bad_slot = || needs("a live alloca that is large enough");
        let module = self.module;
        let new_frame = |name| Frame::new(module.function(name).expect("the parser checks callees"), operands.clone());

        match (&instruction.op, &operands[..]) {
            (Op::Arithmetic(op), &[Integer(left), Integer(right)]) => return Ok(Integer(op.apply(left, right))),
            (Op::Alloca { size }, _) => {
                frame.stack.push(self.memory.len());
                return Ok(self.allocate(Cell::Slots(vec![Integer(0); *size])));
            }
            (&Op::Load { slot }, &[from]) => return Ok(self.slots(from, slot..slot + 1).ok_or_else(bad_slot)?[0]),
            (&Op::Store { slot }, &[to, value]) => self.slots(to, slot..slot + 1).ok_or_else(bad_slot)?[0] = value,
            (Op::Sort { slots }, &[array]) => self.slots(array, slots.clone()).ok_or_else(bad_slot)?.sort(),
            (Op::Call { callee, .. }, _) => return self.resume(&mut new_frame(callee)),
            (Op::CoroNew { callee, on_stack, .. }, _) => {
                if *on_stack {
                    frame.stack.push(self.memory.len());
                } else {
                    self.heap_frames += 1;
                }
                return Ok(self.allocate(Cell::Suspended(new_frame(callee))));
            }
            (Op::CoroResume, &[Address(address)]) => match mem::replace(&mut self.memory[address], Cell::Running) {
                Cell::Suspended(mut coroutine) if !coroutine.remaining.is_empty() => {
                    let value = self.resume(&mut coroutine)?;
                    self.memory[address] = Cell::Suspended(coroutine);
                    return Ok(value);
                }
                _ => return Err(needs("a suspended coroutine that has not returned")),
            },
            (Op::CoroDestroy, &[Address(address)]) => match self.memory[address] {
                Cell::Suspended(_) => self.free(vec![address]),
                _ => return Err(needs("a suspended coroutine")),
            },
            (Op::Object, &[Integer(number)]) => return Ok(self.allocate(Cell::Object { number, references: 1 })),
            (Op::Print, &[Integer(number)]) => self.output += &format!("{number}\n"),
            (Op::Retain | Op::Release | Op::Print, &[Address(address)]) => {
                let Cell::Object { number, references } = &mut self.memory[address] else {
                    return Err(needs("a live object"));
                };
                match instruction.op {
                    Op::Print => self.output += &format!("object {number}\n"),
                    Op::Retain => *references += 1,
                    _ if *references > 1 => *references -= 1,
                    _ => {
                        self.output += &format!("freed object {number}\n");
                        self.free(vec![address]);
                    }
                }
            }
            (Op::Yield, &[value]) => return Ok(value),
            (Op::Ret, &[value]) => {
                self.free(mem::take(&mut frame.stack));
                return Ok(value);
            }
            _ => return Err(needs("an operand of another type")),
        }
        Ok(Integer(0))
    }

    fn allocate(&mut self, cell: Cell<'a>) -> Value {
        self.memory.push(cell);
        Value::Address(self.memory.len() - 1)
    }

    fn free(&mut self, mut addresses: Vec<usize>) {
        while let Some(address) = addresses.pop() {
            if let Cell::Suspended(frame) = mem::replace(&mut self.memory[address], Cell::Freed) {
                addresses.extend(frame.stack);
            }
        }
    }

    fn slots(&mut self, pointer: Value, range: Range<usize>) -> Option<&mut [Value]> {
        let Value::Address(address) = pointer else { return None };
        let Cell::Slots(slots) = &mut self.memory[address] else { return None };
        slots.get_mut(range)
    }
}
