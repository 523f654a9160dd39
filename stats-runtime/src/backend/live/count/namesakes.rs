//! Keeps apart the rewrites that have one group and one function name, such as the `apply` of several types.

use alloc::borrow::Cow;
use alloc::format;

use super::Site;

/// A site's name in reports. If it shares that with another rewrite, it becomes `Type::name`, or else the whole path.
///
/// `sites` must have all those with its group and name.
pub fn name(site: &Site, sites: impl Iterator<Item = &'static Site> + Clone) -> Cow<'static, str> {
    let name = site.meta.name;
    let Some(ours) = owner(site) else { return name.into() };
    let namesakes = sites.filter(|other| other.meta.name == name && other.meta.group == site.meta.group);
    let mut others = namesakes.filter_map(owner).filter(|theirs| *theirs != ours);
    if others.clone().next().is_none() {
        return name.into();
    }
    let is_short_enough = others.all(|theirs| short(theirs) != short(ours));
    format!("{}::{name}", if is_short_enough { short(ours) } else { ours }).into()
}

/// The path of the module, type or trait that a rewrite's function is in.
fn owner(site: &Site) -> Option<&'static str> {
    site.shape.path?.get().rsplitn(3, "::").nth(2)
}

/// `Fold`, from `a::Fold<T>`, `<a::Fold as b::Pass>` or `a::<impl b::Pass for c::Fold>`.
fn short(owner: &str) -> &str {
    let own_type = owner.rsplit("<impl ").next().and_then(|it| it.rsplit(" for ").next()).unwrap_or(owner);
    let path = own_type.trim_start_matches('<').split(" as ").next().and_then(|it| it.split(['<', '>']).next());
    path.and_then(|path| path.rsplit("::").next()).unwrap_or(owner)
}
