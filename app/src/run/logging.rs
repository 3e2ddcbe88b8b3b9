//! Logs, on standard error.

use std::fmt::{self, Debug};
use std::io::{IsTerminal, stderr};

use tracing::field::Field;
use tracing::level_filters::LevelFilter;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt::format::{Writer, debug_fn};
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
        LogFormat::Text => layer
            .with_ansi(stderr().is_terminal())
            .fmt_fields(debug_fn(write_field).delimited(" "))
            .boxed(),
        LogFormat::Json => layer
            .json()
            .flatten_event(true)
            .with_span_list(false)
            .boxed(),
    };
    tracing_subscriber::registry().with(layer).with(ours).init();
}

/// Messages and errors repeat what users wrote, which must not start a line or steer a terminal.
fn write_field(writer: &mut Writer<'_>, field: &Field, value: &dyn Debug) -> fmt::Result {
    if field.name() != "message" {
        write!(writer, "{field}=")?;
    }
    format!("{value:?}").chars().try_for_each(|c| {
        if c.is_control() || matches!(c, '\u{2028}' | '\u{2029}') {
            write!(writer, "{}", c.escape_default())
        } else {
            writer.write_char(c)
        }
    })
}
