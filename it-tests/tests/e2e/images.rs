//! The images, packed from local programs and loaded with no registry.

use std::path::Path;

use it_tests::harness::{operator_binary, repository, run, script, tool_path};
use tokio::process::Command;
use tokio::sync::OnceCell;

/// The chart's default.
const OPERATOR: &str = concat!(
    "localhost/temporal-resource-operator:",
    env!("CARGO_PKG_VERSION")
);

/// Its entrypoint is `temporal`.
pub const TEMPORAL: &str = "localhost/e2e-temporal:1";

/// Python with Temporal's SDK. With no arguments it runs the example worker.
pub const PYTHON: &str = "localhost/e2e-python:1";

/// Where that image has the script that plays good and bad builds.
pub const TRIAL: &str = "/trial.py";

/// Where it has the worker that is scaled.
pub const SCALED: &str = "/scaled_worker.py";

async fn load_python() {
    let library = tool_path("../lib/python3.12").canonicalize().unwrap();
    let worker = repository().join("docs/examples/workers/app/worker.py");
    let trial = repository().join("it-tests/cluster/trial.py");
    let scaled = repository().join("it-tests/cluster/scaled_worker.py");
    // Python looks for its library where it was installed.
    let copies = [
        (&*library, library.to_str().unwrap()),
        (&*worker, "/worker.py"),
        (&*trial, TRIAL),
        (&*scaled, SCALED),
    ];
    load(PYTHON, &copies, &tool_path("python"), &["/worker.py"]).await;
}

pub async fn load_all() {
    static LOADED: OnceCell<()> = OnceCell::const_new();
    LOADED
        .get_or_init(async || {
            let roots = tool_path("../ssl/cacert.pem");
            let copies = [(&*roots, "/etc/ssl/certs/ca-certificates.crt")];
            let (operator, temporal) = (operator_binary(), tool_path("temporal"));
            tokio::join!(
                load(OPERATOR, &copies, &operator, &[]),
                load(TEMPORAL, &[], &temporal, &[]),
                load_python(),
            );
        })
        .await;
}

async fn load(name: &str, copies: &[(&Path, &str)], program: &Path, arguments: &[&str]) {
    let archive = tempfile::NamedTempFile::new().unwrap();
    let mut pack = script("image.sh");
    for (source, target) in copies {
        pack.arg("--copy").arg(source).arg(target);
    }
    run(pack
        .arg(name)
        .arg(archive.path())
        .arg(program)
        .arg("--")
        .args(arguments))
    .await;

    let loader = std::env::var("E2E_LOAD_IMAGE")
        .expect("set E2E_LOAD_IMAGE to a command such as `kind load image-archive`");
    let line = format!(r#"{loader} "$1""#);
    run(Command::new("bash")
        .args(["-c", &line, "load"])
        .arg(archive.path()))
    .await;
}
