//! C-- as part of the Rust crate around it.

#![forbid(unsafe_code)]

mod citizen;
mod closures;
mod crossing;
mod environment;
mod expansion;
mod fuel;
mod headers;
mod imports;
mod inspection;
mod linking;
mod loading;
mod machine;
mod modules;
mod owner;
mod threads;

use cminus::Engine;

const ENGINES: [Engine; 3] = [Engine::Stack, Engine::Register, Engine::Jit];
