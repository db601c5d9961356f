//! A random program around one mistake: the object that it concerns, and the way to that object.
//!
//! A mistake is written as statements on `$p`, which leads to `N` elements of the type `T`. They
//! may use `n`, which equals `N` but need not be a constant, and add to `sum`.
//! No index is large enough to reach another object, where back ends may differ.

use super::{bounds, lifetimes, pointers};
use crate::generator::random::Random;

pub struct Planted {
    /// It has `main`, and `stored`, which sums up what is left in memory after `main`.
    pub source: String,
    /// A few programs stop just short of their mistake, and must not trap.
    pub has_mistake: bool,
}

/// The choices that a mistake is written for.
pub struct Plan {
    pub random: Random,
    pub has_mistake: bool,
    /// The value of `N`, which is at least 8.
    pub length: usize,
    pub home: Home,
    /// The mistake ends the object.
    pub frees: bool,
    /// What the mistake needs outside any function.
    pub declarations: String,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Home {
    Global,
    Local,
    VariableLength,
    Heap,
}

/// How the statements come by `$p`.
#[derive(Clone, Copy)]
enum Route {
    Name,
    Local,
    Parameter,
    Global,
    Member,
}

type Mistake = fn(&mut Plan) -> String;

/// Seeds take these in turn, so that a short range has them all.
const MISTAKES: &[Mistake] = &[
    bounds::counted_loop,
    bounds::run_of_elements,
    lifetimes::use_after_free,
    bounds::mem_function,
    pointers::null_or_wild,
    bounds::counted_loop,
    bounds::run_of_members,
    lifetimes::freed_in_a_loop,
    bounds::str_function,
    pointers::write_to_constant,
    bounds::walking_pointer,
    bounds::partial_access,
    lifetimes::dangling_local,
    bounds::nested_loops,
    lifetimes::bad_free,
    bounds::member_array,
    pointers::changed_in_a_loop,
];

const ELEMENTS: &[&str] = &["char", "unsigned char", "short", "int", "unsigned", "long", "double"];

impl Plan {
    pub fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        self.random.pick(choices)
    }

    pub fn either<T>(&self, mistaken: T, sound: T) -> T {
        if self.has_mistake { mistaken } else { sound }
    }

    /// How far to go past the last place that is allowed.
    pub fn excess(&self) -> usize {
        self.either(1, 0)
    }

    pub fn declare(&mut self, declaration: &str) {
        self.declarations += declaration;
        self.declarations.push('\n');
    }

    /// `value`, which the compiler may or may not be able to work out.
    pub fn perhaps_hidden(&mut self, value: impl std::fmt::Display) -> String {
        if self.random.percent(50) { format!("hidden({value})") } else { value.to_string() }
    }

    /// A statement that reads or writes `place`.
    pub fn access(&mut self, place: &str) -> String {
        let forms = [
            "sum += @;",
            "sum = sum * 3 + (int)@;",
            "@ = sum++ & 63;",
            "@ = 7;",
            "@ += 2;",
            "@++;",
            "printi(@);",
            "(void)@;",
            "if (@ > 3) sum++;",
        ];
        self.pick(&forms).replace('@', place)
    }

    /// An access, often between effects of which a trap must keep the first and not the second.
    pub fn watched_access(&mut self, place: &str) -> String {
        let effects = ["", "", "", "printi(sum);", "steps++;", "trail[steps++ & 7] = sum;"];
        let before = self.pick(&effects);
        let after = self.pick(&effects);
        format!("{before} {} {after}", self.access(place)).trim().to_owned()
    }
}

pub fn generate(seed: u64) -> Planted {
    let mut random = Random::new(seed);
    let has_mistake = random.percent(88);
    let length = random.weighted(&[(6, 8), (2, 60), (1, 1020)]) + random.below(10);
    let home = random.pick(&[Home::Global, Home::Local, Home::VariableLength, Home::Heap]);
    let mut plan =
        Plan { random, has_mistake, length, home, frees: false, declarations: String::new() };
    let statements = MISTAKES[seed as usize % MISTAKES.len()](&mut plan);
    Planted { source: assemble(plan, &statements), has_mistake }
}

fn assemble(mut plan: Plan, statements: &str) -> String {
    let element = plan.pick(ELEMENTS);
    let count = plan.perhaps_hidden("N");
    let routes = [Route::Name, Route::Local, Route::Parameter, Route::Global, Route::Member];
    let route = plan.random.pick(&routes);
    let creation = match plan.home {
        Home::Global => {
            plan.declare("static T object[N];");
            ""
        }
        Home::Local => "T object[N];",
        Home::VariableLength => "T object[n];",
        Home::Heap => {
            plan.pick(&["T *object = malloc(n * sizeof(T));", "T *object = calloc(N, sizeof(T));"])
        }
    };
    let through = |pointer| statements.replace("$p", pointer);
    let work = match route {
        Route::Name => through("object"),
        Route::Local => format!("T *p = object;\n{}", through("p")),
        Route::Parameter => {
            let body = through("p");
            plan.declare(&format!("static int work(T *p, int n, int sum) {{\n{body}"));
            plan.declare("return sum;\n}");
            plan.pick(&[
                "sum = work(object, n, sum);",
                "int (*call)(T *, int, int) = work;\nsum = call(object, n, sum);",
            ])
            .to_owned()
        }
        Route::Global => {
            plan.declare("static T *shared;");
            format!("shared = object;\n{}", through("shared"))
        }
        Route::Member => format!(
            "struct {{ int tag; T *at; }} *holder = malloc(sizeof *holder);\n\
             holder->at = object;\n{}",
            through("holder->at")
        ),
    };
    let outlives_main = match plan.home {
        Home::Global => Some("object"),
        Home::Heap if !plan.frees && plan.random.percent(70) => Some("kept"),
        _ => None,
    };
    let keeping = if outlives_main == Some("kept") { "kept = object;" } else { "" };
    let summing = outlives_main.map_or(String::new(), |name| {
        format!("for (int i = 0; i < N * sizeof(T); i++) hash = hash * 31 + ((char *){name})[i];")
    });
    // `main` always changes `steps`, so that every module has a `State`.
    let Plan { length, declarations, .. } = plan;
    format!(
        "#define N {length}
typedef {element} T;
static int steps, trail[8], hidings;
static T *kept;
static int hidden(int value) {{ return ++hidings > 0 ? value : 0; }}
{declarations}
int main(void) {{
int n = {count}, sum = 1;
{creation}
{keeping}
for (int i = 0; i < N; i++) object[i] = i % 50 + 1;
printi(n);
steps = 1;
{work}
printi(sum);
return steps & 63;
}}

int stored(void) {{
int hash = steps;
for (int i = 0; i < 8; i++) hash = hash * 31 + trail[i];
{summing}
return hash;
}}
"
    )
}
