# Finds and installs the Rubies that the scripts in bin/ need. Meant to be sourced.

GIRB_DEV_CACHE=${GIRB_DEV_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/girb-dev}
# 3.2 is pinned because the library bugs in eval/ were fixed in later patch releases.
SUPPORTED_RUBIES="3.2.2 3.3 3.4 4.0"

# Prints the path of a cached Ruby of version $1, installing it first if need be.
cached_ruby() {
  local prefix=$GIRB_DEV_CACHE/ruby-$1
  if [ ! -x "$prefix/bin/ruby" ]; then
    if ! command -v micromamba >/dev/null; then
      echo "Ruby $1 is not in $GIRB_DEV_CACHE, and micromamba, which installs it, is not on PATH." >&2
      return 1
    fi
    echo "Installing Ruby $1 into $prefix" >&2
    micromamba create --quiet --yes --prefix "$prefix" --channel conda-forge "ruby=$1" >&2 || return 1
  fi
  echo "$prefix/bin/ruby"
}

has_supported_ruby() {
  command -v ruby >/dev/null && ruby --disable-gems -e 'exit((RUBY_VERSION.split(".").map(&:to_i) <=> [3, 2]) >= 0)'
}

# Makes sure that `ruby` on PATH is 3.2 or newer.
ensure_ruby_on_path() {
  has_supported_ruby && return
  local ruby
  if ! ruby=$(cached_ruby 3.4); then
    echo "girb needs Ruby 3.2 or newer on PATH. Install one, or install micromamba and run this again." >&2
    return 1
  fi
  PATH=$(dirname "$ruby"):$PATH
}

# Exports GIRB_TEST_RUBIES: every supported Ruby, or the one on PATH where they cannot be installed.
choose_test_rubies() {
  [ -z "${GIRB_TEST_RUBIES:-}" ] || return 0
  local version ruby rubies=
  for version in $SUPPORTED_RUBIES; do
    if ruby=$(cached_ruby "$version"); then
      rubies=$rubies${rubies:+:}$ruby
    elif [ -z "${CI:-}" ] && has_supported_ruby; then
      echo "Testing only with the Ruby on PATH." >&2
      rubies=$(ruby -e 'print RbConfig.ruby')
      break
    else
      echo "The tests need Ruby 3.2 or newer on PATH, or micromamba to install it." >&2
      return 1
    fi
  done
  export GIRB_TEST_RUBIES=$rubies
}
