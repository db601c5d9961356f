//! Unions, bit-fields and attributes. The expected values are gcc's.

agree!(members_of_a_union_share_bytes, prints "3f800000 4 8\n", {
    union { float x; uint32_t bits; char bytes[5]; } number = {.x = 1};
    printf("%x %zu %zu\n", number.bits, alignof(number), sizeof number);
});

agree!(a_tagged_union_has_anonymous_members, prints "7 0 hi\n", {
    struct value { int tag; union { struct { int x, y; }; const char *text; }; };
    struct value point = {0, .text = "gone", .x = 7}, word = {1, {.text = "hi"}};
    printf("%d %d %s\n", point.x, point.y, word.text);
});

agree!(a_member_leads_back_to_its_struct, prints "5\n", {
    struct outer { int id; short inner[2]; char last; } outer = {5};
    short *inner = outer.inner;
    printi(((struct outer *)((char *)inner - 4))->id);
});

agree!(a_flexible_member_reaches_the_end_of_its_block, prints "4 9\n", {
    struct text { int length; char bytes[]; } *text = malloc(sizeof *text + 3);
    text->bytes[2] = 9;
    printf("%zu %d\n", sizeof *text, text->bytes[2]);
});

agree!(an_index_on_a_member_is_held_to_it, prints "1\n", traps OutOfBounds { index: 4, length: 4 }, {
    struct { int m[2][2], after; } s;
    s.m[0][3] = 1;
    printi(&s.m[1][2] == &s.after);
    s.m[1][2] = 1;
});

agree!(bit_fields_wrap_and_keep_their_neighbours, prints "12 -4 0 1 ffffffffff 1\n", {
    struct { int a : 3; unsigned b : 30, : 0, c : 1; } small = {3, 0x3fffffff, 1};
    struct __attribute__((packed)) { char low : 7; unsigned long wide : 64; } odd = {1};
    small.a++; small.b += 1; odd.wide = 0xffffffffff;
    printf("%zu %d %d %d %lx %d\n", sizeof small, small.a, small.b, small.c, odd.wide, odd.low);
});

agree!(attributes_change_the_layout, prints "5 16 32 1\n", {
    struct __attribute__((packed)) tight { char a; int b; };
    struct wide { char a; } __attribute__((aligned(16)));
    struct member { char a; alignas(16) char b; };
    enum __attribute__((packed)) small { ONE };
    printf("%zu %zu %zu %zu\n", sizeof(struct tight), sizeof(struct wide), sizeof(struct member),
           sizeof(enum small));
});

agree!(a_bare_tag_hides_an_outer_one, prints "8\n", {
    struct s { char c; };
    int main(void) { struct s; struct s *p; struct s { long n; }; printi(sizeof *p); }
});

agree!(the_length_of_a_parameter_has_its_effect, prints "2\n", {
    int f(int i, int a[i++]) { return i; }
    printi(f(1, NULL));
});

#[test]
fn an_attribute_that_is_no_hint_is_refused() {
    for name in ["destructor", "weak", "alias(\"g\")", "made_up"] {
        let error = cminus::compile(&format!("__attribute__(({name})) void f(void) {{}}"));
        assert!(error.unwrap_err().to_string().contains("has no attribute"), "{name}");
    }
    assert!(cminus::compile("[[gnu::cold]] __attribute__((noinline)) void f(void) {}").is_ok());
}
