//! Parses numbers with a decimal point or a decimal comma.

use crate::io::import::lines::quoted;
use crate::scene::description::numbers::HUGE;

/// Also accepts a typeset minus sign, and Fortran's `D` for the exponent.
pub fn parse(text: &str) -> Option<f64> {
    let respell = |letter| match letter {
        ',' => '.',
        '\u{2212}' => '-',
        'd' | 'D' => 'e',
        other => other,
    };
    // A trailing comma is a delimiter, not a decimal mark.
    let respelt = || text.chars().map(respell).collect::<String>().parse().ok();
    text.parse().ok().or_else(|| respelt().filter(|_| !text.ends_with(',')))
}

/// Parses a finite number. `name` is the column's name, for the error message.
pub fn finite(name: &str, text: &str) -> Result<f64, String> {
    parse(text).filter(|number| number.abs() < HUGE).ok_or_else(|| {
        let is_grouped = !text.contains(char::is_alphabetic)
            && text.matches(['.', ',', '\'', ' ', '\u{a0}', '\u{202f}']).count() > 1;
        let more = if is_grouped { ", with no separator of thousands" } else { "" };
        format!("`{name}` is {}; write a finite number such as 0.25{more}", quoted(text))
    })
}

/// The evidence for a file's decimal mark, since `1,234` alone may mean 1.234 or 1234.
#[derive(Default)]
pub struct Marks {
    point: Uses,
    comma: Uses,
}

/// How a file uses one mark, either the point or the comma.
#[derive(Default)]
struct Uses {
    /// Whether some number has the mark where it cannot separate thousands.
    is_decimal: bool,
    /// The line and text of the first number in which the mark could separate thousands.
    doubt: Option<(u64, String)>,
}

impl Uses {
    fn is_seen(&self) -> bool {
        self.is_decimal || self.doubt.is_some()
    }
}

impl Marks {
    pub fn see(&mut self, number: &str, line: u64) {
        let Some(at) = number.bytes().position(|byte| byte == b'.' || byte == b',') else { return };
        let uses = if number.as_bytes()[at] == b'.' { &mut self.point } else { &mut self.comma };
        let before = number[..at].trim_start_matches(['+', '-', '\u{2212}']);
        let after = &number[at + 1..];
        let may_group = after.len() == 3
            && after.bytes().all(|byte| byte.is_ascii_digit())
            && (1..=3).contains(&before.len())
            && !before.starts_with('0');
        if may_group {
            uses.doubt.get_or_insert_with(|| (line, number.to_owned()));
        } else {
            uses.is_decimal = true;
        }
    }

    /// The line of a number that could be read two ways, and the error message for it. Semicolons
    /// between cells are themselves a sign of decimal commas.
    pub fn ambiguity(&self, has_semicolons: bool) -> Option<(u64, String)> {
        let Self { point, comma } = self;
        let commas_unsure = point.is_seen() || !(comma.is_decimal || has_semicolons);
        let (line, number) = (comma.doubt.as_ref().filter(|_| commas_unsure))
            .or(point.doubt.as_ref().filter(|_| comma.is_seen()))?;
        let problem = format!(
            "{number:?} may be {} or {}; write every number with a decimal point and no separator \
             of thousands",
            number.replace(',', "."),
            number.replace(['.', ','], "")
        );
        Some((*line, problem))
    }
}
