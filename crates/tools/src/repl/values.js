// Turns any value into data that JSON can hold, within a size.
(() => {
  const { Array, Error, Map, Object, Promise, RegExp, Set, String, WeakMap } = globalThis;
  const MAX_CHARACTERS = 1_000_000;
  const MAX_DEPTH = 60;
  const outcomes = new WeakMap();

  const describeError = (error) => {
    if (!(error instanceof Error)) return `Uncaught ${typeof error === "object" ? JSON.stringify(copy(error).data) : String(error)}`;
    const line = /\bscript:(\d+)/.exec(error.stack)?.[1];
    return `${error.name}: ${error.message}${line ? ` (line ${line})` : ""}`;
  };

  // Also gives the promises in the value that have yet to settle, and whether anything was left out.
  const copy = (root) => {
    const [pending, ancestors] = [[], new Set()];
    let room = MAX_CHARACTERS;
    let cut = false;
    const leftOut = (what) => ((cut = true), `[${what} left out]`);

    const visitEntries = (entries) => {
      const copies = [];
      for (const [key, value] of entries) {
        room -= String(key).length + 4;
        if (room < 0) return [...copies, ["…", leftOut("the rest")]];
        copies.push([key, visit(value)]);
      }
      return copies;
    };

    const visitObject = (value) => {
      if (value instanceof Promise) {
        return outcomes.has(value) ? visit(outcomes.get(value)) : (pending.push(value), "[pending]");
      }
      if (value instanceof Error) return describeError(value);
      if (value instanceof RegExp) return String(value);
      if (typeof value.toJSON === "function") return visit(value.toJSON());
      if (Array.isArray(value) || value instanceof Set) return visitEntries(value.entries()).map((entry) => entry[1]);
      return Object.fromEntries(visitEntries(value instanceof Map ? value : Object.entries(value)));
    };

    const visit = (value) => {
      if (typeof value === "string") {
        if (value.length > room) return leftOut(`${value.length} characters`);
        room -= value.length;
        return value.toWellFormed();
      }
      if (value === undefined || value === null) return null;
      if (typeof value === "boolean" || Number.isFinite(value)) return value;
      if (typeof value === "function") return `[function ${value.name}]`;
      if (typeof value !== "object") return String(value);
      if (ancestors.has(value)) return "[circular]";
      if (ancestors.size >= MAX_DEPTH) return "[too deep]";
      ancestors.add(value);
      const data = visitObject(value);
      ancestors.delete(value);
      return data;
    };

    const data = visit(root);
    return { data, pending, cut };
  };

  const settle = async (value) => {
    for (let pending; (pending = copy(value).pending).length > 0; ) {
      const record = (promise) => (outcome) => void outcomes.set(promise, outcome);
      await Promise.all(pending.map((promise) => promise.then(record(promise), record(promise))));
    }
  };

  return { copy, describeError, settle };
})();
