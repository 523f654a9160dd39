//! A revision's checkout has a longer path than the working tree, lacks the files that Git ignores, and is not where its
//! program runs. None of that may decide a verdict.

use std::path::{self, Path};

use anyhow::{Result, ensure};

use crate::collect::{Collector, Program, Workload};
use crate::console;
use crate::dataset::Dataset;
use crate::gate::pairing::Sides;
use crate::revision::Revision;

/// Where the new side was built.
#[derive(Clone, Copy, PartialEq)]
pub enum Tree {
    Working,
    /// A copy of the working tree, which like the base has no ignored files.
    Copy,
}

/// Builds the new side in the working tree, unless that would set it apart from the base.
pub fn build_new_side(
    revision: &Revision,
    base: Option<&Program>,
    build: impl Fn(Tree) -> Result<Program>,
) -> Result<(Tree, Program)> {
    if !base.is_some_and(Program::depends_on_its_path) {
        let program = build(Tree::Working)?;
        let Some(file) = base.map(|base| revision.ignored_source(base, &program)).transpose()?.flatten() else {
            return Ok((Tree::Working, program));
        };
        let file = file.display();
        console::warn(format_args!(
            "{file}: your build reads this, but Git ignores it, so both sides are built without it"
        ));
    }
    Ok((Tree::Copy, build(Tree::Copy)?))
}

/// An input that fails in the base is not judged, so it must not have failed only for lack of an ignored file. The new
/// side's code shows whether it did, when it is run in both trees.
///
/// `build` is called only if there is something to find out, and only for the tree that the new side did not use.
pub fn check_base_failures(
    sides: Sides<&Dataset>,
    tree: Tree,
    collector: &Collector<'_>,
    build: impl FnOnce(Tree) -> Result<Program>,
) -> Result<()> {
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

/// Refuses an input that seems fixed only because the base ran in the working tree, where a file that it needs has moved.
pub fn check_fixes(sides: Sides<&Dataset>, base: &Program, collector: &Collector<'_>) -> Result<()> {
    let Some(built) = base.builds.first() else { return Ok(()) };
    let mut at_home = Workload { folder: Some(built.cargo.here.clone()), ..base.workload.clone() };
    // The program's path may be relative to the working directory.
    for word in at_home.words.iter_mut().filter(|word| Path::new(word).is_file()) {
        *word = path::absolute(&*word)?.into();
    }
    let fixed: Vec<_> =
        collector.inputs.paths.iter().filter(|(name, _)| fails(sides.base, name) && !fails(sides.new, name)).collect();
    collector.in_parallel("Running what failed in the base", fixed.into_iter(), |(name, path), _| {
        let (run, _) = collector.run_on(&at_home, name, &path::absolute(path)?)?;
        ensure!(
            fails(&run, name),
            "{}: this input cannot be judged. The base finishes it in its own checkout, but fails in your working directory, \
             so the change may have moved or edited a file that it needs. Let the program find that through \
             CARGO_MANIFEST_DIR, in a separate change that you merge first",
            path.display()
        );
        Ok(())
    })
}

fn fails(run: &Dataset, name: &str) -> bool {
    run.outermost(name).is_some_and(|input| input.failure.is_some())
}
