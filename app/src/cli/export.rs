//! The `export` command.

use std::process::ExitCode;

use adapters::GrpcConnector;
use adapters::manifests::{Admission, to_yaml};
use anyhow::Result;
use domain::connection::{Origin, Settings};
use domain::export::{ConnectionExport, Exporter, chosen_namespaces};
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
        Some(_) => (String::new(), None),
        None => (to_yaml(&source.manifest)?, source.reminder.as_ref()),
    };
    super::print(&(own + &export.manifests.concat()))?;
    for warning in export.warnings.iter().chain(reminder) {
        eprintln!("warning: {warning}");
    }
    Ok(ExitCode::SUCCESS)
}
