//! Writes VTK XML files, with their arrays appended as raw bytes.

use std::io::{Result, Seek, SeekFrom, Write};
use std::ops::Range;

/// A data array whose values are computed only as it is written.
pub struct Array<'a> {
    name: &'a str,
    kind: &'static str,
    components: usize,
    bytes: usize,
    values: Box<dyn Iterator<Item = [u8; 8]> + 'a>,
}

impl<'a> Array<'a> {
    /// A `Float32` array of `count` items, each with `components` values.
    pub fn singles(
        name: &'a str,
        count: usize,
        components: usize,
        values: impl Iterator<Item = f64> + 'a,
    ) -> Self {
        let values = values.map(|value| u64::from((value as f32).to_bits()).to_le_bytes());
        Self {
            name,
            kind: "Float32",
            components,
            bytes: 4 * count * components,
            values: Box::new(values),
        }
    }

    /// An `Int32` array of `count` values.
    pub fn whole(name: &'a str, count: usize, values: impl Iterator<Item = u64> + 'a) -> Self {
        Self {
            name,
            kind: "Int32",
            components: 1,
            bytes: 4 * count,
            values: Box::new(values.map(u64::to_le_bytes)),
        }
    }

    pub fn points(count: usize, points: impl Iterator<Item = [f64; 3]> + 'a) -> Self {
        let values = Box::new(points.flatten().map(f64::to_le_bytes));
        Self { name: "position", kind: "Float64", components: 3, bytes: 24 * count, values }
    }
}

/// An XML element's name and attributes, and the arrays in it.
pub type Section<'a> = (&'a str, &'a str, Vec<Array<'a>>);

/// The point and cell sections of PolyData whose cells share no points. Each of the `count` cells
/// takes the next `corners` points. Those at hand are the `cells`.
pub fn separate_cells<'a>(
    element: &'a str,
    count: usize,
    corners: usize,
    cells: Range<usize>,
    points: impl Iterator<Item = [f64; 3]> + 'a,
) -> [Section<'a>; 2] {
    let connectivity = (cells.start * corners..cells.end * corners).map(|it| it as u64);
    let ends = cells.map(move |cell| ((cell + 1) * corners) as u64);
    let cells = vec![
        Array::whole("connectivity", count * corners, connectivity),
        Array::whole("offsets", count, ends),
    ];
    [("Points", "", vec![Array::points(count * corners, points)]), (element, "", cells)]
}

/// A data set of one piece, whose arrays may be written a part at a time.
pub struct DataSet {
    kind: &'static str,
    /// The XML attributes of the data set, and of the piece.
    attributes: [String; 2],
    /// Where each array goes on.
    cursors: Vec<u64>,
}

impl DataSet {
    pub fn new(kind: &'static str, whole: &str, piece: &str) -> Self {
        Self { kind, attributes: [whole.into(), piece.into()], cursors: Vec::new() }
    }

    /// The arrays have the length of the whole, and the values of the next part.
    pub fn write(&mut self, file: &mut (impl Write + Seek), sections: Vec<Section>) -> Result<()> {
        if self.cursors.is_empty() {
            self.lay_out(file, &sections)?;
        }
        let arrays = sections.into_iter().flat_map(|section| section.2);
        for (mut array, cursor) in arrays.zip(&mut self.cursors) {
            let width = if array.kind == "Float64" { 8 } else { 4 };
            file.seek(SeekFrom::Start(*cursor))?;
            array.values.try_for_each(|value| file.write_all(&value[..width]))?;
            *cursor = file.stream_position()?;
        }
        Ok(())
    }

    /// Writes all but the values.
    fn lay_out(&mut self, file: &mut (impl Write + Seek), sections: &[Section]) -> Result<()> {
        let Self { kind, attributes: [whole, piece], .. } = &*self;
        writeln!(file, r#"<?xml version="1.0"?>"#)?;
        writeln!(
            file,
            r#"<VTKFile type="{kind}" version="1.0" byte_order="LittleEndian" header_type="UInt64">"#
        )?;
        writeln!(file, "<{kind}{whole}>\n<Piece {piece}>")?;
        let mut offset = 0;
        for (element, attributes, arrays) in sections {
            writeln!(file, "<{element}{attributes}>")?;
            for Array { name, kind, components, bytes, .. } in arrays {
                write!(
                    file,
                    r#"<DataArray Name="{name}" type="{kind}" NumberOfComponents="{components}" "#
                )?;
                writeln!(file, r#"format="appended" offset="{offset}"/>"#)?;
                offset += size_of::<u64>() + bytes;
            }
            writeln!(file, "</{element}>")?;
        }
        write!(file, "</Piece>\n</{kind}>\n<AppendedData encoding=\"raw\">\n_")?;
        for array in sections.iter().flat_map(|section| &section.2) {
            file.write_all(&(array.bytes as u64).to_le_bytes())?;
            self.cursors.push(file.stream_position()?);
            file.seek(SeekFrom::Current(array.bytes as i64))?;
        }
        writeln!(file, "\n</AppendedData>\n</VTKFile>")
    }
}
