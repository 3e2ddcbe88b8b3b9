//! The admission webhook, called by a real API server.

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use it_tests::harness::{Chart, Pki, example, free_port};

use super::templates::{budget, install_scaled_objects, wrt};
use super::*;

const CONFIGURATIONS: &str = "validatingwebhookconfigurations";

/// The chart's webhook, for one namespace, whose name the configuration and the Secret get.
struct Guarded {
    scope: Scope,
    ports: [u16; 2],
}

impl Guarded {
    async fn new() -> Self {
        let guarded = Self {
            scope: Scope::new().await,
            ports: [free_port(), free_port()],
        };
        let name = guarded.scope.name();
        let release = Chart::render(&[&format!("watchNamespaces={{{name}}}")])
            .await
            .unwrap();
        let mut configuration = release
            .into_iter()
            .find(|object| object["kind"] == "ValidatingWebhookConfiguration")
            .unwrap();
        configuration["metadata"]["name"] = name.into();
        // No Service routes on a cluster without a node.
        configuration["webhooks"][0]["clientConfig"] = json!({"url": guarded.url(0)});
        guarded.scope.apply(&configuration.to_string()).await;
        guarded
    }

    fn url(&self, replica: usize) -> String {
        format!("https://127.0.0.1:{}/validate", self.ports[replica])
    }

    async fn replica(&self, replica: usize, certificate: &str) -> Operator {
        let address = format!("--webhook-bind-address=127.0.0.1:{}", self.ports[replica]);
        let allowed = "--allowed-kinds=HorizontalPodAutoscaler,PodDisruptionBudget,ScaledObject";
        Operator::start(&[&self.scope], &[&address, certificate, allowed]).await
    }

    async fn client_config(&self) -> Value {
        self.scope
            .get(CONFIGURATIONS, self.scope.name())
            .await
            .unwrap()["webhooks"][0]["clientConfig"]
            .clone()
    }

    async fn set_client_config(&self, field: &str, value: Value) {
        let patch = json!([{"op": "add", "path": format!("/webhooks/0/clientConfig/{field}"), "value": value}]);
        self.scope
            .kubectl(&[
                "patch",
                CONFIGURATIONS,
                self.scope.name(),
                "--type=json",
                "-p",
                &patch.to_string(),
            ])
            .await;
    }

    /// Only the webhook can refuse with these words, so it is trusted and answers.
    async fn answers(&self) {
        let job = wrt("job", "batch/v1", "Job", json!({})).to_string();
        eventually_ok("the webhook refuses a Job", async || {
            match self.scope.try_apply(&job).await {
                Err(refusal) if refusal.contains("deny list") => Ok(()),
                other => Err(format!("{other:?}")),
            }
        })
        .await;
    }

    /// Gives kubectl's standard error.
    async fn apply_as(&self, user: &str, manifest: &str) -> Result<String, String> {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, manifest).unwrap();
        let mut kubectl = self.scope.cluster().command("kubectl");
        kubectl.args([
            "apply",
            "--validate=false",
            "-n",
            self.scope.name(),
            "--as",
            user,
            "--as-group=team",
            "-f",
        ]);
        let output = kubectl.arg(file.path()).output().await.unwrap();
        let said = String::from_utf8_lossy(&output.stderr).into_owned();
        if output.status.success() {
            Ok(said)
        } else {
            Err(said)
        }
    }

    async fn grant(&self, subject: Value, resources: &[&str]) {
        let name = it_tests::harness::unique("grant");
        let rules = json!([{"apiGroups": ["*"], "resources": resources, "verbs": ["*"]}]);
        let role = json!({"apiGroup": "rbac.authorization.k8s.io", "kind": "Role", "name": name});
        for mut object in [
            json!({"kind": "Role", "rules": rules}),
            json!({"kind": "RoleBinding", "roleRef": role, "subjects": [subject]}),
        ] {
            object["apiVersion"] = "rbac.authorization.k8s.io/v1".into();
            object["metadata"] = json!({"name": name});
            self.scope.apply(&object.to_string()).await;
        }
    }
}

