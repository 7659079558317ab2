//! `coulee schema` and `coulee completions`: what editors and shells need.

use clap_complete::Shell;

use super::init;
use super::terminal::{Exit, print};
use crate::Result;

pub const SCHEMA_EXAMPLES: &str = "\
Example, for editors that use Taplo or Tombi:
  coulee schema > scene.schema.json
and as the first line of a scene:
  #:schema ./scene.schema.json";

pub const COMPLETION_EXAMPLES: &str = "\
Examples:
  source <(coulee completions bash)
  coulee completions zsh > ~/.zfunc/_coulee
  coulee completions fish > ~/.config/fish/completions/coulee.fish";

pub fn schema() -> Result<Exit> {
    print(&format!("{:#}\n", crate::scene::description::schema()))?;
    Ok(Exit::Done)
}

pub fn completions(shell: Shell, command: clap::Command) -> Result<Exit> {
    // The scene names are added only here, since `init` has its own message for a wrong name.
    let mut command = command.mut_subcommand("init", |command| {
        command.mut_arg("name", |name| name.value_parser(init::names()))
    });
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut command, "coulee", &mut script);
    print(&String::from_utf8_lossy(&script))?;
    Ok(Exit::Done)
}
