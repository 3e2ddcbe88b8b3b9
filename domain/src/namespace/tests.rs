use super::*;
use crate::duration::DAY;

fn live() -> LiveNamespace {
    LiveNamespace {
        retention: DAY * 30,
        description: "by hand".into(),
        data: [("team".to_owned(), "a".to_owned())].into(),
        history_archival: Archival {
            enabled: true,
            uri: Some("s3://held".into()),
        },
        ..Default::default()
    }
}

fn spec(fields: &str) -> NamespaceSpec {
    let comma = if fields.is_empty() { "" } else { "," };
    serde_json::from_str(&format!(
        r#"{{"connectionRef": {{"name": "c"}}{comma}{fields}}}"#
    ))
    .unwrap()
}

fn compare(fields: &str) -> Result<Changes, Problem> {
    Namespace::compare(
        &Namespace::desire(&spec(fields), &Placement::default())?,
        &live(),
    )
}

#[test]
fn only_what_is_declared_can_drift() {
    let cases = [
        ("", ""),
        (r#""archival": {}"#, ""),
        (r#""retention": "720h", "data": {"team": "a"}"#, ""),
        (r#""retention": "7d""#, "retention"),
        (
            r#""description": "x", "ownerEmail": "y""#,
            "description, ownerEmail",
        ),
        (
            r#""data": {"team": "b", "tier": "1"}"#,
            "data.team, data.tier",
        ),
        (r#""archival": {"history": {"enabled": true}}"#, ""),
        (
            r#""archival": {"history": {"enabled": true, "uri": "s3://held"}}"#,
            "",
        ),
        (
            r#""archival": {"history": {"enabled": false}}"#,
            "archival.history.enabled",
        ),
        (
            r#""archival": {"visibility": {"enabled": false, "uri": "x"}}"#,
            "archival.visibility.uri",
        ),
    ];
    for (fields, drift) in cases {
        assert_eq!(compare(fields).unwrap().fields(), drift, "{fields}");
    }
}

#[test]
fn another_uri_stops_the_whole_update_and_names_both() {
    let fields =
        r#""retention": "1d", "archival": {"history": {"enabled": true, "uri": "s3://new"}}"#;
    let problem = compare(fields).unwrap_err();
    assert_eq!(problem.reason, Reason::ArchivalURIImmutable);
    assert!(problem.message.contains("s3://held") && problem.message.contains("s3://new"));
}

#[test]
fn archival_is_blamed_only_when_nothing_else_is_missing() {
    let archival = r#""archival": {"visibility": {"enabled": true}}"#;
    let explain = |fields: &str| Namespace::explain_unapplied(&compare(fields).unwrap());
    assert_eq!(
        explain(archival).unwrap().reason,
        Reason::ArchivalUnavailable
    );
    assert_eq!(explain(&format!(r#""retention": "1d", {archival}"#)), None);
}

#[test]
fn a_refused_uri_holds_back_nothing_but_archival() {
    let archival = r#""archival": {"visibility": {"enabled": true, "uri": "x"}}"#;
    let refusal = Problem::persistent(Reason::ArchivalURIRefused, "");
    let waits = |fields: &str| Namespace::holds_back(&refusal, &compare(fields).unwrap());
    assert!(waits(archival));
    assert!(!waits(&format!(r#""retention": "1d", {archival}"#)));
}

#[test]
fn an_omitted_retention_is_72_hours_at_registration_only() {
    let desired = DesiredNamespace::default();
    assert_eq!(desired.for_registration().retention, Some(DAY * 3));
    assert_eq!(desired.for_update_of(&live()).retention, None);
}

#[test]
fn an_update_adds_a_scope_only_to_what_we_made() {
    let ours = Marker {
        uid: Some("me".into()),
        scope: Some("s".into()),
    };
    let desired = DesiredNamespace {
        marker: ours.clone(),
        ..Default::default()
    };
    assert_eq!(desired.for_update_of(&live()).marker, Marker::default());

    let made = LiveNamespace {
        marker: Marker {
            scope: None,
            ..ours.clone()
        },
        ..live()
    };
    assert_eq!(
        Namespace::compare(&desired, &made).unwrap().fields(),
        "ownerScope"
    );
    assert_eq!(
        desired.for_update_of(&made).marker,
        Marker { uid: None, ..ours }
    );
}

#[test]
fn a_stored_spec_can_neither_forge_a_marker_nor_hold_a_bad_retention() {
    let reason = |fields| Namespace::validate(&spec(fields)).map_err(|problem| problem.reason);
    assert_eq!(reason(r#""data": {"a": "b"}"#), Ok(()));
    assert_eq!(
        reason(r#""retention": "1h""#),
        Err(Reason::InvalidRetention)
    );
    let forged = r#""data": {"temporal.simonemms.com/owner-uid": "me"}"#;
    assert_eq!(reason(forged), Err(Reason::InvalidSpec));
}
