//! Holds today's CRDs, flags, chart values and metrics to those of each release.

use it_tests::harness::repository;
use serde_json::{Value, json};

use super::Release;
use super::narrowing::{Narrowing, narrowings};
use super::surface::{self, METRIC_PREFIX};

#[derive(Clone)]
struct Offer {
    crds: Vec<Value>,
    /// As `surface::observe` gives it.
    rest: Value,
}

impl Offer {
    fn of(release: &Release) -> Self {
        Self {
            crds: release.crds(),
            rest: release.read("surface.json"),
        }
    }
}

#[tokio::test]
async fn nothing_that_was_released_goes_or_narrows_without_a_step_in_the_changelog() {
    let today = Offer {
        crds: surface::crds().await,
        rest: surface::observe().await,
    };
    let changelog = std::fs::read_to_string(repository().join("CHANGELOG.md")).unwrap();
    for release in Release::all() {
        let unannounced = unannounced(&Offer::of(&release), &today, &changelog);
        assert!(
            unannounced.is_empty(),
            "These differ from {}. Undo each, or add a step to CHANGELOG.md that has its name in \
             backticks, and for a field its kind too:\n{}",
            release.name,
            unannounced.join("\n")
        );
    }
}

fn unannounced(released: &Offer, today: &Offer, changelog: &str) -> Vec<String> {
    let steps = steps_since(changelog, released.rest["version"].as_str().unwrap());
    let mut unannounced = Vec::new();
    for (kind, found) in crd_narrowings(&released.crds, &today.crds) {
        // A field may go by the end of its path, as `containers` does.
        let is_it = |name: &&str| format!(".{}", found.path).ends_with(&format!(".{name}"));
        let names_it = |step: &&str| {
            let mut words = step.split(|c: char| !c.is_alphanumeric());
            words.any(|word| word == kind) && quoted(step).iter().any(is_it)
        };
        if !steps.iter().any(names_it) {
            unannounced.push(format!("{kind} {}: {}", found.path, found.how));
        }
    }
    for (part, found) in other_narrowings(&released.rest, &today.rest) {
        let is_it =
            |name: &&str| [*name, &format!("{METRIC_PREFIX}{name}")].contains(&&*found.path);
        if !steps.iter().any(|step| quoted(step).iter().any(is_it)) {
            unannounced.push(format!("{part} {}: {}", found.path, found.how));
        }
    }
    unannounced
}

/// What concerns a whole CRD has the CRD's name as its path.
fn crd_narrowings<'a>(released: &'a [Value], today: &[Value]) -> Vec<(&'a str, Narrowing)> {
    let mut all = Vec::new();
    for old in released {
        let name = old["metadata"]["name"].as_str().unwrap();
        let kind = old["spec"]["names"]["kind"].as_str().unwrap();
        let new = today.iter().find(|crd| crd["metadata"]["name"] == name);
        for version in old["spec"]["versions"].as_array().unwrap() {
            let schema = |crd| surface::of_crd(crd, &version["name"]);
            let found = match (schema(old), new.and_then(schema)) {
                (Some(was), Some(is)) => narrowings(&was, &is),
                (Some(_), None) => vec![gone("")],
                (None, _) => Vec::new(),
            };
            for mut one in found {
                if one.path.is_empty() {
                    one.path = name.into();
                }
                all.push((kind, one));
            }
        }
    }
    all
}

fn other_narrowings<'a>(released: &'a Value, today: &Value) -> Vec<(&'a str, Narrowing)> {
    let mut all = Vec::new();
    for part in ["chart", "metrics"] {
        let found = narrowings(&released[part], &today[part]);
        all.extend(found.into_iter().map(|one| (part, one)));
    }
    for (command, flags) in released["commands"].as_object().unwrap() {
        let found = match today["commands"].get(command) {
            Some(now) => narrowings(flags, now),
            None => vec![gone(command)],
        };
        all.extend(found.into_iter().map(|one| (command.as_str(), one)));
    }
    all
}

