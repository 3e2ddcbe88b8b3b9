use serde_json::{Value, json};

use super::*;
use crate::connection::pods::ClientCertificate;

fn users_template() -> PodTemplateSpec {
    serde_json::from_value(json!({"spec": {
        "initContainers": [{"name": "init"}],
        "containers": [{"name": "worker", "env": [
            {"name": "TEMPORAL_ADDRESS", "value": "stale:1"},
            {"name": "TEMPORAL_TLS_SERVER_NAME", "value": "the-users-own"},
        ]}, {"name": "sidecar"}],
    }}))
    .unwrap()
}

fn key(secret: &str, key: &str) -> Option<SecretKey> {
    Some(SecretKey {
        secret: secret.into(),
        key: key.into(),
    })
}

fn mutual_tls() -> PodConnection {
    let certificate = ClientCertificate {
        secret: "client".into(),
        keys: None,
    };
    PodConnection {
        address: "temporal:7233".into(),
        tls: true,
        client_certificate: Some(certificate),
        ca: key("authority", "root.pem"),
        ..PodConnection::default()
    }
}

fn api_key(name: &str) -> PodConnection {
    let address = "temporal:7233".into();
    PodConnection {
        address,
        tls: true,
        api_key: key("keys", name),
        ..PodConnection::default()
    }
}

fn wiring(connection: &PodConnection) -> Wiring<'_> {
    Wiring {
        connection,
        temporal_namespace: "orders",
        version: Some(("shop/app", "v1")),
    }
}

fn pod(template: &PodTemplateSpec) -> Value {
    serde_json::to_value(&template.spec).unwrap()
}

#[test]
fn every_container_gets_each_variable_once_and_the_mounts() {
    let mut template = users_template();
    wiring(&mutual_tls()).apply(&mut template, &Imports::new());
    let pod = pod(&template);
    assert_eq!(
        pod["containers"][0]["env"],
        json!([
            {"name": "TEMPORAL_ADDRESS", "value": "temporal:7233"},
            {"name": "TEMPORAL_NAMESPACE", "value": "orders"},
            {"name": "TEMPORAL_DEPLOYMENT_NAME", "value": "shop/app"},
            {"name": "TEMPORAL_WORKER_BUILD_ID", "value": "v1"},
            {"name": "TEMPORAL_TLS", "value": "true"},
            {"name": "TEMPORAL_TLS_CLIENT_KEY_PATH", "value": "/etc/temporal/tls/tls.key"},
            {"name": "TEMPORAL_TLS_CLIENT_CERT_PATH", "value": "/etc/temporal/tls/tls.crt"},
            {"name": "TEMPORAL_TLS_SERVER_CA_CERT_PATH", "value": "/etc/temporal/tls-ca/ca.crt"},
            {"name": "TEMPORAL_TLS_SERVER_NAME", "value": "the-users-own"},
        ])
    );
    assert_eq!(
        pod["volumes"],
        json!([
            {"name": "temporal-tls", "secret": {"secretName": "client"}},
            {"name": "temporal-tls-ca",
             "secret": {"secretName": "authority", "items": [{"key": "root.pem", "path": "ca.crt"}]}},
        ])
    );
    assert_eq!(
        pod["containers"][1]["volumeMounts"][0],
        json!({"name": "temporal-tls", "mountPath": "/etc/temporal/tls", "readOnly": true})
    );
    assert_eq!(pod["initContainers"], json!([{"name": "init"}]));
}

#[test]
fn a_switch_of_credential_leaves_nothing_of_the_old_one() {
    let (mut switched, mut direct) = (users_template(), users_template());
    let data = Volume {
        name: "data".into(),
        ..Volume::default()
    };
    switched.spec.as_mut().unwrap().volumes = Some(vec![data]);
    wiring(&mutual_tls()).apply(&mut switched, &Imports::new());
    unwire(&mut switched);
    for template in [&mut switched, &mut direct] {
        wiring(&api_key("a")).apply(template, &Imports::new());
    }
    let (switched, direct) = (pod(&switched), pod(&direct));
    assert_eq!(
        switched["containers"][0]["env"],
        direct["containers"][0]["env"]
    );
    assert_eq!(switched["containers"][0]["volumeMounts"], json!([]));
    assert_eq!(switched["volumes"], json!([{"name": "data"}]));
}

