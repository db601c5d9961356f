//! What generated Rust is made of, where running it cannot tell.

use cminus_compiler::rust::{self, Features, Target};
use cminus_compiler::{Files, Form, Input, Source};

fn module(text: &str, features: Features) -> String {
    let input = Input { source: Source::new("", text), form: Form::Module, files: Files::None };
    let target = Target { features, ..Target::standalone() };
    let name = quote::format_ident!("module");
    let expand = |unit: &_| rust::module(unit, &name, &target).inside.to_string();
    cminus_compiler::compile(input, expand).result.unwrap()
}

fn needs_alloc(text: &str) -> bool {
    module(text, Features::Core).contains("so it needs a heap")
}

#[test]
fn a_heap_is_needed_only_to_allocate_or_to_store_the_address_of_a_variable() {
    for text in [
        "const char *names[] = {\"a\", \"b\"}; const char *name(int i) { return names[i]; }",
        "const char *or(const char *p) { static const char *d[] = {\"-\"}; return p ? p : *d; }",
        "char *find(char *s) { char own[] = \"ab\"; return strchr(s, *strchr(own, 'b')); }",
        "int rest(const char *s, const char *end) { return s[end - s - 1]; }",
        "static int get(int *p) { return *p; } int (*const f)(int *) = get;
         int g(void) { int own = 1; return f(&own); }",
    ] {
        assert!(!needs_alloc(text), "{text}");
    }
    for text in [
        "void *make(void) { return malloc(1); }",
        "int *kept; void keep(int *p) { kept = p; }",
        "int x, *p = &x; int get(void) { return *p; }",
        "long number(void) { int own; return (long)&own; }",
    ] {
        assert!(needs_alloc(text), "{text}");
    }
}

#[test]
fn only_a_loop_with_two_entries_needs_a_variable() {
    let interpreter = "int run(const char *code) {
        int x = 0;
        for (;;) {
        fetch:
            switch (*code++) {
            case 0: x++; goto twice;
            case 1: if (x) { twice: x *= 2; goto check; } break;
            case 2: while (x > 9) { if (--x & 1) goto fetch; check: if (x > 99) goto done; break; }
            default: goto done;
            }
        }
    done:
        return x;
    }";
    assert!(!module(interpreter, Features::Std).contains("entry"));
    let two_entries =
        "int f(int n) { if (n & 1) goto odd; while (n > 0) { n--; odd: n--; } return n; }";
    assert!(module(two_entries, Features::Std).contains("match entry"));
}

#[test]
fn volatile_accesses_are_volatile_in_rust() {
    let code = module("void swap(volatile char *p) { p[0] = p[1]; }", Features::Std);
    assert!(code.contains("read_volatile") && code.contains("write_volatile"), "{code}");
}

#[test]
fn without_std_text_can_be_formatted_and_scanned_but_not_printed() {
    let is_refused = |body: &str| {
        let text = format!("int f(char *s, int n) {{ {body}; return n; }}");
        module(&text, Features::Alloc).contains("reads or prints")
    };
    let strings = [r#"sprintf(s, "%5d", n)"#, r#"sscanf(s, "%d", &n)"#, "snprintf(s, 9, s, n)"];
    for body in strings.into_iter().chain([r#"n = snprintf(NULL, 0, "%d", n)"#]) {
        assert!(!is_refused(body), "{body}");
    }
    let streams = [r#"printf("%5d", n)"#, r#"scanf("%d", &n)"#, "printf(s, n)", "scanf(s, &n)"];
    for body in streams.into_iter().chain(["puts(s)", "getchar()", r#"printf("ab")"#]) {
        assert!(is_refused(body), "{body}");
    }
}

#[test]
fn documentation_is_the_comment_beside_a_declaration() {
    let expansion = module(
        "/* Above a prototype. */
        int
        first(void);
        #define BARE 1

        int second(int a,
                   int b);
        /* Below a prototype. */

        #define LIMIT 3 // After a macro.
        struct pair {
            int left; /**< After a member,
                           on two lines. */
            int middle;
            // Above a member.
            int right;
        };
        int first(void) { return 1; }
        #define BARE 1

        int second(int a, int b) { return 2; }",
        Features::Std,
    );
    for documented in [
        "\"Above a prototype.\"] # [inline] pub fn first",
        "\"Below a prototype.\"] # [inline] pub fn second",
        "`BARE`.\"] pub const BARE",
        "\"After a macro.\"] pub const LIMIT",
        "\"After a member,\\non two lines.\"] left",
        "\"`middle`\"] middle",
        "\"Above a member.\"] right",
    ] {
        assert!(expansion.contains(documented), "{documented}");
    }
}
