//! The steps that the checker leaves until it has seen a whole statement, function or program.

pub mod labels;
pub mod memory;
pub mod reach;
pub mod switch;
