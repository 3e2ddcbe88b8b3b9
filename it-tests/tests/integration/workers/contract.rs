//! One suite for each worker port, run on the real adapter and on the one in memory.

use std::collections::BTreeMap;
use std::sync::Arc;

use adapters::GrpcConnector;
use adapters::kubernetes::watch::Watches;
use adapters::kubernetes::{Cluster, KubeDeployments};
use domain::resource::Key;
use domain::workers::backup::{self, Backup};
use domain::workers::gate_record::GateRecord;
use domain::workers::live::{LiveDeployment, Poller, QueueKind, Route, TaskQueue, VersionId};
use domain::workers::naming::selector;
use domain::workers::status::{RunStatus, VersionStatus};
use it_tests::harness::{self, eventually_ok, repository, tool};
use it_tests::memory::temporal::MemoryTemporal;
use it_tests::memory::workers::{Deployments, TASK_QUEUE};
use it_tests::memory::{Chaos, Plan, Process};
use ports::kubernetes::{ClusterReader, KubernetesError};
use ports::temporal::{Connector, Fault, GateStart, Scope as At, TemporalError, WorkerDeployments};

use super::secret_gate::QUICK_DELETION;
use super::*;

const US: At = At {
    namespace: "default",
    name: "shop/orders",
    identity: "us",
};

/// A busy server can let a deletion outlast its deadline. The operator then asks again too.
async fn answered<T>(call: impl AsyncFn() -> Result<T, TemporalError>) -> Result<T, Fault> {
    eventually_ok("Temporal answers", async || match call().await {
        Err(error) if error.fault == Fault::Unavailable => Err(error.message),
        answer => Ok(answer.map_err(|error| error.fault)),
    })
    .await
}

