//! Looks inside a squash. Its own diff does not show that one of its commits undid another.

use anyhow::Result;

use super::copies::are_equal;
use super::graph::Commit;
use super::patch::Patch;
use crate::revision::git::Repository;
use crate::revision::trailers;

/// The lines of a squash whose change a later commit of the same squash undid. Git's own message for a squash names its
/// commits. Those that this clone lacks are passed over.
pub fn undone_lines(repository: &Repository, squash: &Commit) -> Result<Vec<String>> {
    let mut parts = Vec::new();
    for id in squash.message.sources().filter_map(|id| repository.commit(id)) {
        parts.extend(Commit::read(repository, &id)?);
    }
    if parts.len() < 2 {
        return Ok(Vec::new());
    }
    let pairs: Vec<_> = parts.iter().filter_map(|it| Some([it.id.as_str(), it.parents.first()?])).collect();
    let patches = Patch::of_commits(repository, &pairs)?;
    let (mut undone, mut standing) = (Vec::new(), Vec::new());
    // The message lists the newest commit first.
    for (index, part) in parts.iter().enumerate() {
        let mut later = parts[..index].iter().filter_map(|it| patches.get(&it.id));
        let is_undone = patches.get(&part.id).is_some_and(|change| later.any(|patch| patch.undoes(change)));
        if is_undone { &mut undone } else { &mut standing }.extend(trailers::values(part.message.text())?);
    }
    undone.retain(|line| !standing.iter().any(|other| are_equal(line, other)));
    Ok(undone)
}
