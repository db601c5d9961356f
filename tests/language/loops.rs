//! Long counted loops, on the fast engines against the Stack interpreter. The loops are
//! random: their arrays overlap, their indices stray and their sums wrap.

#[path = "../differential/generator/random.rs"]
#[expect(dead_code, reason = "the differential test uses the rest")]
mod random;

use cminus::{Engine, Machine};
use random::Random;

const TYPES: [&str; 9] =
    ["int", "int", "unsigned", "long", "char", "unsigned char", "short", "float", "double"];

fn place(random: &mut Random) -> String {
    let near = random.pick(&[0, 0, 0, 1, -1, 3, 23, 24, 25, -24, -25, -60, 60, 300]);
    let index = match random.below(14) {
        0 => format!("{}", 500 + near),
        1 => format!("2 * i + {near}"),
        2 => format!("1000 - i + {near}"),
        3 => "bytes[i]".into(),
        4 => format!("(i << 1) + 1 + {near}"),
        5 => "(i & 511)".into(),
        6 => "j".into(),
        _ => format!("i + {near}"),
    };
    let array = random.pick(&["a[#]", "a[#]", "b[#]", "p[#]", "p[#]", "s[#].x", "s[#].y"]);
    array.replace('#', &index)
}

fn value(random: &mut Random, depth: u32) -> String {
    let operand = |random: &mut Random| value(random, depth - 1);
    match random.below(if depth == 0 { 4 } else { 8 }) {
        0 | 1 => place(random),
        2 => random.pick(&["i", "j", "3", "n", "global", "last", "i * 123456789", "-7"]).into(),
        3 if random.percent(20) => "sum".into(),
        3 => "(int)(i + 2147483000)".into(),
        4 => format!(
            "((int){} {} (int){})",
            operand(random),
            random.pick(&["&", "^", ">>", "/", "%", "% (unsigned)"]),
            operand(random)
        ),
        5 => format!("({} ? {} : {})", test(random), operand(random), operand(random)),
        _ => format!("({} {} {})", operand(random), random.pick(&["+", "-", "*"]), operand(random)),
    }
}

fn test(random: &mut Random) -> String {
    format!("{} {} {}", value(random, 0), random.pick(&["<", ">=", "!="]), value(random, 0))
}

fn statement(random: &mut Random, depth: u32) -> String {
    match random.below(if depth == 0 { 6 } else { 8 }) {
        0..=2 => format!("{} {} {};", place(random), random.pick(&["=", "+="]), value(random, 2)),
        3 => format!("sum {} {};", random.pick(&["+=", "-="]), value(random, 1)),
        4 => format!("mix ^= (int){};", value(random, 1)),
        5 => format!("last = {};", value(random, 1)),
        6 => format!("if ({}) {}", test(random), statement(random, depth - 1)),
        _ => {
            let [then, otherwise] = [(); 2].map(|()| statement(random, depth - 1));
            format!("if ({}) {{ {then} }} else {{ {otherwise} }}", test(random))
        }
    }
}

fn program(random: &mut Random) -> String {
    let [element, total] = [(); 2].map(|()| random.pick(&TYPES));
    let counter = random.pick(&["int", "int", "unsigned", "long", "size_t", "short"]);
    let header = random.pick(&[
        "i = 70; i < n; i++, j++",
        "i = 70; i <= n; i += 2, j--",
        "i = n; i > 69; i--, j++",
        "i = 70; i != n; i++",
        "i = 70; i < limits[0]; i += 3, j += 2",
    ]);
    let body: String = (0..random.within(1..=3)).map(|_| statement(random, 1)).collect();
    let pointer = random.pick(&["a", "b", "a + 1", "a + 30", "b + 100"]);
    format!(
        "{element} a[1200], b[1200]; struct {{ {element} x; short y; }} s[1200];
        unsigned char bytes[1200]; int global = 5, limits[1]; {total} results[2]; int mixed;
        void work({element} *p, {counter} n) {{
            {total} sum = 1, last = 2; int mix = 0, j = 400; limits[0] = n;
            for ({counter} {header}) {{ {body} }}
            results[0] = sum; results[1] = last; mixed = mix + j;
        }}
        void run(int n) {{
            for (int i = 0, x = n; i < 1200; i++, x = x * 69069 + 1) {{
                a[i] = x >> 27; b[i] = x >> 20 & 15;
                s[i].x = x >> 29; s[i].y = x; bytes[i] = x >> 9;
            }}
            work({pointer}, n);
        }}
        long hash(long h, double x) {{ return h * 31 + (x != x ? 1 : (long)x + (long)(x / 4096)); }}
        long checksum(void) {{
            long h = hash(hash(mixed, results[0]), results[1]);
            for (int i = 0; i < 1200; i++)
                h = hash(hash(hash(hash(h, a[i]), b[i]), s[i].x), s[i].y);
            return h;
        }}"
    )
}

#[test]
fn long_loops_do_as_on_the_stack_machine() {
    let count = std::env::var("CMINUS_LOOPS").map_or(150, |count| count.parse().unwrap());
    for seed in 0..count {
        let mut random = Random::new(seed);
        let (source, turns) = (program(&mut random), random.pick(&[100, 130, 400, 440, 700, 1300]));
        let program = cminus::compile(&source).unwrap_or_else(|error| panic!("{error}"));
        let [expected, on_vm, on_jit] =
            [Engine::Stack, Engine::Register, Engine::Jit].map(|engine| {
                let mut machine = Machine::new(&program).with_engine(engine);
                (machine.call::<()>("run", (turns,)), machine.call::<i64>("checksum", ()))
            });
        assert_eq!([&on_vm, &on_jit], [&expected; 2], "for {turns} in\n{source}");
    }
}
