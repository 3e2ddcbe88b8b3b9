//! The `Store` port's contract, against the API server and against the one in memory.

use std::sync::Arc;

use adapters::kubernetes::watch::Watches;
use adapters::kubernetes::{Cluster, KubeStore};
use domain::lifecycle::Ownership;
use domain::namespace::Namespace;
use domain::resource::{Key, Lookup};
use it_tests::harness::{self, Scope, eventually};
use it_tests::manifests::{namespace, stream};
use it_tests::memory::{Chaos, Plan, Process, Table};
use parking_lot::Mutex;
use ports::kubernetes::{KubernetesError, Store};

/// `declare` applies the Namespace with a Connection of that name, or deletes it.
async fn check(store: &dyn Store<Namespace>, key: &Key, declare: impl AsyncFn(Option<&str>)) {
    let heard = Arc::new(Mutex::new(Vec::new()));
    let log = heard.clone();
    store.listen(Box::new(move |old, new| {
        log.lock().push((old.is_some(), new.is_some()))
    }));
    let at = async |generation| {
        eventually("the cache follows", async || {
            store
                .get(key)
                .filter(|held| held.meta.generation == generation)
        })
        .await
    };
    declare(Some("first")).await;
    let created = at(1).await;
    assert_eq!(store.find(&Lookup::Names(key.name.to_string())).len(), 1);

    let held = store
        .set_finalizers(&created, &["example.com/test".into()])
        .await
        .unwrap();
    let mut status = held.status.clone();
    status.claim.ownership = Some(Ownership::Creating);
    assert_eq!(
        store.set_status(&created, &status).await.unwrap_err(),
        KubernetesError::Conflict
    );
    assert_eq!(store.is_current(&created).await, Ok(false));
    let intending = store.set_status(&held, &status).await.unwrap();
    assert_eq!(
        store.get(key).unwrap().status,
        status,
        "our own write shows at once"
    );
    assert_eq!(
        (
            intending.meta.generation,
            store.is_current(&intending).await
        ),
        (1, Ok(true))
    );
    status.claim.ownership = None;
    assert_eq!(
        store.set_status(&intending, &status).await.unwrap().status,
        status,
        "a field can be unset"
    );

    let (plain, note) = (store.get(key).unwrap(), "temporal.io/note");
    let noted = store.set_annotation(&plain, note, Some("a")).await.unwrap();
    assert_eq!(
        (&*noted.meta.annotations[note], noted.meta.generation),
        ("a", 1)
    );
    let stale = store.set_annotation(&plain, note, None).await;
    assert_eq!(stale.unwrap_err(), KubernetesError::Conflict);
    let cleared = store.set_annotation(&noted, note, None).await.unwrap();
    assert!(cleared.meta.annotations.is_empty());

    declare(Some("second")).await;
    at(2).await;
    declare(None).await;
    let deleted = at(3).await;
    assert!(deleted.meta.deleting && deleted.meta.deleted_at.is_some());
    store.set_finalizers(&deleted, &[]).await.unwrap();
    eventually("it goes", async || {
        (heard.lock().last() == Some(&(true, false))).then_some(())
    })
    .await;
    assert_eq!((store.all().len(), heard.lock()[0]), (0, (false, true)));
    assert_eq!(
        store.set_status(&deleted, &status).await.unwrap_err(),
        KubernetesError::NotFound
    );
    assert_eq!(store.is_current(&deleted).await, Ok(false));
}

#[tokio::test]
async fn the_kubernetes_adapter() {
    let (scope, mut watches) = (Scope::new().await, Watches::default());
    let store = KubeStore::watch(
        &Cluster::new(scope.client(), &[scope.name().into()]),
        &mut watches,
    );
    watches.synced().await;
    check(
        &*store,
        &Key::new(scope.name(), "orders"),
        async |connection| match connection {
            Some(name) => {
                scope
                    .apply(&stream(&[namespace("orders").through(name)]))
                    .await
            }
            None => scope.delete("tns", "orders").await,
        },
    )
    .await;
}

#[tokio::test]
async fn the_store_in_memory() {
    let (chaos, key) = (Chaos::new(0, Plan::Calm), Key::new("team", "orders"));
    let table = Table::new(&chaos);
    check(
        &*table.store(&Process::start(&chaos)),
        &key,
        async |connection| match connection {
            Some(name) => {
                table.apply(
                    &key,
                    serde_json::from_value(namespace("orders").through(name).0["spec"].take())
                        .unwrap(),
                );
            }
            None => table.delete(&key),
        },
    )
    .await;
}

/// `uninstall` deletes the CRD, which a resource with a finalizer keeps from going.
async fn check_uninstall(stores: &[&dyn Store<Namespace>], key: &Key, uninstall: impl AsyncFn()) {
    let held = eventually("the cache follows", async || stores[0].get(key)).await;
    let finalizers = ["example.com/test".into()];
    stores[0].set_finalizers(&held, &finalizers).await.unwrap();
    for store in stores {
        assert_eq!(store.is_uninstalling().await, Ok(false));
    }
    uninstall().await;
    eventually("the resource is deleted", async || {
        stores[0].get(key).filter(|held| held.meta.deleting)
    })
    .await;
    for store in stores {
        assert_eq!(store.is_uninstalling().await, Ok(true));
    }
}

#[tokio::test]
async fn an_uninstall_is_seen_with_and_without_the_right_to_read_crds() {
    let cluster = harness::Cluster::dedicated().await;
    let (scope, mut watches) = (cluster.scope().await, Watches::default());
    let account = "{apiVersion: v1, kind: ServiceAccount, metadata: {name: powerless}}";
    scope.apply(account).await;
    scope.apply(&stream(&[namespace("orders")])).await;
    let store_of = |client, watches: &mut Watches| {
        KubeStore::<Namespace>::watch(&Cluster::new(client, &[scope.name().into()]), watches)
    };
    let admins = store_of(scope.client(), &mut watches);
    let powerless = cluster.kubeconfig_for(scope.name(), "powerless").await;
    let powerless = harness::Cluster::client_from(&powerless).await;
    let powerless = store_of(powerless, &mut Watches::default());
    watches.synced().await;
    let key = Key::new(scope.name(), "orders");
    check_uninstall(&[&*admins, &*powerless], &key, async || {
        let crd = "crd/namespaces.temporal.simonemms.com";
        harness::run(
            cluster
                .command("kubectl")
                .args(["delete", crd, "--wait=false"]),
        )
        .await;
    })
    .await;
}

#[tokio::test]
async fn an_uninstall_is_seen_in_memory() {
    let (chaos, key) = (Chaos::new(0, Plan::Calm), Key::new("team", "orders"));
    let table = Table::new(&chaos);
    let spec = namespace("orders").0["spec"].take();
    table.apply(&key, serde_json::from_value(spec).unwrap());
    let store = table.store(&Process::start(&chaos));
    check_uninstall(&[&*store], &key, async || table.uninstall()).await;
}
