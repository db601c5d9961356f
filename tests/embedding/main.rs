//! C-- as part of the Rust crate around it.

#![forbid(unsafe_code)]

mod callbacks;
mod citizen;
mod closures;
mod crossing;
mod environment;
mod expansion;
mod fuel;
mod headers;
mod hosts;
mod imports;
mod inspection;
mod limited;
mod linking;
mod loading;
mod machine;
mod modules;
mod owner;
mod pointers;
mod records;
mod threads;

use cminus::Engine;

const ENGINES: [Engine; 3] = [Engine::Stack, Engine::Register, Engine::Jit];
