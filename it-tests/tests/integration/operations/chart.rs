//! What the chart renders.

use adapters::kubernetes::crds;
use it_tests::harness::{Chart, Scope, documents, operator_binary, run, tool};
use serde_json::{Value, json};
use tokio::process::Command;

async fn rendered(settings: &[&str], kind: &str) -> Vec<Value> {
    let mut objects = Chart::render(settings).await.unwrap();
    objects.retain(|object| object["kind"] == kind);
    objects
}

/// By name. Numbers become floats, as Helm does not keep `1.0` apart from `1`.
fn specs(crds: &[Value]) -> Vec<(String, Value)> {
    fn as_floats(value: &Value) -> Value {
        match value {
            Value::Number(number) => json!(number.as_f64()),
            Value::Array(items) => items.iter().map(as_floats).collect(),
            Value::Object(fields) => fields
                .iter()
                .map(|(name, field)| (name, as_floats(field)))
                .collect(),
            other => other.clone(),
        }
    }
    let named = |crd: &Value| (crd["metadata"]["name"].to_string(), as_floats(&crd["spec"]));
    let mut specs: Vec<_> = crds.iter().map(named).collect();
    specs.sort_by(|one, other| one.0.cmp(&other.0));
    specs
}

#[tokio::test]
async fn its_crds_are_those_of_the_code() {
    for (setting, opt_in, workers) in [
        ("crds.workerConnection=false", false, true),
        ("crds.workerConnection=true", true, true),
        (
            "workers.enabled=false,crds.workerConnection=true",
            true,
            false,
        ),
    ] {
        let in_chart = rendered(&["crds.install=true", setting], "CustomResourceDefinition").await;
        let in_code = crds::all(opt_in).into_iter();
        let in_code = in_code.filter(|crd| workers || crd.spec.group != "temporal.io");
        let in_code: Vec<Value> = in_code.map(|crd| json!(crd)).collect();
        assert!(
            specs(&in_chart) == specs(&in_code),
            "with {setting}, they differ; run `make generate`"
        );
        for crd in in_chart {
            assert_eq!(
                crd["metadata"]["annotations"]["helm.sh/resource-policy"],
                "keep"
            );
        }
    }
}

#[tokio::test]
async fn its_roles_name_every_kind_and_keep_status_for_the_operator() {
    let roles = rendered(&[], "ClusterRole").await;
    assert!(!json!(roles).to_string().contains('*'), "a wildcard");
    let verbs = |suffix: &str, group: &str, resource: &str| -> Vec<String> {
        let name = format!("{}{suffix}", Chart::RELEASE);
        let role = roles
            .iter()
            .find(|role| role["metadata"]["name"] == *name)
            .unwrap();
        let lists = |rule: &Value, field: &str, item| {
            rule[field].as_array().unwrap().contains(&json!(item))
        };
        let rules = role["rules"].as_array().unwrap().iter();
        rules
            .filter(|rule| lists(rule, "apiGroups", group) && lists(rule, "resources", resource))
            .flat_map(|rule| serde_json::from_value::<Vec<String>>(rule["verbs"].clone()).unwrap())
            .collect()
    };
    for crd in crds::all(true) {
        let (group, plural) = (&crd.spec.group, &crd.spec.names.plural);
        let status = format!("{plural}/status");
        assert_eq!(
            verbs("", group, plural),
            ["get", "list", "watch", "patch"],
            "{plural}"
        );
        assert_eq!(verbs("", group, &status), ["patch"]);
        assert_eq!(
            verbs("", group, &format!("{plural}/finalizers")),
            ["update"]
        );
        // The status subresource gives the whole resource, and so an inline key too.
        let may_hold_a_key = group == domain::GROUP && plural == "connections";
        let viewing: &[&str] = if may_hold_a_key {
            &[]
        } else {
            &["get", "list", "watch"]
        };
        assert_eq!(verbs("-view", group, plural), viewing);
        assert_eq!(verbs("-view", group, &status), viewing);
        assert!(verbs("-edit", group, plural).contains(&"create".to_owned()));
        assert!(verbs("-edit", group, &status).is_empty());
    }
}

#[tokio::test]
async fn the_scoped_install_renders_nothing_cluster_wide() {
    let scoped = "watchNamespaces={a,b},rbac.clusterScoped=false,crds.install=false";
    let objects = Chart::render(&[scoped, "metrics.secure=true"])
        .await
        .unwrap();
    for object in &objects {
        assert!(object["metadata"]["namespace"].is_string(), "{object}");
        assert!(!object["kind"].to_string().contains("Cluster"), "{object}");
        assert!(
            !object.to_string().contains("clusterconnections"),
            "{object}"
        );
    }
    let roles = objects.iter().filter(|object| object["kind"] == "Role");
    let homes: Vec<&Value> = roles.map(|role| &role["metadata"]["namespace"]).collect();
    assert_eq!(homes, ["a", "b", "system"]);
}

#[tokio::test]
async fn prometheus_verifies_the_server_that_gets_its_token() {
    let verified_by = async |setting| {
        let secure = "metrics.secure=true,metrics.serviceMonitor.enabled=true";
        let monitors = rendered(&[secure, setting], "ServiceMonitor").await;
        monitors[0]["spec"]["endpoints"][0]["tlsConfig"].clone()
    };
    assert_eq!(
        verified_by("metrics.certSecret=cert").await,
        json!({
            "serverName": format!("{}-metrics.system.svc", Chart::RELEASE),
            "ca": {"secret": {"name": "cert", "key": "tls.crt"}},
        })
    );
    assert_eq!(
        verified_by("metrics.serviceMonitor.tlsConfig.caFile=/ca.crt").await,
        json!({"caFile": "/ca.crt"})
    );
}

