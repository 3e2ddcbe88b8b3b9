//! Whose turn it is to change the routing.

use super::identity::{is_same, lacks_our_scope};
use super::{Action, Observed, Planner};
use crate::workers::live::Route;
use crate::workers::status::encode_token;
use crate::workers::takeover::is_worker_controller;

impl Observed<'_> {
    /// Whether this identity is ours, under this owner scope or in this cluster.
    pub fn is_us(&self, identity: &str) -> bool {
        is_same(self.identity, identity)
    }
}

impl Planner<'_> {
    /// Temporal accepts our writes as things stand.
    pub(super) fn is_unopposed(&self) -> bool {
        self.live.manager.is_empty() || self.seen.is_us(&self.live.manager)
    }

    /// Whether the manager is this operator in a cluster that ours has replaced, from before its
    /// identity named the scope. A cluster that runs beside ours looks the same, except that it has
    /// routed since this resource was created, or routes to a build that we do not run.
    fn succeeds_manager(&self) -> bool {
        let (live, seen) = (self.live, self.seen);
        let runs = |build_id: &Option<String>| {
            let build_id = build_id.as_deref();
            build_id.is_some_and(|build_id| seen.version(build_id).is_some())
        };
        let routes_to_us = match &live.ramp {
            Some(ramp) => runs(&ramp.build_id),
            None => runs(&live.current),
        };
        let changes = live
            .versions
            .iter()
            .flat_map(|version| [version.last_current_at, version.deactivated_at])
            .chain(live.ramp.iter().map(|ramp| ramp.changed_at));
        let last_change = changes.flatten().max();
        lacks_our_scope(seen.identity, &live.manager)
            && routes_to_us
            && last_change.is_some_and(|at| at < seen.created)
    }

    /// The worker controller's claim passes to us with its Deployments.
    pub(super) fn inherits_claim(&self) -> bool {
        is_worker_controller(&self.live.manager)
            && self.seen.versions.iter().any(|v| v.workload.inherited)
    }

    pub(super) fn other_manager(&self) -> Option<String> {
        (!self.is_unopposed() && !self.inherits_claim()).then(|| self.live.manager.clone())
    }

    /// Who has taken the routing from us: another manager, or someone who cleared the manager
    /// and changed the routing. The latter holds it until the target changes.
    pub(super) fn holder(&self) -> Option<String> {
        let (live, previous) = (self.live, self.seen.previous);
        if self.succeeds_manager() {
            return None;
        }
        if !live.manager.is_empty() {
            return self.other_manager();
        }
        let handed_back = previous
            .manager_identity
            .as_ref()
            .is_some_and(|was| !self.seen.is_us(was));
        if handed_back || self.seen.previous_target().is_none() {
            return None;
        }
        let token = previous.version_conflict_token.as_ref();
        let changed = token.is_some_and(|token| *token != encode_token(&live.conflict_token));
        let by_another = !live.last_modifier.is_empty() && !self.seen.is_us(&live.last_modifier);
        let newly = (changed && by_another).then(|| live.last_modifier.clone());
        newly.or_else(|| previous.routing_held_by.clone())
    }

    pub(super) fn route(&mut self, route: Route) {
        self.act(Action::Route {
            route,
            claim: self.live.manager != self.seen.identity,
        });
    }
}
