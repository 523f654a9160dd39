//! Scalar replacement of aggregates: splits an alloca into the parts that are used apart, then turns each part that is
//! only loaded and stored into plain values.

use std::collections::HashMap;
use std::ops::Range;

use crate::ir::{Function, Instruction, Names, Op, Operand};

#[stats_runtime::statistic(group = "sroa")]
mod stats {
    use stats_runtime::{Counter, Max, statistic};

    /// Number of allocas analyzed for replacement
    pub static NUM_ALLOCAS_ANALYZED: Counter;
    /// Number of alloca partitions formed
    pub static NUM_PARTITIONS: Counter;
    /// Maximum number of partitions per alloca
    pub static MAX_PARTITIONS_PER_ALLOCA: Max;
    /// Number of alloca partition uses found
    pub static NUM_PARTITION_USES: Counter;
    /// Maximum number of partition uses per alloca
    pub static MAX_USES_PER_ALLOCA: Max;
    /// Number of allocas split
    pub static NUM_SPLIT: Counter;
    /// Number of new, smaller allocas introduced
    pub static NUM_NEW_ALLOCAS: Counter;
    /// Number of allocas promoted to SSA values
    #[statistic(better = higher)]
    pub static NUM_PROMOTED: Counter;
    /// Number of instructions deleted
    pub static NUM_DELETED: Counter;
}

/// Slots that must stay together, and the index of each instruction that uses them.
struct Partition {
    slots: Range<usize>,
    uses: Vec<usize>,
}

pub fn run(function: &mut Function) {
    let mut names = Names::of(function);
    let allocas: Vec<(String, usize)> = function.body.iter().filter_map(as_alloca).collect();
    for (alloca, size) in allocas {
        stats::NUM_ALLOCAS_ANALYZED.inc();
        let Some(partitions) = partition(&function.body, &alloca, size) else { continue };

        stats::NUM_PARTITIONS.add(partitions.len());
        stats::MAX_PARTITIONS_PER_ALLOCA.update(partitions.len());
        // Only statistics need this walk. The condition is a constant, so when they are off it is not in the program.
        if stats_runtime::ENABLED {
            let uses: usize = partitions.iter().map(|partition| partition.uses.len()).sum();
            stats::NUM_PARTITION_USES.add(uses);
            stats::MAX_USES_PER_ALLOCA.update(uses);
        }

        let parts = match &partitions[..] {
            [whole] if whole.slots.len() == size => vec![alloca],
            _ if stats::NUM_SPLIT.allow_with(|| format!("%{alloca} = alloca {size}")) => {
                split(&mut function.body, &alloca, &partitions, &mut names)
            }
            _ => continue,
        };
        for part in parts {
            promote(&mut function.body, &part);
        }
    }
}

fn as_alloca(instruction: &Instruction) -> Option<(String, usize)> {
    let Op::Alloca { size } = instruction.op else { return None };
    Some((instruction.result.clone()?, size))
}

/// Groups the uses that overlap. `None` if the address escapes, or a use is out of bounds.
fn partition(body: &[Instruction], alloca: &str, size: usize) -> Option<Vec<Partition>> {
    let mut uses = Vec::new();
    for (index, instruction) in body.iter().enumerate().filter(|(_, instruction)| instruction.uses(alloca)) {
        let slots = match instruction.op {
            Op::Load { slot } => slot..slot + 1,
            Op::Store { slot } if !instruction.operands[1].is(alloca) => slot..slot + 1,
            Op::Sort { ref slots } => slots.clone(),
            _ => return None,
        };
        if slots.end > size {
            return None;
        }
        uses.push((slots, index));
    }
    uses.sort_by_key(|(slots, _)| slots.start);

    let mut partitions: Vec<Partition> = Vec::new();
    for (slots, index) in uses {
        match partitions.last_mut() {
            Some(last) if slots.start < last.slots.end => {
                last.slots.end = last.slots.end.max(slots.end);
                last.uses.push(index);
            }
            _ => partitions.push(Partition { slots, uses: vec![index] }),
        }
    }
    Some(partitions)
}

/// Replaces an alloca with one for each partition, and returns their names.
fn split(body: &mut Vec<Instruction>, alloca: &str, partitions: &[Partition], names: &mut Names) -> Vec<String> {
    let original = body.iter().position(|instruction| defines(instruction, alloca)).expect("it came from this body");
    let mut parts = Vec::new();
    let mut allocas = Vec::new();
    for partition in partitions {
        let (part, offset) = (names.fresh(alloca), partition.slots.start);
        for &index in &partition.uses {
            body[index].operands[0] = Operand::Value(part.clone());
            match &mut body[index].op {
                Op::Load { slot } | Op::Store { slot } => *slot -= offset,
                Op::Sort { slots } => *slots = slots.start - offset..slots.end - offset,
                _ => unreachable!("a partition has no other uses"),
            }
        }
        let op = Op::Alloca { size: partition.slots.len() };
        allocas.push(Instruction { result: Some(part.clone()), op, ..body[original].clone() });
        parts.push(part);
        stats::NUM_NEW_ALLOCAS.inc();
    }
    body.splice(original..=original, allocas);
    stats::NUM_DELETED.inc();
    parts
}

/// Hands each load the value that was stored last. Only `sort` joins slots, so a part without one has a single slot.
fn promote(body: &mut Vec<Instruction>, part: &str) {
    let is_sorted = body.iter().any(|instruction| matches!(instruction.op, Op::Sort { .. }) && instruction.uses(part));
    if is_sorted || !stats::NUM_PROMOTED.allow_with(|| format!("%{part} = alloca 1")) {
        return;
    }
    let mut stored = Operand::Constant(0);
    let mut loaded = HashMap::new();
    body.retain_mut(|instruction| {
        instruction.replace_operands(&loaded);
        match (&instruction.op, &instruction.result) {
            (Op::Store { .. }, _) if instruction.uses(part) => stored = instruction.operands[1].clone(),
            (Op::Load { .. }, Some(result)) if instruction.uses(part) => {
                loaded.insert(result.clone(), stored.clone());
            }
            _ if defines(instruction, part) => {}
            _ => return true,
        }
        stats::NUM_DELETED.inc();
        false
    });
}

fn defines(instruction: &Instruction, value: &str) -> bool {
    instruction.result.as_deref() == Some(value)
}
