//! Works out what each call would cost if it were inlined, and inlines the cheap ones.

use std::collections::{HashMap, HashSet};
use std::io::{self, Write};

use stats_runtime::{Counter, Statistics, statistic};

use crate::ir::{Function, Instruction, Module, Names, Op, Operand};

const DEBUG_TYPE: &str = "inline-cost";

const INSTRUCTION_COST: i64 = 5;
const CALL_COST: i64 = 25;
const THRESHOLD: i64 = 15;

/// Number of calls inlined
#[statistic(group = DEBUG_TYPE, name = "NumInlined", better = higher)]
static NUM_INLINED: Counter;

/// What the analysis of one call saw. These are plain fields, which the decision reads in every build.
#[derive(Default, Statistics)]
#[stats(group = DEBUG_TYPE)]
pub struct InlineCost {
    #[stats(skip)]
    caller: String,
    #[stats(skip)]
    callee: String,
    /// Number of constant arguments of inlined calls
    #[stats(name = "NumConstantArgs")]
    constant_args: usize,
    /// Number of alloca arguments of inlined calls
    #[stats(name = "NumAllocaArgs")]
    alloca_args: usize,
    /// Number of instructions simplified by inlining
    #[stats(name = "NumInstructionsSimplified")]
    instructions_simplified: usize,
    #[stats(name = "SROACostSavings", print_only)]
    sroa_savings: i64,
    #[stats(name = "ContainsNoDuplicateCall", print_only)]
    contains_no_duplicate_call: bool,
    /// Highest cost of an inlined call
    #[stats(name = "Cost", merge = max)]
    cost: i64,
    #[stats(name = "Threshold", print_only)]
    threshold: i64,
}

pub fn print(call: &InlineCost) {
    _ = writeln!(io::stderr(), "Analyzing call of {}... (caller:{})", call.callee, call.caller);
    call.print();
}

/// Returns the analysis of each call, inlined or not. Calls that inlining brings in are left for another run.
pub fn run(caller: &mut Function, module: &Module) -> Vec<InlineCost> {
    let mut names = Names::of(caller);
    let mut allocas = HashSet::new();
    let mut results = HashMap::new();
    let mut calls = Vec::new();

    for mut instruction in std::mem::take(&mut caller.body) {
        instruction.replace_operands(&results);
        if let Op::Alloca { .. } = instruction.op {
            allocas.extend(instruction.result.clone());
        }
        let Op::Call { callee, .. } = &instruction.op else {
            caller.body.push(instruction);
            continue;
        };
        let callee = module.function(callee).expect("the parser checks callees");
        let copy = specialize(callee, &instruction.operands, &mut names);
        let call = InlineCost {
            caller: caller.name.clone(),
            callee: callee.name.clone(),
            ..analyze(&copy, &instruction.operands, &allocas)
        };
        let is_wanted = call.cost < call.threshold && !call.contains_no_duplicate_call && call.callee != call.caller;
        if is_wanted && NUM_INLINED.allow_with(|| &instruction) {
            caller.body.extend(copy.body);
            results.extend(instruction.result.map(|name| (name, copy.returned)));
            call.publish(); // only now, so that the totals hold nothing that did not happen
        } else {
            caller.body.push(instruction);
        }
        calls.push(call);
    }
    calls
}

/// A callee as it would be inside the caller.
struct Specialized {
    body: Vec<Instruction>,
    returned: Operand,
    folded: usize,
}

/// Copies a callee with the arguments in place, and folds the arithmetic that has become constant.
fn specialize(callee: &Function, arguments: &[Operand], names: &mut Names) -> Specialized {
    let mut values: HashMap<_, _> = callee.parameters.iter().cloned().zip(arguments.iter().cloned()).collect();
    let mut copy = Specialized { body: Vec::new(), returned: Operand::Constant(0), folded: 0 };
    for mut instruction in callee.body.iter().cloned() {
        instruction.replace_operands(&values);
        match (instruction.result.take(), &instruction.op, &instruction.operands[..]) {
            (_, Op::Ret, [returned]) => copy.returned = returned.clone(),
            (Some(name), Op::Arithmetic(op), &[Operand::Constant(left), Operand::Constant(right)]) => {
                values.insert(name, Operand::Constant(op.apply(left, right)));
                copy.folded += 1;
            }
            (Some(name), ..) => {
                let fresh = names.fresh(&name);
                values.insert(name, Operand::Value(fresh.clone()));
                copy.body.push(Instruction { result: Some(fresh), ..instruction });
            }
            (None, ..) => copy.body.push(instruction),
        }
    }
    copy
}

fn analyze(copy: &Specialized, arguments: &[Operand], allocas: &HashSet<String>) -> InlineCost {
    let is_alloca = |operand: &Operand| operand.name().is_some_and(|name| allocas.contains(name));
    let mut call = InlineCost {
        constant_args: arguments.iter().filter(|argument| matches!(argument, Operand::Constant(_))).count(),
        alloca_args: arguments.iter().filter(|argument| is_alloca(argument)).count(),
        instructions_simplified: copy.folded,
        cost: -CALL_COST,
        threshold: THRESHOLD,
        ..InlineCost::default()
    };
    for instruction in &copy.body {
        match instruction.op {
            // Free, since sroa should remove it.
            Op::Load { .. } | Op::Store { .. } if is_alloca(&instruction.operands[0]) => {
                call.sroa_savings += INSTRUCTION_COST;
            }
            Op::Call { no_duplicate, .. } => {
                call.contains_no_duplicate_call |= no_duplicate;
                call.cost += CALL_COST;
            }
            _ => call.cost += INSTRUCTION_COST,
        }
    }
    call
}
