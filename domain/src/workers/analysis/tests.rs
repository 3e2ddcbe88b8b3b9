use jiff::{SignedDuration, Timestamp};
use k8s_openapi::api::core::v1::{ContainerStatus, Pod, PodStatus};
use serde_json::{from_value, json};

use super::*;
use crate::workers::heartbeat::{ActivityTotals, Heartbeat, Heartbeats};
use crate::workers::live::VersionId;

const BUILDS: [&str; 2] = ["new", "old"];
const WORKFLOWS_A_SECOND: usize = 5;
const REPORTED_AFTER: i64 = 54;

fn at(second: i64) -> Timestamp {
    Timestamp::from_second(1_800_000_000 + second).unwrap()
}

fn rules() -> DesiredAnalysis {
    let rollout = from_value(json!({"strategy": "Progressive", "analysis": {}})).unwrap();
    DesiredAnalysis::of(&rollout).unwrap().unwrap()
}

fn ramp(percentage: f32, step_since: i64) -> Comparison {
    Comparison {
        build_id: "new".into(),
        baseline: Some("old".into()),
        since: at(0),
        step_since: at(step_since),
        exposure: Exposure::Ramp(percentage),
    }
}

fn look(second: i64, workflows: Workflows) -> Look {
    Look {
        at: at(second),
        pods: Vec::new(),
        baseline_pods: Vec::new(),
        workflows: Some(workflows),
        heartbeats: Heartbeats::Unavailable,
    }
}

/// Each build's numbers are its failed workflows and its closed ones.
fn closed(build: (u64, u64), baseline: (u64, u64)) -> Workflows {
    let [build, baseline] = [build, baseline].map(|(failed, total)| Ratio { failed, total });
    Workflows {
        new: Pair { build, baseline },
        ..Workflows::default()
    }
}

fn stuck(build_id: &str, since: i64) -> Stuck {
    Stuck {
        build_id: build_id.into(),
        since: at(since),
        example: Example::default(),
    }
}

/// Returns the verdict after these looks.
fn verdict_of(comparison: &Comparison, looks: &[Look]) -> Option<Verdict> {
    let mut analyst = Analyst::new(comparison);
    for look in looks {
        analyst.take(&rules(), comparison, look);
    }
    let now = looks.last().unwrap().at;
    analyst.judgement(&rules(), comparison, now).verdict
}

struct Dice(u64);

impl Dice {
    fn roll(&mut self) -> f64 {
        self.0 = (self.0.wrapping_mul(6_364_136_223_846_793_005)).wrapping_add(1);
        (self.0 >> 11) as f64 / (1u64 << 53) as f64
    }
}

/// A release under steady traffic. Each pair holds the new build's rate, and then the old one's.
#[derive(Clone, Copy, Debug)]
struct Release {
    /// The second at which each step begins, and its percentage.
    steps: &'static [(i64, f32)],
    seconds: i64,
    /// The rates are zero before this second.
    trouble_from: i64,
    failing: [f64; 2],
    sticking: [f64; 2],
    failing_activities: [f64; 2],
}

const HALF: Release = Release {
    steps: &[(0, 50.0)],
    seconds: 300,
    trouble_from: 0,
    failing: [0.0; 2],
    sticking: [0.0; 2],
    failing_activities: [0.0; 2],
};

impl Release {
    /// Returns the second at which the verdict is Failed, with a second or two for each look.
    fn aborted_at(&self, seed: u64) -> Option<i64> {
        let (rules, mut dice) = (rules(), Dice(seed.wrapping_mul(0x9e37_79b9_7f4a_7c15)));
        let phases = [dice.roll(), dice.roll()].map(|roll| (roll * 60.0) as i64);
        let (mut outcomes, mut attempts) = ([Ratio::default(); 2], [Ratio::default(); 2]);
        let (mut all_stuck, mut beats) = (Vec::new(), [None, None]);
        let mut comparison = ramp(self.steps[0].1, 0);
        let mut analyst = Analyst::new(&comparison);
        for second in -60..self.seconds {
            let step = self.steps.iter().rfind(|step| step.0 <= second);
            let share = step.map_or(0.0, |step| f64::from(step.1) / 100.0);
            for _ in 0..WORKFLOWS_A_SECOND {
                let build = usize::from(dice.roll() >= share);
                let mut happens =
                    |rates: [f64; 2]| second >= self.trouble_from && dice.roll() < rates[build];
                let one = |failed: bool| Ratio {
                    failed: failed.into(),
                    total: 1,
                };
                attempts[build] = attempts[build] + one(happens(self.failing_activities));
                if happens(self.sticking) {
                    all_stuck.push(stuck(BUILDS[build], second));
                } else if second >= 0 {
                    outcomes[build] = outcomes[build] + one(happens(self.failing));
                }
            }
            for (build, beat) in beats.iter_mut().enumerate() {
                if second.rem_euclid(60) == phases[build] {
                    *beat = Some(heartbeat(BUILDS[build], second, attempts[build]));
                }
            }
            let Some(&(step_since, percentage)) = step else {
                continue;
            };
            (comparison.step_since, comparison.exposure) =
                (at(step_since), Exposure::Ramp(percentage));
            let now = at(second);
            if now < analyst.due_at(&rules, &comparison, now) {
                continue;
            }
            let reported = all_stuck
                .iter()
                .filter(|it| it.since <= at(second - REPORTED_AFTER));
            let [build, baseline] = outcomes;
            let workflows = Workflows {
                new: Pair { build, baseline },
                stuck: reported.cloned().collect(),
                ..Workflows::default()
            };
            let all = beats.iter().flatten().cloned().collect();
            let heartbeats = Heartbeats::Listed { at: now, all };
            analyst.take(
                &rules,
                &comparison,
                &Look {
                    heartbeats,
                    ..look(second, workflows)
                },
            );
            if analyst.judgement(&rules, &comparison, now).verdict == Some(Verdict::Failed) {
                return Some(second + 2);
            }
        }
        None
    }
}

