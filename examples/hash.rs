//! A C library with a context struct, used as a module. It prints the SHA-1 of standard input.
//!
//! `cargo run --release -p cminus-examples --example hash < Cargo.toml`

use std::io::{self, Read};

cminus::cminus! { mod sha1 { #include "c/sha1.c" } }

fn hash(mut input: impl Read) -> Result<String, Box<dyn std::error::Error>> {
    let (mut context, mut chunk) = (sha1::Context::default(), [0; 8192]);
    sha1::init(&mut context)?;
    while let size @ 1.. = input.read(&mut chunk)? {
        sha1::update(&mut context, &chunk, size)?;
    }
    let mut digest = [0; sha1::DIGEST_SIZE as usize];
    sha1::finish(&mut context, &mut digest)?;
    Ok(digest.iter().map(|byte| format!("{byte:02x}")).collect())
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    assert_eq!(hash(&b"abc"[..])?, "a9993e364706816aba3e25717850c26c9cd0d89d");
    println!("{}", hash(io::stdin())?);
    Ok(())
}
