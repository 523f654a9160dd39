//! A module to the text that the parser reads.

use std::fmt::{Display, Formatter, Result};

use super::{Arithmetic, Error, Function, Instruction, Module, Op, Operand};

impl Display for Module {
    fn fmt(&self, f: &mut Formatter) -> Result {
        self.functions.iter().try_for_each(|function| writeln!(f, "{function}"))
    }
}

impl Display for Function {
    fn fmt(&self, f: &mut Formatter) -> Result {
        let keyword = if self.is_coroutine { "coro" } else { "func" };
        let parameters: Vec<_> = self.parameters.iter().map(|name| format!("%{name}")).collect();
        writeln!(f, "{keyword} @{}({}) {{", self.name, parameters.join(", "))?;
        self.body.iter().try_for_each(|instruction| writeln!(f, "  {instruction}"))?;
        writeln!(f, "}}")
    }
}

impl Display for Instruction {
    fn fmt(&self, f: &mut Formatter) -> Result {
        if let Some(name) = &self.result {
            write!(f, "%{name} = ")?;
        }
        let operands = self.operands.iter().map(Operand::to_string).collect::<Vec<_>>().join(", ");
        let mark = |is_set: &bool, word| if *is_set { word } else { "" };
        match &self.op {
            Op::Arithmetic(Arithmetic::Add) => write!(f, "add {operands}"),
            Op::Arithmetic(Arithmetic::Sub) => write!(f, "sub {operands}"),
            Op::Arithmetic(Arithmetic::Mul) => write!(f, "mul {operands}"),
            Op::Alloca { size } => write!(f, "alloca {size}"),
            Op::Load { slot } => write!(f, "load {operands}[{slot}]"),
            Op::Store { slot } => write!(f, "store {}[{slot}], {}", self.operands[0], self.operands[1]),
            Op::Sort { slots } => write!(f, "sort {operands}[{slots:?}]"),
            Op::Call { callee, no_duplicate } => {
                write!(f, "call @{callee}({operands}){}", mark(no_duplicate, " noduplicate"))
            }
            Op::CoroNew { callee, elide_safe, on_stack } => {
                write!(
                    f,
                    "coro.new @{callee}({operands}){}{}",
                    mark(elide_safe, " elide_safe"),
                    mark(on_stack, " stack")
                )
            }
            Op::CoroResume => write!(f, "coro.resume {operands}"),
            Op::CoroDestroy => write!(f, "coro.destroy {operands}"),
            Op::Yield => write!(f, "yield {operands}"),
            Op::Object => write!(f, "object {operands}"),
            Op::Retain => write!(f, "retain {operands}"),
            Op::Release => write!(f, "release {operands}"),
            Op::Print => write!(f, "print {operands}"),
            Op::Ret => write!(f, "ret {operands}"),
        }
    }
}

impl Display for Operand {
    fn fmt(&self, f: &mut Formatter) -> Result {
        match self {
            Self::Constant(number) => write!(f, "{number}"),
            Self::Value(name) => write!(f, "%{name}"),
        }
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut Formatter) -> Result {
        write!(f, "{}:{}: {}", self.at.line, self.at.column, self.message)
    }
}
