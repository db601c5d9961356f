//! A host that runs pricing rules which it does not trust, under limits.
//!
//! `cargo run -p cminus-examples --example rules --features compile`

use cminus::{Buffer, Machine};

const RULES: [(&str, &str); 5] = [
    (
        "fair",
        "int discount(const int prices[], int n) { return prices[n - 1] * loyalty(7) / 100; }",
    ),
    ("careless", "int discount(const int prices[], int n) { return prices[n]; }"),
    ("endless", "int discount(const int prices[], int n) { for (;;) n++; }"),
    ("greedy", "int hoard[1 << 28]; int discount(const int prices[], int n) { return hoard[n]; }"),
    ("misspelt", "int discount(const int prices[], int n) { return price[0]; }"),
];

fn discount(name: &str, rule: &str, prices: &[i32]) -> Result<i32, Box<dyn std::error::Error>> {
    let program = cminus::Compiler::new()
        .with_name(name)
        .compile(&format!("int loyalty(int customer);\n{rule}"))?;
    let mut machine = Machine::new(&program)
        .with_console(Buffer::default())
        .with_fuel(100_000)
        .with_max_depth(64)
        .with_max_memory(1 << 20)
        .with_import("loyalty", |customer: i32| if customer == 7 { 15 } else { 0 });
    Ok(machine.call("discount", (prices, prices.len() as i32))?)
}

fn main() {
    for (name, rule) in RULES {
        match discount(name, rule, &[1200, 800]) {
            Ok(cents) => println!("{name}: {cents} cents off"),
            Err(error) => println!("{error}"),
        }
    }
}
