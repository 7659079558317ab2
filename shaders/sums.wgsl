// Exact sums of floats, which come out the same in whatever order the terms arrive.
//
// A sum is 32 integers of 64 bits, one for each run of eight exponents. A term adds its mantissa to
// one of them with integer atomics, and the host adds the 32 up.

@group(0) @binding(2) var<storage, read_write> sums: array<atomic<u32>>;

struct Term {
    word: u32,
    low: u32,
    high: u32,
}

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

fn sink_sums(sink: u32) -> u32 {
    return CENSUS_SUMS + 2u * sink;
}

fn wall_sums(wall: u32) -> u32 {
    return sink_sums(params.sinks) + 3u * wall;
}
