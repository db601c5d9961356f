//! Register code as text.
