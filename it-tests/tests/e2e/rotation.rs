use it_tests::harness::{Identity, Pki, condition};
use it_tests::manifests::secret;
use serde_json::{Value, json};

use crate::images;
use crate::world::World;

/// The resync is five minutes away, so each change of verdict comes from the Secret's watch.
pub async fn rotate(world: &World) {
    let (team, pki) = (&world.team, Pki::new());
    let address = world.address("guarded");
    let server = pki.server(&[address.trim_end_matches(":7233")]);
    let identity = server.cert + &server.key;
    let args = [
        "-c",
        include_str!("mutual_tls.py"),
        "temporal",
        &identity,
        &pki.ca(),
    ];
    world.serve("guarded", images::PYTHON, &args).await;

    let store = async |client: Identity| {
        let data = json!({"tls.crt": client.cert, "tls.key": client.key, "ca.crt": pki.ca()});
        team.apply(&secret("client", data).0.to_string()).await;
    };
    store(pki.client()).await;
    team.apply(&format!(
        "{{apiVersion: temporal.simonemms.com/v1beta1, kind: Connection, metadata: {{name: guarded}},
          spec: {{address: '{address}', credentialsSecretRef: {{name: client}}}}}}"
    ))
    .await;
    team.wait_ready("connections", "guarded").await;

    store(Pki::new().client()).await;
    let is_refused = |connection: &Value| condition(connection, "Ready")["status"] == "False";
    team.wait_for("connections", "guarded", is_refused).await;

    store(pki.client()).await;
    team.wait_ready("connections", "guarded").await;
}
