//! The threads of a process that was stopped. `ruby/lib/girb/recorder/hangs.rb` is the other end.

use girb_trace::{Cause, Exception, Identity, ThreadState};

use crate::wire::Fields;

/// `exception` reads one from the fields, given its three subjects.
pub(crate) fn read(
    subjects: Vec<Identity>,
    fields: &mut Fields,
    exception: impl Fn([Identity; 3], &mut Fields) -> Option<Exception>,
) -> Cause {
    let mut subjects = subjects.into_iter();
    let error = |subjects: &mut dyn Iterator<Item = Identity>, fields: &mut Fields| {
        fields.bytes().filter(|flag| !flag.is_empty())?;
        exception([subjects.next()?, subjects.next()?, subjects.next()?], fields)
    };
    let stop = error(&mut subjects, fields).into_iter().collect();
    let threads = std::iter::from_fn(|| {
        Some(ThreadState {
            identity: subjects.next()?,
            name: fields.text()?,
            status: fields.text()?,
            backtrace: fields.list()?,
            death: error(&mut subjects, fields),
        })
    });
    Cause::Hang { stop, threads: threads.collect() }
}
