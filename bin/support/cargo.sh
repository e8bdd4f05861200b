# Builds the binary for the scripts in bin/. Meant to be sourced.

require_cargo() {
  command -v cargo >/dev/null && return
  echo "Building girb needs Rust 1.95 or newer, and cargo is not on PATH. See https://rustup.rs" >&2
  return 1
}

# Builds the checkout $1 with the cargo profile $2, and prints the binary's path.
built_girb() {
  require_cargo || return
  local folder=$2 quiet=--quiet
  [ "$2" != dev ] || folder=debug
  local binary=${CARGO_TARGET_DIR:-$1/target}/$folder/girb
  # The first build takes minutes, so it shows its progress.
  [ -x "$binary" ] || quiet=
  # Cargo sees an edit to an embedded Ruby file, but not a new one.
  [ ! -x "$binary" ] || [ -z "$(find "$1/ruby/lib" -type d -newer "$binary")" ] || touch "$1/src/main.rs"
  cargo build $quiet --locked --profile "$2" --manifest-path "$1/Cargo.toml" </dev/null >&2 || return
  echo "$binary"
}
