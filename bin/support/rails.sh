# Installs the Rails that tests and benchmarks run on. Meant to be sourced.
#
# The gems come from Debian 13's packages, unpacked into the cache: that needs no compiler, no gem
# server and no change to the system. $RAILS_PREFIX/environment holds the NAME=value lines that run them.

source "$(dirname "${BASH_SOURCE[0]}")/rubies.sh"

RAILS_PREFIX=$GIRB_DEV_CACHE/rails
RAILS_SUITE=trixie
RAILS_PACKAGES="ruby-rails ruby-sqlite3 puma ruby-rspec ruby-rspec-rails ruby-bootsnap
  pry ruby-fakefs ruby-timecop ruby-webmock ruby-slim ruby-haml ruby-simplecov ruby-jbuilder ruby-factory-bot"

has_rails() {
  local package
  for package in $RAILS_PACKAGES; do
    grep -qsE "(^| )$package( |$)" "$RAILS_PREFIX/packages" || return 1
  done
}

ensure_rails() {
  local ruby mirror
  has_rails || mirror=$(rails_mirror) || return 1
  # Debian 13's native extensions are built for 3.3.
  ruby=$(cached_ruby 3.3) || return 1
  has_rails && return
  (
    flock 9 || exit 1
    has_rails || install_rails "${ruby%/bin/ruby}" "$mirror"
  ) 9>"$RAILS_PREFIX.lock" >&2
}

# Prints the Debian mirror that this machine uses, or says why Rails cannot be installed here.
rails_mirror() {
  local tool mirror problem="Rails cannot be installed from Debian's packages"
  for tool in apt-get dpkg-deb flock; do
    if ! command -v "$tool" >/dev/null; then
      echo "$problem: $tool is not on PATH." >&2
      return 1
    fi
  done
  if [ "$(uname -m)" != x86_64 ]; then
    echo "$problem: that needs x86_64, and this machine is $(uname -m)." >&2
    return 1
  fi
  mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' 'Identifier: Packages' 'Component: main' |
    grep -E '/debian(\.list)?/?$' | head -n 1)
  if [ -z "$mirror" ]; then
    echo "$problem: apt's sources name no Debian mirror." >&2
    return 1
  fi
  echo "$mirror"
}

# Builds beside the final folder and renames last, so that an interrupted run leaves nothing half done.
install_rails() {
  local ruby_prefix=$1 mirror=$2 staging=$RAILS_PREFIX.partial
  echo "Installing Rails into $RAILS_PREFIX"
  rm -rf "$staging" "$RAILS_PREFIX" &&
    download_rails_packages "$staging/apt" "$mirror" &&
    unpack_rails_packages "$staging/apt/archives" "$staging/root" &&
    adapt_rails_to_ruby "$staging" "$ruby_prefix" &&
    rails_environment "$ruby_prefix" >"$staging/environment" &&
    echo "$RAILS_PACKAGES" >"$staging/packages" &&
    rm -rf "$staging/apt" &&
    mv "$staging" "$RAILS_PREFIX"
}

download_rails_packages() {
  local state=$1 mirror=$2
  mkdir -p "$state/lists/partial" "$state/archives/partial" "$state/none" && : >"$state/status" || return 1
  echo "deb [arch=amd64] $mirror $RAILS_SUITE main" >"$state/sources.list"
  # The system's proxies and keys still apply. Its hooks and pins do not.
  cat >"$state/apt.conf" <<CONF
#clear APT::Update::Pre-Invoke;
#clear APT::Update::Post-Invoke;
#clear APT::Update::Post-Invoke-Success;
#clear Acquire::IndexTargets::deb::DEP-11;
Acquire::Languages "none";
APT::Sandbox::User "$(id -un)";
Dir::Cache "$state";
Dir::Etc::PreferencesParts "$state/none";
Dir::Etc::SourceList "$state/sources.list";
Dir::Etc::SourceParts "$state/none";
Dir::Log "$state";
Dir::State "$state";
Dir::State::status "$state/status";
CONF
  if ! apt-get -c "$state/apt.conf" -qq --error-on=any update; then
    echo "apt cannot read Debian's $RAILS_SUITE suite. It needs the mirror, and a recent debian-archive-keyring."
    return 1
  fi
  apt-get -c "$state/apt.conf" -qq install --download-only --no-install-recommends $RAILS_PACKAGES
}

unpack_rails_packages() {
  local package
  for package in "$1"/*.deb; do
    dpkg-deb --extract "$package" "$2" || return 1
  done
}

adapt_rails_to_ruby() {
  local prefix=$1 ruby_prefix=$2 entry name
  mkdir "$prefix/lib" "$prefix/rubylib" "$prefix/bin" || return 1
  # Debian has its own names for libruby and for the platform.
  ln -s "$ruby_prefix/lib/libruby.so.3.3" "$prefix/lib/libruby-3.3.so.3.3" || return 1
  ln -s x86_64-linux-gnu "$prefix/root/usr/lib/x86_64-linux-gnu/rubygems-integration/3.3.0/extensions/x86_64-linux" ||
    return 1
  # Some gems keep their code in vendor_ruby. So does Debian's RubyGems, which must stay off the load path.
  for entry in "$prefix"/root/usr/lib/ruby/vendor_ruby/*; do
    name=${entry##*/}
    case $name in
      rubygems | rubygems.rb | 3.3.0) ;;
      *) ln -s "../root/usr/lib/ruby/vendor_ruby/$name" "$prefix/rubylib/" || return 1 ;;
    esac
  done
  # Debian's commands name /usr/bin/ruby.
  for name in pry puma rails rspec; do
    sed "1s|.*|#!/usr/bin/env ruby|" "$prefix/root/usr/bin/$name" >"$prefix/bin/$name" || return 1
    chmod +x "$prefix/bin/$name"
  done
}

rails_environment() {
  local ruby_prefix=$1 usr=$RAILS_PREFIX/root/usr own_gems
  own_gems=$("$ruby_prefix/bin/ruby" -e 'print Gem.default_dir') || return 1
  cat <<ENVIRONMENT
PATH=$RAILS_PREFIX/bin:$ruby_prefix/bin:/usr/bin:/bin
GEM_PATH=$own_gems:$usr/share/rubygems-integration/all:$usr/share/rubygems-integration/3.3.0:$usr/lib/x86_64-linux-gnu/rubygems-integration/3.3.0
RUBYLIB=$RAILS_PREFIX/rubylib:$usr/lib/x86_64-linux-gnu/ruby/vendor_ruby/3.3.0
LD_LIBRARY_PATH=$RAILS_PREFIX/lib
NIO4R_PURE=true
ENVIRONMENT
}
