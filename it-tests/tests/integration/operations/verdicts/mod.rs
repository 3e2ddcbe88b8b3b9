//! Takes every kind through working, in progress, failed and paused on real servers. After each
//! step, `Ready`, kstatus, Argo CD's check and the alerts must all tell the same story.

mod world;

use std::collections::{BTreeMap, BTreeSet};

use it_tests::harness::{condition, eventually_ok, repository};
use serde_json::Value;

use self::State::{Deleting, Failed, Held, InProgress, Paused, Working};
use self::world::*;
use super::gitops::{argo_cd, kstatus};
use super::prometheus::dashboard_queries;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum State {
    Working,
    InProgress,
    Failed,
    Paused,
    /// A rollout waits for a person.
    Held,
    /// A pause holds the deletion up.
    Deleting,
}

impl State {
    /// Returns what `Ready`, kstatus and Argo CD's check must say.
    fn verdicts(self) -> &'static str {
        match self {
            Working => "True Current Healthy",
            InProgress => "False InProgress Progressing",
            Failed => "False Failed Degraded",
            Paused => "True Current Suspended",
            Held => "False InProgress Suspended",
            Deleting => "False Terminating Suspended",
        }
    }
}

const QUIET: Option<&str> = None;
const NOT_READY: Option<&str> = Some("TemporalResourceNotReady");
const UNREACHABLE: Option<&str> = Some("TemporalUnreachable");
const BUILD_DOWN: Option<&str> = Some("TemporalCurrentBuildDown");
const ROLLOUT_FAILED: Option<&str> = Some("TemporalRolloutFailed");
const ROUTING_HELD: Option<&str> = Some("TemporalRoutingHeld");
const STUCK_DELETING: Option<&str> = Some("TemporalResourceStuckDeleting");

type Row = (&'static [Subject], State, Option<&'static str>);

/// A resource keeps its state and its alert until a later step names it.
const STEPS: &[(Change, &[Row])] = &[
    (
        Change::ApplyDuringAnOutage,
        &[
            (&CONNECTIONS, InProgress, UNREACHABLE),
            (&OBJECTS, InProgress, QUIET),
            (&[WORKER, POOL], InProgress, QUIET),
            (&[TEMPLATE], InProgress, NOT_READY),
        ],
    ),
    (
        Change::EndTheOutage,
        &[
            (&CONNECTIONS, Working, QUIET),
            (&OBJECTS, Working, QUIET),
            (&[TEMPLATE], Working, QUIET),
            (&[WORKER, OLDER_WORKER, POOL], InProgress, NOT_READY),
        ],
    ),
    (Change::RunPods, &[(&EVERY_KIND, Working, QUIET)]),
    (Change::Pause, &[(&EVERY_KIND, Paused, QUIET)]),
    (
        Change::ResumeAndRelease,
        &[
            (&EVERY_KIND, Working, QUIET),
            (&[OLDER_WORKER], InProgress, QUIET),
        ],
    ),
    (
        Change::MakeMistakes,
        &[
            (&[WORKER, OLDER_WORKER], Failed, ROLLOUT_FAILED),
            (&[SCHEDULE, TEMPLATE, POOL], Failed, NOT_READY),
            (&MISTAKES, Failed, NOT_READY),
        ],
    ),
    (
        Change::HaveIncidents,
        &[
            (&[WORKER], Held, ROUTING_HELD),
            (&[OLDER_WORKER], InProgress, BUILD_DOWN),
            (&[SCHEDULE], Deleting, STUCK_DELETING),
        ],
    ),
];

#[test]
fn the_steps_take_every_kind_through_every_state() {
    let mut covered = BTreeSet::new();
    for (subjects, state, _) in STEPS.iter().flat_map(|(_, rows)| *rows) {
        covered.extend(subjects.iter().map(|it| (it.resource(), *state)));
    }
    // This operator serves one namespace, so it reads no cluster-scoped kind.
    let crds = adapters::kubernetes::crds::all(true).into_iter();
    for crd in crds.filter(|crd| crd.spec.scope == "Namespaced") {
        for state in [Working, InProgress, Failed, Paused] {
            let wanted = (format!("{}.{}", crd.spec.names.kind, crd.spec.group), state);
            assert!(covered.contains(&wanted), "{wanted:?}");
        }
    }
}

