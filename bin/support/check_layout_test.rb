# frozen_string_literal: true

require "fileutils"
require "minitest/autorun"
require "open3"
require "tmpdir"

# The check of the layout fails on each way of making a circle, and on nothing else.
class CheckLayoutTest < Minitest::Test
  CRATE = {
    "Cargo.toml" => "[dependencies]\ngirb-safety.workspace = true\n\n[dev-dependencies]\ngirb-testkit = {}\n",
    "src/lib.rs" => "mod high;\nmod low;\npub use high::{Top as Peak, inner::Deep};\npub struct Shared;\n",
    "src/high/mod.rs" => "pub mod inner;\nuse crate::{Shared, low::Base};\npub struct Top;\n",
    "src/high/inner.rs" => "use super::Top;\npub struct Deep;\n",
    "src/low.rs" => "pub struct Base;\n"
  }.freeze

  def test_each_way_of_naming_a_module_above_is_a_circle
    ["use crate::high::Top;", "use super::{\n  Shared,\n  high::{self, Top},\n};", "use crate::Peak;",
     "fn f() { crate::high::inner::g::<u8>() }", "use super::*;\nfn f(_: Deep) {}",
     "const Q: char = '\"';\nfn f<'a>(_: &'a crate::Deep, _: &'a u8) -> &str { \"\" }"].each do |code|
      assert_includes faults("src/low.rs" => code), "store has a circle:\n  high uses low", code
    end
  end

  def test_a_circle_inside_a_module_is_found
    files = { "src/high/mod.rs" => "mod inner;\nmod other;\n", "src/high/inner.rs" => "use super::other::A;",
              "src/high/other.rs" => "use super::inner::B;" }
    assert_includes faults(files), "high::other uses high::inner, in crates/store/src/high/other.rs"
  end

  def test_a_parent_tests_comments_and_strings_make_no_circle
    ["use crate::Shared;", "use super::*;\nfn f(_: Shared, high: u8) {}", "/// [`crate::high::Top`]",
     "const A: &str = r#\"\" crate::high::Top\"#;", "#[cfg(test)]\nmod tests { fn f() {} use crate::Peak; }"]
      .each { |code| assert_nil faults("src/low.rs" => code), code }
  end

  def test_a_crate_uses_only_those_below_it
    %w[cli model testkit].each do |crate|
      manifest = "[dependencies]\ngirb-#{crate}.workspace = true\n"
      assert_equal "store uses #{crate}, which is not below it\n", faults("Cargo.toml" => manifest)
    end
    assert_includes faults("../new/Cargo.toml" => "", "../new/src/lib.rs" => ""), "new is in no layer"
  end

  private

  # What the check says of the crate with these files changed, or nil if it passes.
  def faults(changes)
    Dir.mktmpdir do |root|
      CRATE.merge(changes).each do |name, text|
        path = File.expand_path(name, "#{root}/crates/store")
        FileUtils.mkdir_p(File.dirname(path))
        File.write(path, text)
      end
      output, status = Open3.capture2e(RbConfig.ruby, "#{__dir__}/check_layout.rb", root)
      output unless status.success?
    end
  end
end
