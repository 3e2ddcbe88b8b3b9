//! What a server's release can do.

use crate::problem::Problem;
use crate::reason::Reason;

/// A server's own account of itself. What it does not tell is `None`, and proves nothing.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Server {
    pub version: Option<String>,
    pub has_schedules: Option<bool>,
    pub has_nexus: Option<bool>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Feature {
    SearchAttributes,
    Schedules,
    Nexus,
    WorkerVersioning,
}

impl Feature {
    /// Returns the feature's name, and the major and minor number of the oldest release that has it.
    const fn requirement(self) -> (&'static str, (u32, u32)) {
        match self {
            Self::SearchAttributes => ("A namespace's search attributes", (1, 20)),
            Self::Schedules => ("Schedules", (1, 20)),
            Self::Nexus => ("Nexus endpoints", (1, 25)),
            Self::WorkerVersioning => ("Versioned workers", (1, 29)),
        }
    }
}

impl Server {
    /// Fails if the server says that it lacks the feature.
    pub fn check(&self, feature: Feature) -> Result<(), Problem> {
        let (name, oldest @ (major, minor)) = feature.requirement();
        let offered = match feature {
            Feature::Schedules => self.has_schedules,
            Feature::Nexus => self.has_nexus,
            Feature::SearchAttributes | Feature::WorkerVersioning => None,
        };
        let needs = format!("{name} need Temporal server {major}.{minor} or later");
        let message = match self.release() {
            Some(release @ (major, minor)) if release < oldest => {
                format!("{needs}, and this one is {major}.{minor}. Upgrade the server.")
            }
            _ if offered != Some(false) => return Ok(()),
            _ if feature == Feature::Nexus => format!(
                "{needs}, and this one does not offer them. Upgrade the server, or set \
                 system.enableNexus in its dynamic config."
            ),
            _ => format!("{needs}, and this one does not offer them. Upgrade the server."),
        };
        Err(Problem::persistent(Reason::ServerTooOld, message))
    }

    fn release(&self) -> Option<(u32, u32)> {
        let mut numbers = self.version.as_ref()?.trim_start_matches('v').split('.');
        Some((numbers.next()?.parse().ok()?, numbers.next()?.parse().ok()?))
    }
}

#[cfg(test)]
mod tests {
    use super::Feature::*;
    use super::*;

    #[test]
    fn only_what_the_server_says_counts_against_it() {
        for (version, offered, feature, told) in [
            (
                "1.28.3",
                None,
                WorkerVersioning,
                "1.29 or later, and this one is 1.28",
            ),
            (
                "1.3.0",
                None,
                Schedules,
                "1.20 or later, and this one is 1.3",
            ),
            ("v1.24.2", Some(true), Nexus, "this one is 1.24"),
            ("1.26.0", Some(false), Nexus, "system.enableNexus"),
            ("", Some(false), Schedules, "does not offer them"),
            ("1.29.0-138.1", Some(false), WorkerVersioning, ""),
            ("2.0.0", Some(true), Nexus, ""),
            ("custom", None, Nexus, ""),
        ] {
            let server = Server {
                version: Some(version.into()),
                has_schedules: offered,
                has_nexus: offered,
            };
            match server.check(feature) {
                Ok(()) => assert_eq!(told, "", "{version}"),
                Err(lack) => assert!(!told.is_empty() && lack.message.contains(told), "{lack}"),
            }
        }
    }
}