#[tokio::test]
async fn a_template_is_admitted_only_within_the_rules_and_its_authors_rights() {
    let (guarded, pki, folder) = (
        Guarded::new().await,
        Pki::new(),
        tempfile::tempdir().unwrap(),
    );
    let scope = &guarded.scope;
    let identity = pki.server(&["127.0.0.1"]);
    std::fs::write(folder.path().join("tls.crt"), identity.cert).unwrap();
    std::fs::write(folder.path().join("tls.key"), identity.key).unwrap();
    guarded
        .set_client_config("caBundle", BASE64.encode(pki.ca()).into())
        .await;
    install_scaled_objects(scope.cluster()).await;
    guarded
        .grant(
            json!({"kind": "Group", "name": "team"}),
            &["workerresourcetemplates", "scaledobjects"],
        )
        .await;
    guarded
        .grant(
            json!({"kind": "User", "name": "ann"}),
            &["poddisruptionbudgets"],
        )
        .await;
    let mut operator = guarded
        .replica(
            0,
            &format!("--webhook-cert-dir={}", folder.path().display()),
        )
        .await;
    guarded.answers().await;

    guarded
        .apply_as("ann", &budget("pdb", json!(1)).to_string())
        .await
        .unwrap();
    let refusal = guarded
        .apply_as("bob", &budget("pdb", json!(2)).to_string())
        .await
        .unwrap_err();
    let lacks = format!(
        "User \"bob\" may not create, patch, delete poddisruptionbudgets.policy in namespace \"{}\"",
        scope.name()
    );
    assert!(
        refusal.contains(&lacks) && !refusal.contains("The operator"),
        "{refusal}"
    );

    let keda = example("workers/keda.yaml", "temporal:7233");
    assert_eq!(guarded.apply_as("bob", &keda).await.unwrap(), "");
    let to_zero = keda.replace("minReplicaCount: 1", "minReplicaCount: 0");
    assert_eq!(guarded.apply_as("bob", &to_zero).await.unwrap(), "");
    let warning = guarded
        .apply_as(
            "bob",
            &to_zero.replace("initialCooldownPeriod: 300", "initialCooldownPeriod: 0"),
        )
        .await
        .unwrap();
    assert!(
        warning.contains("Warning: This ScaledObject can scale to zero"),
        "{warning}"
    );

    let hpa = |spec| wrt("hpa", "autoscaling/v2", "HorizontalPodAutoscaler", spec);
    let mut named = hpa(json!({}));
    named["spec"]["template"]["metadata"] = json!({"name": "mine"});
    for (template, words) in [
        (named, "metadata.name must be left out"),
        (
            hpa(json!({"minReplicas": 0})),
            "minReplicas must be 1 or more",
        ),
        (
            hpa(json!({"scaleTargetRef": {"name": "mine"}})),
            "scaleTargetRef must be {}",
        ),
        (wrt("map", "v1", "ConfigMap", json!({})), "allow-list"),
        (
            wrt("old", "policy/v0", "PodDisruptionBudget", json!({})),
            "serves no PodDisruptionBudget in policy/v0",
        ),
    ] {
        let refusal = scope.try_apply(&template.to_string()).await.unwrap_err();
        assert!(
            refusal.contains("denied the request") && refusal.contains(words),
            "{refusal}"
        );
    }

    let delete_as = async |user: &str, name: &str| {
        let user = format!("--as={user}");
        scope
            .try_kubectl(&[
                &user,
                "--as-group=team",
                "delete",
                "wrt",
                name,
                "--wait=false",
            ])
            .await
    };
    let refusal = delete_as("bob", "pdb").await.unwrap_err();
    assert!(
        refusal.contains("\"bob\" may not delete poddisruptionbudgets.policy"),
        "{refusal}"
    );
    // A template that is past the limits can have been stored only while no webhook saw it.
    let rules = async |operations: Value| {
        let edit =
            json!({"op": "add", "path": "/webhooks/0/rules/0/operations", "value": operations});
        let (name, patch) = (scope.name(), json!([edit]).to_string());
        let words = ["patch", CONFIGURATIONS, name, "--type=json", "-p", &patch];
        scope.kubectl(&words).await;
    };
    rules(json!(["UPDATE", "DELETE"])).await;
    let large = budget("large", json!(vec![json!({}); 4_000])).to_string();
    eventually_ok("it is stored", async || scope.try_apply(&large).await).await;
    let refusal = delete_as("bob", "large").await.unwrap_err();
    assert!(refusal.contains("\"bob\" may not delete"), "{refusal}");
    delete_as("ann", "large").await.unwrap();
    rules(json!(["CREATE", "UPDATE", "DELETE"])).await;

    for name in ["spare", "collected"] {
        scope.apply(&budget(name, json!(1)).to_string()).await;
    }
    delete_as("ann", "spare").await.unwrap();

    // With the webhook down, a new spec and a user's deletion are refused, and nothing else is.
    operator.kill();
    assert!(
        guarded
            .apply_as("ann", &budget("pdb", json!(2)).to_string())
            .await
            .unwrap_err()
            .contains("failed calling webhook")
    );
    scope
        .kubectl(&["--as=bob", "--as-group=team", "label", "wrt", "pdb", "a=b"])
        .await;
    let refusal = delete_as("ann", "pdb").await.unwrap_err();
    assert!(refusal.contains("failed calling webhook"), "{refusal}");
    for (controller, name) in [
        ("generic-garbage-collector", "collected"),
        ("namespace-controller", "pdb"),
    ] {
        let user = format!("system:serviceaccount:kube-system:{controller}");
        delete_as(&user, name).await.unwrap();
    }
}

