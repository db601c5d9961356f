//! Accesses through a pointer that leads to no object, or to one that must not be written.

use super::program::Plan;

/// Addresses differ between back ends, so these are far from any that one hands out.
const NOWHERE: &[&str] =
    &["(T *)0", "(T *)0", "(T *)24", "(T *)0x7654321012345678", "(T *)0xdeadbeefdeadbeef"];

pub fn null_or_wild(plan: &mut Plan) -> String {
    let nowhere = plan.pick(NOWHERE);
    let condition = plan.perhaps_hidden(plan.excess());
    let access = match plan.random.below(5) {
        0 => plan.pick(&["memset(at, 0, 8);", "memcpy(trail, at, 8);"]).to_owned(),
        1 => format!("for (int i = 0; i < n; i++) {{ {} }}", plan.watched_access("at[i]")),
        2 => plan.watched_access("at[5]"),
        _ => plan.watched_access("(*at)"),
    };
    // A loop of no rounds must not trap, wherever its check is moved.
    format!(
        "T *at = {condition} ? {nowhere} : $p;\n\
         for (int i = 0; i < hidden(0); i++) sum += at[i];\nprinti(sum);\n{access}"
    )
}

/// What was checked in one round does not hold in the next.
pub fn changed_in_a_loop(plan: &mut Plan) -> String {
    let nowhere = plan.pick(NOWHERE);
    let changes = [
        format!("at = {nowhere};"),
        "at = small;".to_owned(),
        "at += n;".to_owned(),
        "redirect(&at, small);".to_owned(),
        "T *next = small; memcpy(&at, &next, sizeof at);".to_owned(),
        "limit += 1;".to_owned(),
        "i = -2; continue;".to_owned(),
    ];
    plan.declare("static void redirect(T **pointer, T *target) { *pointer = target; }");
    let change = plan.random.pick(&changes);
    let round = plan.either(plan.length / 2, plan.length);
    let access = plan.watched_access("at[i]");
    format!(
        "T small[2], *at = $p;\nint limit = n;\nfor (int i = 0; i < limit; i++) {{\n\
         {access}\nif (i == {round}) {{ {change} }}\n}}"
    )
}

/// Reads that succeed, and then a write to the same place.
pub fn write_to_constant(plan: &mut Plan) -> String {
    plan.declare("static const T constants[8] = {1, 2, 3, 4, 5, 6, 7, 8};");
    let constant = plan.pick(&["(char *)constants", "\"a literal\""]);
    let condition = plan.perhaps_hidden(plan.excess());
    let write = plan.pick(&[
        "at[2] = 1;",
        "at[2] += 1;",
        "at[2] = at[2];",
        "*(int *)at = 1;",
        "for (int i = 0; i < 8; i++) { printi(at[i]); if (i > 2) at[i] = 0; }",
        "memset(at, 0, 4);",
        "memcpy(at, trail, 8);",
        "strcpy(at, \"ab\");",
    ]);
    format!("char *at = {condition} ? {constant} : (char *)$p;\nprinti(at[2] + at[7]);\n{write}")
}
