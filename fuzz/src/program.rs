//! Turns any bytes into a listing that the verifier accepts, so that no run is wasted.

use Kind::{Bytes, Double, Float, Function, Int, Ints, Long, Structs};
use cminus::Op;
use cminus_runtime::{Scalar, Type};
use std::fmt::Write;

const GLOBALS: &str = ".int g\n.long h\n.int a[8] = 1 2 3\n.uchar b[12] = 255\n.struct 16 s[3]\n\
                       .constant int fixed[2] = 4 5\n.pointer kept[2] = &a+4 &fixed\n\
                       .pointer calls[2] = @f1\n";
const LOCALS: &str = ".local int j\n.local int k shares j\n.local long l\n.local double d\n\
                      .local float f\n.local int* q\n.local struct 16* r\n.local int c[2]\n\
                      .local struct 16 t[1]\n";
const FUNCTIONS: usize = 3;
const LABELS: usize = 4;

/// Pointers are kept apart from numbers, since engines may give an object different addresses.
#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Int,
    Long,
    Float,
    Double,
    Ints,
    Bytes,
    Structs,
    Function,
}

impl From<Scalar> for Kind {
    fn from(scalar: Scalar) -> Self {
        match scalar.on_stack() {
            Type::Int => Int,
            Type::Long => Long,
            Type::Float => Float,
            Type::Double => Double,
        }
    }
}

/// Instructions, with what each pops and pushes.
#[rustfmt::skip]
const STEPS: &[(&str, &[Kind], Option<Kind>)] = &[
    ("load g", &[], Some(Int)), ("store g", &[Int], None), ("load h", &[], Some(Long)),
    ("store h", &[Long], None), ("load i", &[], Some(Int)), ("store i", &[Int], None),
    ("load j", &[], Some(Int)), ("store k", &[Int], None), ("load l", &[], Some(Long)),
    ("store l", &[Long], None), ("load d", &[], Some(Double)), ("store d", &[Double], None),
    ("load f", &[], Some(Float)), ("store f", &[Float], None), ("load p", &[], Some(Ints)),
    ("store p", &[Ints], None), ("load q", &[], Some(Ints)), ("store q", &[Ints], None),
    ("load r", &[], Some(Structs)), ("store r", &[Structs], None), ("load a", &[], Some(Ints)),
    ("load c", &[], Some(Ints)), ("load b", &[], Some(Bytes)), ("load s", &[], Some(Structs)),
    ("load t", &[], Some(Structs)), ("clear c", &[], None), ("clear t", &[], None),
    ("index 4 bytes", &[Ints, Int], Some(Ints)), ("index 12 bytes", &[Ints, Long], Some(Ints)),
    ("index 1 byte", &[Bytes, Int], Some(Bytes)), ("index 16 bytes", &[Structs, Int], Some(Structs)),
    ("get int", &[Ints], Some(Int)), ("put int", &[Ints, Int], None),
    ("get char", &[Bytes], Some(Int)), ("get uchar", &[Bytes], Some(Int)),
    ("put uchar", &[Bytes, Int], None), ("member 4", &[Structs], Some(Ints)),
    ("member 2", &[Structs], Some(Bytes)), ("member 0", &[Ints], Some(Bytes)),
    ("member 1", &[Bytes], Some(Ints)), ("get long", &[Bytes], Some(Long)),
    ("bound 3", &[Int], Some(Int)), ("lpush 0", &[], Some(Ints)), ("load fixed", &[], Some(Ints)),
    ("leq", &[Ints, Ints], Some(Int)), ("load kept\nget pointer", &[], Some(Ints)),
    ("load kept\nmember 8\nget pointer", &[], Some(Ints)),
    ("load kept\nload q\nput pointer", &[], None), ("load kept\nload c\nput pointer", &[], None),
    ("lpush 24\nlpush 16\nallocate\ndup\nstore q", &[], Some(Ints)), ("free", &[Ints], None),
    ("lpush 40\nreallocate", &[Ints], Some(Ints)), ("address f2", &[], Some(Function)),
    ("load calls\nload j\nindex\nget pointer", &[], Some(Function)),
    ("callpointer (int, pointer) -> int", &[Function, Int, Ints], Some(Int)),
    ("callpointer (int) -> int", &[Function, Int], Some(Int)),
    ("move", &[Bytes, Bytes, Long], None), ("fill", &[Bytes, Int, Long], None),
    ("compare", &[Bytes, Bytes, Long], Some(Int)), ("printi", &[Int], None),
    ("getchar", &[], Some(Int)), ("call f0", &[Int, Ints], Some(Int)),
    ("call f1", &[Int, Ints], Some(Int)), ("call f2", &[Int, Ints], Some(Int)),
    ("load i\npush 1\nadd\ndup\nstore i", &[], Some(Int)),
    ("load j\npush 1\nadd\ndup\nstore j\npush 3\nlt", &[], Some(Int)),
];

