//! Uses of an object that has ended.

use super::program::{Home, Plan};

/// A statement that ends the block, or in a sound program ends another in the same way.
fn release(plan: &mut Plan) -> String {
    plan.home = Home::Heap;
    plan.frees = true;
    plan.declare(
        "static void drop(void *block) { free(block); }
static void ignore(void *block) { steps++; }
static void drop_deep(void *block, int depth) {
if (depth) drop_deep(block, depth - 1); else drop(block);
}
static void (*const actions[])(void *) = {ignore, drop, free};
static void *doomed;
static void drop_doomed(void) { free(doomed); }",
    );
    let statement = plan.pick(&[
        "free(@);",
        "drop(@);",
        "drop_deep(@, 3);",
        "actions[hidden(1)](@);",
        "actions[hidden(2)](@);",
        "doomed = @; drop_doomed();",
        "sum += !realloc(@, N * sizeof(T));",
        "sum += !realloc(@, 5000 * sizeof(T));",
        "if (hidden(1)) free(@);",
    ]);
    // The next block of this size takes over the entry and the bytes.
    let reuse = plan.pick(&["", " *(T *)malloc(N * sizeof(T)) = 3;"]);
    statement.replace('@', plan.either("$p", "malloc(N * sizeof(T))")) + reuse
}

pub fn use_after_free(plan: &mut Plan) -> String {
    let before = plan.access("$p[2]");
    let release = release(plan);
    let after = match plan.random.below(6) {
        0 => plan.pick(&["memset($p, 0, 4);", "memcpy(trail, $p, 8);"]).to_owned(),
        1 => format!("for (int i = 0; i < n; i++) {{ {} }}", plan.watched_access("$p[i]")),
        2 => plan.watched_access("inner[1]"),
        _ => plan.watched_access("$p[2]"),
    };
    format!("T *inner = $p + 1;\n{before}\n{release}\n{after}")
}

pub fn freed_in_a_loop(plan: &mut Plan) -> String {
    let round = plan.random.below(7);
    let place = plan.pick(&["$p[i]", "$p[3]"]);
    let mut steps =
        [plan.watched_access(place), format!("if (i == {round}) {{ {} }}", release(plan))];
    plan.random.shuffle(&mut steps);
    let body = steps.join("\n");
    match plan.random.below(3) {
        0 => format!("int i = 0;\nagain:;\n{body}\nif (++i < n) goto again;"),
        _ => format!("for (int i = 0; i < n; i++) {{\n{body}\n}}"),
    }
}

/// A second `free`, or one of what `malloc` did not give.
pub fn bad_free(plan: &mut Plan) -> String {
    let call = plan.pick(&["free(@);", "sum += !realloc(@, 40);"]);
    if plan.random.percent(60) {
        return format!("{}\nprinti(sum);\n{}", release(plan), call.replace('@', "$p"));
    }
    let block = if plan.home == Home::Heap { "$p + 1" } else { "$p" };
    call.replace('@', plan.either(block, "malloc(8)"))
}

pub fn dangling_local(plan: &mut Plan) -> String {
    let storage = plan.either("", "static ");
    let leak = |ending| {
        format!(
            "static void leak(T **out) {{\n{storage}T local[4];\nlocal[1] = 5;\n\
             *out = local;\nsteps += (*out)[1];\n{ending}}}"
        )
    };
    let escape = match plan.random.below(4) {
        0 => {
            plan.declare(&format!(
                "static T *same(T *pointer) {{ return pointer; }}\n\
                 static T *leak(void) {{ {storage}T local[4]; return same(local); }}"
            ));
            "T *stale = leak();"
        }
        1 => {
            plan.declare("#include <setjmp.h>\nstatic jmp_buf back;\nstatic T *stale;");
            plan.declare(&leak("longjmp(back, 1);\n"));
            "if (!setjmp(back)) leak(&stale);"
        }
        2 => {
            plan.declare(&leak(""));
            "T *stale, *later;\nleak(&stale);\nleak(&later);"
        }
        _ => {
            plan.declare(&leak(""));
            "T *stale = $p;\nsum += stale[1];\nleak(&stale);"
        }
    };
    format!("{escape}\n{}", plan.watched_access("stale[1]"))
}