#[test]
fn the_users_own_variables_stay_in_the_worker_controllers_pods() {
    let names = [
        CA_PATH,
        ADDRESS,
        ADDRESS,
        NAMESPACE,
        DEPLOYMENT_NAME,
        API_KEY,
    ];
    let container = json!({"name": "worker", "env": names.map(|name| json!({"name": name}))});
    let mut template: PodTemplateSpec =
        serde_json::from_value(json!({"spec": {"containers": [container]}})).unwrap();
    unwire(&mut template);
    assert_eq!(
        pod(&template)["containers"][0]["env"],
        json!([{"name": CA_PATH}, {"name": ADDRESS}])
    );
}

#[test]
fn the_users_own_volumes_and_mounts_stay() {
    let mount = |name: &str, path: &str| json!({"name": name, "mountPath": path});
    let (data, identity) = (json!({"name": "data"}), json!({"name": "temporal-tls"}));
    let own = [mount("data", "/data"), mount("temporal-tls", "/elsewhere")];
    let mounts = [
        &own[0],
        &own[1],
        &mount("temporal-tls", "/etc/temporal/tls"),
    ];
    let env = [ADDRESS, DEPLOYMENT_NAME, KEY_PATH].map(|name| json!({"name": name}));
    let container = json!({"name": "worker", "env": env, "volumeMounts": mounts});
    let volumes = json!([data, identity, {"name": "temporal-tls-ca"}]);
    let mut template =
        serde_json::from_value(json!({"spec": {"containers": [container], "volumes": volumes}}))
            .unwrap();
    unwire(&mut template);
    assert_eq!(pod(&template)["containers"][0]["volumeMounts"], json!(own));
    assert_eq!(pod(&template)["volumes"], volumes);
}

/// The hash is stored too: if the first line fails, an upgrade would restart every worker.
#[test]
fn the_hash_follows_what_pods_see() {
    assert_eq!(&wiring(&mutual_tls()).hash()[..10], "2c552e56d3");
    assert_ne!(wiring(&api_key("a")).hash(), wiring(&api_key("b")).hash());
}

fn template_of(pod: Value) -> PodTemplateSpec {
    serde_json::from_value(json!({"spec": pod})).unwrap()
}

/// The values, or else the sources, of a container's variables of this name.
fn values(template: &PodTemplateSpec, container: usize, name: &str) -> Vec<Value> {
    let env = pod(template)["containers"][container]["env"].take();
    let named = (env.as_array().into_iter().flatten()).filter(|variable| variable["name"] == name);
    let value = |v: &Value| {
        v.get("value")
            .unwrap_or(&v["valueFrom"]["secretKeyRef"]["key"])
            .clone()
    };
    named.map(value).collect()
}

#[test]
fn a_containers_own_api_key_wins_and_outlasts_a_new_connection() {
    let import = |secret, prefix| json!([{"secretRef": {"name": secret}, "prefix": prefix}]);
    let mut template = template_of(json!({"containers": [
        {"name": "plain"},
        {"name": "narrow", "env": [{"name": API_KEY, "value": "narrow"}]},
        {"name": "imports", "envFrom": import("whole", "")},
        {"name": "imports-with-prefix", "envFrom": import("short", "TEMPORAL_")},
        {"name": "imports-something-else", "envFrom": import("short", "")},
    ]}));
    let imports = Imports::from([
        ("whole".into(), [API_KEY.into()].into()),
        ("short".into(), ["API_KEY".into()].into()),
    ]);
    let keys =
        |template: &PodTemplateSpec| json!([0, 1, 2, 3, 4].map(|n| values(template, n, API_KEY)));
    wiring(&api_key("a")).apply(&mut template, &imports);
    assert_eq!(keys(&template), json!([["a"], ["narrow"], [], [], ["a"]]));
    wiring(&api_key("b")).reapply(&mut template, None, &imports);
    assert_eq!(keys(&template), json!([["b"], ["narrow"], [], [], ["b"]]));
    wiring(&mutual_tls()).reapply(&mut template, None, &imports);
    assert_eq!(keys(&template), json!([[], ["narrow"], [], [], []]));
    assert!(!keeps_own_credentials(&template));
}

