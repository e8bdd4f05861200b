//! Values that recorded code only read, after a library had made them.

use super::{Aspect, Run, Sighting};
use crate::program::{Home, Kind};
use crate::trace::Shape;

/// How many reads in a row are looked through, as in `config[:db][:port]`.
const DEPTH: usize = 8;

impl<'a> Run<'a> {
    /// Says where a value came in from code that was not recorded, if its chain ends in a mere read.
    pub fn unrecorded_source(&self, end: Sighting<'a>) -> Option<String> {
        if self.trace.dropped > 0 || !self.is_mere_read(end) {
            return None;
        }
        let holder = |read: &Sighting<'a>| {
            let call = self.invocation(read.moment).filter(|_| self.is_mere_read(*read))?;
            let receiver = call.receiver.filter(|it| it.value.shape() != Shape::Module)?;
            Some(self.follow(receiver).end())
        };
        let entry = std::iter::successors(Some(end), holder).take(DEPTH).last()?;
        let (read, node) = (self.program.expression(end.moment.node), entry.moment.node);
        let library = "a library or other code that was not recorded";
        if entry.moment.at == end.moment.at {
            return Some(format!(
                "the value came from {library}, through `{read}` at {}",
                self.place(node)
            ));
        }
        matches!(self.program[node].kind, Kind::Call(_) | Kind::Read(_)).then(|| {
            format!(
                "`{read}` only reads the value. It came from {library}, through `{}` at {}",
                self.program.expression(node),
                self.place(node)
            )
        })
    }

    fn is_mere_read(&self, sighting: Sighting<'a>) -> bool {
        if sighting.aspect != Aspect::Result {
            return false;
        }
        if let Kind::Read(variable) = &self.node(sighting).kind {
            return variable.home == Home::Constant
                && self.last_write(sighting.moment, variable, None).is_none();
        }
        let call = self.invocation(sighting.moment);
        let call = call.filter(|call| self.method_called(call).is_none() && !call.call.has_block);
        let Some((lookup, call)) = call.and_then(|call| Some((self.lookup(&call)?, call))) else {
            return false;
        };
        // A lookup that misses is where its nil begins, and a class's own methods make things.
        lookup.member() == Some(sighting.value)
            || (!sighting.value.is_nil()
                && (lookup.key.is_some() || lookup.container.shape() != Shape::Module)
                && !call.is(&["clone", "dup"]))
    }
}
