# frozen_string_literal: true

# Every file of the probe is listed here and requires nothing itself, so that the list can also be
# joined into one text for a process that has no girb installed.
require_relative "history"
require_relative "raises"
require_relative "probe/text"
require_relative "probe/json"
require_relative "probe/channel"
require_relative "probe/reflection"
require_relative "probe/deadline"
require_relative "probe/capture"
require_relative "probe/custom_inspect"
require_relative "probe/describer"
require_relative "probe/errors"
require_relative "probe/metadata"
require_relative "probe/dispatch"
require_relative "probe/requests/snapshot"
require_relative "probe/requests/evaluate"
require_relative "probe/requests/inspect"
require_relative "probe/requests/methods"
require_relative "probe/requests/locate"
require_relative "probe/requests/inputs"
require_relative "probe/requests/extensions"
