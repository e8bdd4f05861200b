//! A front end for reading settings, before there is anything to show.

use async_trait::async_trait;
use girb_agent::{Confirmation, Decision, Event, Frontend};

pub struct Silent;

#[async_trait]
impl Frontend for Silent {
    fn emit(&self, _event: Event) {}

    async fn confirm(&self, _confirmation: &Confirmation) -> Decision {
        Decision::Unavailable("there is nobody to ask".to_owned())
    }
}
