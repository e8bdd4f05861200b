// Fits a script to a context that lasts: names may be declared again, and its last expression is its result.
// The engine's own parser says where statements are, so strings, comments and regexps need no care here.
(() => {
  const AsyncFunction = (async () => {}).constructor;
  const DECLARATION = /(?<![\w$.])(?:(?:const|let)(?=\s*[[{]|\s+[\p{ID_Start}$_])|class\s+([\p{ID_Continue}$]+))/gu;
  const BLANK = /^(?:[\s;]|\/\/.*|\/\*[^]*?\*\/)*/;
  const STATEMENT = /^(?:var|let|const|if|for|while|do|switch|try|throw|class|function|async\s+function)(?![\w$])/;

  const parses = (code) => {
    try {
      new AsyncFunction(code);
      return true;
    } catch {
      return false;
    }
  };

  // The line break makes this false inside a line comment.
  const statementMayFollow = (code) => parses(`${code}if(0){\n}`);

  // A line that starts with one of these goes on with the expression above it, if there is one.
  const continues = (before, rest) => /^[-+([/`]/.test(rest) && parses(`${before}\n*0`);

  const endOfClass = (code, start) => {
    for (let end = code.indexOf("}", start); end >= 0; end = code.indexOf("}", end + 1)) {
      if (parses(`(${code.slice(start, end + 1)})`)) return end + 1;
    }
    return code.length;
  };

  // Only `var` may be declared twice, and only it is usable after its initialiser has thrown.
  const withLastingNames = (code) => {
    let rewritten = "";
    let copied = 0;
    let statement = 0;
    for (const { 0: keyword, 1: className, index } of code.matchAll(DECLARATION)) {
      if (index < copied || !statementMayFollow(code.slice(statement, index))) continue;
      const end = className ? endOfClass(code, index) : index + keyword.length;
      const declaration = className ? `var ${className} = ${code.slice(index, end)};` : "var";
      rewritten += code.slice(copied, index) + declaration;
      [copied, statement] = [end, index];
    }
    return rewritten + code.slice(copied);
  };

  const startOfLastStatement = (code) => {
    for (let at = code.length - 1; at > 0; at--) {
      if (!";}\n".includes(code[at - 1])) continue;
      const rest = code.slice(at).replace(BLANK, "");
      if (!rest || !parses(rest)) continue;
      const before = code.slice(0, at);
      if (parses(before) && statementMayFollow(before) && !continues(before, rest)) return code.length - rest.length;
    }
    return code.match(BLANK)[0].length;
  };

  return (script) => {
    if (!parses(script)) return { code: script, endsInExpression: false };
    const code = withLastingNames(script);
    const start = startOfLastStatement(code);
    const [before, last] = [code.slice(0, start), code.slice(start)];
    if (STATEMENT.test(last)) return { code, endsInExpression: false };
    const value = last.replace(/^return(?![\w$])\s*/, "");
    if (!value.startsWith("{")) return { code: `${before};${value}`, endsInExpression: true };
    const object = `(${value.replace(/;\s*(\/\/.*\s*)?$/, "")}\n)`;
    return parses(object) ? { code: `${before};${object}`, endsInExpression: true } : { code, endsInExpression: false };
  };
})();
