//! The `export` command.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use adapters::GrpcConnector;
use adapters::manifests::{Admission, print_manifest};
use anyhow::{Context, Result, ensure};
use domain::connection::{Origin, Settings};
use domain::export::{ConnectionExport, Exporter, chosen_namespaces, file_name};
use ports::temporal::Connector;

use super::service::ServiceFlags;
use crate::export::Reader;

#[derive(clap::Args)]
pub(super) struct Options {
    /// A Temporal namespace to export, with the endpoints that lead to it; repeat it for more
    /// [default: all]
    #[arg(
        short,
        long = "namespace",
        value_name = "NAME",
        env = "TEMPORAL_NAMESPACE"
    )]
    namespaces: Vec<String>,
    /// Leave schedules out, where the credentials may not read them
    #[arg(long)]
    no_schedules: bool,
    /// Print the input and memos that --codec-endpoint decodes, in the clear
    #[arg(long, requires = "codec_endpoint")]
    decoded_payloads: bool,
    /// Leave out the schedules whose ID matches, where * stands for any text; repeat it for more
    #[arg(long, value_name = "PATTERN")]
    exclude_schedules: Vec<String>,
    /// Write a file for each resource into this new or empty folder, and print no manifest
    #[arg(long, value_name = "DIR")]
    output_dir: Option<PathBuf>,
    /// The name of the Connection to print
    #[arg(long, value_name = "NAME", default_value = "temporal")]
    connection_name: String,
    /// Refer to a Connection that this Kubernetes namespace shares, and print neither it nor any
    /// Namespace
    #[arg(long, value_name = "NAMESPACE")]
    connection_namespace: Option<String>,
    /// Read Temporal Cloud through its Ops API, which is then the default address
    #[arg(long)]
    cloud: bool,
    #[command(flatten)]
    service: ServiceFlags,
}

pub(super) async fn run(options: Options) -> Result<ExitCode> {
    let connection = &options.connection_name;
    let source = ConnectionExport::of_flags(connection, options.service.to_spec()?, options.cloud);
    let source = source.map_err(anyhow::Error::msg)?;
    let settings = Settings {
        origin: Origin::CommandLine,
        ..source.settings.clone()
    };
    let service = GrpcConnector::default().open(&settings)?;
    let facts = service.identify().await?;
    let reader = Reader {
        service: &*service,
        namespaces: chosen_namespaces(&options.namespaces, &facts),
        with_schedules: !options.no_schedules,
        shows_decoded: options.decoded_payloads,
        excluded_schedules: &options.exclude_schedules,
    };
    let exporter = Exporter {
        connection,
        connection_namespace: options.connection_namespace.as_deref(),
        service: &facts,
        partial: !reader.namespaces.is_empty(),
        printer: &Admission::default(),
    };
    let export = reader.export(&exporter).await?;
    let (own, reminder) = match options.connection_namespace {
        Some(_) => (None, None),
        None => (
            Some(print_manifest(&source.manifest)),
            source.reminder.as_ref(),
        ),
    };
    match &options.output_dir {
        Some(folder) => {
            let name = file_name("Connection", connection);
            let first = own.iter().map(|manifest| (&name, manifest));
            let rest = export.files.iter().zip(&export.manifests);
            write_files(folder, first.chain(rest))
                .with_context(|| format!("cannot write to {}", folder.display()))?;
        }
        None => super::print(&(own.unwrap_or_default() + &export.manifests.concat()))?,
    }
    for warning in export.warnings.iter().chain(reminder) {
        eprintln!("warning: {warning}");
    }
    Ok(ExitCode::SUCCESS)
}

/// The folder must be empty, so that no edit is overwritten and no stale manifest stays.
fn write_files<'a>(
    folder: &Path,
    files: impl Iterator<Item = (&'a String, &'a String)>,
) -> Result<()> {
    fs::create_dir_all(folder)?;
    let is_empty = fs::read_dir(folder)?.next().is_none();
    ensure!(is_empty, "it is not empty; give --output-dir a new folder");
    for (name, text) in files {
        File::create_new(folder.join(name))?.write_all(text.as_bytes())?;
    }
    Ok(())
}
