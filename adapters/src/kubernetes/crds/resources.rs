//! The definitions in `temporal.simonemms.com`.

use domain::connection::{ConnectionSpec, ConnectionStatus};
use domain::namespace::{NamespaceSpec, NamespaceStatus};
use domain::nexus_endpoint::{NexusEndpointSpec, NexusEndpointStatus};
use domain::schedule::{ScheduleSpec, ScheduleStatus};
use domain::search_attribute::{SearchAttributeSpec, SearchAttributeStatus};

use super::{Column, CustomResourceDefinition, column, define, with_readiness};

resources! {
    "temporal.simonemms.com" / "v1beta1":
    OfConnection(ConnectionSpec) {
        kind = "Connection",
        status = "ConnectionStatus"
    }
    OfNamespace(NamespaceSpec) {
        kind = "Namespace",
        status = "NamespaceStatus",
        shortname = "tns"
    }
    OfSearchAttribute(SearchAttributeSpec) {
        kind = "SearchAttribute",
        status = "SearchAttributeStatus",
        shortname = "tsa"
    }
    OfNexusEndpoint(NexusEndpointSpec) {
        kind = "NexusEndpoint",
        status = "NexusEndpointStatus",
        shortname = "tnx"
    }
    OfSchedule(ScheduleSpec) {
        kind = "Schedule",
        status = "ScheduleStatus",
        shortname = "tsc"
    }
}

pub fn all() -> Vec<CustomResourceDefinition> {
    vec![
        define::<Connection>(with_readiness([column("Address", ".spec.address")])),
        define::<Namespace>(managed(&[
            ("Connection", ".spec.connectionRef.name"),
            ("Retention", ".spec.retention"),
        ])),
        define::<SearchAttribute>(managed(&[
            ("Attribute", ".spec.name"),
            ("Type", ".spec.type"),
            ("Temporal NS", ".spec.namespaceRef.name"),
        ])),
        define::<NexusEndpoint>(managed(&[
            ("Endpoint", ".spec.name"),
            ("Temporal NS", ".spec.namespaceRef.name"),
            ("Task Queue", ".spec.taskQueue"),
        ])),
        define::<Schedule>(schedule_columns()),
    ]
}

fn schedule_columns() -> Vec<Column> {
    let mut columns = managed(&[
        ("Schedule ID", ".spec.scheduleId"),
        ("Temporal NS", ".spec.namespaceRef.name"),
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
