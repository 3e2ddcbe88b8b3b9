//! The `completions` command.

use std::process::ExitCode;

use clap::CommandFactory;
use clap_complete::Shell;

use super::{Cli, PROGRAM};

const EXAMPLES: &str = "\
Examples:
  source <(temporal-resource-operator completions bash)
  temporal-resource-operator completions fish | source";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Options {
    /// The shell to print a script for
    #[arg(value_enum)]
    shell: Shell,
}

pub(super) fn print(options: &Options) -> anyhow::Result<ExitCode> {
    let mut script = Vec::new();
    clap_complete::generate(options.shell, &mut Cli::command(), PROGRAM, &mut script);
    // For bash, clap_complete spells a hyphen in the program's name in two ways, and then no
    // subcommand completes.
    let (stray, meant) = (
        PROGRAM.replace('-', "__subcmd__"),
        PROGRAM.replace('-', "__"),
    );
    super::print(&String::from_utf8(script)?.replace(&stray, &meant))?;
    Ok(ExitCode::SUCCESS)
}