struct Writer<'a> {
    bytes: std::slice::Iter<'a, u8>,
    stack: Vec<Kind>,
    out: String,
}

pub fn listing(bytes: &[u8]) -> String {
    let mut out = format!("{GLOBALS}push 2\nload a\ncall f0\nprinti\nload g\nreturn\n");
    let mut parts = bytes.splitn(FUNCTIONS, |&byte| byte == 0xff);
    for number in 0..FUNCTIONS {
        write!(out, ".func f{number} -> int\n.param int i\n.param int* p\n{LOCALS}").unwrap();
        out = Writer { bytes: parts.next().unwrap_or_default().iter(), stack: Vec::new(), out }
            .function();
    }
    out
}

impl Writer<'_> {
    fn pick(&mut self, choices: usize) -> usize {
        self.bytes.next().map_or(0, |&byte| usize::from(byte) % choices)
    }

    fn function(mut self) -> String {
        let mut placed = 0;
        while self.bytes.len() > 0 {
            match self.pick(16) {
                0..=6 => {
                    let (text, pops, pushes) = STEPS[self.pick(STEPS.len())];
                    self.step(text, pops, pushes);
                }
                7..=9 => {
                    let op = Op::ALL[self.pick(Op::ALL.len())];
                    let pops = Vec::from_iter(op.operands().iter().map(|&operand| operand.into()));
                    self.step(op.name(), &pops, Some(op.result().into()));
                }
                10 => self.constant(Int),
                11 if let Some(&top) = self.stack.last() => self.step("dup", &[], Some(top)),
                12 if placed < LABELS => {
                    self.settle(placed);
                    writeln!(self.out, "L{placed}:").unwrap();
                    placed += 1;
                }
                _ => self.jump(),
            }
        }
        for label in placed..LABELS {
            self.settle(label);
            writeln!(self.out, "L{label}:").unwrap();
        }
        self.step("load j\nadd\nreturn\n.end", &[Int], None);
        self.out
    }

    fn jump(&mut self) {
        let (label, kind) = (self.pick(LABELS), self.pick(4));
        self.step("store g", &[Int], None);
        self.settle(label);
        match kind {
            0 => writeln!(self.out, "load g\njumpif L{label}"),
            1 => writeln!(self.out, "load g\njumpunless L{label}"),
            2 => writeln!(self.out, "load g\nload i\nlt\njumpif L{label}"),
            _ => writeln!(self.out, "load g\nswitch 1:L{label} 900:L{}", label ^ 2),
        }
        .unwrap();
    }

    /// Leaves on the stack what `label` expects: one int if its number is odd.
    fn settle(&mut self, label: usize) {
        let wanted = &[Int][..label % 2];
        while !wanted.starts_with(&self.stack) {
            self.out += if self.stack.pop() == Some(Int) { "printi\n" } else { "pop\n" };
        }
        wanted[self.stack.len()..].iter().for_each(|&ty| self.constant(ty));
    }

    /// Writes `text`, after pushing whatever operands are not there already.
    fn step(&mut self, text: &str, pops: &[Kind], pushes: Option<Kind>) {
        let present =
            (0..=pops.len()).rfind(|&count| self.stack.ends_with(&pops[..count])).unwrap_or(0);
        pops[present..].iter().for_each(|&ty| self.constant(ty));
        self.stack.truncate(self.stack.len() - pops.len());
        self.stack.extend(pushes);
        writeln!(self.out, "{text}").unwrap();
    }

    fn constant(&mut self, ty: Kind) {
        let n = [0, 1, 2, 3, -1, 4, 7, 8, 31, 32, 255, 900, i32::MAX, i32::MIN][self.pick(14)];
        let text = match ty {
            Int => format!("push {n}"),
            Long => format!("lpush {n}"),
            Float => format!("fpush {n}"),
            Double => format!("dpush {n}.5"),
            Ints => "load p".into(),
            Bytes => "load b".into(),
            Structs => "load t".into(),
            Function => "address f1".into(),
        };
        self.step(&text, &[], Some(ty));
    }
}
