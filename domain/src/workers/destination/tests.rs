use jiff::Timestamp;

use super::*;
use crate::workers::live::LiveVersion;

pub(crate) fn version(
    build_id: &str,
    connection: &str,
    address: &str,
    id: Option<&str>,
) -> Workload {
    Workload {
        build_id: build_id.into(),
        binding: Binding {
            connection: Some(connection.into()),
            address: Some(address.into()),
            namespace_id: id.map(str::to_owned),
        },
        ..Workload::default()
    }
}

/// Connection `main`, at `b:1`.
pub(crate) fn destination(namespace: Presence, builds: &[(&str, VersionStatus)]) -> Destination {
    let live = |(build_id, status): &(&str, VersionStatus)| LiveVersion {
        build_id: (*build_id).into(),
        status: *status,
        drained_since: (*status == VersionStatus::Drained).then_some(Timestamp::UNIX_EPOCH),
        ..LiveVersion::default()
    };
    let current = builds
        .iter()
        .find(|(_, status)| *status == VersionStatus::Current);
    Destination {
        connection: "main".into(),
        address: "b:1".into(),
        accepted: false,
        namespace,
        live: LiveDeployment {
            current: current.map(|(build_id, _)| (*build_id).into()),
            versions: builds.iter().map(live).collect(),
            ..LiveDeployment::default()
        },
    }
}

pub(crate) fn id(id: &str) -> Presence {
    Presence::Id(id.into())
}

#[test]
fn an_edited_address_is_followed_only_to_the_same_namespace() {
    let known: &[_] = &[("v1", VersionStatus::Draining)];
    let cases = [
        ("a failover", "a:1", Some("1"), id("1"), &[][..], true),
        ("another ID", "a:1", Some("1"), id("2"), known, false),
        ("no namespace", "a:1", None, Presence::Missing, &[], false),
        (
            "no ID, and a build that it knows",
            "a:1",
            None,
            id("2"),
            known,
            true,
        ),
        (
            "narrow credentials",
            "a:1",
            Some("1"),
            Presence::Unidentified,
            known,
            true,
        ),
        ("nothing in common", "a:1", None, id("2"), &[], false),
        ("no edit", "B:1", Some("1"), id("2"), &[], true),
    ];
    for (rule, address, recorded, namespace, builds, follows) in cases {
        let all = ["v1", "v2"].map(|build_id| version(build_id, "main", address, recorded));
        let mut present = destination(namespace, builds);
        for leading in [Some(&all[1]), None] {
            assert_eq!(present.check_edit(&all, leading).is_ok(), follows, "{rule}");
        }
        present.accepted = true;
        assert_eq!(present.check_edit(&all, None), Ok(()), "{rule}");
    }
}

#[test]
fn a_version_that_was_left_behind_holds_the_resource_only_as_its_target() {
    let all = [
        version("old", "main", "a:1", Some("1")),
        version("new", "main", "b:1", Some("2")),
    ];
    let present = destination(id("2"), &[]);
    assert_eq!(present.check_edit(&all, Some(&all[1])), Ok(()));
    assert_eq!(present.check_edit(&all, None), Ok(()));
    let held = present.check_edit(&all, Some(&all[0])).unwrap_err();
    assert!(held.message.contains("accept-address=b:1"), "{held}");
}

#[test]
fn only_versions_that_take_new_work_follow_a_changed_reference() {
    use VersionStatus::*;
    let cases = [
        ("earlier", "1", Draining, Choice::Earlier),
        ("earlier", "1", Drained, Choice::Earlier),
        ("earlier", "1", Current, Choice::Present),
        ("earlier", "2", Current, Choice::Earlier),
        ("main", "1", Draining, Choice::Present),
        ("main", "2", Draining, Choice::LeftBehind),
    ];
    for (connection, recorded, status, expected) in cases {
        let all = [version("v1", connection, "a:1", Some(recorded))];
        let present = destination(id("1"), &[("v1", status)]);
        assert_eq!(
            present.choose(&Meta::default(), &all[0], &all, false),
            expected,
            "{connection} {status:?}"
        );
        assert_eq!(
            present.choose(&Meta::default(), &all[0], &all, true),
            Choice::Present
        );
    }
}

#[test]
fn the_annotation_moves_versions_only_to_the_connection_that_it_names() {
    let mut meta = Meta::default();
    assert!(!moves_all(&meta, "main"));
    meta.annotations.insert(MOVE_VERSIONS.into(), "main".into());
    assert!(moves_all(&meta, "main") && !moves_all(&meta, "next"));
}

#[test]
fn a_build_that_we_took_over_belongs_to_a_service_only_once_that_knows_it() {
    let mut all = [version("v1", "main", "b:1", None)];
    let unaware = destination(id("1"), &[]);
    assert!(!unaware.may_poll_elsewhere(&all[0]));
    all[0].taken_over = true;
    assert!(unaware.may_poll_elsewhere(&all[0]));
    assert_eq!(unaware.binding_of(&all[0], &all).namespace_id, None);

    let aware = destination(id("1"), &[("v1", VersionStatus::Drained)]);
    all[0].binding = aware.binding_of(&all[0], &all);
    assert_eq!(all[0].binding, aware.binding());
    assert!(!unaware.may_poll_elsewhere(&all[0]));
    assert_eq!(unaware.binding_of(&all[0], &all), all[0].binding);
    assert!(destination(id("2"), &[]).may_poll_elsewhere(&all[0]));
}
