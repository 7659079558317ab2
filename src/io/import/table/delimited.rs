//! Reads delimited tables, as spreadsheets, scripts and people write them.

use std::cmp::Reverse;

use super::cells::{DELIMITERS, Splitter};
use super::columns::{Columns, Heading, Values};
use super::numbers::{self, Marks};
use super::rows::{MOST_ROWS, Rows};
use crate::Result;
use crate::io::import::lines::{Lines, quoted};

/// The columns of a table that has no header.
const BARE: [&str; 4] = ["x", "y", "z", "radius"];

pub struct Layout {
    delimiter: u8,
    /// The line of the header, or else of the first row, from 1.
    line: u64,
    header: Header,
}

enum Header {
    Names(Vec<String>),
    /// There is no header, and the rows have `width` cells. `title` is the last line of any text
    /// above them.
    Absent {
        width: usize,
        title: Option<String>,
    },
}

/// A line that could be the header.
struct Candidate {
    index: usize,
    delimiter: u8,
    names: Vec<String>,
    /// A bit is set for each column that the line names.
    known: u32,
}

impl Candidate {
    fn new(index: usize, line: &str, splitter: &mut Splitter) -> Self {
        let delimiter = splitter.delimiter;
        // NumPy and Octave write the header as a comment. But a `#` alone in its cell is the
        // heading of a column of row numbers.
        let mut line = line.trim_start_matches(' ');
        if delimiter == b' ' || line.as_bytes().get(1) != Some(&delimiter) {
            line = line.trim_start_matches(['#', '%']);
        }
        let mut names: Vec<String> = Vec::new();
        for cell in splitter.split(line) {
            match names.last_mut() {
                Some(name) if delimiter == b' ' && cell.starts_with(['[', '(']) => *name += cell,
                _ => names.push(cell.to_owned()),
            }
        }
        let headings = names.iter().filter_map(|name| Heading::of(name));
        let known = headings.fold(0, |known, heading| known | 1 << heading.column);
        Self { index, delimiter, names, known }
    }

    fn layout(self) -> Layout {
        let Self { index, delimiter, names, .. } = self;
        Layout { delimiter, line: index as u64 + 1, header: Header::Names(names) }
    }
}

/// A spreadsheet's #VALUE! or ### is not a comment, or its row would be silently dropped.
fn is_comment(line: &str) -> bool {
    let line = line.trim_start_matches(' ');
    if !line.starts_with('#') {
        return false;
    }
    let mut cells = line.split(DELIMITERS.map(char::from));
    let first = cells.next().unwrap_or_default();
    let is_error = first.ends_with(['!', '?']) || ["#N/A", "#NV"].contains(&first);
    let is_overflow = first.len() > 2 && first.bytes().all(|byte| byte == b'#');
    !(is_error || (is_overflow && cells.any(|cell| numbers::parse(cell).is_some())))
}

fn is_blank(line: &str) -> bool {
    line.chars().all(|letter| letter.is_whitespace() || ",;|\"\u{1a}".contains(letter))
}

fn is_row(line: &str) -> bool {
    !is_blank(line) && !is_comment(line)
}

/// How many cells there are up to the last that is filled.
fn width(cells: &[impl AsRef<str>]) -> usize {
    cells.iter().rposition(|cell| !cell.as_ref().is_empty()).map_or(0, |last| last + 1)
}

/// Refuses a row of totals. It has a number in every column used, so only its label gives it away.
/// `is_numbered` is whether the first row begins with a number.
fn check_label(cells: &[&str], is_numbered: &mut Option<bool>) -> std::result::Result<(), String> {
    let label = cells.first().copied().unwrap_or_default();
    let is_number = numbers::parse(label).is_some();
    let is_summary = |word: &&str| label.trim_end_matches(':').eq_ignore_ascii_case(word);
    let is_odd = *is_numbered.get_or_insert(is_number) && !is_number && !label.is_empty();
    if is_odd || ["total", "totals", "sum", "mean", "average"].iter().any(is_summary) {
        return Err(format!("the row {} may be no grain; remove it, or number it", quoted(label)));
    }
    Ok(())
}

/// If the line is mostly numbers, returns its delimiter, its width, and whether it is all numbers.
fn as_numbers(line: &str, splitters: &mut [Splitter]) -> Option<(u8, usize, bool)> {
    let ways = splitters.iter_mut().filter_map(|splitter| {
        let delimiter = splitter.delimiter;
        let cells = splitter.split(line);
        let numbers = cells.iter().filter(|cell| numbers::parse(cell).is_some()).count();
        let width = width(&cells);
        (numbers > 2 && 2 * numbers > width).then_some((delimiter, width, numbers == width))
    });
    ways.min_by_key(|&(.., is_pure)| !is_pure).filter(|_| is_row(line))
}

