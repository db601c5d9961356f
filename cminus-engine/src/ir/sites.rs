//! Where instructions came from, even after inlining.

use cminus_runtime::Label;

/// An instruction of the Stack code, within any calls that were inlined.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Site(pub(crate) u32);

/// The sites inside inlined calls. They are numbered after the Stack instructions.
#[derive(Clone, Default)]
pub struct Sites {
    first: u32,
    inlined: Vec<Inlined>,
}

#[derive(Clone, Copy)]
struct Inlined {
    inner: Site,
    call: Site,
    depth: u32,
}

impl Sites {
    pub(crate) fn new(instrs: usize) -> Self {
        Self { first: instrs as u32 + 1, inlined: Vec::new() }
    }

    fn get(&self, site: Site) -> Option<Inlined> {
        Some(self.inlined[site.0.checked_sub(self.first)? as usize])
    }

    pub(crate) fn inline(&mut self, inner: Site, call: Site) -> Site {
        self.inlined.push(Inlined { inner, call, depth: self.depth(inner) + self.depth(call) });
        Site(self.first + self.inlined.len() as u32 - 1)
    }

    /// How many calls the Stack machine would have in progress for this one frame.
    pub(crate) fn depth(&self, site: Site) -> u32 {
        self.get(site).map_or(1, |inlined| inlined.depth)
    }

    /// The instruction, and then each inlined call that led to it.
    pub fn trail(&self, site: Site) -> impl Iterator<Item = Label> {
        let mut pending = vec![site];
        std::iter::from_fn(move || {
            let mut site = pending.pop()?;
            while let Some(Inlined { inner, call, .. }) = self.get(site) {
                pending.push(call);
                site = inner;
            }
            Some(Label(site.0))
        })
    }
}
