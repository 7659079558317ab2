//! The lists of a checkpoint of format 1: a count, and then records of little-endian 64-bit words.

use std::io::Write;

use crate::model::{Ball, Body, Contact, Grain, History, Hold, Partner, Touch, V3};

pub trait Record: Sized {
    fn put(&self, words: &mut Vec<u64>);
    fn take(reader: &mut Reader) -> Option<Self>;
}

pub fn write_all(file: &mut impl Write, records: &[impl Record]) -> std::io::Result<()> {
    file.write_all(&(records.len() as u64).to_le_bytes())?;
    let mut words = Vec::new();
    for some in records.chunks(1024) {
        some.iter().for_each(|record| record.put(&mut words));
        file.write_all(words.drain(..).map(u64::to_le_bytes).collect::<Vec<_>>().as_flattened())?;
    }
    Ok(())
}

/// What is left to read.
pub struct Reader<'a>(pub &'a [u8]);

impl<'a> Reader<'a> {
    pub fn word(&mut self) -> Option<u64> {
        let word;
        (word, self.0) = self.0.split_first_chunk()?;
        Some(u64::from_le_bytes(*word))
    }

    pub fn bytes(&mut self) -> Option<&'a [u8]> {
        let count = self.word()?.try_into().ok()?;
        self.0.split_off(..count)
    }

    pub fn all<T: Record>(&mut self) -> Option<Vec<T>> {
        (0..self.word()?).map(|_| T::take(self)).collect()
    }
}

macro_rules! one_word {
    ($($kind:ty, $put:expr, $take:expr;)*) => {$(
        impl Record for $kind {
            fn put(&self, words: &mut Vec<u64>) {
                words.push($put(*self));
            }
            fn take(reader: &mut Reader) -> Option<Self> {
                reader.word().and_then($take)
            }
        }
    )*};
}

one_word! {
    f64, f64::to_bits, |word| Some(f64::from_bits(word));
    i64, i64::cast_unsigned, |word: u64| Some(word.cast_signed());
    u32, u64::from, |word| u32::try_from(word).ok();
    u16, u64::from, |word| u16::try_from(word).ok();
    bool, u64::from, |word| Some(word != 0);
    Partner, |it: Partner| u64::from(it.0), |word| u32::try_from(word).ok().map(Partner);
}

impl<T: Record + Copy + Default, const N: usize> Record for [T; N] {
    fn put(&self, words: &mut Vec<u64>) {
        self.iter().for_each(|part| part.put(words));
    }

    fn take(reader: &mut Reader) -> Option<Self> {
        let mut parts = [T::default(); N];
        for part in &mut parts {
            *part = T::take(reader)?;
        }
        Some(parts)
    }
}

/// The order of the fields is that of the format, and must not change.
macro_rules! in_order {
    ($($kind:ty { $($field:ident),* } $($absent:ident)?;)*) => {$(
        impl Record for $kind {
            fn put(&self, words: &mut Vec<u64>) {
                $(self.$field.put(words);)*
            }
            fn take(reader: &mut Reader) -> Option<Self> {
                Some(Self { $($field: Record::take(reader)?,)* $($absent: None)? })
            }
        }
    )*};
}

in_order! {
    V3<f64> { x, y, z };
    Body { position, orientation, velocity, angular_velocity };
    Grain<f64> { id, position, velocity, spin, orientation, radius, inverse_mass, form, newborn, material } sink;
    History<f64> { friction_force, load, allowance };
    Ball<f64> { at, radius, feature };
    Touch<f64> { ball, friction_force, load, approach };
    Hold<f64> { torque, approach };
    Contact<History<f64>> { grain, partner, history };
    Contact<Touch<f64>> { grain, partner, history };
    Contact<Hold<f64>> { grain, partner, history };
}
