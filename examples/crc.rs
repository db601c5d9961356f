//! A checksum as a datasheet gives it, as a closure.

use cminus::{Trap, cminus};

fn main() -> Result<(), Trap> {
    // CRC-16/CCITT-FALSE.
    let crc16 = cminus! { |const uint8_t *data, size_t length| -> uint16_t {
        uint16_t crc = 0xFFFF;
        while (length--) {
            crc ^= *data++ << 8;
            for (int bit = 0; bit < 8; bit++) crc = crc & 0x8000 ? crc << 1 ^ 0x1021 : crc << 1;
        }
        return crc;
    } };

    let message = b"123456789";
    assert_eq!(crc16(message, message.len())?, 0x29B1);
    println!("{:#06x}", crc16(message, message.len())?);

    // In C this would read past the end.
    println!("{}", crc16(message, 10).unwrap_err());
    Ok(())
}
