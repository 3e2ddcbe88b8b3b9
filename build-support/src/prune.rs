//! Cuts a descriptor set down to what a selection reaches, which keeps builds and the binary small.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result, ensure};
use prost_types::field_descriptor_proto::Type;
use prost_types::{DescriptorProto, FileDescriptorSet};

use crate::Selection;

pub(crate) fn prune(
    mut set: FileDescriptorSet,
    selection: &Selection,
) -> Result<FileDescriptorSet> {
    for field in selection.opaque {
        make_opaque(&mut set, field).with_context(|| format!("the protos have no {field}"))?;
    }
    let mut roots = keep_calls(&mut set, selection)?;
    roots.extend(selection.messages.iter().map(|name| format!(".{name}")));
    let reached = reachable(&set, roots)?;

    for file in &mut set.file {
        let package = file.package().to_owned();
        let keep = |name: &str| reached.contains(&format!(".{package}.{name}"));
        file.message_type.retain(|message| keep(message.name()));
        file.enum_type.retain(|item| keep(item.name()));
        // Comments are found by position, which pruning has changed.
        file.source_code_info = None;
    }
    set.file.retain(|file| {
        let empty = file.message_type.is_empty() && file.enum_type.is_empty();
        !(empty && file.service.is_empty())
    });
    Ok(set)
}

fn make_opaque(set: &mut FileDescriptorSet, path: &str) -> Option<()> {
    let (message, field) = path.rsplit_once('.')?;
    let (package, message) = message.rsplit_once('.')?;
    let field = (set.file.iter_mut().filter(|file| file.package() == package))
        .flat_map(|file| &mut file.message_type)
        .find(|candidate| candidate.name() == message)?
        .field
        .iter_mut()
        .find(|candidate| candidate.name() == field)?;
    field.set_type(Type::Bytes);
    field.type_name = None;
    Some(())
}

/// Drops every other method, and returns the requests and replies of those that stay.
fn keep_calls(set: &mut FileDescriptorSet, selection: &Selection) -> Result<Vec<String>> {
    let mut missing: BTreeSet<String> = (selection.calls.iter())
        .flat_map(|(service, methods)| methods.iter().map(move |m| format!("{service}.{m}")))
        .collect();
    let mut types = Vec::new();
    for file in &mut set.file {
        let package = file.package().to_owned();
        for service in &mut file.service {
            let prefix = format!("{package}.{}", service.name());
            (service.method).retain(|m| missing.remove(&format!("{prefix}.{}", m.name())));
            for method in &service.method {
                types.extend([method.input_type(), method.output_type()].map(str::to_owned));
            }
        }
        file.service.retain(|service| !service.method.is_empty());
    }
    ensure!(missing.is_empty(), "the protos have no {missing:?}");
    Ok(types)
}

/// The top-level types that `pending` refers to, directly or not. Nested types stay with theirs.
fn reachable(set: &FileDescriptorSet, mut pending: Vec<String>) -> Result<BTreeSet<String>> {
    let mut references = BTreeMap::new();
    for file in &set.file {
        let qualified = |name: &str| format!(".{}.{name}", file.package());
        references.extend((file.enum_type.iter()).map(|e| (qualified(e.name()), Vec::new())));
        references.extend((file.message_type.iter()).map(|m| (qualified(m.name()), uses(m))));
    }
    let mut reached = BTreeSet::new();
    while let Some(name) = pending.pop() {
        let mut outer = std::iter::successors(Some(name.as_str()), |name| {
            name.rsplit_once('.').map(|(outer, _)| outer)
        });
        let (top, used) = (outer.find_map(|name| references.get_key_value(name)))
            .with_context(|| format!("the protos have no {name}"))?;
        if reached.insert(top.clone()) {
            pending.extend(used.iter().cloned());
        }
    }
    Ok(reached)
}

fn uses(message: &DescriptorProto) -> Vec<String> {
    let own = message.field.iter().filter_map(|f| f.type_name.clone());
    own.chain(message.nested_type.iter().flat_map(uses))
        .collect()
}
