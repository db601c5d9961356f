//! Unions, bit-fields and other types, as Rust sees them.

use cminus::cminus;

cminus! {
    mod wire {
        #include <stdint.h>
        #define OK INT8_C(0)
        #define FAILED (INT8_C(-2))
        #define ALSO_FAILED FAILED
        #define ADDRESS UINT8_C(0x76)
        #define SLOPPY UINT8_C(1000)
        #define BORROWED ((void (*)(void *))-1)
        enum mode { OFF, ON, AUTO = 3 };
        union number { float real; uint32_t bits; uint8_t octets[4]; };
        struct header {
            uint16_t length;
            unsigned version : 3;
            int delta : 7;
            enum mode mode : 2;
            bool is_last : 1;
            union { int code; struct { short low, high; }; };
            struct { char tag; };
        };
        int8_t check(int n) { return n ? FAILED : OK; }
        bool is_borrowed(void (*release)(void *)) { return release == BORROWED; }
        union number doubled(union number n) { n.real *= 2; return n; }
        void advance(struct header *h) {
            h->length += h->version;
            h->delta--;
            h->is_last = h->mode == AUTO;
            h->high = h->low + h->tag;
        }
    }
}

#[test]
fn a_union_has_accessors() {
    let mut number = wire::number::default();
    number.set_real(1.0);
    let number = wire::doubled(number).unwrap();
    assert_eq!((number.real(), number.bits(), number.octets()), (2.0, 1 << 30, [0, 0, 0, 64]));
}

#[test]
fn a_struct_keeps_its_fields_and_has_accessors_for_what_shares_bytes() {
    let mut header = wire::header { length: 10, tag: 2, ..Default::default() };
    header.set_version(0b1101);
    header.set_delta(-63);
    header.set_mode(wire::AUTO);
    header.set_low(5);
    wire::advance(&mut header).unwrap();
    assert_eq!((header.length, header.version(), header.delta()), (15, 5, -64));
    assert_eq!((header.mode(), header.is_last(), header.code()), (3, true, 7 << 16 | 5));
}

#[test]
fn a_constant_has_the_type_that_its_macro_names() {
    assert_eq!((wire::check(0), wire::check(1)), (Ok(wire::OK), Ok(wire::ALSO_FAILED)));
    assert_eq!((wire::ADDRESS, wire::SLOPPY), (0x76_u8, 1000_i32));
    assert_eq!((wire::is_borrowed(wire::BORROWED), wire::is_borrowed(None)), (Ok(true), Ok(false)));
}

#[test]
fn a_closure_takes_a_struct_that_its_body_defines() {
    let shift = cminus!(|struct p points[], struct p by| -> void {
        typedef int unit;
        struct p { unit x, y; };
        for (int i = 0; i < 2; i++) points[i].y += by.y;
    });
    let mut points = [(1, 2).into(), Default::default()];
    shift(&mut points, (0, 10).into()).unwrap();
    assert_eq!((points[0].x, points[0].y, points[1].y), (1, 12, 10));

    let second = cminus!(|const struct row *row| -> int {
        const int WIDTH = 2;
        struct row { int cells[WIDTH]; };
        return row->cells[1];
    });
    assert_eq!(second(&[([4, 5],).into()]), Ok(5));
}
