//! The definitions in `temporal.simonemms.com`.

use super::{Column, column, define, with_readiness};

resources! {
    "temporal.simonemms.com" / "v1beta1":
    domain::connection::Connection { kind = "Connection" }
    Resources: define::<Connection>(with_readiness([column("Address", ".spec.address")]));

    domain::namespace::Namespace { kind = "Namespace", shortname = "tns" }
    Resources: define::<Namespace>(managed(&[
        ("Connection", ".spec.connectionRef.name"),
        ("Retention", ".spec.retention"),
    ]));

    domain::search_attribute::SearchAttribute { kind = "SearchAttribute", shortname = "tsa" }
    Resources: define::<SearchAttribute>(managed(&[
        ("Attribute", ".spec.name"),
        ("Type", ".spec.type"),
        ("Temporal NS", ".status.temporalNamespace"),
    ]));

    domain::nexus_endpoint::NexusEndpoint { kind = "NexusEndpoint", shortname = "tnx" }
    Resources: define::<NexusEndpoint>(managed(&[
        ("Endpoint", ".spec.name"),
        ("Temporal NS", ".status.temporalNamespace"),
        ("Task Queue", ".spec.taskQueue"),
    ]));

    domain::schedule::Schedule { kind = "Schedule", shortname = "tsc" }
    Resources: define::<Schedule>(schedule_columns());

    domain::task_queue::TaskQueue { kind = "TaskQueue", shortname = "ttq" }
    Resources: define::<TaskQueue>(managed(&[
        ("Task Queue", ".spec.taskQueue"),
        ("Temporal NS", ".status.temporalNamespace"),
    ]));
}

fn schedule_columns() -> Vec<Column> {
    let mut columns = managed(&[
        ("Schedule ID", ".spec.scheduleId"),
        ("Temporal NS", ".status.temporalNamespace"),
        ("Workflow", ".spec.action.workflow.type"),
    ]);
    let wide = [
        ("Next Run", ".status.nextRun"),
        ("Task Queue", ".spec.action.workflow.taskQueue"),
        ("Paused", ".status.paused"),
        ("Time Zone", ".spec.schedule.timeZone"),
    ];
    columns.extend(wide.map(|(name, path)| Column {
        priority: Some(1),
        ..column(name, path)
    }));
    columns
}

fn managed(own: &[(&str, &str)]) -> Vec<Column> {
    let columns = own.iter().chain(&[("Ownership", ".status.ownership")]);
    with_readiness(columns.map(|(name, path)| column(name, path)))
}
