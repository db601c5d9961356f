//! Turns any bytes into a listing that the verifier accepts, so that no run is wasted.

use cminus::Op;
use cminus_runtime::Type::{self, Double, Float, Int, Long, Pointer};
use std::fmt::Write;

const GLOBALS: &str = ".int g\n.long h\n.int a[8] = 1 2 3\n.uchar b[12] = 255\n.struct 16 s[3]\n";
const LOCALS: &str = ".local int j\n.local int k shares j\n.local long l\n.local double d\n\
                      .local float f\n.local int* q\n.local struct 16* r\n.local int c[2]\n\
                      .local struct 16 t[1]\n";
const FUNCTIONS: usize = 3;
const LABELS: usize = 4;

const INTS: Type = Pointer(4);
const BYTES: Type = Pointer(1);
const STRUCTS: Type = Pointer(16);

/// Instructions, with what each pops and pushes.
#[rustfmt::skip]
const STEPS: &[(&str, &[Type], Option<Type>)] = &[
    ("load g", &[], Some(Int)), ("store g", &[Int], None), ("load h", &[], Some(Long)),
    ("store h", &[Long], None), ("load i", &[], Some(Int)), ("store i", &[Int], None),
    ("load j", &[], Some(Int)), ("store k", &[Int], None), ("load l", &[], Some(Long)),
    ("store l", &[Long], None), ("load d", &[], Some(Double)), ("store d", &[Double], None),
    ("load f", &[], Some(Float)), ("store f", &[Float], None), ("load p", &[], Some(INTS)),
    ("store p", &[INTS], None), ("load q", &[], Some(INTS)), ("store q", &[INTS], None),
    ("load r", &[], Some(STRUCTS)), ("store r", &[STRUCTS], None), ("load a", &[], Some(INTS)),
    ("load c", &[], Some(INTS)), ("load b", &[], Some(BYTES)), ("load s", &[], Some(STRUCTS)),
    ("load t", &[], Some(STRUCTS)), ("clear c", &[], None), ("clear t", &[], None),
    ("index", &[INTS, Int], Some(INTS)), ("index 3", &[INTS, Long], Some(INTS)),
    ("index", &[BYTES, Int], Some(BYTES)), ("index", &[STRUCTS, Int], Some(STRUCTS)),
    ("get int", &[INTS], Some(Int)), ("put int", &[INTS, Int], None),
    ("get char", &[BYTES], Some(Int)), ("get uchar", &[BYTES], Some(Int)),
    ("put uchar", &[BYTES, Int], None), ("member 4[3] at 4 of 16", &[STRUCTS], Some(INTS)),
    ("member 1[5] at 2 of 16", &[STRUCTS], Some(BYTES)), ("bytes 4", &[INTS], Some(BYTES)),
    ("bytes 16", &[STRUCTS], Some(BYTES)), ("narrow", &[BYTES, Int], Some(BYTES)),
    ("same", &[INTS, INTS], Some(Int)), ("distance", &[INTS, INTS], Some(Long)),
    ("move", &[BYTES, BYTES, Long], None), ("fill", &[BYTES, Int, Long], None),
    ("compare", &[BYTES, BYTES, Long], Some(Int)), ("printi", &[Int], None),
    ("getchar", &[], Some(Int)), ("call f0", &[Int, INTS], Some(Int)),
    ("call f1", &[Int, INTS], Some(Int)), ("call f2", &[Int, INTS], Some(Int)),
    ("load i\npush 1\nadd\ndup\nstore i", &[], Some(Int)),
    ("load j\npush 1\nadd\ndup\nstore j\npush 3\nlt", &[], Some(Int)),
];

struct Writer<'a> {
    bytes: std::slice::Iter<'a, u8>,
    stack: Vec<Type>,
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
                    let pops = Vec::from_iter(op.operands().iter().map(|it| it.on_stack()));
                    self.step(op.name(), &pops, Some(op.result().on_stack()));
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
    fn step(&mut self, text: &str, pops: &[Type], pushes: Option<Type>) {
        let present =
            (0..=pops.len()).rfind(|&count| self.stack.ends_with(&pops[..count])).unwrap_or(0);
        pops[present..].iter().for_each(|&ty| self.constant(ty));
        self.stack.truncate(self.stack.len() - pops.len());
        self.stack.extend(pushes);
        writeln!(self.out, "{text}").unwrap();
    }

    fn constant(&mut self, ty: Type) {
        let n = [0, 1, 2, 3, -1, 4, 7, 8, 31, 32, 255, 900, i32::MAX, i32::MIN][self.pick(14)];
        let text = match ty {
            Int => format!("push {n}"),
            Long => format!("lpush {n}"),
            Float => format!("fpush {n}"),
            Double => format!("dpush {n}.5"),
            INTS => "load p".into(),
            BYTES => "load b".into(),
            _ => "load t".into(),
        };
        self.step(&text, &[], Some(ty));
    }
}
