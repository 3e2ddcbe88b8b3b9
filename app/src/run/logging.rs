//! Logs, on standard error.

use std::io::{IsTerminal, stderr};

use tracing::level_filters::LevelFilter;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use super::options::LogFormat;

pub(super) fn start(format: LogFormat, level: LevelFilter) {
    // Libraries stay quiet at any level: kube logs a body that it cannot decode, even a Secret's.
    let ours = Targets::new()
        .with_target("app", level)
        .with_target("adapters", level);
    let layer = tracing_subscriber::fmt::layer()
        .with_writer(stderr)
        .with_target(false);
    let layer = match format {
        LogFormat::Text => layer.with_ansi(stderr().is_terminal()).boxed(),
        LogFormat::Json => layer
            .json()
            .flatten_event(true)
            .with_span_list(false)
            .boxed(),
    };
    tracing_subscriber::registry().with(layer).with(ours).init();
}
