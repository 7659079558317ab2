// Numbers of two words in units of 2^-32, whose sums do not depend on the order of their terms.

fn fixed_words(value: f32) -> vec2<u32> {
    let words = vec2(u32(fract(abs(value)) * 4294967296.0), u32(abs(value)));
    return select(words, vec2(0u - words.x, ~words.y + u32(words.x == 0u)), value < 0.0);
}

fn fixed_value(words: vec2<u32>) -> f32 {
    return f32(bitcast<i32>(words.y + (words.x >> 31u))) + f32(bitcast<i32>(words.x)) / 4294967296.0;
}
