//! Turns the library's errors into the package's exceptions.

use coulee::ErrorKind;
use pyo3::{PyErr, PyResult, import_exception};

import_exception!(coulee._errors, InputError);
import_exception!(coulee._errors, DeviceError);
import_exception!(coulee._errors, SimulationError);
import_exception!(coulee._errors, OutputError);

/// The program's flags, which messages name, and the arguments that stand for them.
const ARGUMENTS: [(&str, &str); 5] = [
    ("--out", "`out`"),
    ("--overwrite", "overwrite=True"),
    ("--resume", "resume=True"),
    ("--backend cpu", "backend=\"cpu\""),
    ("with --set ", "with "),
];

pub trait Raising<T> {
    fn or_raise(self) -> PyResult<T>;
}

impl<T> Raising<T> for coulee::Result<T> {
    fn or_raise(self) -> PyResult<T> {
        self.map_err(exception)
    }
}

fn exception(error: coulee::Error) -> PyErr {
    let message =
        ARGUMENTS.iter().fold(error.to_string(), |text, (flag, own)| text.replace(flag, own));
    match error.kind() {
        ErrorKind::Input => InputError::new_err(message),
        ErrorKind::Device => DeviceError::new_err(message),
        ErrorKind::Output => OutputError::new_err(message),
        _ => SimulationError::new_err(message),
    }
}
