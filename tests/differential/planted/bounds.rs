//! Accesses that leave a live object.

use super::program::Plan;

/// A loop whose first or last round is outside, by one element.
pub fn counted_loop(plan: &mut Plan) -> String {
    let counter = plan.pick(&["int", "int", "long", "short", "unsigned", "size_t"]);
    let is_signed = !matches!(counter, "unsigned" | "size_t");
    let stride = plan.random.pick(&[1, 1, 1, 2, 3, 7]);
    let length = plan.pick(&["n", "N"]);
    // The counter runs from `low` to `high`, and the index is `shift` less.
    let shift = if is_signed { plan.random.pick(&[0, 0, 1, 5]) } else { 8 };
    let span = (plan.length - 1) / stride * stride;
    let slack = (plan.length - 1 - span) as i64;
    let excess = plan.excess() as i64;
    let goes_up = plan.random.percent(60);
    let is_past_the_end = goes_up == plan.random.percent(80);
    let low = shift + if is_past_the_end { slack + excess } else { -excess };
    let high = format!("{length} + {}", low - slack - 1);
    let header = match (goes_up, plan.random.below(3)) {
        (true, 0) => format!("i = {low}; i <= {high}; i += {stride}"),
        (true, 1) => format!("i = {low}; i != {high} + {stride}; i += {stride}"),
        (true, _) => format!("i = {low}; i < {high} + 1; i += {stride}"),
        (false, 0) => format!("i = {high}; i > {low} - 1; i -= {stride}"),
        (false, _) => format!("i = {high}; i >= {low}; i -= {stride}"),
    };
    let place = if shift == 0 { "$p[i]".to_owned() } else { format!("$p[(long)i - {shift}]") };
    let access = plan.watched_access(&place);
    let body = match plan.random.below(6) {
        0 => format!("trail[i & 7] += i;\n{access}"),
        1 => format!("$p[1] += 1;\n{access}\nprinti($p[N - 1]);"),
        2 => format!("if (hidden(1)) {{ {access} }}"),
        _ => access,
    };
    format!("for ({counter} {header}) {{\n{body}\n}}")
}

/// A loop that moves a pointer, or that only a test inside it keeps from going too far.
pub fn walking_pointer(plan: &mut Plan) -> String {
    let excess = plan.excess();
    let mut repeat =
        |header: String, place| format!("{header} {{\n{}\n}}", plan.watched_access(place));
    let loops = [
        repeat(format!("for (T *at = $p; at < $p + n + {excess}; at++)"), "at[0]"),
        repeat(format!("for (T *at = $p + n; at-- != $p - {excess};)"), "at[0]"),
        repeat(format!("T *at = $p;\nfor (int left = n + {excess}; left--;)"), "(*at++)"),
        repeat(format!("for (int i = 0; i < 2 * n; i++) if (i < n + {excess})"), "$p[i]"),
        repeat(
            format!("for (int i = 0; i < 2 * n; i++) if (i == n + {excess}) break; else"),
            "$p[i]",
        ),
        format!("for (int i = 0; i < n - 1 + {excess}; i++) {{\n$p[i] = 9;\n$p[i + 1] += 1;\n}}"),
        format!("T copy[N];\nfor (int i = 0; i < n + {excess}; i++) copy[i] = $p[n - 1 - i];"),
        format!("int i = 0;\ndo $p[i] = 0; while (++i < n + {excess});"),
    ];
    plan.random.pick(&loops)
}

/// Rows and columns, where only the last place of the last row is outside.
pub fn nested_loops(plan: &mut Plan) -> String {
    let width = plan.random.within(2..=4);
    let rows = plan.length / width;
    let start = plan.length % width + plan.excess();
    let width = plan.perhaps_hidden(width);
    let access = plan.watched_access(&format!("$p[{start} + row * width + column]"));
    format!(
        "int width = {width};\nfor (int row = 0; row < {rows}; row++) {{\n\
         for (int column = 0; column < width; column++) {{\n{access}\n}}\nprinti(row);\n}}"
    )
}

/// Accesses at fixed distances from one pointer, of which the farthest is outside.
pub fn run_of_elements(plan: &mut Plan) -> String {
    let count = plan.random.within(2..=8);
    let goes_up = plan.random.percent(70);
    let reach = count - plan.excess();
    let start = if goes_up { plan.length - reach } else { reach - 1 };
    let sign = if goes_up { "" } else { "-" };
    let places = (0..count).map(|distance| format!("at[{sign}{distance}]")).collect();
    format!("T *at = $p + {};\n{}", plan.perhaps_hidden(start), run(plan, places))
}

/// The members of a struct, in a place that is too small for the last of them.
pub fn run_of_members(plan: &mut Plan) -> String {
    let count = plan.random.within(2..=6);
    let members = String::from_iter((0..count).map(|index| {
        format!("{} member{index}; ", plan.pick(&["char", "short", "int", "long", "double"]))
    }));
    plan.declare(&format!("#include <stddef.h>\nstruct record {{ {members}}};"));
    let last = format!("member{}", count - 1);
    let size =
        format!("offsetof(struct record, {last}) + sizeof record->{last} - {}", plan.excess());
    let creation = if plan.length >= 48 {
        format!("(struct record *)((char *)($p + n) - ({size}))")
    } else {
        format!("malloc({})", plan.perhaps_hidden(size))
    };
    let places = (0..count).map(|index| format!("record->member{index}")).collect();
    let mut accesses = run(plan, places);
    if plan.random.percent(40) {
        let head = "static int visit(struct record *record, int sum)";
        plan.declare(&format!("{head} {{\n{accesses}\nreturn sum;\n}}"));
        accesses = "sum = visit(record, sum);".to_owned();
    }
    format!("struct record *record = {creation};\n{accesses}")
}

