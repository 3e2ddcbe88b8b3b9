//! A template leaves its copies in place when its CRD is deleted.

use domain::workers::child::{ApiKind, Claim};
use domain::workers::template::copies::Copies;
use ports::kubernetes::KubernetesError;

use super::Templates;

impl Templates {
    /// Our own copies belong to their Deployments already. One that the worker controller made, and
    /// that we have not taken over yet, belongs to the template and would go with it.
    pub(super) async fn leave_copies(
        &self,
        copies: &Copies<'_>,
        kind: &ApiKind,
    ) -> Result<(), KubernetesError> {
        for version in copies.versions.iter().filter(|version| !version.deleting) {
            let key = copies.worker.sibling(&copies.name(&version.build_id));
            if let Some(copy) = self.children.get(kind, &key).await?
                && copies.claim(&copy, &version.build_id) == Claim::Inherited
            {
                let owner = copies.owner(version);
                self.children.inherit(kind, &key, &copy.uid, &owner).await?;
            }
        }
        Ok(())
    }
}
