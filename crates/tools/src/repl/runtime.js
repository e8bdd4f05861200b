// What a script sees, and the few functions through which the engine drives it.
// A script has no way out but `request`, which only adds to a list that the engine empties.
(rewrite, { copy, describeError, settle }) => {
  const { Error, Map, Object, Promise, RegExp, Set, String, TypeError } = globalThis;
  const { parse, stringify } = JSON;
  const MAX_LOG_CHARACTERS = 200_000;
  const OUT_OF_MEMORY = "InternalError: out of memory";
  const TOOL_NAME = /^[A-Za-z][\w-]{0,63}$/;
  const registered = new Map();
  let run;
  let lastId = 0;

  // Otherwise `put(f, cat(f) + s)` would write "[object Promise]" over the file.
  const unawaited = () => {
    throw new TypeError("a promise was used as a value; await it first");
  };
  Object.assign(Promise.prototype, { toJSON: unawaited, [Symbol.toPrimitive]: unawaited });

  const request = (name, args) =>
    new Promise((resolve) => {
      const id = ++lastId;
      try {
        const wellFormed = (_, value) => (typeof value === "string" ? value.toWellFormed() : value);
        run.calls.push(stringify({ id, name, arguments: args ?? {}, directories: run.directories }, wellFormed));
        run.waiting.set(id, resolve);
      } catch (error) {
        resolve({ error: describeError(error) });
      }
    });

  const text = async (name, args) => {
    const result = await request(name, args);
    return result.error === undefined ? result.text : `Error: ${result.error}`;
  };
  const paths = async (name, args) => {
    const result = await request(name, args);
    if (result.error ?? result.note) log(`${name}: ${result.error ?? result.note}`);
    return result.paths ?? [];
  };
  const search = (pattern) =>
    pattern instanceof RegExp ? { pattern: pattern.source, i: pattern.ignoreCase } : { pattern };

  const log = (...values) => {
    if (run.logRoom < 0) return;
    const line = () => values.map((it) => copy(it).data).map((it) => (typeof it === "string" ? it : stringify(it))).join(" ");
    const [lines, index] = [run.lines, run.lines.push(line()) - 1];
    run.logRoom -= lines[index].length + 1;
    if (run.logRoom < 0) lines[index] = "[further output left out]";
    else if (values.some((it) => it instanceof Promise)) settle(values).then(() => (lines[index] = line()));
  };

  const callRegistered = async (name, args) => {
    try {
      return await registered.get(name).handler(args ?? {});
    } catch (error) {
      return { error: describeError(error) };
    }
  };

  const shorthands = {
    rb: (code) => request("evaluate_code", { code }),
    dbg: (command) => request("run_debug_command", { command }),
    sh: (cmd, ms) => text("sh", { cmd, ms }),
    gh: (args) => text("gh", { args: Array.isArray(args) ? args.map(shorthands.shQuote).join(" ") : args }),
    async cat(path, off, lim) {
      const result = await request("cat", { path, off, lim });
      if (result.error === undefined) return result.text;
      run.failedReads.push(`Error: ${result.error}`);
      return run.failedReads.at(-1);
    },
    async put(path, content) {
      const failure = typeof content === "string" && run.failedReads.find((it) => content.includes(it));
      if (failure) return `Error: not written, as the content holds a failed cat. ${failure}`;
      const result = await request("write_file", { path, content });
      return result.error === undefined ? `Wrote ${result.path}` : `Error: ${result.error}`;
    },
    rg(pattern, path, options) {
      if (typeof path === "object" && path && !options) [path, options] = [undefined, path];
      return text("rg", { ...search(pattern), ...options, path });
    },
    rgf: (pattern, path, glob) => paths("rgf", { ...search(pattern), path, glob }),
    gl: (pattern, path) => paths("gl", { pattern, path }),
    chdir: (path) => void run.directories.push(String(path)),
    haiku: (prompt, schema) => text("haiku", { prompt, schema }),
    help: (name) => (registered.has(name) ? shorthands.getTool(name) : text("help", { name })),
    Edit: (args) => request("edit_file", args),
    Write: (args) => request("write_file", args),
    Agent: (args) => request("agent", typeof args === "string" ? { prompt: args } : args),
    log,
    str: stringify,
    shQuote: (word) => `'${String(word).replaceAll("'", "'\\''")}'`,
    registerTool(name, description, schema, handler) {
      const problem =
        typeof name !== "string" || !TOOL_NAME.test(name) ? "a name has up to 64 letters, digits, _ and -"
        : Object.hasOwn(shorthands, name) || run.reserved.includes(name) || name.startsWith("mcp__") ? `the name ${name} is taken`
        : typeof description !== "string" || typeof handler !== "function" ? "it takes (name, description, schema, handler)"
        : typeof (schema ?? {}) !== "object" || (schema?.type ?? "object") !== "object" ? "the schema must be of type object"
        : null;
      if (problem) return log(`registerTool: ${problem}`), `Error: ${problem}`;
      registered.set(name, { description, schema: copy({ type: "object", properties: {}, ...schema }).data, handler });
      globalThis[name] ??= (args) => callRegistered(name, args);
      return `Registered ${name}`;
    },
    unregisterTool: (name) => registered.delete(name),
    listTools: () => [...registered.keys()],
    getTool: (name) => (registered.has(name) ? { name, ...registered.get(name) } : undefined),
    setTimeout(callback, ms, ...args) {
      request("setTimeout", { ms: Math.min(Math.max(Number(ms) || 0, 0), 2 ** 31) }).then(() => callback(...args));
      run.timers.add(lastId);
      return lastId;
    },
    clearTimeout: (id) => void (run.timers.delete(id) && run.waiting.delete(id)),
  };
  globalThis.console = { log, info: log, warn: log, error: log, debug: log };
  const builtIn = new Set(Object.keys(globalThis));

  // A variable may take a shorthand's name, as in `const log = …`, until a script calls that name.
  const provide = (name, value, script) => {
    const isCalled = typeof globalThis[name] !== "function" && new RegExp(`(?<![\\w$.])${name}\\(`).test(script);
    if (!(name in globalThis) || isCalled) globalThis[name] = value;
  };

  // The engine throws null when it has no memory left for an error.
  const describe = (error) => (error === null ? OUT_OF_MEMORY : describeError(error));

  const conclude = async (result) => {
    const current = run;
    try {
      const value = await result;
      current.result = value === undefined ? globalThis.o : value;
    } catch (error) {
      current.error = describe(error);
    }
    try {
      await settle(current.error ? globalThis.o : current.result);
    } finally {
      current.settled = true;
    }
  };

  return {
    // Returns the code for the engine to evaluate. A registered tool's call has none.
    start(json) {
      const { script = "", tool, arguments: args, tools, reserved, repo } = parse(json);
      run = { calls: [], waiting: new Map(), timers: new Set(), directories: [], lines: [], failedReads: [], reserved };
      Object.assign(run, { script, logRoom: MAX_LOG_CHARACTERS, names: new Set(Object.keys(globalThis)) });
      for (const [name, value] of Object.entries(shorthands)) provide(name, value, script);
      for (const name of [...tools, ...(script.match(/\bmcp__\w+/g) ?? [])]) {
        if (/^\w+$/.test(name) && !Object.hasOwn(shorthands, name)) provide(name, (args) => request(name, args), script);
      }
      Object.assign(globalThis, { o: {}, REPO: repo ?? globalThis.REPO });
      Object.keys(globalThis).forEach((name) => run.names.add(name));
      if (tool) return void conclude((async () => registered.get(tool).handler(args))());
      const { code, endsInExpression } = rewrite(script);
      run.endsInExpression = endsInExpression;
      return code;
    },
    follow(evaluation) {
      const { endsInExpression } = run;
      conclude(evaluation.then(({ value }) => (endsInExpression ? value : undefined)));
    },
    // For what no script can catch: a syntax error, or one of the engine's own.
    fail(error) {
      Object.assign(run, { error: describe(error), settled: true, calls: [], waiting: new Map(), timers: new Set() });
    },
    takeCalls: () => run.calls.splice(0),
    deliver(id, json) {
      run.waiting.get(id)?.(parse(json));
      run.waiting.delete(id);
      run.timers.delete(id);
    },
    // A call that was never awaited still finishes. A timer does not.
    isFinished: () => run.settled === true && run.waiting.size === run.timers.size,
    isWaiting: () => run.waiting.size > 0,
    ranOutOfMemory: () => run.error?.startsWith(OUT_OF_MEMORY) === true,
    dropVariables(which) {
      const named = new Set(run.script.match(/[\w$]+/g));
      const isDropped = (name) => !run.names.has(name) || which === "all" || (which === "named" && named.has(name));
      for (const name of Object.keys(globalThis)) {
        const isData = typeof globalThis[name] !== "function" && !builtIn.has(name);
        if (isData && isDropped(name)) globalThis[name] = undefined;
      }
    },
    report(problem) {
      let error = problem ?? run.error;
      const result = error ? undefined : copy(run.result);
      if (result?.cut) error = "The result is over 1 MB. Return a part of it: the variables are kept.";
      const held = error && copy(globalThis.o).data;
      const outcome = error ? { error, o: stringify(held) === "{}" ? undefined : held } : { result: result.data };
      return stringify({ ...outcome, output: run.lines.join("\n") || undefined });
    },
    registeredTools: () =>
      stringify([...registered].map(([name, { description, schema }]) => ({ name, description, parameters: schema }))),
  };
};