type Expected = BTreeMap<Subject, (State, Option<&'static str>)>;

#[tokio::test]
async fn ready_flux_argo_cd_and_the_alerts_agree() {
    let mut world = World::start().await;
    let mut expected = Expected::new();
    for (change, rows) in STEPS {
        world.make(*change).await;
        for (subjects, state, alert) in *rows {
            expected.extend(subjects.iter().map(|it| (*it, (*state, *alert))));
        }
        eventually_ok(&format!("all agree after {change:?}"), async || {
            check_verdicts(&world, &expected).await?;
            check_alerts(&world, &expected).await
        })
        .await;
    }

    // An alert's command works as it is printed.
    for alert in world.prometheus.alerts().await.unwrap() {
        let description = alert["annotations"]["description"].as_str().unwrap();
        let (_, command) = description.split_once("kubectl ").expect(description);
        let described = world
            .scope
            .kubectl(&Vec::from_iter(command.split(' ')))
            .await;
        assert!(described.contains("Message:"), "{described}");
    }

    let mut queries = dashboard_queries().await;
    queries.retain(|query| query.contains("temporal_operator_worker_"));
    for query in queries.into_iter().chain(documented_series()) {
        let ever = format!("last_over_time(({query})[15m:1s])");
        eventually_ok(&format!("{query} has shown something"), async || {
            let series = world.prometheus.query(&ever).await?;
            series.first().map(drop).ok_or_else(String::new)
        })
        .await;
    }

    world
        .scope
        .set_paused(&SCHEDULE.resource(), SCHEDULE.name, false)
        .await;
    world
        .scope
        .wait_gone(&SCHEDULE.resource(), SCHEDULE.name)
        .await;
    let its_series = format!("{{name={:?}}}", SCHEDULE.name);
    eventually_ok("no series outlives its resource", async || {
        let series = world.prometheus.query(&its_series).await?;
        series.first().map_or(Ok(()), |left| Err(left.to_string()))
    })
    .await;
}

async fn check_verdicts(world: &World, expected: &Expected) -> Result<(), String> {
    let mut objects = Vec::new();
    for subject in expected.keys() {
        let object = world.scope.get(&subject.resource(), subject.name).await;
        objects.push(object.ok_or(format!("{subject:?} does not exist"))?);
    }
    let healths = argo_cd(&objects).await;
    assert_eq!(healths.len(), objects.len());
    for (((subject, (state, _)), object), health) in expected.iter().zip(&objects).zip(healths) {
        let ready = condition(object, "Ready");
        let is_seen = ready["observedGeneration"] == object["metadata"]["generation"];
        let status = ready["status"].as_str().unwrap_or_default();
        let found = format!("{status} {} {health}", kstatus(object));
        if !is_seen || found != state.verdicts() {
            return Err(format!(
                "{subject:?} is {found}, not {state:?}: {:#}",
                object["status"]
            ));
        }
    }
    Ok(())
}

/// A pending alert counts, since `monitoring` tests how long each waits.
async fn check_alerts(world: &World, expected: &Expected) -> Result<(), String> {
    let namespace = world.scope.name();
    let wanted = BTreeSet::from_iter(expected.iter().filter_map(|(it, (_, alert))| {
        Some([(*alert)?, namespace, it.group, it.kind, it.name].join(" "))
    }));
    let line = |alert: &Value| {
        let labels = ["alertname", "namespace", "group", "kind", "name"];
        labels
            .map(|it| alert["labels"][it].as_str().unwrap_or_default())
            .join(" ")
    };
    let raised = BTreeSet::from_iter(world.prometheus.alerts().await?.iter().map(line));
    if raised == wanted {
        return Ok(());
    }
    let (missing, extra) = (&wanted - &raised, &raised - &wanted);
    Err(format!(
        "missing alerts: {missing:#?}\nfalse alerts: {extra:#?}"
    ))
}

fn documented_series() -> Vec<String> {
    let manual = std::fs::read_to_string(repository().join("docs/operations.md")).unwrap();
    let (_, table) = manual.split_once("| Series |").unwrap();
    let rows = table.lines().skip(2).map_while(|row| row.split('`').nth(1));
    rows.map(|name| format!("temporal_operator_{name}"))
        .collect()
}