impl Layout {
    /// Detects the layout from the first lines of a file.
    pub fn of(head: &[String]) -> Self {
        let mut splitters = DELIMITERS.map(Splitter::new);
        let mut candidates = Vec::new();
        let mut first_row = None;
        for (index, line) in head.iter().enumerate().filter(|(_, line)| !is_blank(line)) {
            if let Some((delimiter, width, is_pure)) = as_numbers(line, &mut splitters) {
                first_row.get_or_insert((index, delimiter, width));
                if is_pure {
                    break;
                }
            } else {
                let ways = splitters.iter_mut();
                candidates.extend(ways.map(|splitter| Candidate::new(index, line, splitter)));
            }
        }
        // A title may mention x, y and z too, but it names fewer columns and has more other words.
        candidates.sort_by_key(|it| {
            (Reverse(it.known.count_ones()), is_comment(&head[it.index]), width(&it.names))
        });
        let names_centre = |it: &Candidate| it.known & 0b111 == 0b111;
        if let Some(best) = candidates.iter().position(names_centre) {
            return candidates.swap_remove(best).layout();
        }
        let Some((row, delimiter, cells)) = first_row else {
            let nothing = Candidate { index: 0, delimiter: b',', names: Vec::new(), known: 0 };
            return candidates.into_iter().find(|it| it.known != 0).unwrap_or(nothing).layout();
        };
        // An unrecognised header must not pass for a title, or a `dia` column would become radii.
        let last = (0..row).rfind(|&index| !is_blank(&head[index]));
        let fits = |it: &Candidate| {
            let is_as_wide = Some(it.index) == last && width(&it.names) == cells;
            it.index < row
                && it.delimiter == delimiter
                && (it.known.count_ones() > 1 || (is_as_wide && is_row(&head[it.index])))
        };
        if let Some(header) = candidates.into_iter().find(fits) {
            return header.layout();
        }
        let title = last.map(|index| head[index].clone());
        Self { delimiter, line: row as u64 + 1, header: Header::Absent { width: cells, title } }
    }

    fn skip_header(&self, lines: &mut Lines) -> Result<()> {
        lines.skip_to(self.line - u64::from(matches!(self.header, Header::Absent { .. })))
    }

    /// Counts the rows, stopping at one past the limit.
    pub fn count_rows(&self, lines: &mut Lines) -> Result<u64> {
        self.skip_header(lines)?;
        let mut rows = 0;
        while rows <= MOST_ROWS && lines.advance()? {
            rows += u64::from(is_row(&lines.text));
        }
        Ok(rows)
    }

    fn names(&self, rows: &mut Rows) -> std::result::Result<Vec<&str>, String> {
        match &self.header {
            Header::Names(names) => Ok(names.iter().map(String::as_str).collect()),
            Header::Absent { width, title } => {
                let names = BARE.get(..*width).ok_or_else(|| {
                    format!(
                        "there is no header, and this row has {width} cells where only x y z r \
                         can do without; add one such as id,x,y,z,radius"
                    )
                })?;
                rows.notes.extend(title.iter().map(|title| {
                    let title = quoted(title);
                    let names = names.join(", ");
                    format!("{title} is taken for a title, and the columns for {names} in metres")
                }));
                Ok(names.to_vec())
            }
        }
    }

    pub fn read(&self, lines: &mut Lines, rows: &mut Rows) -> Result<()> {
        let refuse = |problem: String| lines.error_at(self.line, problem);
        let names = self.names(rows).map_err(refuse)?;
        let columns = rows.columns(&names).map_err(refuse)?;
        if columns.scaled().contains(&true) {
            return Err(refuse("`xs`, `ys` and `zs` need a dump's box; give x, y and z".into()));
        }
        self.each_row(lines, &names, &columns, |values, cells, line| {
            rows.add(values, cells, &columns, line)
        })
    }

    /// The line of the header, and its names. There are none if the table has no header.
    pub fn header(&self) -> (u64, Vec<&str>) {
        match &self.header {
            Header::Names(names) => (self.line, names.iter().map(String::as_str).collect()),
            Header::Absent { .. } => (self.line, Vec::new()),
        }
    }

    /// Passes each row's values, cells and line to `add`.
    pub fn each_row(
        &self,
        lines: &mut Lines,
        names: &[&str],
        columns: &Columns,
        mut add: impl FnMut(Values, &[&str], u64) -> std::result::Result<(), String>,
    ) -> Result<()> {
        self.skip_header(lines)?;
        let mut splitter = Splitter::new(self.delimiter);
        let mut marks = Marks::default();
        let mut is_numbered = None;
        while lines.advance()? {
            if !is_row(&lines.text) {
                continue;
            }
            let line = lines.number;
            let cells = splitter.row(lines)?;
            (self.check_width(&cells, names))
                .and_then(|()| columns.values(&cells, |number| marks.see(number, line)))
                .and_then(|values| check_label(&cells, &mut is_numbered).map(|()| values))
                .and_then(|values| add(values, &cells, line))
                .map_err(|problem| lines.error_at(line, problem))?;
        }
        match marks.ambiguity(self.delimiter == b';') {
            Some((line, problem)) => Err(lines.error_at(line, problem)),
            None => Ok(()),
        }
    }

    fn check_width(&self, cells: &[&str], names: &[&str]) -> std::result::Result<(), String> {
        let is_over = width(cells) > names.len();
        let cells = cells.len();
        let cure = match self.delimiter {
            b',' if is_over => "give each a column, or with decimal commas use semicolons between",
            _ if is_over => "give each a column",
            // Blanks cannot show which cell is missing.
            b' ' if cells < names.len() => "fill every column",
            _ if cells == 1 => "divide them all in the same way",
            _ => return Ok(()),
        };
        let first = if matches!(self.header, Header::Names(_)) { "header" } else { "first" };
        let plural = if cells == 1 { "" } else { "s" };
        Err(format!("this row has {cells} cell{plural} and the {first} {}; {cure}", names.len()))
    }
}
