# frozen_string_literal: true

# The gems that the tests run on, in the series that rails.sh gets from Debian.
source "https://rubygems.org"

gem "bootsnap", "~> 1.18"
gem "factory_bot", "~> 6.5"
gem "fakefs", "~> 2.5"
gem "haml", "~> 6.3"
gem "jbuilder", "~> 2.12"
gem "pry", "~> 0.15.2"
gem "puma", "~> 6.6"
gem "rails", "~> 7.2.2"
gem "rspec", "~> 3.13"
gem "rspec-rails", "~> 7.1"
gem "simplecov", "~> 0.22"
gem "slim", "~> 5.2"
gem "sqlite3", "~> 1.7"
gem "timecop", "~> 0.9.10"
gem "webmock", "~> 3.25"

# Rails sets these no upper limit.
gem "connection_pool", "~> 2.4"
gem "minitest", "~> 5.25"
