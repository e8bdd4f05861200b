//! The words in which the table says what a method does.

/// What a step does outside the objects that it is given.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum EffectKind {
    /// It sets a global, a constant, or a variable of a class.
    Variable,
    Output,
    Environment,
    File,
    ThreadLocal,
    Definition,
    Lock,
    Queue,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Does {
    // What it changes.
    /// Changes nothing but what the other words say, and runs no code but its block.
    Contained,
    Changes,
    /// Puts its arguments in.
    Adds,
    /// `[]=`: puts its last argument under its first.
    SetsByKey,
    /// `name=`.
    SetsAttribute,
    RemovesKey,
    /// May take out any keys of a hash.
    LosesKeys,
    /// Takes out many elements at once.
    Sweeps,
    Empties,
    /// Nothing that the collection held before is known to be in it.
    Resets,
    /// Leaves each element where it is.
    KeepsOrder,
    Freezes,
    /// Gives nil when it changes nothing.
    ReportsNoChange,

    // What it gives, of its receiver.
    /// The member under its first argument.
    ByKey,
    Digs,
    /// Its second argument, when the key is missing.
    HasDefault,
    /// The hash's default, when the key is missing.
    UsesDefault,
    TakesFirst,
    TakesLast,
    TakesAny,
    /// An element, or nil when it finds nothing.
    Searches,
    /// Tries its block on each element until one fits.
    Finds,
    /// Its receiver or its argument, even if that is nil.
    PassesThrough,
    /// Its receiver, whatever its block computes.
    Iterates,
    /// What a thread's block gave.
    Joins,
    /// A number, a symbol or a boolean, of which no picture is needed.
    GivesScalar,

    // What it makes.
    Constructs,
    Duplicates,
    /// A record with the same members, but for those that it is given.
    CopiesRecord,
    /// A collection of the same elements.
    KeepsElements,
    DropsNils,
    /// A hash with no key that its receiver lacks.
    AddsNoKey,
    /// A hash of the keys that it is given.
    Slices,
    GivesKeys,
    RenamesKeys,
    Merges,
    /// The members under each of its arguments.
    Picks,
    Zips,
    /// A collection of what the receiver's elements hold.
    Flattens,
    /// Sorts, compares or adds up the elements.
    Combines,
    /// A number from text or nil, whatever that holds.
    Converts,
    Divides,

    // What it does with its block.
    /// A collection of what the block gives.
    Maps,
    /// A hash of the pairs that the block gives.
    MapsToPairs,
    /// A collection of what is in the lists that the block gives.
    MapsToLists,
    /// A hash whose keys the block gives.
    MapsToKeys,
    /// Runs it once for each element, from the first.
    InOrder,
    /// Gives it what it gave the time before.
    Folds,
    /// Gives it an index or a memo after the element.
    YieldsExtra,
    YieldsKeys,
    YieldsReceiver,
    YieldsArguments,
    IgnoresBlockResult,
    StopsAtFalse,
    /// `any?`: true at the first true answer.
    StopsAtTrue,
    /// `none?`: false at the first true answer.
    FailsAtTrue,

    // How it passes control.
    /// Calls the method that its first argument names.
    Sends,
    /// Calls a block or a method object with its own arguments.
    Invokes,
    /// The keyword `yield`.
    Yields,
    /// The keyword `super`.
    Inherits,
    Raises,
    Catches,
    Throws,

    // What it asks.
    Tests,
    Negates,
    TestsEquality,
    TestsType,
    TestsKey,
    TestsText,
    /// `<=>`.
    Orders,

    // What it is to a test.
    /// Checks something, and fails the test if it does not hold.
    Asserts,
    /// An assertion that wants something not to hold.
    Denies,
    /// An assertion or a matcher that wants two values to be equal.
    ExpectsEqual,
    /// An assertion whose second argument is the actual value.
    ExpectsFirst,
    /// An assertion or a matcher that wants its block to raise.
    ExpectsError,
    /// The same, for a value to be different afterwards.
    ExpectsChange,
    /// Tells a mock of the message that its first argument names.
    ExpectsMessage,
    /// Gives the arguments of that message.
    ExpectsArguments,
    /// Holds the actual value for the assertion that follows, as `expect` does.
    WrapsActual,
    /// Stands for `expect(subject)`.
    WrapsSubject,
    /// Turns an object into text for a person.
    Describes,
    DefinesTests,

    // What the rewriter must know.
    Refines,
    UsesRefinements,
    DefinesReaders,
    DefinesWriters,
    ListsLocals,
    CollectsGarbage,
    /// The recorder's own code calls it, so a redefinition must not be recorded.
    ServesRecorder,
    /// Gives one object for a string literal, however often it runs.
    Interns,

    // Its effects.
    Prints,
    SetsEnvironment,
    WritesFile,
    SetsThreadLocal,
    Defines,
    /// Takes a lock, or gives it back.
    Locks,
    Unlocks,
    /// Wakes the threads that wait for its receiver.
    Signals,
    Queues,
}
