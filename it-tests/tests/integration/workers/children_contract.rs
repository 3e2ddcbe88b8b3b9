//! What the use cases rely on in the `Children` port.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use adapters::kubernetes::{Cluster, KubeChildren};
use domain::resource::Key;
use domain::workers::child::{ApiKind, CHILD_LABEL, ChildOwner};
use domain::workers::template::WorkerResourceTemplate;
use it_tests::harness::{Scope, eventually};
use it_tests::memory::{Chaos, Objects, Plan, Process};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::OwnerReference;
use ports::children::Children;
use serde_json::json;

use super::{deepen, worker};

async fn owner_in(scope: &Scope) -> OwnerReference {
    let uid = scope.get("ns", scope.name()).await.unwrap()["metadata"]["uid"].clone();
    let owner = json!({"apiVersion": "v1", "kind": "Namespace", "name": scope.name(), "uid": uid});
    serde_json::from_value(owner).unwrap()
}

#[tokio::test]
async fn the_adapter_on_an_api_server() {
    let scope = Scope::new().await;
    let children = KubeChildren::new(&Cluster::new(scope.client(), &[scope.name().into()]));
    check(&*children, scope.name(), owner_in(&scope).await).await;
}

#[tokio::test]
async fn a_child_that_cannot_be_decoded_costs_only_itself() {
    let scope = Scope::new().await;
    for name in ["fine", "unreadable"] {
        let manifest = worker("WorkerDeployment", name, json!({}));
        scope.apply(&manifest).await;
        let labelled = json!({"metadata": {"labels": {CHILD_LABEL: "Test"}}});
        scope.patch("wd", name, labelled).await;
    }
    deepen(&scope, "unreadable").await;
    let children = KubeChildren::new(&Cluster::new(scope.client(), &[scope.name().into()]));
    let kind = children.discover("temporal.io/v1alpha1", "WorkerDeployment");
    let kind = kind.await.unwrap().unwrap();
    let child_owner = ChildOwner::of::<WorkerResourceTemplate>(&Key::new(scope.name(), "any"));
    assert_eq!(children.kept_for(&kind, &child_owner).await, Ok(Vec::new()));
    let read = async |name| children.get(&kind, &Key::new(scope.name(), name)).await;
    assert!(read("fine").await.is_ok_and(|found| found.is_some()));
    assert!(
        read("unreadable").await.is_err(),
        "it is not taken for absent"
    );
}

#[tokio::test]
async fn a_watch_that_has_died_is_replaced_rather_than_believed() {
    let scope = Scope::new().await;
    let children = KubeChildren::new(&Cluster::new(scope.client(), &[scope.name().into()]));
    let kind = &ApiKind::namespaced("v1", "ConfigMap", "configmaps");
    let child_owner = ChildOwner::of::<WorkerResourceTemplate>(&Key::new(scope.name(), "any"));
    let owner = owner_in(&scope).await;
    let create = async |name: &str| {
        let meta = child_owner.mark(Default::default(), name, owner.clone());
        let object = json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": meta});
        let key = Key::new(scope.name(), name);
        children.apply(kind, &key, None, &object).await.unwrap()
    };
    let died = Arc::new(AtomicBool::new(false));
    let dying = died.clone();
    children.listen(Box::new(move |_| {
        assert!(dying.swap(true, Ordering::SeqCst), "the watch dies here");
    }));
    assert_eq!(children.kept_for(kind, &child_owner).await, Ok(Vec::new()));

    let before = create("earlier").await;
    eventually("the watch dies", async || {
        died.load(Ordering::SeqCst).then_some(())
    })
    .await;
    let both = [before, create("later").await];
    eventually("the cache shows both", async || {
        (children.kept_for(kind, &child_owner).await.unwrap() == both).then_some(())
    })
    .await;
}

#[tokio::test]
async fn the_objects_in_memory() {
    let process = Process::start(&Chaos::new(0, Plan::Calm));
    check(
        &*Arc::new(Objects::default()).view(&process),
        "team",
        OwnerReference::default(),
    )
    .await;
}

/// `owner` is an object in `namespace` that outlasts the check.
async fn check(children: &dyn Children, namespace: &str, owner: OwnerReference) {
    for (api_version, kind) in [
        ("policy/v1", "Absent"),
        ("absent.example.com/v1", "Absent"),
        ("v9", "Service"),
    ] {
        assert_eq!(children.discover(api_version, kind).await, Ok(None));
    }
    let kind = &children
        .discover("policy/v1", "PodDisruptionBudget")
        .await
        .unwrap()
        .unwrap();
    assert_eq!(
        (kind.to_string().as_str(), kind.namespaced),
        ("poddisruptionbudgets.policy", true)
    );

    let key = &Key::new(namespace, "budget");
    let child_owner = ChildOwner::of::<WorkerResourceTemplate>(key);
    let meta = child_owner.mark(Default::default(), &key.name, owner.clone());
    let budget = |size: u8| json!({"apiVersion": kind.api_version, "kind": kind.kind, "metadata": meta, "spec": {"maxUnavailable": size}});
    let heard = Arc::new(AtomicBool::new(false));
    let (hearing, expected) = (heard.clone(), child_owner.clone());
    children.listen(Box::new(move |child_owner| {
        hearing.store(*child_owner == expected, Ordering::SeqCst)
    }));
    assert_eq!(children.kept_for(kind, &child_owner).await, Ok(Vec::new()));

    assert!(
        children
            .apply(kind, key, Some("gone"), &budget(1))
            .await
            .is_err(),
        "an update never creates"
    );
    let made = children.apply(kind, key, None, &budget(1)).await.unwrap();
    assert!(
        children.apply(kind, key, None, &budget(2)).await.is_err(),
        "a creation never updates"
    );
    assert!(
        children
            .apply(kind, key, Some("other"), &budget(2))
            .await
            .is_err()
    );
    assert!(children.amend(kind, key, "other", budget(2)).await.is_err());
    assert!(children.inherit(kind, key, "other", &owner).await.is_err());
    children.delete(kind, key, "other").await.unwrap();
    assert_eq!(
        children.get(kind, key).await,
        Ok(Some(made.clone())),
        "none of those did anything"
    );

    let disown = made.without_owner(&owner.uid).unwrap();
    let orphan = children.amend(kind, key, &made.uid, disown).await.unwrap();
    assert_eq!(orphan.without_owner(&owner.uid), None);
    children
        .inherit(kind, key, &made.uid, &owner)
        .await
        .unwrap();
    let owned = children.get(kind, key).await.unwrap().unwrap();
    assert_eq!(
        owned.content()["metadata"]["ownerReferences"],
        json!([owner])
    );

    let changed = children
        .apply(kind, key, Some(&made.uid), &budget(2))
        .await
        .unwrap();
    assert_eq!(changed.content()["spec"]["maxUnavailable"], 2);
    let shows = async |expected: &[_]| {
        (children.kept_for(kind, &child_owner).await.unwrap() == expected).then_some(())
    };
    eventually("the cache shows what the reply did", async || {
        shows(std::slice::from_ref(&changed)).await
    })
    .await;
    eventually("the listener hears", async || {
        heard.load(Ordering::SeqCst).then_some(())
    })
    .await;
    for _twice in 0..2 {
        children.delete(kind, key, &made.uid).await.unwrap();
    }
    assert_eq!(children.get(kind, key).await, Ok(None));
    eventually("the cache drops it", async || shows(&[]).await).await;
}
