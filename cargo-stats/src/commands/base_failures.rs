//! An input that fails in the base is not judged. So it must have failed because of the base's code, and not because a
//! checkout lacks the files that Git ignores.
//!
//! The new side's code shows which it was, when it is run both in the working tree and in a copy without those files.

use anyhow::{Result, ensure};

use crate::collect::{Collector, Program};
use crate::dataset::Dataset;
use crate::gate::pairing::Sides;

/// Where the new side was built.
#[derive(Clone, Copy, PartialEq)]
pub enum Tree {
    Working,
    /// A copy of the working tree, which like the base has no ignored files.
    Copy,
}

/// `build` is called only if there is something to find out, and only for the tree that the new side did not use.
pub fn check(
    sides: Sides<&Dataset>,
    tree: Tree,
    collector: &Collector<'_>,
    build: impl FnOnce(Tree) -> Result<Program>,
) -> Result<()> {
    let fails = |side: &Dataset, name: &str| side.outermost(name).is_some_and(|input| input.failure.is_some());
    // An input that needs an ignored file fails in the copy, and finishes in the working tree.
    let may_need_one = |name: &str, run: &Dataset, tree| fails(run, name) == (tree == Tree::Copy);
    let inputs = collector.inputs.paths.iter();
    let suspects: Vec<_> =
        inputs.filter(|(name, _)| fails(sides.base, name) && may_need_one(name, sides.new, tree)).collect();
    if suspects.is_empty() {
        return Ok(());
    }
    let other = if tree == Tree::Copy { Tree::Working } else { Tree::Copy };
    let program = build(other)?;
    collector.in_parallel("Running what failed in the base", suspects.into_iter(), |(name, path), _| {
        let (run, _) = collector.run_on(&program.workload, name, path)?;
        ensure!(
            !may_need_one(name, &run, other),
            "{}: this input cannot be judged. It finishes in the working tree, but fails in the base and in a copy of the \
             working tree, which both lack the files that Git ignores. If the program needs such a file, open it by a path \
             that is relative to the working directory, and not to CARGO_MANIFEST_DIR",
            path.display()
        );
        Ok(())
    })
}