#[test]
fn a_containers_own_certificate_wins_and_outlasts_a_new_connection() {
    let mount = |name: &str, path: &str| json!([{"name": name, "mountPath": path}]);
    let own_volume = json!({"name": "temporal-tls", "secret": {"secretName": "narrow"}});
    let mut template = template_of(json!({"volumes": [own_volume], "containers": [
        {"name": "repeats-our-path", "env": [{"name": KEY_PATH, "value": "/etc/temporal/tls/tls.key"}]},
        {"name": "own-path", "env": [{"name": KEY_PATH, "value": "/own/tls.key"}],
         "volumeMounts": mount("temporal-tls", "/own")},
        {"name": "own-mount", "volumeMounts": mount("temporal-tls", "/etc/temporal/tls")},
        {"name": "own-data", "env": [{"name": "TEMPORAL_TLS_CLIENT_KEY_DATA", "value": "pem"}]},
    ]}));
    let connection = PodConnection {
        ca: None,
        ..mutual_tls()
    };
    wiring(&connection).apply(&mut template, &Imports::new());
    let wired = template.clone();
    let ours = "/etc/temporal/tls/tls.key";
    assert_eq!(
        json!([0, 1, 2, 3].map(|n| values(&template, n, KEY_PATH))),
        json!([[ours], ["/own/tls.key"], [ours], []])
    );
    let mounted = |n: usize| pod(&wired)["containers"][n]["volumeMounts"][0]["name"].clone();
    assert_eq!(
        json!([0, 1, 2, 3].map(mounted)),
        json!([
            "temporal-tls-connection",
            "temporal-tls",
            "temporal-tls",
            null
        ])
    );
    let connections =
        json!({"name": "temporal-tls-connection", "secret": {"secretName": "client"}});
    assert_eq!(pod(&wired)["volumes"], json!([own_volume, connections]));

    wiring(&api_key("a")).reapply(&mut template, None, &Imports::new());
    assert_eq!(pod(&template)["volumes"], json!([own_volume]));
    wiring(&connection).reapply(&mut template, None, &Imports::new());
    assert_eq!(template, wired);
}

#[test]
fn an_injected_sidecar_gets_nothing_and_loses_nothing() {
    let declared = users_template();
    let sidecar = json!({"name": "injected", "env": [
        {"name": ADDRESS, "value": "elsewhere:7233"},
        {"name": NAMESPACE, "value": "logs"},
    ]});
    for known in [None, Some(&declared)] {
        let mut live = declared.clone();
        wiring(&api_key("a")).apply(&mut live, &Imports::new());
        let injected = serde_json::from_value(sidecar.clone()).unwrap();
        live.spec.as_mut().unwrap().containers.insert(0, injected);
        for connection in [mutual_tls(), api_key("b")] {
            wiring(&connection).reapply(&mut live, known, &Imports::new());
            assert_eq!(pod(&live)["containers"][0], sidecar);
        }
        assert_eq!(values(&live, 2, API_KEY), ["b"]);
        assert_eq!(polled_namespace(&live), Some("orders"));
    }
}

#[test]
fn a_sidecar_that_format_1_wired_gives_the_key_back() {
    let mut live = template_of(json!({"containers": [{"name": "worker"}, {"name": "injected"}]}));
    wiring(&api_key("a")).apply_as_format_1(&mut live);
    let declared = template_of(json!({"containers": [{"name": "worker"}]}));
    wiring(&api_key("b")).reapply(&mut live, Some(&declared), &Imports::new());
    assert_eq!(values(&live, 0, API_KEY), ["b"]);
    assert_eq!(pod(&live)["containers"][1]["env"], json!([]));
}

#[test]
fn credentials_that_format_1_replaced_win_at_the_next_restart() {
    let declared = template_of(json!({
        "containers": [{
            "name": "worker",
            "env": [{"name": API_KEY, "value": "narrow"}],
            "volumeMounts": [{"name": "mine", "mountPath": IDENTITY.directory}],
        }],
        "volumes": [{"name": "mine", "secret": {"secretName": "narrow"}}],
    }));
    for (before, after) in [(api_key("a"), api_key("b")), (mutual_tls(), mutual_tls())] {
        let mut live = declared.clone();
        wiring(&before).apply_as_format_1(&mut live);
        wiring(&after).reapply(&mut live, Some(&declared), &Imports::new());
        assert_eq!(values(&live, 0, API_KEY), ["narrow"]);
        let mut mounts = containers(&live).flat_map(|c| c.volume_mounts.iter().flatten());
        let certificate = mounts.find(|mount| mount.mount_path == IDENTITY.directory);
        assert_eq!(certificate.unwrap().name, "mine");
    }
}

#[test]
fn a_certificate_whose_paths_are_imported_wins() {
    let container = json!({"name": "worker", "envFrom": [{"secretRef": {"name": "own"}}]});
    let mut template = template_of(json!({"containers": [container]}));
    let imports = Imports::from([(
        "own".into(),
        [KEY_PATH.into(), CERTIFICATE_PATH.into()].into(),
    )]);
    wiring(&mutual_tls()).apply(&mut template, &imports);
    assert!(values(&template, 0, KEY_PATH).is_empty());
}
