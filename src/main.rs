//! The `coulee` program.

use std::env;
use std::process::ExitCode;

fn main() -> ExitCode {
    // With no desktop, Mesa's layer for choosing a display's GPU prints errors that mean nothing.
    if ["XDG_RUNTIME_DIR", "MESA_VK_DEVICE_SELECT"].iter().all(|name| env::var_os(name).is_none()) {
        // SAFETY: no other thread has started, so nothing can be reading the environment.
        unsafe { env::set_var("NODEVICE_SELECT", "1") };
    }
    coulee::internal::main(env::args_os().collect()).into()
}
