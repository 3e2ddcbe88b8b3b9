//! Temporal's dev server in Docker.

use std::collections::HashMap;
use std::env;
use std::fs::File;
use std::io::{self, Write};

use testcontainers::bollard::models::PortBinding;
use testcontainers::core::IntoContainerPort;
use testcontainers::runners::AsyncRunner;
use testcontainers::{ContainerAsync, GenericImage, ImageExt};
use tokio::process::Command;
use tokio::sync::OnceCell;

use super::process::Cleanup;
use super::{run, script, tool, tool_path, try_run, unique};

pub(super) struct Container {
    pub handle: ContainerAsync<GenericImage>,
    _cleanup: Cleanup,
}

impl Container {
    /// Runs `temporal` with these arguments. Each port is published on loopback under its own
    /// number, so that it survives a restart.
    pub async fn start(image: &str, args: &[String], ports: [u16; 2]) -> Self {
        let (repository, tag) = image.rsplit_once(':').expect("the image needs a tag");
        let name = unique("temporal-test");
        let cleanup = Cleanup::new(r#"docker rm --force "$1""#, &[name.as_ref()]);
        let handle = GenericImage::new(repository, tag)
            .with_exposed_port(ports[0].tcp())
            .with_exposed_port(ports[1].tcp())
            .with_cmd(args)
            .with_container_name(name)
            .with_host_config_modifier(move |config| {
                config.publish_all_ports = Some(false);
                config.port_bindings = Some(HashMap::from(ports.map(on_loopback)));
            })
            .start()
            .await
            .unwrap_or_else(|error| panic!("cannot start a container of {image}: {error}"));
        Self {
            handle,
            _cleanup: cleanup,
        }
    }

    pub async fn logs(&self) -> String {
        let errors = self.handle.stderr_to_vec().await.unwrap_or_default();
        String::from_utf8_lossy(&errors).into_owned()
    }
}

fn on_loopback(port: u16) -> (String, Option<Vec<PortBinding>>) {
    let binding = PortBinding {
        host_ip: Some("127.0.0.1".to_owned()),
        host_port: Some(port.to_string()),
    };
    (format!("{port}/tcp"), Some(vec![binding]))
}

/// The image to run, or `None` where Temporal is to be a child process.
pub(super) async fn image() -> Option<&'static str> {
    static IMAGE: OnceCell<Option<String>> = OnceCell::const_new();
    let announced = async || {
        let image = choose_image().await;
        let how = match &image {
            Ok(image) => format!("in testcontainers, from the image {image}"),
            Err(why) => format!("as a child process, because {why}"),
        };
        // The test runner would swallow what `eprintln!` writes.
        let _closed = writeln!(io::stderr(), "Temporal runs {how}.");
        image.ok()
    };
    IMAGE.get_or_init(announced).await.as_deref()
}

/// The error says why Temporal is to be a child process.
async fn choose_image() -> Result<String, &'static str> {
    let is_set = |name| env::var(name).ok().filter(|value| !value.is_empty());
    if is_set("TEST_TEMPORAL_PROCESS").is_some() {
        return Err("TEST_TEMPORAL_PROCESS is set");
    }
    if let Some(image) = is_set("TEST_TEMPORAL_IMAGE") {
        return Ok(image);
    }
    let info = docker(&["info"]).await;
    info.map_err(|_| "Docker does not answer")?;
    Ok(pinned_image().await)
}

/// Packs the pinned binary, unless an earlier run has.
async fn pinned_image() -> String {
    let version = run(tool("temporal").arg("--version")).await;
    let version = version.split_whitespace().nth(2).expect("a version");
    let image = format!("localhost/temporal-dev-server:{version}");
    let lock = File::open(tool_path("temporal")).expect("the temporal binary");
    lock.lock().expect("a file lock");
    if docker(&["image", "inspect", &image]).await.is_err() {
        let archive = tempfile::NamedTempFile::new().expect("a temporary file");
        let mut pack = script("image.sh");
        run(pack
            .arg(&image)
            .arg(archive.path())
            .arg(tool_path("temporal")))
        .await;
        run(Command::new("docker")
            .args(["load", "--input"])
            .arg(archive.path()))
        .await;
    }
    image
}

async fn docker(args: &[&str]) -> Result<String, String> {
    try_run(Command::new("docker").args(args)).await
}
