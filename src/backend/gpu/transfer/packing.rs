//! Declares how the fields of grains and contacts are packed into the state's buffers. The buffers'
//! sizes, uploads, downloads and sorting all follow from the tables `GRAINS` and `CONTACTS`.

use crate::Result;
use crate::backend::gpu::device::recorder::Recorder;
use crate::backend::gpu::shaders::buffer::{Binding, Buffer};
use crate::model::{Column, Contact, Grain, History, Model, Point, RollingHistory, V3};

/// One buffer, with a record of words for each grain or contact.
pub struct Packed<T> {
    pub buffer: Buffer,
    pub is_used: fn(&Model) -> bool,
    /// Visits the fields in the order of their words.
    pub fields: fn(&mut T, &mut Cursor),
}

pub const GRAINS: [Packed<Grain<f32>>; 6] = [
    Packed {
        buffer: Buffer::PositionsLow,
        is_used: |_| true,
        fields: |grain, cursor| _ = cursor.halves(&mut grain.position, 0).real(&mut grain.radius),
    },
    Packed {
        buffer: Buffer::PositionsHigh,
        is_used: |_| true,
        fields: |grain, cursor| _ = cursor.halves(&mut grain.position, 32).word(&mut grain.id),
    },
    Packed {
        buffer: Buffer::Motions,
        is_used: |_| true,
        fields: |grain, cursor| {
            cursor.vector(&mut grain.velocity).real(&mut grain.inverse_mass);
            // The last word is the solver's share of the mass, which a state does not keep.
            cursor.vector(&mut grain.spin).real(&mut 0.0);
        },
    },
    Packed {
        buffer: Buffer::Orientations,
        is_used: |_| true,
        fields: |grain, cursor| grain.orientation.iter_mut().for_each(|part| _ = cursor.real(part)),
    },
    Packed {
        buffer: Buffer::Tags,
        is_used: |_| true,
        fields: |grain, cursor| _ = cursor.tag(grain),
    },
    Packed {
        buffer: Buffer::FormNumbers,
        is_used: Model::has_shapes,
        fields: |grain, cursor| _ = cursor.word(&mut grain.form),
    },
];

/// A pair's whole history in the accepted state. It names grains by index, not by id.
#[derive(Clone, Copy, Default)]
pub struct KnownPair {
    pub contact: Contact<History<f32>>,
    pub rolling_history: RollingHistory<f32>,
    /// The first row of the pair's manifold.
    pub first: u32,
}

pub const CONTACTS: [Packed<KnownPair>; 5] = [
    Packed {
        buffer: Buffer::KnownPairs,
        is_used: |_| true,
        fields: |KnownPair { contact, .. }, cursor| {
            _ = cursor.word(&mut contact.grain).word(&mut contact.partner.0)
        },
    },
    Packed {
        buffer: Buffer::KnownHistories,
        is_used: |_| true,
        fields: |pair, cursor| {
            let history = &mut pair.contact.history;
            cursor.vector(&mut history.friction_force).real(&mut history.load);
        },
    },
    Packed {
        buffer: Buffer::KnownAllowances,
        is_used: |_| true,
        fields: |pair, cursor| _ = cursor.real(&mut pair.contact.history.allowance),
    },
    Packed {
        buffer: Buffer::KnownRollingHistories,
        is_used: |model| !model.laws.is_empty(),
        fields: |KnownPair { rolling_history, .. }, cursor| {
            _ = cursor.vector(&mut rolling_history.torque).real(&mut rolling_history.approach)
        },
    },
    Packed {
        buffer: Buffer::KnownFirsts,
        is_used: Model::has_shapes,
        fields: |pair, cursor| _ = cursor.word(&mut pair.first),
    },
];

/// Copies each field that it visits to the next word of a buffer, or from it.
pub enum Cursor<'a> {
    Packing(&'a mut Vec<u32>),
    Unpacking(std::slice::Iter<'a, u32>),
}

impl Cursor<'_> {
    pub fn word(&mut self, field: &mut u32) -> &mut Self {
        match self {
            Self::Packing(words) => words.push(*field),
            Self::Unpacking(words) => *field = words.next().copied().unwrap_or_default(),
        }
        self
    }

    pub fn real(&mut self, field: &mut f32) -> &mut Self {
        self.word(bytemuck::cast_mut(field))
    }

    fn vector(&mut self, V3 { x, y, z }: &mut V3<f32>) -> &mut Self {
        self.real(x).real(y).real(z)
    }

    /// Visits the 32 bits of each coordinate that begin at `shift`.
    fn halves(&mut self, point: &mut Point, shift: u32) -> &mut Self {
        for quanta in point {
            let mut half = (*quanta >> shift) as u32;
            self.word(&mut half);
            *quanta = *quanta & !(0xffff_ffff << shift) | i64::from(half) << shift;
        }
        self
    }

    /// Visits a grain's tag. The low 16 bits are its material. The high bits are zero, or one more
    /// than the number of the sink that removed it.
    pub fn tag(&mut self, grain: &mut Grain<f32>) -> &mut Self {
        let mut tag =
            u32::from(grain.material) | grain.sink.map_or(0, |it| u32::from(it) + 1) << 16;
        self.word(&mut tag);
        grain.material = tag as u16;
        grain.sink = (tag >> 16).checked_sub(1).map(|sink| sink as u8);
        self
    }
}

impl<T: Clone + Default> Packed<T> {
    /// The number of words in one record, or zero if the scene does not use the buffer.
    pub fn words(&self, model: &Model) -> u32 {
        let mut words = Vec::new();
        if (self.is_used)(model) {
            (self.fields)(&mut T::default(), &mut Cursor::Packing(&mut words));
        }
        words.len() as u32
    }

    pub fn pack(&self, items: impl Iterator<Item = T>) -> Vec<u32> {
        let mut words = Vec::new();
        let mut cursor = Cursor::Packing(&mut words);
        items.for_each(|mut item| (self.fields)(&mut item, &mut cursor));
        words
    }

    /// Sets this buffer's fields of `items`.
    pub fn unpack(&self, words: &[u32], items: &mut [T]) {
        let mut cursor = Cursor::Unpacking(words.iter());
        items.iter_mut().for_each(|item| (self.fields)(item, &mut cursor));
    }
}

pub fn upload<T: Clone + Default>(
    gpu: &Recorder,
    model: &Model,
    table: &[Packed<T>],
    items: impl Iterator<Item = T> + Clone,
) {
    for packed in table.iter().filter(|packed| (packed.is_used)(model)) {
        gpu.write(packed.buffer, &packed.pack(items.clone()));
    }
}

/// Downloads `count` records. `side` chooses the accepted state or the working one.
pub fn download<T: Clone + Default>(
    gpu: &Recorder,
    model: &Model,
    table: &[Packed<T>],
    side: fn(Buffer) -> Binding,
    count: u32,
) -> Result<Vec<T>> {
    let mut items = vec![T::default(); count as usize];
    for packed in table.iter().filter(|packed| (packed.is_used)(model)) {
        let words = gpu.download(side(packed.buffer), count * packed.words(model))?;
        packed.unpack(&words, &mut items);
    }
    Ok(items)
}

/// Each buffer of the grains, and its number of words per grain.
pub fn grain_buffers(model: &Model) -> impl Iterator<Item = (Buffer, u32)> {
    let columns = (Buffer::Columns, Column::used_by(model).len() as u32);
    GRAINS.iter().map(|packed| (packed.buffer, packed.words(model))).chain([columns])
}
