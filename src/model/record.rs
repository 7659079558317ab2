//! Macros that declare the fields of a grain or a contact once, and derive from them the conversion
//! of precision and the checkpoint format.

/// A value as named 64-bit words, which is how checkpoints store their tables.
pub trait Words: Sized {
    /// Adds the name of each word, as a dotted path that begins with `path`.
    fn names(path: &str, names: &mut Vec<String>);
    fn put(&self, words: &mut Vec<u64>);
    /// Fails if the words run out, or if one is out of its field's range.
    fn take(words: &mut impl Iterator<Item = u64>) -> Option<Self>;
}

/// Declares a struct whose real numbers have the type `R`. It derives `map`, which changes their
/// precision, and [`Words`].
macro_rules! record {
    (
        $(#[$about:meta])*
        pub struct $name:ident<R> {
            $($(#[$field_about:meta])* pub $field:ident: $kind:ident $(<$inner:ident>)?,)*
        }
    ) => {
        $(#[$about])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, serde::Deserialize, serde::Serialize)]
        pub struct $name<R> {
            $($(#[$field_about])* pub $field: $kind $(<$inner>)?,)*
        }

        impl<R: Copy> $name<R> {
            #[inline]
            pub fn map<M>(self, convert: impl Fn(R) -> M + Copy) -> $name<M> {
                $name { $($field: record!(@map self.$field, convert, $kind $($inner)?)),* }
            }
        }

        $crate::model::record::words!($name<f64> { $($field),* });
    };
    (@map $value:expr, $convert:ident, R) => { $convert($value) };
    (@map $value:expr, $convert:ident, $kind:ident R) => { $value.map($convert) };
    (@map $value:expr, $convert:ident, $($exact:ident)+) => { $value };
}

/// Derives [`Words`] from all the fields of a struct. Their names are part of the checkpoint
/// format.
macro_rules! words {
    ($kind:ty { $($field:ident),* }) => {
        impl $crate::model::Words for $kind {
            fn names(path: &str, names: &mut Vec<String>) {
                $($crate::model::record::name_field(|it: &Self| &it.$field, [path, stringify!($field)], names);)*
            }

            fn put(&self, words: &mut Vec<u64>) {
                $(self.$field.put(words);)*
            }

            fn take(words: &mut impl Iterator<Item = u64>) -> Option<Self> {
                Some(Self { $($field: $crate::model::Words::take(words)?),* })
            }
        }
    };
}

pub(super) use {record, words};

use super::collider::ColliderId;
use super::vector::V3;

/// Adds the names of one field's words. The accessor serves only to give the field's type.
pub fn name_field<Whole, Field: Words>(
    _: fn(&Whole) -> &Field,
    path: [&str; 2],
    names: &mut Vec<String>,
) {
    Field::names(path.join(".").trim_start_matches('.'), names);
}

macro_rules! one_word {
    ($($kind:ty, $put:expr, $take:expr;)*) => {$(
        impl Words for $kind {
            fn names(path: &str, names: &mut Vec<String>) {
                names.push(path.to_owned());
            }

            fn put(&self, words: &mut Vec<u64>) {
                words.push($put(*self));
            }

            fn take(words: &mut impl Iterator<Item = u64>) -> Option<Self> {
                words.next().and_then($take)
            }
        }
    )*};
}

one_word! {
    f64, f64::to_bits, |word| Some(f64::from_bits(word));
    i64, i64::cast_unsigned, |word: u64| Some(word.cast_signed());
    u32, u64::from, |word| u32::try_from(word).ok();
    u16, u64::from, |word| u16::try_from(word).ok();
    Option<u8>, |it: Option<u8>| it.map_or(0, |number| u64::from(number) + 1),
        |word: u64| word.checked_sub(1).map(u8::try_from).transpose().ok();
    ColliderId, |it: ColliderId| u64::from(it.0), |word| u32::try_from(word).ok().map(ColliderId);
}

impl<T: Words + Copy + Default, const N: usize> Words for [T; N] {
    fn names(path: &str, names: &mut Vec<String>) {
        (0..N).for_each(|index| T::names(&format!("{path}.{index}"), names));
    }

    fn put(&self, words: &mut Vec<u64>) {
        self.iter().for_each(|part| part.put(words));
    }

    fn take(words: &mut impl Iterator<Item = u64>) -> Option<Self> {
        let mut parts = [T::default(); N];
        for part in &mut parts {
            *part = T::take(words)?;
        }
        Some(parts)
    }
}

words!(V3<f64> { x, y, z });
