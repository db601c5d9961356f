//! Packs standard input with lz4, and unpacks it again.

#![forbid(unsafe_code)]

use std::error::Error;
use std::io::{self, Read};

cminus::cminus! {
    #[c(files("vendor/lz4-sys/liblz4/lib/lz4.c"))]
    mod lz4 { #include "vendor/lz4-sys/liblz4/lib/lz4.h" }
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut input = Vec::new();
    io::stdin().read_to_end(&mut input)?;
    let (mut c, size) = (lz4::State::new(), i32::try_from(input.len())?);

    let room = c.LZ4_compressBound(size)?;
    let mut packed = vec![0; room as usize];
    let packed_size = c.LZ4_compress_default(&input, &mut packed, size, room)?;

    let mut unpacked = vec![0; input.len()];
    c.LZ4_decompress_safe(&packed, &mut unpacked, packed_size, size)?;
    assert_eq!(unpacked, input);
    println!("{size} bytes pack into {packed_size}");
    Ok(())
}
