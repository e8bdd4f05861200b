//! What recording and analysis cost.

use crate::figures::Figures;

pub fn measure(_figures: &mut Figures) {}
