//! What Rails' facts say of a failure whose trail ends at the framework.
//!
//! `handled` finds the exception that a test never saw. `scene` is the failure with what it depends on, and each
//! other module adds to the `evidence` what it knows: the `pages` and their `pieces`, `refusals`, `laxness`,
//! `queries` with their `clauses` and `rows`, `columns`, `callbacks`, `effects` and `origins`.

mod callbacks;
mod clauses;
mod columns;
mod effects;
mod evidence;
mod fields;
pub mod handled;
mod laxness;
mod origins;
mod pages;
mod pieces;
mod queries;
mod refusals;
mod rows;
mod scene;
mod wanted;

pub use evidence::{Evidence, Place, Query, Remark, Ruling};
pub use scene::{Beside, Failing};

use self::scene::Scene;
use crate::edges::past::Past;

/// With more, the suspects that are ranked would have no room among the first three.
const LEADING: usize = 2;

pub fn evidence<'a>(past: &Past<'a>, failing: &Failing<'_, 'a>) -> Evidence<'a> {
    let mut evidence = Evidence::default();
    let Some(mut scene) = Scene::of(past, failing) else { return evidence };
    pages::add(&scene, &mut evidence);
    let is_refused = refusals::add(&scene, &mut evidence);
    if !is_refused {
        laxness::add(&scene, &mut evidence);
    }
    handled::add(past, failing.beside, &mut evidence);
    columns::add(&scene, &mut evidence);
    callbacks::add(&scene, &mut evidence);
    effects::add(&scene, &mut evidence);
    scene.widen(&evidence);
    let is_row_known = queries::add(&scene, &mut evidence);
    columns::add_fixtures(&scene, &mut evidence);
    evidence.ruling = origins::ruling(&scene, &evidence, is_refused, is_row_known);
    evidence.leading.truncate(LEADING);
    past.refuel();
    evidence
}