/// `run` starts the workers of these builds, and stops all others.
async fn check_temporal(port: &dyn WorkerDeployments, mut run: impl FnMut(&[&'static str])) {
    let live = async || port.describe(US).await.unwrap().unwrap();
    let until = async |what: &str, holds: &dyn Fn(&LiveDeployment) -> bool| {
        eventually(what, async || {
            port.describe(US).await.ok().flatten().filter(holds)
        })
        .await
    };
    let route = async |at, route| {
        port.route(at, &route, &live().await.conflict_token, false)
            .await
            .map_err(|e| e.fault)
    };
    let delete_version = async |build_id, skip_drainage| {
        answered(async || port.delete_version(US, build_id, skip_drainage).await).await
    };
    let delete = async || answered(async || port.delete(US).await).await;
    let promote = |build_id: &str| Route::Promote(build_id.into());
    let gate = |workflow_id, workflow_type, build_id| GateStart {
        timeout: std::time::Duration::from_secs(3600),
        workflow_id,
        workflow_type,
        task_queue: TASK_QUEUE,
        build_id,
        input: (workflow_type != "Order").then_some(b"{}"),
        encoding: Default::default(),
        message_type: None,
        codec: None,
    };

    assert_eq!(port.describe(US).await, Ok(None));
    let nowhere = port
        .describe(At {
            namespace: "absent",
            ..US
        })
        .await;
    assert_eq!(nowhere.unwrap_err().fault, Fault::NotFound);

    run(&["v1", "v2"]);
    let first = until("both register", &|live| live.versions.len() == 2).await;
    assert_eq!(
        (first.status_of("v1"), &first.current, &*first.manager),
        (VersionStatus::Inactive, &None, "")
    );
    let queue = TaskQueue {
        name: TASK_QUEUE.into(),
        kind: QueueKind::Workflow,
    };
    for build_id in ["v1", "v2"] {
        let queues = eventually("its task queue joins", async || {
            let queues = port.describe_version(US, build_id).await.ok()?.queues;
            (!queues.is_empty()).then_some(queues)
        });
        assert_eq!(queues.await, std::slice::from_ref(&queue));
    }
    assert_eq!(
        port.describe_version(US, "v9").await.unwrap_err().fault,
        Fault::NotFound
    );
    let poller = Poller::Versioned {
        deployment: US.name.into(),
        build_id: "v2".into(),
    };
    eventually("v2 polls", async || {
        port.pollers(US, &queue)
            .await
            .unwrap()
            .contains(&poller)
            .then_some(())
    })
    .await;
    for (build_id, polls) in [("v2", true), ("unknown", false)] {
        let identities = port.identities(US, build_id, &queue).await.unwrap();
        assert_eq!(identities.iter().any(|it| it.contains('@')), polls);
    }

    assert_eq!(port.gate_run(US, "gate").await, Ok(None));
    for start in [
        gate("gate", "SmokeTest", "v1"),
        gate("order", "Order", "v2"),
    ] {
        eventually("the run starts", async || {
            port.start_gate(US, start).await.ok()
        })
        .await;
    }
    let completed = async || {
        port.gate_run(US, "gate")
            .await
            .unwrap()
            .filter(|run| run.status == RunStatus::Completed)
    };
    eventually("the gate completes", completed).await;
    assert_eq!(
        port.start_gate(US, gate("gate", "SmokeTest", "v1"))
            .await
            .unwrap_err()
            .fault,
        Fault::AlreadyExists
    );
    let has_pinned = async |builds: &[&str]| {
        let version = |build_id: &&str| VersionId {
            deployment: US.name.into(),
            build_id: (*build_id).into(),
        };
        let versions = Vec::from_iter(builds.iter().map(version));
        port.has_pinned_workflows(US.namespace, &versions).await
    };
    let pinned = async || (has_pinned(&["v1"]).await, has_pinned(&["v2"]).await);
    eventually("only v2 is pinned", async || {
        (pinned().await == (Ok(false), Ok(true))).then_some(())
    })
    .await;
    let v2 = VersionId {
        deployment: US.name.into(),
        build_id: "v2".into(),
    };
    assert_eq!(
        port.count_pinned_workflows(US.namespace, &[v2]).await,
        Ok(1)
    );
    eventually("v1 has no backlog", async || {
        let backlogs = port.backlogs(US, "v1").await.ok()?;
        matches!(&backlogs[..], [backlog] if backlog.tasks == 0 && backlog.queue.is_some())
            .then_some(())
    })
    .await;
    eventually("v1 has no load", async || {
        let loads = port.loads(US, "v1").await.ok()?;
        matches!(&loads[..], [load] if load.tasks == 0 && !load.is_rate_limited).then_some(())
    })
    .await;
    assert!(port.heartbeats(US.namespace).await.unwrap().is_some());
    assert_eq!(has_pinned(&["v1", "it's\\", "v2"]).await, Ok(true));
    assert_eq!(has_pinned(&["v1", "v9') OR ('1' = '1"]).await, Ok(false));

    let ended = GateRecord::Ended {
        run_id: "1".into(),
        status: RunStatus::Completed,
        error: String::new(),
    };
    for record in [GateRecord::Started, ended] {
        port.record_gate(US, "v1", TASK_QUEUE, &record)
            .await
            .unwrap();
        let version = port.describe_version(US, "v1").await.unwrap();
        assert_eq!(version.gate_records, [(TASK_QUEUE.into(), record)].into());
    }
    let failure = port.gate_failure(US, "gate").await.unwrap();
    assert_eq!((&*failure.message, &*failure.input), ("", &b"{}"[..]));
    for workflow_id in ["gate", "gate", "never-started"] {
        port.delete_gate(US, workflow_id).await.unwrap();
    }
    let quiet = live().await;
    assert_eq!(
        (quiet.status_of("v2"), &quiet.conflict_token),
        (VersionStatus::Inactive, &first.conflict_token)
    );

    let token = port
        .set_manager(US, "us", &first.conflict_token)
        .await
        .unwrap();
    assert_eq!(
        (live().await.conflict_token, &*live().await.last_modifier),
        (token, "us")
    );
    assert_eq!(
        port.route(US, &promote("v1"), &first.conflict_token, false)
            .await
            .unwrap_err()
            .fault,
        Fault::Stale
    );
    assert_eq!(
        port.set_manager(US, "", &first.conflict_token)
            .await
            .unwrap_err()
            .fault,
        Fault::Stale
    );
    assert_eq!(
        route(
            At {
                identity: "them",
                ..US
            },
            promote("v1")
        )
        .await,
        Err(Fault::Refused)
    );
    assert_eq!(route(US, promote("v9")).await, Err(Fault::NotFound));
    route(US, promote("v1")).await.unwrap();
    route(US, Route::Ramp("v2".into(), 25)).await.unwrap();
    let ramping = live().await;
    assert_eq!(
        ramping
            .ramp_to("v2")
            .map(|ramp| (ramp.percentage, ramp.changed_at.is_some())),
        Some((25.0, true))
    );
    assert!(ramping.version("v1").unwrap().last_current_at.is_some());
    assert_eq!(delete_version("v1", true).await, Err(Fault::Refused));

    route(US, Route::ClearRamp).await.unwrap();
    route(US, Route::Withdraw).await.unwrap();
    let drained = until("v1 drains", &|live| {
        live.status_of("v1") == VersionStatus::Drained
    })
    .await;
    let v1 = drained.version("v1").unwrap();
    assert!(v1.drained_since.is_some() && v1.first_active_at == v1.last_current_at);
    assert!(v1.deactivated_at >= v1.last_current_at);
    assert!(drained.current_changed_at >= v1.last_current_at);
    assert!(v1.deactivated_at >= drained.current_changed_at);
    let itself = port.describe_version(US, "v1").await.unwrap();
    assert!(itself.drained_since >= v1.deactivated_at);
    assert_eq!(
        (drained.status_of("v2"), drained.current, drained.ramp),
        (VersionStatus::Draining, None, None)
    );
    assert_eq!(delete_version("v1", false).await, Ok(false));
    assert_eq!(delete_version("v2", false).await, Err(Fault::Refused));
    assert_eq!(delete().await, Err(Fault::Refused));

    eventually("the deleted run goes", async || {
        port.gate_run(US, "gate")
            .await
            .unwrap()
            .is_none()
            .then_some(())
    })
    .await;
    port.start_gate(US, gate("gate", "SmokeTest", "v1"))
        .await
        .unwrap();
    eventually("its ID serves again", completed).await;

    run(&[]);
    for build_id in ["v1", "v2", "v9"] {
        eventually("it is deleted", async || {
            delete_version(build_id, true).await.unwrap().then_some(())
        })
        .await;
    }
    assert_eq!((delete().await, delete().await), (Ok(()), Ok(())));
    assert_eq!(port.describe(US).await, Ok(None));
}

async fn check_kubernetes(
    port: &dyn ports::deployments::Deployments,
    cluster: &dyn ClusterReader,
    namespace: &str,
) {
    let (worker, key) = (Key::new(namespace, NAME), Key::new(namespace, "orders-v1"));
    let labels = selector(NAME, "v1");
    let new = json!({
        "apiVersion": "apps/v1",
        "kind": "Deployment",
        "metadata": {"namespace": namespace, "name": "orders-v1", "labels": labels},
        "spec": {
            "replicas": 0,
            "selector": {"matchLabels": labels},
            "template": {"metadata": {"labels": labels}, "spec": template("v1")["spec"]},
        },
    });
    assert_eq!(
        (port.get(&key).await, cluster.pods(namespace, &labels).await),
        (Ok(None), Ok(vec![]))
    );
    assert_eq!(cluster.config_value(&key, "input").await, Ok(None));
    assert!(!cluster.namespace_uid(namespace).await.unwrap().is_empty());
    assert_eq!(cluster.is_namespace_deleting(namespace).await, Ok(false));

    let tried = port.dry_run(&new).await.unwrap();
    assert_eq!(tried.whole["metadata"]["labels"], new["metadata"]["labels"]);
    assert_eq!(
        port.create(&new).await,
        Ok(true),
        "a dry run stores nothing"
    );
    assert_eq!(port.dry_run(&new).await, Err(KubernetesError::Conflict));
    let created = port.versions(&worker).remove(0);
    assert_eq!(port.create(&new).await, Ok(false));
    assert_eq!(
        (port.versions(&key), port.autoscalers(&key)),
        (vec![], vec![])
    );

    // The Deployment controller writes too.
    let (read, patch) = eventually("a patch wins", async || {
        let read = port.get(&key).await.unwrap().unwrap();
        let patch = read.patch(|deployment| deployment.spec.replicas = Some(2));
        port.patch(&key, &patch).await.ok().map(|()| (read, patch))
    })
    .await;
    let patched = port.versions(&worker).remove(0);
    assert!(patched.replicas == 2 && patched.generation > created.generation);
    let for_another = json!({"metadata": {"uid": "an-earlier-one"}, "spec": {"replicas": 9}});
    let earlier_state = read.known.metadata.resource_version.as_deref();
    for refused in [
        port.patch(&key, &patch).await,
        port.patch(&key, &for_another).await,
        port.scale(&key, &created.uid, earlier_state, 9).await,
        port.scale(&key, "an-earlier-one", None, 9).await,
    ] {
        assert_eq!(refused, Err(KubernetesError::Conflict));
    }
    for replicas in [3, 0] {
        port.scale(&key, &created.uid, None, replicas)
            .await
            .unwrap();
        assert_eq!(port.versions(&worker)[0].replicas, replicas);
    }

    let backups = async |worker: &Key| Backup::all_of(worker, port.backups(worker).await.unwrap());
    for _ in 0..2 {
        port.create_backup(&backup::of(&read).unwrap())
            .await
            .unwrap();
    }
    let [saved] = &backups(&worker).await[..] else {
        panic!("there is not exactly one backup");
    };
    assert_eq!(port.backups(&key).await, Ok(vec![]));
    for (uid, left) in [("an-earlier-one", 1), (&saved.uid, 0), (&saved.uid, 0)] {
        port.delete_backup(&key.sibling(&saved.name), uid)
            .await
            .unwrap();
        assert_eq!(backups(&worker).await.len(), left);
    }

    port.delete(&key, "an-earlier-one").await.unwrap();
    assert!(port.get(&key).await.unwrap().is_some());
    port.delete(&key, &created.uid).await.unwrap();
    assert!(
        port.versions(&worker)
            .iter()
            .all(|workload| workload.deleting)
    );
    assert_eq!(
        (port.delete(&key, &created.uid).await, port.get(&key).await),
        (Ok(()), Ok(None))
    );
}

#[tokio::test]
async fn the_real_adapters_keep_it() {
    let (scope, temporal) = tokio::join!(Scope::new(), Temporal::with_config(&QUICK_DELETION));
    let mut watches = Watches::default();
    let cluster = Cluster::new(scope.client(), &[scope.name().into()]);
    let deployments = KubeDeployments::new(&cluster);
    deployments.watch(&mut watches);
    watches.synced().await;
    check_kubernetes(&*deployments, &cluster, scope.name()).await;

    let service = GrpcConnector::default().open(&temporal.settings()).unwrap();
    let start = |build_id: &&str| {
        let variables = BTreeMap::from([
            ("TEMPORAL_ADDRESS", temporal.address()),
            ("TEMPORAL_DEPLOYMENT_NAME", US.name),
            ("TEMPORAL_WORKER_BUILD_ID", build_id),
        ]);
        let program = repository().join("docs/examples/workers/app/worker.py");
        harness::Process::spawn(build_id, tool("python").arg(program).envs(variables))
    };
    let mut running = Vec::new();
    check_temporal(service.workers().unwrap(), |builds| {
        running.clear();
        running.extend(builds.iter().map(start));
    })
    .await;
}

#[tokio::test(start_paused = true)]
async fn the_ones_in_memory_keep_it() {
    let process = Process::start(&Chaos::new(0, Plan::Calm));
    let view = Arc::<Deployments>::default().view(&process);
    check_kubernetes(&*view, &*view, "shop").await;

    let temporal = MemoryTemporal {
        state: Arc::default(),
        process,
    };
    let namespace = temporal.state.lock().hold(Default::default());
    temporal
        .state
        .lock()
        .namespaces
        .insert(US.namespace.into(), namespace);
    check_temporal(&temporal, |builds| {
        temporal.state.lock().workers.polling = builds
            .iter()
            .map(|build_id| (*build_id).to_owned())
            .collect();
    })
    .await;
}
