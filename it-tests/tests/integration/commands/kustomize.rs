//! The configuration that we ship for Kustomize, run by the one in kubectl.

use std::fs;

use adapters::manifests::{Admission, Manifests};
use it_tests::harness::{repository, tool_path};
use tokio::process::Command;

const KUSTOMIZATION: &str = "\
namePrefix: test-
namespace: team
resources: [resources.yaml]
configurations: [configuration.yaml]
configMapGenerator: [{name: my-config, literals: [a=b]}]
secretGenerator: [{name: my-secret, literals: [a=b]}]
";

#[tokio::test]
async fn every_reference_follows_a_prefix_and_a_generated_name() {
    let folder = tempfile::tempdir().unwrap();
    let file = |name: &str| folder.path().join(name);
    fs::write(file("kustomization.yaml"), KUSTOMIZATION).unwrap();
    fs::write(file("resources.yaml"), include_str!("kustomize.yaml")).unwrap();
    let shipped = repository().join("docs/kustomize/configuration.yaml");
    fs::copy(shipped, file("configuration.yaml")).unwrap();

    let own_files = [file("kustomization.yaml"), file("configuration.yaml")];
    let planned = Manifests::read(&own_files, "default", &Admission::default()).unwrap();
    assert_eq!(planned.ignored, 2, "plan passes over both");

    let mut kubectl = Command::new(tool_path("kubectl"));
    let output = kubectl
        .arg("kustomize")
        .arg(folder.path())
        .output()
        .await
        .unwrap();
    assert!(output.status.success(), "{output:?}");
    let built = String::from_utf8(output.stdout).unwrap();
    assert!(built.contains("test-my-config-"), "{built}");
    assert!(
        !built.contains(" my-"),
        "a reference kept its name: {built}"
    );
    assert_eq!(built.matches(" name: orders\n").count(), 5, "{built}");
}
