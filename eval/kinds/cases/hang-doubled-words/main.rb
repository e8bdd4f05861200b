require_relative "lib/caption"

captions = ['"A short one"', "plain", '"Sunset over the harbour seen from the old lighthouse keepers cottage!"']
captions.each { |caption| puts Caption.unquote(caption) }
