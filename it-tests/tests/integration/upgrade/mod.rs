//! Today's operator against what each release stored and offered, as `it-tests/fixtures` pins it.

mod capture;
mod compatibility;
mod fixtures;
mod merge_keys;
mod narrowing;
mod site;
mod stored_state;
mod surface;

use self::fixtures::Release;