fn run(plan: &mut Plan, mut places: Vec<String>) -> String {
    if plan.random.percent(30) {
        plan.random.shuffle(&mut places);
    }
    let statement: fn(&mut Plan, &str) -> String = match plan.random.below(5) {
        0 => return format!("sum += {};", places.join(" + ")),
        1 => |_, place| format!("{place} = 77;"),
        2 => Plan::access,
        _ => Plan::watched_access,
    };
    Vec::from_iter(places.iter().map(|place| statement(plan, place))).join("\n")
}

/// An index that stays in its struct, but not in the member that it is written on.
pub fn member_array(plan: &mut Plan) -> String {
    plan.declare("struct framed { long before; T items[N]; long after; };");
    let creation = plan.pick(&[
        "struct framed whole, *framed = &whole;",
        "static struct framed whole;\nstruct framed *framed = &whole;",
        "struct framed *framed = malloc(sizeof *framed);",
    ]);
    let excess = plan.excess();
    let headers =
        [format!("i = 0; i < n + {excess}; i++"), format!("i = N - 1; i >= -{excess}; i--")];
    let header = plan.random.pick(&headers);
    let access = plan.watched_access("framed->items[i]");
    format!("{creation}\nfor (int {header}) {{\n{access}\nframed->after += $p[0];\n}}")
}

/// Misaligned accesses, of which the last has one byte outside.
pub fn partial_access(plan: &mut Plan) -> String {
    let wide = plan.pick(&["short", "int", "long"]);
    let excess = plan.excess();
    let last = format!("(int)(n * sizeof(T) - sizeof({wide})) + {excess}");
    let access = plan.watched_access(&format!("(*({wide} *)((char *)$p + offset))"));
    match plan.random.below(4) {
        0 => format!("int offset = {last};\n{access}"),
        1 => format!("int offset = -{excess};\n{access}"),
        2 => format!("for (int offset = 0; offset <= {last}; offset++) {{\n{access}\n}}"),
        _ => format!(
            "struct three {{ char bytes[3]; }} value = {{{{1, 2, 3}}}};\n\
             struct three *at = (struct three *)((char *)($p + n) - 3 + {excess});\n{}",
            plan.pick(&["*at = value;", "value = *at;\nsum += value.bytes[2];"])
        ),
    }
}

/// Declares `at`, which has room for `size` bytes less the excess, and `other`, which has plenty.
fn tail(plan: &mut Plan) -> String {
    let size = match plan.random.pick(&[2, 3, 4, 7, 8, 16, 17, 32, 33, 64, 500, usize::MAX]) {
        size if size <= plan.length => size.to_string(),
        _ => "N * sizeof(T)".to_owned(),
    };
    plan.declare(&format!("#define SIZE ({size})"));
    format!(
        "char *at = (char *)($p + n) - SIZE + {}, other[N * sizeof(T) + 8] = {{0}};",
        plan.excess()
    )
}

pub fn mem_function(plan: &mut Plan) -> String {
    let call = plan.pick(&[
        "memset(at, 5, @);",
        "memcpy(at, other, @);",
        "memcpy(other, at, @);",
        "memmove(at, $p, @);",
        "memmove($p, at, @);",
        "sum += memcmp(at, at, @);",
        "sum += !memchr(at, 99, @);",
    ]);
    let call = call.replace('@', &plan.perhaps_hidden("SIZE"));
    format!("{}\nmemset($p, 1, n * sizeof(T));\n{call}\nsum += other[1] + at[0];", tail(plan))
}

pub fn str_function(plan: &mut Plan) -> String {
    let writes = [
        "strcpy(at, other);",
        "strncpy(at, \"a\", SIZE);",
        "at[0] = 0;\nstrcat(at, other);",
        "sum += sprintf(at, \"%s\", other);",
        "sum += snprintf(at, SIZE, \"%s!\", other);",
    ];
    let reads = [
        "sum += strlen(at);",
        "sum += !strchr(at, 'z');",
        "sum += !strrchr(at, 'a');",
        "sum += strcmp(at, other);",
        "sum += strncmp(other, at, SIZE);",
        "sum += strspn(at, \"ab\");",
        "sum += !strstr(at, \"az\");",
        "sum += *strdup(at);",
        "strcpy(other, at);",
        "puts(at);",
    ];
    let call = if plan.random.percent(40) {
        plan.pick(&writes).to_owned()
    } else {
        let ending = plan.either("", "at[SIZE - 1] = 0;\n");
        format!("memset(at, 'a', SIZE - 1);\n{ending}{}", plan.pick(&reads))
    };
    format!("{}\nmemset(other, 'a', SIZE - 1);\n{call}", tail(plan))
}
