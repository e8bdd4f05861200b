AllCops:
  # The newest that RuboCop 1.39 knows. The product needs 3.2.
  TargetRubyVersion: 3.1
  NewCops: disable
  SuggestExtensions: false
  Exclude:
    - "target/**/*"
    - "pkg/**/*"
    # Programs with planted bugs, whose line numbers are the expected results.
    - "eval/cases/**/*"
    - "eval/kinds/{cases,held-out}/**/*"
    - "examples/**/*"
    - "tests/fixtures/{fibers,stubs}/*"
    - "tests/fixtures/rails_cases/**/*"
    - "tests/fixtures/runs/shop/*"
    - "tests/why/cases/**/*"

Gemspec/RequiredRubyVersion:
  Enabled: false

Layout/LineLength:
  Max: 120

Lint/RescueException:
  # The probe runs the user's code, and must outlive whatever that raises.
  Enabled: false

Metrics/AbcSize:
  Max: 30

Metrics/ClassLength:
  Max: 160

Metrics/CyclomaticComplexity:
  Max: 12

Metrics/MethodLength:
  Max: 20

Metrics/ModuleLength:
  Max: 160

Metrics/PerceivedComplexity:
  Max: 12

Naming/FileName:
  Exclude:
    # Users of the girb gem require these names.
    - "ruby/lib/girb-*.rb"

Style/CaseEquality:
  # `Class === object` is the only type test that works on a BasicObject and runs none of its code.
  Enabled: false

Style/GlobalStdStream:
  # The probe needs the real streams even when the program has replaced the globals.
  Enabled: false

Style/HashSyntax:
  EnforcedShorthandSyntax: either

# These four ask for methods that a program can redefine, which the recorder must not call.
Style/MultipleComparison:
  Exclude:
    - "ruby/lib/girb/recorder/**/*.rb"

Style/NumericPredicate:
  Exclude:
    - "ruby/lib/girb/recorder/**/*.rb"

Style/SymbolProc:
  Exclude:
    - "ruby/lib/girb/recorder/**/*.rb"

Style/ZeroLengthPredicate:
  Exclude:
    - "ruby/lib/girb/recorder/**/*.rb"

Style/SpecialGlobalVars:
  # The long names need `require "English"`, which would activate a gem.
  Enabled: false

Style/StringLiterals:
  EnforcedStyle: double_quotes

Style/StringLiteralsInInterpolation:
  EnforcedStyle: double_quotes