#[tokio::test]
async fn the_chart_leaves_the_webhook_out_or_its_certificate_to_cert_manager() {
    let render =
        async |settings: &[&str]| json!(Chart::render(settings).await.unwrap()).to_string();
    let off: [&[&str]; 3] = [
        &["webhook.enabled=false"],
        &["workers.enabled=false"],
        &["rbac.clusterScoped=false", "watchNamespaces={a}"],
    ];
    for settings in off {
        assert!(!render(settings).await.contains("-webhook"), "{settings:?}");
    }
    let release = render(&["webhook.certManager.enabled=true"]).await;
    assert_eq!(
        release
            .matches(&format!(
                "\"secretName\":\"{}-webhook-tls\"",
                Chart::RELEASE
            ))
            .count(),
        2,
        "issued and mounted"
    );
    assert!(
        release.contains("--webhook-cert-dir")
            && !release.contains("validatingwebhookconfigurations")
    );
}

#[tokio::test]
async fn replicas_share_one_certificate_and_renew_it_without_a_gap() {
    let guarded = Guarded::new().await;
    let name = guarded.scope.name();
    let flag = format!("--webhook-configuration={name}");
    let _replicas = tokio::join!(guarded.replica(0, &flag), guarded.replica(1, &flag));
    let both_answer = async || {
        for replica in [0, 1] {
            guarded
                .set_client_config("url", guarded.url(replica).into())
                .await;
            guarded.answers().await;
        }
    };
    both_answer().await;

    let home = guarded.scope.cluster().namespace("default").await;
    let decode = |text: &Value| {
        String::from_utf8(BASE64.decode(text.as_str().unwrap_or_default()).unwrap()).unwrap()
    };
    let stored = async || -> Vec<Value> {
        serde_json::from_str(&decode(
            &home.get("secrets", name).await.unwrap()["data"]["certificates.json"],
        ))
        .unwrap()
    };
    let age_oldest = async |days: i64| {
        let mut all = stored().await;
        all[0]["issued"] =
            json!(jiff::Timestamp::now() - jiff::SignedDuration::from_hours(24 * days));
        home.patch(
            "secrets",
            name,
            json!({"stringData": {"certificates.json": json!(all).to_string()}}),
        )
        .await;
    };
    let trusts = async |count: usize| {
        eventually("the bundle follows the Secret", async || {
            let (bundle, all) = (
                decode(&guarded.client_config().await["caBundle"]),
                stored().await,
            );
            let expected: String = all
                .iter()
                .filter_map(|one| one["certificate"].as_str())
                .collect();
            (all.len() == count && bundle == expected).then_some(bundle)
        })
        .await
    };
    let first = trusts(1).await;

    // Due for renewal, and a deployment tool has emptied the bundle.
    age_oldest(300).await;
    guarded.set_client_config("caBundle", "".into()).await;
    assert!(trusts(2).await.starts_with(&first));
    both_answer().await;

    age_oldest(400).await;
    assert_ne!(trusts(1).await, first);
    both_answer().await;
}