#[tokio::test]
async fn bad_values_are_refused_by_name() {
    for (setting, named) in [
        ("replicaCount=2", "replicaCount"),
        ("image.repo=x", "repo"),
        ("metrics.serviceMonitor.enable=true", "enable"),
        ("resources.limit.memory=1Gi", "limit"),
        ("resyncPeriod=soon", "resyncPeriod"),
        ("resyncPeriod=0s", "resyncPeriod"),
        ("resyncPeriod=1h1d", "resyncPeriod"),
        ("workers.pollPeriod=999999d", "pollPeriod"),
        ("leaderElection.leaseDuration=2999ms", "from 3s to 1h"),
        ("leaderElection.leaseDuration=1h1s", "from 3s to 1h"),
        ("metrics.namedResources=-1", "namedResources"),
        ("metrics.alerts.runbookUrl=runbook#top", "runbookUrl"),
        ("metrics.port=8081", "must differ"),
        ("rbac.clusterScoped=false", "needs watchNamespaces"),
        ("serviceAccount.create=false", "needs serviceAccount.name"),
        ("metrics.certSecret=x", "needs metrics.secure"),
        (
            "metrics.secure=true,metrics.serviceMonitor.enabled=true",
            "needs metrics.certSecret or metrics.serviceMonitor.tlsConfig",
        ),
        (
            "metrics.enabled=false,metrics.alerts.enabled=true",
            "need metrics.enabled",
        ),
    ] {
        let refusal = Chart::render(&[setting])
            .await
            .map(drop)
            .expect_err(setting);
        assert!(refusal.contains(named), "{setting}: {refusal}");
    }
}

#[tokio::test]
async fn values_reach_the_pod_and_its_flags_exist() {
    let settings = [
        "imagePullSecrets[0].name=pull,nodeSelector.disk=ssd,tolerations[0].key=spot",
        "extraEnv[0].name=A,extraVolumes[0].name=v,extraVolumeMounts[0].name=v",
        "podLabels.team=a,commonLabels.cost=b,watchNamespaces={a}",
        "metrics.secure=true,metrics.certSecret=cert",
    ];
    let pod = &rendered(&settings, "Deployment").await[0]["spec"]["template"];
    let image = concat!(
        "localhost/temporal-resource-operator:",
        env!("CARGO_PKG_VERSION")
    );
    for (pointer, expected) in [
        ("/metadata/labels/team", "a"),
        ("/metadata/labels/cost", "b"),
        ("/spec/imagePullSecrets/0/name", "pull"),
        ("/spec/nodeSelector/disk", "ssd"),
        ("/spec/tolerations/0/key", "spot"),
        ("/spec/volumes/0/name", "v"),
        ("/spec/volumes/1/secret/secretName", "cert"),
        ("/spec/containers/0/image", image),
        ("/spec/containers/0/env/0/name", "A"),
        ("/spec/containers/0/volumeMounts/0/name", "v"),
    ] {
        assert_eq!(pod.pointer(pointer), Some(&json!(expected)), "{pointer}");
    }
    let args = pod["spec"]["containers"][0]["args"].as_array().unwrap();
    let args = args.iter().filter_map(Value::as_str);
    // Flags are read in order, so a wrong one fails before the help is printed.
    run(Command::new(operator_binary()).args(args).arg("--help")).await;
}

#[tokio::test]
async fn it_has_valid_names_as_a_subchart_and_under_any_release_name() {
    let scope = Scope::new().await;
    for (release, alias) in [
        ("platform", "temporalOperator"),
        ("1.platform", "my_operator"),
    ] {
        let parent = tempfile::tempdir().unwrap();
        let dependency = json!({"name": Chart::RELEASE, "version": "*", "alias": alias});
        let chart = json!({"apiVersion": "v2", "name": "parent", "version": "1.0.0", "dependencies": [dependency]});
        std::fs::write(parent.path().join("Chart.yaml"), chart.to_string()).unwrap();
        // All charts of a release share their templates' names, and the parent's win.
        let templates = parent.path().join("templates");
        std::fs::create_dir(&templates).unwrap();
        let helper = r#"{{ define "operator.fullname" }}Not Ours{{ end }}"#;
        std::fs::write(templates.join("_helpers.tpl"), helper).unwrap();
        let charts = parent.path().join("charts");
        std::fs::create_dir(&charts).unwrap();
        run(Command::new("cp").arg("-r").arg(Chart::path()).arg(&charts)).await;

        let mut helm = tool("helm");
        helm.args(["template", release, "--namespace", scope.name()]);
        helm.arg(format!("--set={alias}.crds.install=false"));
        let rendered = run(helm.arg(parent.path())).await;
        let file = parent.path().join("rendered.yaml");
        std::fs::write(&file, &rendered).unwrap();
        let file = file.to_str().unwrap();
        scope
            .kubectl(&["create", "--dry-run=server", "-f", file])
            .await;

        let objects = documents(&rendered);
        let of_kind = |kind| objects.iter().filter(move |object| object["kind"] == kind);
        let services = Vec::from_iter(of_kind("Service").map(|object| &object["metadata"]["name"]));
        // Kubernetes before 1.36 refuses a Service whose name starts with a digit.
        for name in &services {
            assert!(
                name.as_str().unwrap().starts_with(char::is_alphabetic),
                "{name}"
            );
        }
        let webhook = &of_kind("ValidatingWebhookConfiguration").next().unwrap()["webhooks"][0];
        assert!(services.contains(&&webhook["clientConfig"]["service"]["name"]));
    }
}
