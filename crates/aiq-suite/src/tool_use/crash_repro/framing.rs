//! Writes captures: a header, and frames with chained checksums.

use crate::kit::*;

/// A type byte and a payload.
pub type Frame = (u8, Vec<u8>);

pub struct Framing {
    magic: u32,
    polynomial: u16,
    start: u16,
}

impl Framing {
    /// Draws the constants, and sets them in the profile.
    pub fn draw(task: &mut Task, random: &Random) -> Self {
        let magic = random.range(0..=u32::MAX);
        let polynomial = random.pick(&[0x1021, 0x8005, 0x3d65, 0x8bb7, 0xa097, 0xc867]);
        let start = random.range(0..=u16::MAX);
        task.set("MAGIC", format!("{magic:#010x}"));
        task.set("CRC_POLYNOMIAL", format!("{polynomial:#06x}")).set("CRC_START", format!("{start:#06x}"));
        Self { magic, polynomial, start }
    }

    /// Hexadecimal, with a line for the header and for each frame.
    pub fn capture(&self, version: u8, channels: u8, frames: &[Frame]) -> String {
        let mut rows = vec![[&self.magic.to_le_bytes()[..], &[version, channels]].concat()];
        let mut checksum = self.start;
        for (code, payload) in frames {
            let mut row = [&[*code, payload.len() as u8][..], payload].concat();
            checksum = row.iter().fold(checksum, |crc, &byte| self.absorb(crc, byte));
            row.extend(checksum.to_le_bytes());
            rows.push(row);
        }
        lines(
            rows.iter().map(|row| row.iter().map(|byte| format!("{byte:02x}")).collect::<Vec<_>>().join(" ")),
        )
    }

    fn absorb(&self, crc: u16, byte: u8) -> u16 {
        (0..8).fold(crc ^ (u16::from(byte) << 8), |crc, _| (crc << 1) ^ ((crc >> 15) * self.polynomial))
    }
}
