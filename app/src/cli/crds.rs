//! The `crds` command.

use std::process::ExitCode;

use adapters::kubernetes::crds;
use adapters::manifests::to_yaml;

#[derive(clap::Args)]
pub(super) struct Options {
    /// Add connections.temporal.io, which makes `kubectl get connections` ambiguous
    #[arg(long)]
    all: bool,
}

pub(super) fn print(options: &Options) -> anyhow::Result<ExitCode> {
    let mut text = String::new();
    for crd in crds::all(options.all) {
        text += &to_yaml(&crd)?;
    }
    super::print(&text)?;
    Ok(ExitCode::SUCCESS)
}