fn gone(path: &str) -> Narrowing {
    Narrowing {
        path: path.into(),
        how: "it has gone".into(),
    }
}

/// Each bullet and paragraph above the heading of that version.
fn steps_since<'a>(changelog: &'a str, version: &str) -> Vec<&'a str> {
    let newer = changelog
        .split(&format!("\n## {version}\n"))
        .next()
        .unwrap();
    let paragraphs = newer.split("\n\n");
    paragraphs.flat_map(|text| text.split("\n- ")).collect()
}

/// What stands in backticks, less any value that follows the name.
fn quoted(step: &str) -> Vec<&str> {
    let spans = step.split('`').skip(1).step_by(2);
    spans
        .filter_map(|span| span.split(['=', ':', ' ']).next())
        .collect()
}

#[test]
fn a_break_fails_until_a_step_of_a_later_version_names_it() {
    let released = Offer::of(&Release::format(1));
    assert_eq!(unannounced(&released, &released, ""), [""; 0]);

    fn pool_spec(offer: &mut Offer) -> &mut Value {
        let is_pool = |crd: &&mut Value| crd["spec"]["names"]["kind"] == "WorkerPool";
        let pool = offer.crds.iter_mut().find(is_pool).unwrap();
        &mut pool["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["spec"]
    }
    fn remove(schema: &mut Value, field: &str) {
        schema["properties"].as_object_mut().unwrap().remove(field);
    }
    type Break = fn(&mut Offer);
    // Each with a step that names it, and one that only nearly does.
    let cases: [(Break, &str, &str); 8] = [
        (
            |offer| remove(pool_spec(offer), "volumeClaimTemplates"),
            "A WorkerPool has no `volumeClaimTemplates`.",
            "A WorkerPool has no disks.\n- A Schedule has no `volumeClaimTemplates`.",
        ),
        (
            |offer| pool_spec(offer)["properties"]["replicas"]["maximum"] = json!(9),
            "Lower a WorkerPool's `spec.replicas`.",
            "Lower a WorkerPool's `status.replicas`.",
        ),
        (
            |offer| {
                offer
                    .crds
                    .retain(|crd| crd["spec"]["names"]["kind"] != "WorkerPool")
            },
            "WorkerPool has gone; delete `workerpools.temporal.io`.",
            "WorkerPool is faster.",
        ),
        (
            |offer| remove(&mut offer.rest["commands"]["run"], "--workers"),
            "Drop `--workers=false`.",
            "Drop `--worker-poll-period`.",
        ),
        (
            |offer| {
                offer.rest["commands"]["plan"]["properties"]["--filename"]["offers"] = json!([])
            },
            "Spell out `--filename`.",
            "Spell out --filename.",
        ),
        (
            |offer| {
                offer.rest["chart"]["properties"]["webhook"]["properties"]["enabled"]["default"] =
                    json!(false)
            },
            "Set `webhook.enabled: true`.",
            "Set `enabled`.",
        ),
        (
            |offer| remove(&mut offer.rest["metrics"], "temporal_operator_leader"),
            "`leader` has gone.",
            "`resources` has gone.",
        ),
        (
            |offer| {
                offer.rest["metrics"]["properties"]["temporal_operator_drift_repairs_total"]["offers"] =
                    json!([])
            },
            "`temporal_operator_drift_repairs_total` has no `kind`.",
            "A metric has no `kind`.",
        ),
    ];
    let version = released.rest["version"].as_str().unwrap();
    for (make, step, near_miss) in cases {
        let mut today = released.clone();
        make(&mut today);
        let count = |changelog: &str| unannounced(&released, &today, changelog).len();
        assert_eq!(count(&format!("## Unreleased\n\n- {step}")), 0, "{step}");
        assert_eq!(
            count(&format!("## Unreleased\n\n- {near_miss}")),
            1,
            "{near_miss}"
        );
        assert_eq!(
            count(&format!("## Unreleased\n\n## {version}\n\n- {step}")),
            1,
            "{step}"
        );
    }
}
