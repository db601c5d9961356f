//! Every engine does as the Stack interpreter does, on any verified listing.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let listing = cminus_fuzz::program::listing(bytes);
    cminus_fuzz::compare_engines(
        &listing.parse().unwrap_or_else(|error| panic!("{error} in\n{listing}")),
    );
});
