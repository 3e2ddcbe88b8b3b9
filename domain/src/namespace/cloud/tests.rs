use serde_json::{Value, json};

use super::*;
use crate::connection::cloud::Account;
use crate::lifecycle::{Managed, Placement};
use crate::namespace::{Namespace, NamespaceSpec};

fn pem(body: &str) -> String {
    format!("-----BEGIN CERTIFICATE-----\n{body}\n-----END CERTIFICATE-----\n")
}

fn spec(mut fields: Value) -> NamespaceSpec {
    fields["connectionRef"] = json!({"name": "c"});
    serde_json::from_value(fields).unwrap()
}

fn desire(fields: Value) -> DesiredNamespace {
    let mut placement = Placement::default();
    placement.service.cloud = Some(Account("a1".into()));
    Namespace::desire(&spec(fields), &placement).unwrap()
}

fn compare(fields: Value, phase: Phase) -> Result<String, Reason> {
    let filter = CertificateFilter {
        common_name: "w".into(),
        ..Default::default()
    };
    let cloud = LiveCloudNamespace {
        phase,
        regions: vec!["east".into(), "west".into()],
        mtls: Some(Mtls {
            accepted_client_ca: pem("AAAA") + &pem("BBBB"),
            certificate_filters: Some(vec![filter]),
        }),
        ..Default::default()
    };
    let live = LiveNamespace {
        retention: DAY * 2,
        cloud: Some(cloud),
        ..Default::default()
    };
    let compared = Namespace::compare(&desire(fields), &live);
    compared
        .map(|changes| changes.fields())
        .map_err(|problem| problem.reason)
}

#[test]
fn only_a_difference_in_meaning_is_drift() {
    let same_ca = format!("# ours\r\n{}{}", pem("BB\r\n  BB"), pem("AAAA"));
    let cases = [
        (json!({}), Ok("")),
        (json!({"retention": "1d1ns"}), Ok("")),
        (json!({"retention": "49h"}), Ok("retention")),
        (json!({"cloud": {"regions": ["west", "east"]}}), Ok("")),
        (
            json!({"retention": "9d", "cloud": {"regions": ["west"]}}),
            Err(Reason::RegionsImmutable),
        ),
        (
            json!({"cloud": {"mtls": {"acceptedClientCA": same_ca}}}),
            Ok(""),
        ),
        (
            json!({"cloud": {"mtls": {"acceptedClientCA": pem("AAAA"), "certificateFilters": []}}}),
            Ok("cloud.mtls.acceptedClientCA, cloud.mtls.certificateFilters"),
        ),
        (
            json!({"cloud": {"apiKeyAuth": true, "deleteProtection": true}}),
            Ok("cloud.apiKeyAuth, cloud.deleteProtection"),
        ),
    ];
    for (fields, expected) in cases {
        assert_eq!(
            compare(fields.clone(), Phase::Active),
            expected.map(str::to_owned),
            "{fields}"
        );
    }
}

#[test]
fn what_cloud_lacks_is_reported_once_the_rest_is_applied() {
    let on = json!({"history": {"enabled": true}});
    let cases = [
        (
            json!({"archival": on, "description": "x", "retention": "9d"}),
            Ok("retention"),
        ),
        (json!({"archival": on}), Err(Reason::ArchivalUnavailable)),
        (json!({"archival": {"history": {"enabled": false}}}), Ok("")),
        (json!({"description": "x"}), Err(Reason::SelfHostedOnly)),
        (json!({"ownerEmail": "x"}), Err(Reason::SelfHostedOnly)),
        (json!({"data": {"a": "b"}}), Err(Reason::SelfHostedOnly)),
    ];
    for (fields, expected) in cases {
        assert_eq!(
            compare(fields.clone(), Phase::Active),
            expected.map(str::to_owned),
            "{fields}"
        );
    }
}

#[test]
fn a_namespace_that_matches_stays_ready_while_it_serves() {
    let cases = [
        (Phase::Updating, Ok(String::new())),
        (Phase::UpdateFailed("full".into()), Ok(String::new())),
        (Phase::Activating, Err(Reason::OperationPending)),
        (Phase::Deleting, Err(Reason::OperationPending)),
        (Phase::Halted("SUSPENDED".into()), Err(Reason::NotActive)),
    ];
    for (phase, expected) in cases {
        assert_eq!(compare(json!({}), phase), expected);
    }
}

