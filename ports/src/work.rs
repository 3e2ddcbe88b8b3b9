//! The class of work and the team that a request belongs to. Where requests wait their turn, these
//! set the order.

use std::cell::RefCell;
use std::future::poll_fn;
use std::pin::pin;
use std::sync::Arc;
use std::thread::LocalKey;

/// The classes are listed from the most urgent to the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum WorkClass {
    /// A step is due at a certain time, such as the next one of a ramp or of a deletion.
    Deadline,
    /// A resource that is in use has changed, or something that it depends on has.
    Edit,
    /// An earlier pass failed, or left the Service working on a write.
    Retry,
    /// A settled resource is checked for drift.
    Resync,
    /// A new resource gets its object.
    Create,
}

/// The Kubernetes namespace for which a request is made. The default is work outside any pass.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Team(Option<Arc<str>>);

thread_local! {
    static CURRENT_TEAM: RefCell<Team> = const { RefCell::new(Team(None)) };
    static CURRENT: RefCell<WorkClass> = const { RefCell::new(WorkClass::Edit) };
}

impl WorkClass {
    /// Returns the class of the enclosing `scope`. Outside any, a person is waiting, as for an edit.
    pub fn current() -> Self {
        CURRENT.with_borrow(|class| *class)
    }

    /// Gives this class to every request that `work` makes through a port.
    pub fn scope<T>(self, work: impl Future<Output = T>) -> impl Future<Output = T> {
        scoped(&CURRENT, self, work)
    }
}

impl Team {
    pub fn new(kubernetes_namespace: Arc<str>) -> Self {
        Self(Some(kubernetes_namespace))
    }

    /// Returns the team of the enclosing `scope`.
    pub fn current() -> Self {
        CURRENT_TEAM.with_borrow(Self::clone)
    }

    /// Counts every request that `work` makes through a port against this team.
    pub fn scope<T>(self, work: impl Future<Output = T>) -> impl Future<Output = T> {
        scoped(&CURRENT_TEAM, self, work)
    }
}

/// Sets `current` for each poll of `work`, since other work runs on the thread between two polls.
async fn scoped<V: Clone, T>(
    current: &'static LocalKey<RefCell<V>>,
    value: V,
    work: impl Future<Output = T>,
) -> T {
    let mut work = pin!(work);
    poll_fn(|context| {
        let outer = current.replace(value.clone());
        let progress = work.as_mut().poll(context);
        current.set(outer);
        progress
    })
    .await
}
