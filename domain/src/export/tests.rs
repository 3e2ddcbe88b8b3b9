use serde_json::{Value, json};

use super::*;
use crate::connection::cloud::Account;
use crate::duration::DAY;
use crate::namespace::LiveCloudNamespace;
use crate::schedule::{Interval, Overlap, Payload, Timing, Workflow};
use crate::search_attribute::AttributeType;

fn namespace(name: &str, days: u32) -> HeldNamespace {
    let live = LiveNamespace {
        name: name.into(),
        retention: DAY * days,
        ..Default::default()
    };
    HeldNamespace {
        live,
        ..Default::default()
    }
}

fn endpoint(name: &str, namespace: &str) -> LiveEndpoint {
    let target = Some(Target::Worker {
        namespace: namespace.into(),
        task_queue: "q".into(),
    });
    LiveEndpoint {
        name: name.into(),
        target,
        ..Default::default()
    }
}

fn schedule(edit: fn(&mut LiveSchedule)) -> LiveSchedule {
    let intervals = [Interval {
        every: DAY,
        offset: DAY / 2,
    }]
    .into();
    let mut live = LiveSchedule {
        timing: Timing {
            intervals,
            ..Default::default()
        },
        workflow: Workflow {
            kind: "T".into(),
            task_queue: "q".into(),
            ..Default::default()
        },
        overlap: Some(Overlap::Skip),
        catchup_window: DAY,
        ..Default::default()
    };
    edit(&mut live);
    live
}

fn run(holdings: Holdings) -> (Vec<Value>, Vec<String>) {
    let export = export("c", ConnectionSpec::default(), holdings, &|_| Ok(()));
    (
        export
            .manifests
            .iter()
            .map(|manifest| json!(manifest))
            .collect(),
        export.warnings,
    )
}

fn names(manifests: &[Value]) -> Vec<&str> {
    manifests
        .iter()
        .filter_map(|manifest| manifest["metadata"]["name"].as_str())
        .collect()
}

#[test]
fn dependants_follow_their_namespace_and_refer_to_its_resource() {
    let mut old = namespace("Old_One", 400);
    old.attributes
        .insert("Tier".into(), Some(AttributeType::Text));
    let (manifests, warnings) = run(Holdings {
        namespaces: vec![namespace("orders", 7), old],
        endpoints: vec![endpoint("pay", "Old_One")],
        ..Default::default()
    });
    let old = resource_name("Old_One");
    assert_eq!(
        names(&manifests),
        ["c", &old, &format!("{old}.tier"), "orders", "pay"]
    );
    let without_its_long_retention =
        json!({"connectionRef": {"name": "c"}, "name": "Old_One", "deletionPolicy": "Orphan"});
    assert_eq!(manifests[1]["spec"], without_its_long_retention);
    assert_eq!(manifests[3]["spec"]["retention"], "7d");
    assert_eq!(manifests[4]["spec"]["namespaceRef"]["name"], old);
    assert!(warnings.is_empty());
}

#[test]
fn what_applying_would_change_is_left_out_and_named() {
    let mut held = namespace("n", 1);
    held.attributes.insert("Newer".into(), None);
    let schedules = [
        ("by-hand", schedule(|live| live.timing.intervals.clear())),
        (
            "marked",
            schedule(|live| live.marker.uid = Some("u1".into())),
        ),
        (
            "sealed",
            schedule(|live| live.workflow.input.push(Payload::Unreadable)),
        ),
        ("zoned", schedule(|live| live.timing.has_zone_data = true)),
    ];
    held.schedules
        .extend(schedules.map(|(id, live)| (id.to_owned(), live)));
    held.undescribed.insert("wedged".into(), "why".into());
    let holdings = Holdings {
        namespaces: vec![held],
        endpoints: vec![endpoint("stray", "gone")],
        ..Default::default()
    };

    let (manifests, warnings) = run(holdings.clone());
    assert_eq!(names(&manifests), ["c", "n", "n.marked", "n.sealed"]);
    assert_eq!(
        manifests[3]["metadata"]["annotations"][UNREADABLE_FIELDS],
        "action.workflow.input"
    );
    let named: Vec<_> = warnings
        .iter()
        .filter_map(|warning| warning.split('"').nth(1))
        .collect();
    assert_eq!(
        named,
        [
            "Newer", "by-hand", "marked", "sealed", "wedged", "zoned", "stray"
        ]
    );
    assert_eq!(
        run(Holdings {
            partial: true,
            ..holdings
        })
        .1,
        warnings[..6],
        "the endpoint was not asked for"
    );
}

#[test]
fn every_manifest_names_its_connection_and_orphans_its_object() {
    let mut held = namespace("n", 1);
    held.attributes
        .insert("Tier".into(), Some(AttributeType::Text));
    held.schedules.insert("daily".into(), schedule(|_| {}));
    let (manifests, _) = run(Holdings {
        namespaces: vec![held],
        endpoints: vec![endpoint("pay", "n")],
        ..Default::default()
    });
    assert_eq!(names(&manifests), ["c", "n", "n.tier", "n.daily", "pay"]);
    for manifest in &manifests[1..] {
        let (kind, spec) = (&manifest["kind"], &manifest["spec"]);
        assert_eq!(spec["connectionRef"]["name"], "c", "{kind}");
        assert_eq!(spec["deletionPolicy"], "Orphan", "{kind}");
        assert!(
            kind == "Namespace" || spec["namespaceRef"]["name"] == "n",
            "{kind}"
        );
    }
}

/// What is omitted is unmanaged, so the comparison that guards an export cannot miss these.
#[test]
fn a_manifest_declares_all_that_is_set() {
    let mut live = namespace("n", 1).live;
    (live.description, live.owner_email) = ("d".into(), "o".into());
    live.data = [("team", "a"), (crate::lifecycle::UID_KEY, "u1")]
        .map(|(key, value)| (key.into(), value.into()))
        .into();
    live.history_archival.enabled = true;
    live.cloud = Some(LiveCloudNamespace {
        regions: vec!["east".into()],
        ..Default::default()
    });
    assert_eq!(
        json!(specs::namespace(&live, "n")),
        json!({
            "connectionRef": {"name": ""}, "deletionPolicy": "Delete", "retention": "1d",
            "description": "d", "ownerEmail": "o", "data": {"team": "a"},
            "archival": {"history": {"enabled": true}},
            "cloud": {"regions": ["east"], "apiKeyAuth": false},
        })
    );

    let live = LiveEndpoint {
        name: "pay".into(),
        target: Some(Target::External { url: "u".into() }),
        description: Some("d".into()),
        allowed_callers: ["shop.a1".into()].into(),
        ..Default::default()
    };
    let service = ServiceFacts {
        cloud: Some(Account("a1".into())),
        ..Default::default()
    };
    assert_eq!(
        json!(specs::endpoint(&live, &service)),
        json!({
            "connectionRef": {"name": ""}, "deletionPolicy": "Delete", "name": "pay", "url": "u",
            "description": "d", "allowedCallerNamespaces": ["shop"],
        })
    );
}
