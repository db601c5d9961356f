//! Random programs that mean the same in C-- as in C under `-fwrapv`.
//!
//! Nothing is evaluated here. A program is defined by the way it is built:
//! - each operation guards its own operands, whatever their values are (`operators`);
//! - no two unsequenced parts of an expression interfere (`effects`);
//! - a pointer always has a known number of live elements ahead of it (`pointers`),
//!   wherever it is kept (`stored`) and whatever it points into (`heap`);
//! - loops and recursion count to a bound that nothing else can change (`loops`, `functions`).
//!
//! What a program computes goes into a hash, which it prints (`observation`).
//! A C compiler needs `-lm` to link it.

mod calls;
mod declarations;
mod effects;
mod expressions;
mod functions;
mod heap;
mod indirect;
mod jumps;
mod library;
mod literals;
mod loops;
mod observation;
mod operators;
mod places;
mod pointers;
mod prelude;
pub mod random;
mod signatures;
mod source;
mod statements;
mod stored;
mod types;

use calls::Function;
use effects::Effects;
use expressions::Expr;
use functions::Frame;
use heap::Container;
use places::Variable;
use random::Random;
use source::Source;
use types::{Scalar, Type};

/// The text of a C program, which depends on `seed` alone.
///
/// Any 196 seeds in a row apply every operator to every pair of arithmetic types.
pub fn program(seed: u64) -> String {
    let mut generator = Generator::new(seed);
    generator.define_constants();
    generator.define_structs();
    generator.define_globals();
    generator.define_global_pointers();
    generator.define_container();
    generator.define_functions();
    generator.define_operator_table(seed);
    generator.define_main(seed);
    prelude::prepend_to(&generator.source.text())
}

struct Generator {
    random: Random,
    source: Source,
    /// The scalar types of this program's variables. The fewer there are, the more can alias.
    palette: Vec<Scalar>,
    structs: Vec<Type>,
    constants: Vec<Expr>,
    container: Option<Container>,
    /// The functions defined so far, which later ones may call.
    functions: Vec<Function>,
    /// The variables in scope, oldest first.
    scope: Vec<Variable>,
    frame: Frame,
    effects: Effects,
    names_used: usize,
}

impl Generator {
    fn new(seed: u64) -> Self {
        let mut random = Random::new(seed);
        let mut palette = vec![Scalar::Int];
        for _ in 0..random.pick(&[1, 2, 4, 8, 16]) {
            palette.push(random.pick(&Scalar::ALL));
        }
        Self {
            random,
            source: Source::default(),
            palette,
            structs: Vec::new(),
            constants: Vec::new(),
            container: None,
            functions: Vec::new(),
            scope: Vec::new(),
            frame: Frame::default(),
            effects: Effects::default(),
            names_used: 0,
        }
    }

    fn fresh_name(&mut self, prefix: &str) -> String {
        self.names_used += 1;
        format!("{prefix}{}", self.names_used)
    }
}