fn heartbeat(build_id: &str, second: i64, attempts: Ratio) -> Heartbeat {
    Heartbeat {
        host: String::new(),
        occupancy: None,
        version: VersionId {
            deployment: "shop/orders".into(),
            build_id: build_id.into(),
        },
        was_working: true,
        sent_at: Some(at(second)),
        interval: Some(SignedDuration::from_mins(1)),
        activities: Some(ActivityTotals {
            worker: build_id.into(),
            started_at: Some(at(-3600)),
            attempts,
        }),
    }
}

#[test]
fn each_fault_is_caught_in_time() {
    let cases = [
        (
            Release {
                failing: [1.0, 0.1],
                ..HALF
            },
            75,
        ),
        (
            Release {
                sticking: [1.0, 0.0],
                ..HALF
            },
            150,
        ),
        (
            Release {
                failing_activities: [1.0, 0.0],
                ..HALF
            },
            150,
        ),
    ];
    for (release, limit) in cases {
        for seed in 0..200 {
            let took = release.aborted_at(seed);
            assert!(
                took.is_some_and(|it| it <= limit),
                "{release:?}, seed {seed}: {took:?}"
            );
        }
    }
}

#[test]
fn fewer_than_one_good_release_in_two_hundred_is_aborted() {
    const SEEDS: u64 = 600;
    let steady = Release {
        failing: [0.1; 2],
        failing_activities: [0.1; 2],
        ..HALF
    };
    let outage = Release {
        failing: [0.9; 2],
        sticking: [0.3; 2],
        failing_activities: [0.9; 2],
        ..HALF
    };
    let cases = [
        steady,
        Release {
            steps: &[(0, 5.0)],
            seconds: 900,
            ..steady
        },
        Release {
            steps: &[(0, 95.0)],
            ..steady
        },
        Release {
            steps: &[(0, 1.0), (600, 10.0), (1800, 50.0)],
            seconds: 3600,
            ..steady
        },
        Release {
            sticking: [0.05; 2],
            ..steady
        },
        Release {
            sticking: [0.05; 2],
            steps: &[(0, 10.0), (150, 75.0)],
            ..steady
        },
        Release {
            trouble_from: 10,
            seconds: 200,
            ..outage
        },
        Release {
            steps: &[(0, 1.0), (290, 50.0)],
            trouble_from: 295,
            seconds: 480,
            ..outage
        },
    ];
    for release in cases {
        let aborts = (0..SEEDS)
            .filter_map(|seed| release.aborted_at(seed))
            .count();
        assert!(
            (aborts as u64) * 200 < SEEDS,
            "{release:?}: {aborts} aborts"
        );
    }
}

#[test]
fn a_ratio_needs_traffic_an_excess_and_significance() {
    let cases = [
        ((0, 0), (0, 0), Verdict::Inconclusive),
        ((19, 19), (0, 500), Verdict::Inconclusive),
        ((0, 20), (0, 0), Verdict::Passed),
        ((3, 20), (0, 20), Verdict::Inconclusive),
        ((20, 20), (0, 0), Verdict::Inconclusive),
        ((20, 20), (20, 20), Verdict::Passed),
        ((20, 20), (0, 20), Verdict::Failed),
        ((150_000, 1_000_000), (100_000, 1_000_000), Verdict::Passed),
        ((160_000, 1_000_000), (100_000, 1_000_000), Verdict::Failed),
    ];
    for (build, baseline, verdict) in cases {
        let looks = [30, 40].map(|second| look(second, closed(build, baseline)));
        assert_eq!(
            verdict_of(&ramp(50.0, 0), &looks),
            Some(verdict),
            "{build:?} beside {baseline:?}"
        );
    }
}

#[test]
fn a_build_with_only_activities_does_not_pass_while_its_first_heartbeat_may_come() {
    let of_baseline = |second: i64| Heartbeats::Listed {
        at: at(second),
        all: vec![heartbeat("old", second, Ratio::default())],
    };
    let cases = [
        (30, of_baseline(30), Verdict::Inconclusive),
        (120, of_baseline(120), Verdict::Passed),
        (30, Heartbeats::Unavailable, Verdict::Passed),
    ];
    for (second, heartbeats, verdict) in cases {
        let looks = [Look {
            workflows: None,
            heartbeats,
            ..look(second, Workflows::default())
        }];
        assert_eq!(
            verdict_of(&ramp(50.0, 0), &looks),
            Some(verdict),
            "{looks:?}"
        );
    }
}

