//! Names that stay as close to the source's as they can, and never clash.

use std::collections::{HashMap, HashSet};

/// The names in use in one scope, which may lie inside another.
#[derive(Default)]
pub struct Names<'a> {
    outer: Option<&'a Names<'a>>,
    taken: HashSet<String>,
    /// For each wanted name, the last number that was put after it.
    numbers: HashMap<String, u32>,
}

impl<'a> Names<'a> {
    pub fn avoiding(reserved: &str) -> Self {
        Self { taken: reserved.split_whitespace().map(Into::into).collect(), ..Self::default() }
    }

    pub fn inside(outer: &'a Self) -> Self {
        Self { outer: Some(outer), ..Self::default() }
    }

    fn is_taken(&self, name: &str) -> bool {
        self.taken.contains(name) || self.outer.is_some_and(|outer| outer.is_taken(name))
    }

    /// `wanted` if it is free, or else `wanted_2`, `wanted_3` and so on.
    pub fn claim(&mut self, wanted: &str) -> String {
        let mut name = wanted.to_string();
        while self.is_taken(&name) {
            let number = self.numbers.entry(wanted.into()).or_insert(1);
            *number += 1;
            name = format!("{wanted}_{number}");
        }
        self.taken.insert(name.clone());
        name
    }

    pub fn release(&mut self, name: &str) {
        self.taken.remove(name);
    }
}
