//! Compile errors, as rustc shows them. `TRYBUILD=overwrite` accepts new ones.

#[test]
fn errors_point_at_the_cause() {
    trybuild::TestCases::new().compile_fail("tests/ui/*.rs");
}
