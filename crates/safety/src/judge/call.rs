//! One call of a method, with what is known of its receiver and its arguments.

use super::RiskKind;
use super::value::Value;
use crate::listed;

/// Bang methods that only change or check a record in memory. Any other on a record is taken to save it.
pub(super) const RECORD_BANGS_IN_MEMORY: &str = "find_by* find! first! second! last! take! validate! readonly! strict_loading! \
    *_will_change! restore_* reload! ! !=";
/// Bang methods of Ruby and Rails that stay in memory. Any other may save a receiver whose class is not known.
const DATA_BANGS: &str = "map! collect! select! filter! reject! sort! sort_by! uniq! compact* flatten! reverse* \
    rotate! shuffle! slice! merge! deep_* transform_* sub! gsub! strip! lstrip! rstrip! chomp! chop! squeeze! squish! \
    tr! upcase! downcase! capitalize! swapcase! encode! scrub! delete* succ! next! except! extract* symbolize_keys! \
    stringify_keys! permit! parse* value! eager_load! check_* reload_routes! load! reset! clear* unicode_normalize! normalize!";

#[derive(Clone, Copy)]
pub(super) struct Call<'a> {
    /// Never [`Value::Either`] when it is judged: each alternative is a call of its own.
    pub(super) receiver: &'a Value,
    pub(super) name: &'a str,
    pub(super) arguments: &'a [Value],
    pub(super) has_block: bool,
    /// Whether another method is called on the result, as on `refund` in `order.refund.amount`.
    pub(super) is_chained: bool,
    /// Whether nothing takes the result, as in `orders.each(&:refund)`.
    pub(super) is_discarded: bool,
}

impl<'a> Call<'a> {
    pub(super) fn new(receiver: &'a Value, name: &'a str, arguments: &'a [Value]) -> Self {
        Self { receiver, name, arguments, has_block: false, is_chained: false, is_discarded: false }
    }

    pub(super) fn first(&self) -> &Value {
        self.arguments.first().unwrap_or(&Value::Unknown)
    }

    pub(super) fn is(&self, names: &str) -> bool {
        listed(names, self.name)
    }

    pub(super) fn first_match(&self, rules: &[(&str, RiskKind)]) -> Option<RiskKind> {
        rules.iter().find(|(names, _)| self.is(names)).map(|&(_, kind)| kind)
    }

    pub(super) fn may_save(&self) -> bool {
        self.name.ends_with('!') && !self.is(RECORD_BANGS_IN_MEMORY) && !self.is(DATA_BANGS)
    }

    pub(super) fn has_text(&self, test: impl Fn(&str) -> bool) -> bool {
        self.first().spellings().iter().any(|text| test(text))
    }
}
