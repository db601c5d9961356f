//! The names of a listing, which match in any letter case, unless two differ by case alone.

use super::line::{Line, Parsed};
use alloc::{collections::BTreeMap, format, string::String};

pub struct Names<'a, T> {
    exact: BTreeMap<&'a str, T>,
    /// By the name in lower case. `None` if several share that.
    folded: BTreeMap<String, Option<T>>,
}

impl<T> Default for Names<'_, T> {
    fn default() -> Self {
        Self { exact: BTreeMap::new(), folded: BTreeMap::new() }
    }
}

impl<'a, T: Copy> Names<'a, T> {
    pub fn declare(&mut self, name: &'a str, meaning: T, line: &Line) -> Parsed {
        if self.exact.insert(name, meaning).is_some() {
            return Err(line.error(format!("`{name}` is declared twice")));
        }
        self.folded
            .entry(name.to_lowercase())
            .and_modify(|shared| *shared = None)
            .or_insert(Some(meaning));
        Ok(())
    }

    pub fn exact(&self, name: &str) -> Option<T> {
        self.exact.get(name).copied()
    }

    pub fn get(&self, name: &str) -> Option<T> {
        self.exact(name).or_else(|| *self.folded.get(&name.to_lowercase())?)
    }
}
