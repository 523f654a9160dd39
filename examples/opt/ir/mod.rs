//! The program: functions without branches, in which each value is defined once. `;` starts a comment.
//!
//! ```text
//! func @main() {
//!   %pair = alloca 2
//!   store %pair[0], 20
//!   %first = load %pair[0]
//!   ret %first
//! }
//! ```

mod parse;
mod print;
mod tokens;

use std::collections::{HashMap, HashSet};
use std::ops::Range;

pub use parse::parse;

#[derive(Clone, Debug)]
pub struct Module {
    pub file: String,
    pub functions: Vec<Function>,
}

/// `func @name(%a, %b) { … }`, or `coro` in place of `func`.
#[derive(Clone, Debug)]
pub struct Function {
    pub name: String,
    pub is_coroutine: bool,
    pub parameters: Vec<String>,
    /// Ends with its only `ret`.
    pub body: Vec<Instruction>,
}

#[derive(Clone, Debug)]
pub struct Instruction {
    pub result: Option<String>,
    pub op: Op,
    /// In the order written.
    pub operands: Vec<Operand>,
    pub at: Position,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Op {
    /// `%x = add A, B`, and `sub` and `mul`.
    Arithmetic(Arithmetic),
    /// `%p = alloca 4`: slots that hold 0, and live until the function ends.
    Alloca { size: usize },
    /// `%x = load %p[0]`
    Load { slot: usize },
    /// `store %p[0], A`
    Store { slot: usize },
    /// `sort %p[1..4]`: needs its slots side by side in memory.
    Sort { slots: Range<usize> },
    /// `%x = call @f(A, B)`. A call marked `noduplicate` must not be copied.
    Call { callee: String, no_duplicate: bool },
    /// `%c = coro.new @f(A, B)`: a suspended coroutine. Its frame is on the heap, unless it is marked `stack`.
    /// `elide_safe` is the front end's promise that it does not outlive this function.
    CoroNew { callee: String, elide_safe: bool, on_stack: bool },
    /// `%x = coro.resume %c`: runs it to its next `yield` or `ret`.
    CoroResume,
    /// `coro.destroy %c`
    CoroDestroy,
    /// `yield A`
    Yield,
    /// `%o = object A`: an object with a number and one reference.
    Object,
    /// `retain %o`
    Retain,
    /// `release %o`: prints a line if that frees the object.
    Release,
    /// `print A`: an integer or an object.
    Print,
    /// `ret A`
    Ret,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arithmetic {
    Add,
    Sub,
    Mul,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Operand {
    Constant(i64),
    Value(String),
}

/// Counted from 1, in characters.
#[derive(Clone, Copy, Debug)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

#[derive(Debug)]
pub struct Error {
    pub at: Position,
    pub message: String,
}

impl Module {
    pub fn function(&self, name: &str) -> Option<&Function> {
        self.functions.iter().find(|function| function.name == name)
    }
}

impl Instruction {
    pub fn uses(&self, value: &str) -> bool {
        self.operands.iter().any(|operand| operand.is(value))
    }

    /// Does nothing unless it starts a coroutine.
    pub fn move_to_stack(&mut self) {
        if let Op::CoroNew { on_stack, .. } = &mut self.op {
            *on_stack = true;
        }
    }

    pub fn replace_operands(&mut self, replacements: &HashMap<String, Operand>) {
        for operand in &mut self.operands {
            if let Some(replacement) = operand.name().and_then(|name| replacements.get(name)) {
                *operand = replacement.clone();
            }
        }
    }
}

impl Arithmetic {
    pub fn apply(self, left: i64, right: i64) -> i64 {
        match self {
            Self::Add => left.wrapping_add(right),
            Self::Sub => left.wrapping_sub(right),
            Self::Mul => left.wrapping_mul(right),
        }
    }
}

impl Operand {
    pub fn name(&self) -> Option<&str> {
        match self {
            Self::Constant(_) => None,
            Self::Value(name) => Some(name),
        }
    }

    pub fn is(&self, value: &str) -> bool {
        self.name() == Some(value)
    }
}

impl Position {
    pub fn error(self, message: impl Into<String>) -> Error {
        Error { at: self, message: message.into() }
    }
}

/// Makes names that a function does not have yet.
pub struct Names(HashSet<String>);

impl Names {
    pub fn of(function: &Function) -> Self {
        let results = function.body.iter().filter_map(|instruction| instruction.result.as_ref());
        Self(function.parameters.iter().chain(results).cloned().collect())
    }

    pub fn fresh(&mut self, stem: &str) -> String {
        let mut candidates = (0_u64..).map(|number| format!("{stem}.{number}"));
        candidates.find(|name| self.0.insert(name.clone())).expect("a function has finitely many names")
    }
}
