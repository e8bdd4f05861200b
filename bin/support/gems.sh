# Installs Rails and the other gems that tests and benchmarks run on. Meant to be sourced.
#
# Bundler gets them from rubygems.org. Where that cannot be reached, rails.sh unpacks Debian's packages.
# Either way, $RAILS_PREFIX/environment holds the NAME=value lines that run them.

source "$(dirname "${BASH_SOURCE[0]}")/rails.sh"

TEST_GEMFILE=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)/test_gems.Gemfile
# Bundler's exit status when a source does not answer, or refuses.
BUNDLER_HTTP_ERROR=17

ensure_test_gems() {
  if [ -f "$RAILS_PREFIX/environment" ] && cmp -s "$TEST_GEMFILE" "$RAILS_PREFIX/Gemfile"; then return; fi
  # A machine that has needed Debian's packages keeps to them.
  if [ ! -d "$RAILS_PREFIX/root" ]; then
    local status=0
    bundle_test_gems >&2 || status=$?
    [ "$status" = "$BUNDLER_HTTP_ERROR" ] || return "$status"
    echo "Bundler cannot reach its source, so the gems come from Debian's packages." >&2
  fi
  ensure_rails
}

bundle_test_gems() {
  local ruby own_gems gems=$RAILS_PREFIX/gems
  ruby=$(ruby_for_test_gems) && own_gems=$("$ruby" -e 'print Gem.default_dir') || return 1
  echo "Installing Rails into $RAILS_PREFIX with Bundler"
  rm -rf "$RAILS_PREFIX" && mkdir -p "$RAILS_PREFIX/compilers" && cp "$TEST_GEMFILE" "$RAILS_PREFIX/Gemfile" &&
    stand_in_for_compilers "$ruby" "$RAILS_PREFIX/compilers" || return 1
  PATH=${ruby%/*}:$PATH:$RAILS_PREFIX/compilers GEM_HOME=$gems GEM_PATH=$own_gems \
    BUNDLE_GEMFILE=$RAILS_PREFIX/Gemfile BUNDLE_PATH__SYSTEM=true "${ruby%/*}/bundle" install --quiet --retry 1 || return
  # Written last, so that an interrupted run starts again.
  printf '%s\n' "PATH=$gems/bin:${ruby%/*}:/usr/bin:/bin" "GEM_PATH=$own_gems:$gems" >"$RAILS_PREFIX/environment"
}

# Ruby 3.3, as with Debian's packages: the one on PATH if it is that.
ruby_for_test_gems() {
  ruby -e 'RUBY_VERSION.start_with?("3.3.") ? print(RbConfig.ruby) : exit(1)' 2>/dev/null || cached_ruby 3.3
}

# A Ruby from conda-forge builds extensions with compilers of its own name, which it does not bring.
stand_in_for_compilers() {
  local pair name
  for pair in CC:cc CXX:c++ AR:ar; do
    name=$("$1" -e 'print File.basename(RbConfig::CONFIG[ARGV[0]].split.first)' "${pair%:*}") || return 1
    if ! command -v "$name" >/dev/null && command -v "${pair#*:}" >/dev/null; then
      printf '#!/bin/sh\nexec %s "$@"\n' "${pair#*:}" >"$2/$name" && chmod +x "$2/$name" || return 1
    fi
  done
}
