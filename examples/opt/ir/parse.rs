//! Text to a module, with the checks that let passes trust it.

use std::collections::HashSet;

use super::tokens::Tokens;
use super::{Arithmetic, Error, Function, Instruction, Module, Op, Operand};

const MAX_SLOTS: usize = 256;

pub fn parse(file: &str, source: &str) -> Result<Module, Error> {
    let mut lines =
        source.lines().zip(1..).map(|(text, line)| Tokens::new(text, line)).filter(|line| !line.peek().is_empty());
    let mut module = Module { file: file.into(), functions: Vec::new() };
    while let Some(header) = lines.next() {
        let at = header.at();
        let function = function(header, &mut lines)?;
        if module.function(&function.name).is_some() {
            return Err(at.error(format!("`@{}` is defined twice", function.name)));
        }
        module.functions.push(function);
    }
    for instruction in module.functions.iter().flat_map(|function| &function.body) {
        check_callee(&module, instruction)?;
    }
    Ok(module)
}

fn function<'a>(mut header: Tokens, lines: impl Iterator<Item = Tokens<'a>>) -> Result<Function, Error> {
    let start = header.at();
    let is_coroutine = header.eat("coro");
    if !is_coroutine && !header.eat("func") {
        return Err(header.expected("`func` or `coro`"));
    }
    let mut values = Values::default();
    let name = header.name('@')?;
    let parameters = header.list(|tokens| values.define(tokens))?;
    header.expect("{")?;
    header.expect("")?;

    let mut body: Vec<Instruction> = Vec::new();
    for mut line in lines {
        if body.last().is_some_and(|last| last.op == Op::Ret) {
            line.expect("}")?;
            line.expect("")?;
            return Ok(Function { name, is_coroutine, parameters, body });
        }
        if line.peek() == "}" {
            return Err(line.expected("`ret`"));
        }
        if line.peek() == "yield" && !is_coroutine {
            return Err(line.at().error(format!("only a coroutine can yield: write `coro @{name}`")));
        }
        body.push(instruction(&mut line, &mut values)?);
    }
    Err(start.error(format!("`@{name}` has no closing `}}`")))
}

fn instruction(line: &mut Tokens, values: &mut Values) -> Result<Instruction, Error> {
    let at = line.at();
    let mut result = None;
    if line.peek().starts_with('%') {
        result = Some(values.unused_name(line)?);
        line.expect("=")?;
    }
    let word = line.peek();
    let (op, operands) = operation(line, values)?;
    line.expect("")?;

    let has_result = !matches!(
        op,
        Op::Store { .. }
            | Op::Sort { .. }
            | Op::CoroDestroy
            | Op::Yield
            | Op::Retain
            | Op::Release
            | Op::Print
            | Op::Ret
    );
    match &result {
        Some(name) if !has_result => return Err(at.error(format!("`{word}` has no result: remove `%{name} =`"))),
        None if has_result => return Err(at.error(format!("`{word}` has a result: write `%x = {word} ...`"))),
        _ => values.0.extend(result.clone()),
    }
    Ok(Instruction { result, op, operands, at })
}

fn operation(line: &mut Tokens, values: &Values) -> Result<(Op, Vec<Operand>), Error> {
    let unknown = line.expected("an instruction");
    let mut operands = Vec::new();
    let mut operand = |line: &mut Tokens| values.operand(line).map(|operand| operands.push(operand));
    let op = match line.take() {
        word @ ("add" | "sub" | "mul") => {
            operand(line)?;
            line.expect(",")?;
            operand(line)?;
            Op::Arithmetic(match word {
                "add" => Arithmetic::Add,
                "sub" => Arithmetic::Sub,
                _ => Arithmetic::Mul,
            })
        }
        "alloca" => Op::Alloca { size: slot_number(line, 1, MAX_SLOTS)? },
        word @ ("load" | "store" | "sort") => {
            operand(line)?;
            line.expect("[")?;
            let slot = slot_number(line, 0, MAX_SLOTS - 1)?;
            let op = match word {
                "load" => Op::Load { slot },
                "store" => Op::Store { slot },
                _ => {
                    line.expect("..")?;
                    Op::Sort { slots: slot..slot_number(line, slot + 1, MAX_SLOTS)? }
                }
            };
            line.expect("]")?;
            if word == "store" {
                line.expect(",")?;
                operand(line)?;
            }
            op
        }
        word @ ("call" | "coro.new") => {
            let callee = line.name('@')?;
            line.list(operand)?;
            match word {
                "call" => Op::Call { callee, no_duplicate: line.eat("noduplicate") },
                _ => Op::CoroNew { callee, elide_safe: line.eat("elide_safe"), on_stack: line.eat("stack") },
            }
        }
        word => {
            let op = match word {
                "coro.resume" => Op::CoroResume,
                "coro.destroy" => Op::CoroDestroy,
                "yield" => Op::Yield,
                "object" => Op::Object,
                "retain" => Op::Retain,
                "release" => Op::Release,
                "print" => Op::Print,
                "ret" => Op::Ret,
                _ => return Err(unknown),
            };
            operand(line)?;
            op
        }
    };
    Ok((op, operands))
}

fn slot_number(line: &mut Tokens, least: usize, most: usize) -> Result<usize, Error> {
    line.number(&format!("a number from {least} to {most}"), |number| (least..=most).contains(number))
}

fn check_callee(module: &Module, call: &Instruction) -> Result<(), Error> {
    let (Op::Call { callee: name, .. } | Op::CoroNew { callee: name, .. }) = &call.op else { return Ok(()) };
    let callee = module.function(name).ok_or_else(|| call.at.error(format!("`@{name}` is not defined")))?;
    let (wanted, given) = (callee.parameters.len(), call.operands.len());
    let problem = match call.op {
        Op::Call { .. } if callee.is_coroutine => "is a coroutine: use `coro.new`".into(),
        Op::CoroNew { .. } if !callee.is_coroutine => "is not a coroutine: use `call`".into(),
        _ if wanted != given => format!("takes {wanted} argument(s), not {given}"),
        _ => return Ok(()),
    };
    Err(call.at.error(format!("`@{name}` {problem}")))
}

/// The values that a function has defined so far.
#[derive(Default)]
struct Values(HashSet<String>);

impl Values {
    fn unused_name(&self, line: &mut Tokens) -> Result<String, Error> {
        let (at, name) = (line.at(), line.name('%')?);
        if self.0.contains(&name) { Err(at.error(format!("`%{name}` is defined twice"))) } else { Ok(name) }
    }

    fn define(&mut self, line: &mut Tokens) -> Result<String, Error> {
        let name = self.unused_name(line)?;
        self.0.insert(name.clone());
        Ok(name)
    }

    fn operand(&self, line: &mut Tokens) -> Result<Operand, Error> {
        if !line.peek().starts_with('%') {
            return line.number("a value or a 64-bit integer", |_| true).map(Operand::Constant);
        }
        let (at, name) = (line.at(), line.name('%')?);
        if self.0.contains(&name) {
            Ok(Operand::Value(name))
        } else {
            Err(at.error(format!("`%{name}` is not defined")))
        }
    }
}
