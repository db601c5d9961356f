//! The Stack code of cminus as text, in both directions: [`Listing`] writes it, and [`parse`]
//! reads it, as this release or any earlier one wrote it.

#![no_std]

extern crate alloc;

mod parse;
mod pointers;
mod print;

pub use parse::{ListingError, parse};
pub use pointers::Pointers;
pub use print::Listing;
