use super::*;

#[test]
fn a_registration_is_overdue_a_minute_after_the_pods_are_ready() {
    for (status, ready_for, pods, is_overdue) in [
        (NotRegistered, Some(61), 2, true),
        (NotRegistered, Some(59), 2, false),
        (NotRegistered, None, 2, false),
        (NotRegistered, Some(61), 0, false),
        (Inactive, Some(61), 2, false),
    ] {
        let mut scene = Scene::new(json!({}), &[("new", status)]);
        scene.workload("new").healthy_since = ready_for.map(ago);
        scene.workload("new").pods = pods;
        let found = scene.observe(|observed| observed.is_registration_overdue());
        assert_eq!(found, is_overdue, "{status:?} {ready_for:?} {pods}");
    }
}
