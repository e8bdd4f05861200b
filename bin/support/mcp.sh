# Installs the independent MCP clients that girb is tested with. Meant to be sourced after rubies.sh.

PYTHON_MCP_VERSION=2.4.1
CONFORMANCE_VERSION=0.1.16

# Leaves Python with the official client, Node with the conformance suite, and ripgrep, which the
# benchmarks compare with, in $GIRB_DEV_CACHE/mcp/bin.
ensure_mcp_clients() {
  local prefix=$GIRB_DEV_CACHE/mcp wanted="$PYTHON_MCP_VERSION $CONFORMANCE_VERSION"
  [ "$(cat "$prefix/.installed" 2>/dev/null)" != "$wanted" ] || return 0
  if ! command -v micromamba >/dev/null; then
    echo "The MCP clients are not in $GIRB_DEV_CACHE, and micromamba, which installs them, is not on PATH." >&2
    return 1
  fi
  echo "Installing the MCP clients into $prefix" >&2
  rm -rf "$prefix"
  micromamba create --quiet --yes --prefix "$prefix" --channel conda-forge python=3.12 pip nodejs=22 ripgrep >&2 &&
    "$prefix/bin/python" -m pip install --quiet --root-user-action ignore "mcp==$PYTHON_MCP_VERSION" >&2 &&
    PATH=$prefix/bin:$PATH npm install --silent --global --prefix "$prefix" --ignore-scripts \
      "@modelcontextprotocol/conformance@$CONFORMANCE_VERSION" >&2 &&
    echo "$wanted" >"$prefix/.installed"
}
