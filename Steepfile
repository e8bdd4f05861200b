# frozen_string_literal: true

target :lib do
  signature "ruby/sig"
  check "ruby/lib"
  # IRB, the debug gem and Rails ship no signatures, so their constants are unknown here.
  configure_code_diagnostics(Steep::Diagnostic::Ruby.lenient)
end
