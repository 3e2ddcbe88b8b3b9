//! An old build's pods keep the configuration that they were released with.

use it_tests::harness::eventually_ok;
use serde_json::{Value, json};

use crate::world::World;

pub const CONFIG_MAP: &str = "orders-settings";

pub fn config_map(release: &str) -> Value {
    json!({
        "apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": CONFIG_MAP},
        "data": {"RELEASE": release},
    })
}

/// Deletes the build's pods, and returns the `RELEASE` that a new one was started with.
pub async fn release_after_restart(world: &World, build: &str) -> String {
    let team = &world.team;
    let pods = async || {
        let mut pods = team.list("pods").await;
        pods.retain(|pod| pod["metadata"]["labels"]["temporal.io/build-id"] == build);
        let names = pods
            .iter()
            .filter_map(|pod| pod["metadata"]["name"].as_str());
        Vec::from_iter(names.map(String::from))
    };
    let before = pods().await;
    assert!(!before.is_empty(), "build {build} has no pod");
    for name in &before {
        let delete = [
            "delete",
            "pod",
            name.as_str(),
            "--grace-period=1",
            "--wait=false",
        ];
        team.kubectl(&delete).await;
    }
    let printed = eventually_ok("a new pod of the build runs", async || {
        let mut now = pods().await;
        now.retain(|name| !before.contains(name));
        let Some(name) = now.pop() else {
            return Err("there is no new pod".to_owned());
        };
        let script = "import os; print(os.environ['RELEASE'])";
        team.try_kubectl(&["exec", name.as_str(), "--", "/bin/python", "-c", script])
            .await
    })
    .await;
    printed.trim().to_owned()
}
