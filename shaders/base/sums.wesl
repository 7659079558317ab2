// Exact sums of floats, which come out the same in whatever order the terms arrive.
//
// A sum is 32 integers of 64 bits, one for each run of eight exponents. A term adds its mantissa to
// one of them with integer atomics, and whoever reads it adds the 32 up.

import package::base::params::params;
import package::host::buffers::SUMS_BUFFER;
import package::host::constants::{
    BOUNDLESS, FIXED_SUMS, GATHERED_SUMS, SUMS_PER_WALL, SUM_WORDS, WORKGROUP,
};

// A float as a 64-bit integer, and the word of `sums` to which it is added.
struct Term {
    word: u32,
    low: u32,
    high: u32,
}

@group(0) @binding(SUMS_BUFFER) var<storage, read_write> sums: array<atomic<u32>>;

fn term(sum: u32, value: f32) -> Term {
    let bits = bitcast<u32>(value);
    let exponent = (bits >> 23u) & 0xffu;
    let size = select(((bits & 0x7fffffu) | 0x800000u) << (exponent & 7u), 0u, exponent == 0u);
    let word = sum * SUM_WORDS + 2u * (exponent >> 3u);
    if (bits >> 31u) == 1u && size != 0u {
        return Term(word, 0u - size, 0xffffffffu);
    }
    return Term(word, size, 0u);
}

fn add_term(it: Term) {
    var high = it.high;
    if it.low != 0u {
        high += u32(atomicAdd(&sums[it.word], it.low) > ~it.low);
    }
    if high != 0u {
        atomicAdd(&sums[it.word + 1u], high);
    }
}

// The first of a sink's two sums: the number and the mass of the grains it removed.
fn sink_sums(sink: u32) -> u32 {
    return FIXED_SUMS + 2u * sink;
}

// The first of a wall's sums: its impulse, its angular impulse and its toll.
fn wall_sums(wall: u32) -> u32 {
    return sink_sums(params.sinks) + SUMS_PER_WALL * wall;
}

// A workgroup adds its terms up here first, which saves atomics on the global sums.
var<workgroup> gathered: array<atomic<u32>, GATHERED_SUMS * SUM_WORDS>;

fn gather(sum: u32, value: f32) {
    let it = term(sum, value);
    if it.low != 0u {
        let high = it.high + u32(atomicAdd(&gathered[it.word], it.low) > ~it.low);
        if high != 0u {
            atomicAdd(&gathered[it.word + 1u], high);
        }
    }
}

// Adds `count` of the workgroup's sums, from `own` on, to the global sums that begin at `first`.
fn flush_gathered(lane: u32, own: u32, first: u32, count: u32) {
    for (var word = 2u * lane; word < count * SUM_WORDS; word += 2u * WORKGROUP) {
        let at = own * SUM_WORDS + word;
        add_term(Term(first * SUM_WORDS + word, atomicLoad(&gathered[at]), atomicLoad(&gathered[at + 1u])));
    }
}

// The value of one of a sum's 32 integers. The last one collects infinities and NaN, and reads as
// `BOUNDLESS`.
fn value_of(word: u32, low: u32, high: u32) -> f32 {
    if (low | high) == 0u {
        return 0.0;
    }
    if word + 2u == SUM_WORDS {
        return BOUNDLESS;
    }
    let size = f32(bitcast<i32>(high + (low >> 31u))) * 4294967296.0 + f32(bitcast<i32>(low));
    return ldexp(ldexp(size, -75), 4 * i32(word) - 75);
}

fn gathered_total(sum: u32) -> f32 {
    var total = 0.0;
    for (var word = 0u; word < SUM_WORDS; word += 2u) {
        let at = sum * SUM_WORDS + word;
        total += value_of(word, atomicLoad(&gathered[at]), atomicLoad(&gathered[at + 1u]));
    }
    return total;
}

// Reads a sum and resets it to zero.
fn take_total(sum: u32) -> f32 {
    var total = 0.0;
    for (var word = 0u; word < SUM_WORDS; word += 2u) {
        let at = sum * SUM_WORDS + word;
        total += value_of(word, atomicExchange(&sums[at], 0u), atomicExchange(&sums[at + 1u], 0u));
    }
    return total;
}
