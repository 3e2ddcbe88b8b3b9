use serde_json::{Value, json};

use super::*;
use crate::connection::cloud::{Account, OPS_API_ADDRESS};
use crate::duration::DAY;
use crate::namespace::LiveCloudNamespace;
use crate::nexus_endpoint::{LiveEndpoint, NexusEndpoint, Target};
use crate::schedule::{Interval, LiveSchedule, Overlap, Payload, Schedule, Timing, Workflow};
use crate::search_attribute::AttributeType;

struct Json;

impl Printer for Json {
    fn print<K: Kind>(&self, manifest: &Manifest<K>) -> Result<String, String> {
        Ok(json!(manifest).to_string())
    }
}

#[derive(Default)]
struct Holdings {
    service: ServiceFacts,
    namespaces: Vec<Parent>,
    /// Each namespace has these schedules.
    schedules: Objects<Schedule>,
    endpoints: Vec<LiveEndpoint>,
    partial: bool,
}

fn namespace(name: &str, days: u32) -> Parent {
    let live = LiveNamespace {
        name: name.into(),
        retention: DAY * days,
        ..Default::default()
    };
    Parent {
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
        description: Some(String::new()),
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

fn run(holdings: &Holdings) -> (Vec<Value>, Vec<String>) {
    let exporter = Exporter {
        connection_namespace: None,
        connection: "c",
        service: &holdings.service,
        partial: holdings.partial,
        printer: &Json,
    };
    let mut export = Export::default();
    for parent in &holdings.namespaces {
        exporter.add_namespace(&mut export, parent);
        exporter.add_children::<SearchAttribute>(&mut export, parent, &parent.live_attributes());
        exporter.add_children::<Schedule>(&mut export, parent, &holdings.schedules);
    }
    let endpoints = holdings
        .endpoints
        .iter()
        .map(|live| (live.name.clone(), Ok(live.clone())));
    exporter.add_shared::<NexusEndpoint>(&mut export, &endpoints.collect());
    let parsed = export.manifests.iter().map(|text| text.parse().unwrap());
    (parsed.collect(), export.warnings)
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
    let (manifests, warnings) = run(&Holdings {
        namespaces: vec![old, namespace("orders", 7)],
        endpoints: vec![endpoint("pay", "Old_One")],
        ..Default::default()
    });
    let old = resource_name("Old_One");
    assert_eq!(
        names(&manifests),
        [old.as_str(), &format!("{old}.tier"), "orders", "pay"]
    );
    let with_its_long_retention = json!({"connectionRef": {"name": "c"}, "name": "Old_One", "deletionPolicy": "Orphan",
        "retention": "400d", "unboundedRetention": true});
    assert_eq!(manifests[0]["spec"], with_its_long_retention);
    assert_eq!(manifests[2]["spec"]["retention"], "7d");
    assert_eq!(manifests[3]["spec"]["namespaceRef"]["name"], old);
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
    let schedules = schedules.map(|(id, live)| (id.to_owned(), Ok(live)));
    let undescribed = ("wedged".to_owned(), Err("why".to_owned()));
    let holdings = Holdings {
        namespaces: vec![held],
        schedules: schedules.into_iter().chain([undescribed]).collect(),
        endpoints: vec![endpoint("stray", "gone")],
        ..Default::default()
    };

    let (manifests, warnings) = run(&holdings);
    assert_eq!(names(&manifests), ["n", "n.marked", "n.sealed"]);
    assert_eq!(
        manifests[2]["metadata"]["annotations"][UNREADABLE_FIELDS],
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
        run(&Holdings {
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
    let (manifests, _) = run(&Holdings {
        schedules: [("daily".into(), Ok(schedule(|_| {})))].into(),
        namespaces: vec![held],
        endpoints: vec![endpoint("pay", "n")],
        ..Default::default()
    });
    assert_eq!(names(&manifests), ["n", "n.tier", "n.daily", "pay"]);
    for manifest in &manifests {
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
    let service = ServiceFacts {
        cloud: Some(Account("a1".into())),
        ..Default::default()
    };
    let origin = Origin {
        name: "n",
        namespace: None,
        attributes: &Attributes::new(),
        connection_ref: SharedRef::default(),
        service: &service,
    };
    assert_eq!(
        json!(Namespace::to_spec(&live, &origin).unwrap()),
        json!({
            "connectionRef": {"name": ""}, "deletionPolicy": "Orphan", "retention": "1d",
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
    assert_eq!(
        json!(NexusEndpoint::to_spec(&live, &origin).unwrap()),
        json!({
            "connectionRef": {"name": ""}, "deletionPolicy": "Orphan", "name": "pay", "url": "u",
            "description": "d", "allowedCallerNamespaces": ["shop"],
        })
    );
    let given = ["shop.a1", "shop", ""].map(String::from);
    assert_eq!(chosen_namespaces(&given, &service), ["shop"].into());
}

#[test]
fn the_flags_give_a_connection_that_holds_no_credential() {
    let source = |name, address: &str, cloud| {
        let flags = json!({"address": address, "credentials": {"apiKey": "s3cret"}});
        ConnectionExport::of_flags(name, serde_json::from_value(flags).unwrap(), cloud)
    };
    for (address, cloud) in [("", true), (OPS_API_ADDRESS, false)] {
        let source = source("c", address, cloud).unwrap();
        assert_eq!(
            json!(source.manifest)["spec"],
            json!({"address": OPS_API_ADDRESS, "cloud": {}, "credentialsSecretRef": {"name": "c-credentials"}})
        );
        assert!(source.reminder.unwrap().ends_with("with apiKey."));
    }
    for (name, address, remedy) in [
        ("C", "a:1", "--connection-name"),
        ("c", "", "give --address"),
        ("c", "shop.a1.tmprl.cloud:7233", "give --cloud"),
    ] {
        let refusal = source(name, address, false).err().unwrap();
        assert!(refusal.contains(remedy), "{refusal}");
    }
}
