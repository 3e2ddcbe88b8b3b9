use proptest::option;
use proptest::prelude::*;
use proptest::sample::select;

use super::*;
use crate::workers::fixtures::properties;
use crate::workers::group::WorkloadId;

const BUILDS: [&str; 3] = ["new", "a", "b"];

prop_compose! {
    fn scenes()(
        versions in proptest::array::uniform3((
            select(vec![NotRegistered, Created, Inactive, Ramping, Current, Draining, Drained]),
            select(vec![Stage::Serving, Stage::Revived, Stage::Retiring, Stage::Retired(ago(0))]),
            0..3,
            option::of(any::<bool>()),
            option::of(any::<bool>()),
            proptest::bool::weighted(0.2),
        )),
        declared in option::of(0..3),
        removal in any::<bool>(),
        manager in select(vec!["", US, "on-call"]),
        elapsed in select(vec![0, 4000, 100_000]),
    ) -> Scene {
        let builds: Vec<_> = BUILDS.into_iter().zip(versions.map(|version| version.0)).collect();
        let mut scene = Scene::new(json!({"replicas": declared}), &builds);
        scene.facts.pinned.clear();
        for (build_id, (_, stage, replicas, autoscaler, pinned, lost)) in BUILDS.into_iter().zip(versions) {
            let workload = scene.workload(build_id);
            (workload.stage, workload.replicas, workload.pods) = (stage, replicas, replicas);
            autoscaler.into_iter().for_each(|from_template| scene.autoscale(build_id, from_template));
            scene.facts.pinned.extend(pinned.map(|pinned| (build_id.into(), pinned)));
            if lost {
                scene.lose(build_id);
            }
        }
        (scene.removal, scene.live.manager) = (removal.then_some(false), manager.into());
        scene.wait(elapsed);
        scene
    }
}

proptest! {
    #![proptest_config(proptest::test_runner::Config { cases: 1000, ..properties() })]

    #[test]
    fn no_version_that_may_get_work_is_retired_or_deleted(scene in scenes()) {
        for action in scene.actions() {
            let (Action::Delete(WorkloadId { build_id, .. })
            | Action::DeleteVersion { build_id, .. }
            | Action::Edit(WorkloadId { build_id, .. }, Edit { stage: Some(Stage::Retiring | Stage::Retired(_)), .. })) = action
            else {
                continue;
            };
            prop_assert!(!scene.live.status_of(&build_id).may_get_work());
            prop_assert_eq!(scene.facts.pinned.get(&build_id), Some(&false));
            prop_assert!(build_id != "new" || scene.removal.is_some());
        }
    }

    #[test]
    fn an_autoscalers_count_is_written_only_to_retire_or_to_undo_that(mut scene in scenes()) {
        for action in scene.actions() {
            let Action::Edit(WorkloadId { build_id, .. }, Edit { replicas: Some(count), stage, .. }) = action else { continue };
            let version = scene.build(&build_id);
            let Some(autoscaler) = &version.autoscaler else { continue };
            let retires = matches!(stage, Some(Stage::Retired(_))) && !autoscaler.from_template;
            let revives = matches!(version.workload.stage, Stage::Retired(_)) && count > version.workload.replicas;
            prop_assert!(retires || revives);
        }
    }

    #[test]
    fn another_managers_temporal_is_never_written(mut scene in scenes()) {
        scene.live.manager = "on-call".into();
        for action in scene.actions() {
            let on_kubernetes = matches!(action, Action::Create(..) | Action::Edit(..) | Action::Delete(..));
            prop_assert!(on_kubernetes, "{action:?}");
        }
    }
}