#[test]
fn a_create_needs_regions_and_gets_one_way_to_authenticate() {
    assert_eq!(
        Namespace::check_creatable(&desire(json!({})))
            .unwrap_err()
            .reason,
        Reason::RegionsRequired
    );
    assert_eq!(
        Namespace::check_creatable(&desire(json!({"cloud": {"regions": ["east"]}}))),
        Ok(())
    );
    let api_key = |cloud| {
        desire(json!({"cloud": cloud}))
            .for_registration()
            .cloud
            .unwrap()
            .api_key_auth
    };
    assert_eq!(api_key(json!({})), Some(true));
    assert_eq!(
        api_key(json!({"mtls": {"acceptedClientCA": pem("AAAA")}})),
        Some(false)
    );
}

#[test]
fn protection_is_lifted_only_when_asked() {
    let lifts = |protected, declared: Option<bool>| {
        let cloud = LiveCloudNamespace {
            delete_protection: protected,
            ..Default::default()
        };
        let live = LiveNamespace {
            name: "orders".into(),
            cloud: Some(cloud),
            ..Default::default()
        };
        let step = Namespace::before_deletion(
            &spec(json!({"cloud": {"deleteProtection": declared}})),
            &live,
        );
        step.map_err(|problem| problem.reason)
    };
    let nothing_else = DesiredNamespace {
        name: "orders".into(),
        cloud: Some(CloudNamespaceSpec {
            delete_protection: Some(false),
            ..Default::default()
        }),
        ..Default::default()
    };
    assert_eq!(lifts(true, Some(false)), Ok(Some(nothing_else)));
    assert_eq!(lifts(true, Some(true)), Err(Reason::DeleteFailed));
    assert_eq!(lifts(true, None), Err(Reason::DeleteFailed));
    assert_eq!(lifts(false, Some(true)), Err(Reason::DeleteFailed));
    assert_eq!(lifts(false, Some(false)), Ok(None));
    assert_eq!(lifts(false, None), Ok(None));
}

#[test]
fn the_cloud_block_is_never_ignored() {
    let refused = Namespace::desire(&spec(json!({"cloud": {}})), &Placement::default());
    assert_eq!(refused.unwrap_err().reason, Reason::CloudOnly);
}

#[test]
fn a_ca_holds_certificates_and_no_key() {
    let validate =
        |ca: &str| Namespace::validate(&spec(json!({"cloud": {"mtls": {"acceptedClientCA": ca}}})));
    assert_eq!(validate(&pem("AAAA")), Ok(()));
    assert!(
        validate("LS0tLS1CRUdJTg==")
            .unwrap_err()
            .message
            .contains("no certificate")
    );
    let with_key = pem("AAAA") + &pem("BBBB").replace("CERTIFICATE", "EC PRIVATE KEY");
    assert!(
        validate(&with_key)
            .unwrap_err()
            .message
            .contains("private key")
    );
}

#[test]
fn what_cloud_lacks_is_known_in_advance() {
    let refused = Namespace::check_supported(&desire(json!({"description": "x"})));
    assert_eq!(refused.unwrap_err().reason, Reason::SelfHostedOnly);
}

#[test]
fn a_region_that_is_named_twice_counts_twice() {
    for (wanted, held, is_same) in [
        (vec!["east", "east"], vec!["east", "east"], true),
        (vec!["east", "east"], vec!["east"], false),
        (vec!["east"], vec!["east", "east"], false),
    ] {
        let live = LiveCloudNamespace {
            regions: held.into_iter().map(String::from).collect(),
            ..Default::default()
        };
        let cloud = desire(json!({"cloud": {"regions": wanted}})).cloud.unwrap();
        let compared = cloud.compare(&live, &mut Changes::default());
        assert_eq!(compared.is_ok(), is_same, "{wanted:?} {:?}", live.regions);
    }
}

#[test]
fn the_only_auth_method_cannot_be_turned_off() {
    let off = desire(json!({"cloud": {"regions": ["east", "west"], "apiKeyAuth": false}}));
    let refused = Namespace::check_creatable(&off).unwrap_err();
    assert!(refused.message.contains("only auth method"), "{refused}");
    let by_key = LiveCloudNamespace {
        api_key_auth: true,
        ..Default::default()
    };
    let compared = off.cloud.unwrap().compare(&by_key, &mut Changes::default());
    assert_eq!(compared, Err(refused));
    let beside_mtls = compare(json!({"cloud": {"apiKeyAuth": false}}), Phase::Active);
    assert_eq!(beside_mtls, Ok(String::new()));
}
