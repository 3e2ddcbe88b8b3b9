use serde_json::{Value, from_value, json};

use super::connections::stand_in;
use super::*;
use crate::namespace::Namespace;
use crate::resource::Resource;

/// One Namespace refers to each Connection. A null spec is a Connection that the input lacks.
fn in_use(namespace: &str, specs: &[Value]) -> Connections {
    let mut connections = Connections::default();
    for (index, spec) in specs.iter().enumerate() {
        let key = Key::new(namespace, &index.to_string());
        let user = Declared::<Namespace> {
            place: "f".into(),
            meta: Meta::default(),
            spec: from_value(json!({"connectionRef": {"name": *key.name}})).unwrap(),
        };
        connections.add_users(&[(key.clone(), user)].into());
        if !spec.is_null() {
            let declared = stand_in("f", from_value(spec.clone()).unwrap());
            connections.declared.insert(key, declared);
        }
    }
    connections
}

fn after_flags(specs: &[Value], flags: Value) -> Result<Value, String> {
    let mut connections = in_use("ns", specs);
    connections.apply_flags(&from_value(flags).unwrap())?;
    let declared = connections.declared.values();
    Ok(declared.map(|declared| json!(declared.spec)).collect())
}

#[test]
fn credentials_from_flags_go_to_one_service_only() {
    let plain = |address| json!({"address": address});
    let secret = |address| json!({"address": address, "credentialsSecretRef": {"name": "s"}});
    let keyed = |address| json!({"address": address, "credentials": {"apiKey": "k"}});
    let mut plaintext = plain("a:1");
    plaintext["allowPlaintextCredentials"] = json!(true);
    let mut stand_in = keyed("b:1");
    stand_in["grants"] = json!([crate::connection::grant::Grant::unlimited()]);
    let cases = [
        (
            "the input cannot turn TLS off for them",
            vec![plaintext],
            keyed("a:1"),
            json!([keyed("a:1")]),
        ),
        (
            "an address replaces the only one",
            vec![secret("a:1")],
            keyed("b:1"),
            json!([keyed("b:1")]),
        ),
        (
            "it stands in for a missing Connection",
            vec![Value::Null],
            keyed("b:1"),
            json!([stand_in]),
        ),
        (
            "it picks one of several",
            vec![secret("a:1"), secret("b:1")],
            keyed("b:1"),
            json!([secret("a:1"), keyed("b:1")]),
        ),
        (
            "a key goes to no address that only the input names",
            vec![secret("a:1")],
            keyed(""),
            json!([secret("a:1")]),
        ),
        (
            "nor does a client certificate",
            vec![secret("a:1")],
            json!({"address": "", "credentials": {"clientCert": "c", "clientKey": "k"}}),
            json!([secret("a:1")]),
        ),
        (
            "a CA is no credential, and stands in for a missing Secret",
            vec![secret("a:1")],
            json!({"address": "", "credentials": {"caCert": "c"}}),
            json!([{"address": "a:1", "credentials": {"caCert": "c"}}]),
        ),
        (
            "a key is not sent unasked",
            vec![plain("a:1")],
            keyed(""),
            json!([plain("a:1")]),
        ),
        (
            "nor to a guess",
            vec![secret("a:1"), secret("b:1")],
            keyed(""),
            json!([secret("a:1"), secret("b:1")]),
        ),
    ];
    for (rule, connections, flags, expected) in cases {
        assert_eq!(
            after_flags(&connections, flags).unwrap(),
            expected,
            "{rule}"
        );
    }
    assert!(after_flags(&[plain("a:1"), plain("b:1")], plain("c:1")).is_err());
}

#[test]
fn a_secret_goes_only_where_the_flags_or_the_cluster_send_it() {
    let spec = |address: &str, secret: &str| json!({"address": address, "credentialsSecretRef": {"name": secret}});
    let live = [Resource {
        meta: Meta {
            key: Key::new("ns", "live"),
            ..Meta::default()
        },
        spec: Ok(from_value(spec("a:1", "s")).unwrap()),
        status: Default::default(),
    }];
    let mut renamed = spec("a:1", "s");
    renamed["tlsServerName"] = json!("other");
    let (mut diverted, mut plaintext) = (spec("a:1", "s"), spec("a:1", "s"));
    diverted["oauth2"] = json!({"tokenURL": "https://elsewhere/token"});
    plaintext["allowPlaintextCredentials"] = json!(true);
    let cases: [(&str, &str, Value, &str, bool); 9] = [
        ("a new token server", "ns", diverted, "a:1", false),
        ("newly without TLS", "ns", plaintext, "a:1", false),
        ("where it goes today", "ns", spec("a:1", "s"), "", true),
        ("another address", "ns", spec("b:1", "s"), "", false),
        (
            "that address in the flags",
            "ns",
            spec("b:1", "s"),
            "b:1",
            true,
        ),
        ("a third in the flags", "ns", spec("b:1", "s"), "c:1", false),
        ("another Secret", "ns", spec("a:1", "t"), "", false),
        (
            "another team's Secret",
            "other",
            spec("a:1", "s"),
            "",
            false,
        ),
        ("another server name", "ns", renamed, "", false),
    ];
    for (rule, namespace, planned, given, expected) in cases {
        let mut connections = in_use(namespace, &[planned]);
        connections.add_stored(live.to_vec());
        assert_eq!(
            !connections.request_secrets(given).is_empty(),
            expected,
            "{rule}"
        );
        let refusal = connections
            .settings(&Key::new(namespace, "0"))
            .unwrap()
            .err()
            .unwrap();
        assert_eq!(refusal.message.contains("--address"), !expected, "{rule}");
    }
}

#[test]
fn payloads_go_to_no_codec_server_that_only_the_input_names() {
    let key = Key::new("ns", "0");
    let spec = json!({
        "address": "a:1",
        "credentialsSecretRef": {"name": "s"},
        "codec": {"endpoint": "https://codec"},
    });
    let planned = |flags: Value| {
        let mut connections = in_use("ns", std::slice::from_ref(&spec));
        connections
            .apply_flags(&from_value(flags).unwrap())
            .unwrap();
        connections
    };
    let is_refused = |connections: &Connections| {
        let settings = connections.settings(&key).unwrap();
        settings.is_err_and(|problem| problem.message.contains("--codec-endpoint"))
    };

    let mut keyed = json!({"address": "a:1", "credentials": {"apiKey": "k"}});
    let mut with_key = planned(keyed.clone());
    assert!(is_refused(&with_key));
    let base = with_key.declared.clone();
    with_key.add_base(&base);
    assert!(!is_refused(&with_key), "the base names it");
    keyed["codec"] = spec["codec"].clone();
    assert!(!is_refused(&planned(keyed)), "the flags name it");

    let mut with_secret = planned(json!({"address": ""}));
    assert!(!is_refused(&with_secret), "nothing is borrowed");
    with_secret.request_secrets("a:1");
    assert!(is_refused(&with_secret));
    with_secret.add_stored(vec![Resource {
        meta: Meta::default(),
        spec: Ok(from_value(spec.clone()).unwrap()),
        status: Default::default(),
    }]);
    assert!(!is_refused(&with_secret), "the cluster names it");
}
