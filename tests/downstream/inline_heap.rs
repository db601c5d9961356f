//! The `main.rs` of a crate that has cminus without `alloc`.

use cminus::{Ptr, TrapKind};

cminus::cminus! {
    #[c(memory = 16 * 1024)]
    mod pool {
        const char *format = "%d ";
        int print(char *to, const int *numbers, int count) {
            int at = 0, *volatile length = &at;
            while (count--) *length += sprintf(to + at, format, *numbers++);
            return at;
        }

        // Takes and frees blocks of many sizes, and counts the bytes that another block changed.
        int churn(int rounds) {
            static uint8_t *blocks[40];
            static int sizes[40];
            int spoilt = 0;
            for (; rounds > -40; rounds--) {
                int which = rounds > 0 ? rand() % 40 : -rounds;
                for (int i = 0; i < sizes[which]; i++) spoilt += blocks[which][i] != which;
                free(blocks[which]);
                int size = rounds > 0 ? 1 + rand() % (2 << rand() % 11) : 0;
                blocks[which] = size ? malloc(size) : NULL;
                sizes[which] = blocks[which] ? size : 0;
                memset(blocks[which], which, sizes[which]);
            }
            return spoilt;
        }
    }
}

fn main() -> Result<(), cminus::Trap> {
    assert!((16 << 10..22 << 10).contains(&size_of::<pool::State>()));
    let mut c = pool::State::new();
    let numbers = Ptr::alloc_slice(&mut c, &[1, 20, 300])?;
    assert_eq!(c.churn(20_000)?, 0);
    Ptr::alloc(&mut c, [0_u8; 4096])?.free(&mut c)?;
    assert_eq!(Ptr::alloc(&mut c, [0_u8; 17_000]).unwrap_err().kind(), TrapKind::OutOfMemory);
    let no_room = Ptr::lend(&mut c, &[0_u8; 30_000], |c, lent| lent.read(c));
    assert_eq!(no_room.unwrap_err().kind(), TrapKind::OutOfMemory);

    // The heap goes with a clone and with a move, and stays whole when the old place is reused.
    let mut moved = Box::new(c.clone());
    c = pool::State::new();
    assert_eq!((c.churn(100)?, numbers.slice(&*moved, 3)?), (0, &[1, 20, 300][..]));
    let mut text = [0; 16];
    let length = moved.print(&mut text, numbers, 3)?;
    println!("{}", text[..length as usize].escape_ascii());
    Ok(())
}
