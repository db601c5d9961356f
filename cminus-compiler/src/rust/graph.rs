//! What can be reached along a set of edges.

use std::collections::{BTreeMap, BTreeSet};

/// `seeds`, and all that `edges`, each from its first end to its second, lead to from them.
pub fn reach<T: Copy + Ord>(
    seeds: impl IntoIterator<Item = T>,
    edges: impl IntoIterator<Item = (T, T)>,
) -> BTreeSet<T> {
    let mut successors = BTreeMap::<T, Vec<T>>::new();
    for (from, to) in edges {
        successors.entry(from).or_default().push(to);
    }
    let mut reached = BTreeSet::new();
    let mut pending = Vec::from_iter(seeds);
    while let Some(node) = pending.pop() {
        reached.insert(node);
        pending.extend(successors.remove(&node).unwrap_or_default());
    }
    reached
}