#[test]
fn workflows_that_were_stuck_before_convict_nobody() {
    let promoted = Comparison {
        exposure: Exposure::Promoted,
        ..ramp(50.0, 0)
    };
    let cases = [
        (ramp(50.0, 0), vec![stuck("new", -1)], Verdict::Passed),
        (
            ramp(50.0, 0),
            vec![stuck("new", 1), stuck("old", -1)],
            Verdict::Failed,
        ),
        (
            ramp(50.0, 0),
            vec![stuck("new", 1), stuck("old", 1)],
            Verdict::Passed,
        ),
        (
            promoted.clone(),
            vec![stuck("new", 1), stuck("new", -30)],
            Verdict::Passed,
        ),
        (
            promoted,
            vec![stuck("new", 1), stuck("old", -3600)],
            Verdict::Failed,
        ),
    ];
    for (comparison, kinds, verdict) in cases {
        let workflows = Workflows {
            stuck: (0..30).flat_map(|_| kinds.clone()).collect(),
            ..closed((0, 50), (0, 50))
        };
        let looks = [60, 70].map(|second| look(second, workflows.clone()));
        assert_eq!(verdict_of(&comparison, &looks), Some(verdict), "{kinds:?}");
    }
}

#[test]
fn restarts_count_from_the_first_look_and_beside_the_baseline() {
    let pods = |restart_count: i32| {
        let container = ContainerStatus {
            restart_count,
            ..Default::default()
        };
        let status = PodStatus {
            container_statuses: Some(vec![container]),
            ..Default::default()
        };
        vec![Pod {
            status: Some(status),
            ..Default::default()
        }]
    };
    let alone = Comparison {
        baseline: None,
        ..ramp(50.0, 0)
    };
    let cases = [
        (alone.clone(), [9, 12], [0, 0], Verdict::Passed),
        (alone, [0, 4], [0, 0], Verdict::Failed),
        (ramp(50.0, 0), [0, 6], [0, 5], Verdict::Passed),
        (ramp(50.0, 0), [0, 6], [7, 8], Verdict::Failed),
    ];
    for (comparison, own, theirs, verdict) in cases {
        let looks = [0, 1, 1].map(|index: usize| Look {
            pods: pods(own[index]),
            baseline_pods: pods(theirs[index]),
            ..look(30, closed((0, 50), (0, 50)))
        });
        assert_eq!(
            verdict_of(&comparison, &looks),
            Some(verdict),
            "{own:?} beside {theirs:?}"
        );
    }
}

#[test]
fn failed_looks_carry_across_steps_and_failed_reads() {
    let (rules, first, second) = (rules(), ramp(10.0, 0), ramp(50.0, 35));
    let mut analyst = Analyst::new(&first);
    analyst.take(&rules, &first, &look(30, closed((20, 20), (0, 130))));
    let unconfirmed = analyst.judgement(&rules, &first, at(30));
    assert_eq!(
        (unconfirmed.verdict, unconfirmed.next_at),
        (None, Some(at(40)))
    );

    assert!(analyst.follows(&second));
    analyst.miss(&second, at(35), "No answer.".into());
    assert_eq!(analyst.judgement(&rules, &second, at(35)).verdict, None);

    analyst.take(&rules, &second, &look(45, closed((30, 30), (0, 170))));
    assert_eq!(analyst.lacks_examples(), Some(Signal::FailedWorkflows));
    analyst.illustrate(vec![Example {
        workflow_id: "order-1".into(),
        error: "no\nstock".into(),
    }]);
    let failed = analyst.judgement(&rules, &second, at(45));
    let report = failed.report.unwrap();
    assert_eq!(failed.verdict, Some(Verdict::Failed));
    assert_eq!(report.missing_signals, ["Heartbeats"]);
    assert_eq!(
        report.message,
        "The check FailedWorkflows found an excess of 100 percentage points, and its limit is 5. \
         Workflow \"order-1\" failed with \"no\\nstock\"."
    );
}

#[test]
fn a_pass_holds_only_for_its_step_and_while_reads_succeed() {
    let (rules, first) = (rules(), ramp(10.0, 0));
    let mut analyst = Analyst::new(&first);
    analyst.take(&rules, &first, &look(30, closed((0, 20), (0, 130))));
    let verdict = |analyst: &Analyst, comparison: &Comparison, second: i64| {
        analyst.judgement(&rules, comparison, at(second)).verdict
    };
    assert_eq!(verdict(&analyst, &first, 31), Some(Verdict::Passed));
    assert_eq!(verdict(&analyst, &ramp(50.0, 31), 31), None);
    assert_eq!(verdict(&analyst, &first, 600), None);
    analyst.miss(&first, at(60), "No answer.".into());
    assert_eq!(verdict(&analyst, &first, 60), None);
}
