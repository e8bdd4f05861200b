# Installs the Debug Adapter Protocol's own test client. Meant to be sourced after mcp.sh, whose Node it uses.

DAP_CLIENT_VERSION=1.68.0

ensure_dap_client() {
  local prefix=$GIRB_DEV_CACHE/dap
  [ "$(cat "$prefix/.installed" 2>/dev/null)" != "$DAP_CLIENT_VERSION" ] || return 0
  echo "Installing the DAP test client into $prefix" >&2
  ensure_mcp_clients && mkdir -p "$prefix" &&
    PATH=$GIRB_DEV_CACHE/mcp/bin:$PATH npm install --silent --prefix "$prefix" --ignore-scripts \
      "@vscode/debugadapter-testsupport@$DAP_CLIENT_VERSION" >&2 &&
    echo "$DAP_CLIENT_VERSION" >"$prefix/.installed"
}
