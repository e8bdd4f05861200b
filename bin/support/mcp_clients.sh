# Installs the official MCP client for Python and the conformance suite. Meant to be sourced after rubies.sh.

PYTHON_MCP=2.4.0
