require_relative "lib/uploader"

uploader = Uploader.new { |name| raise Uploader::Busy, "try later" if name.end_with?(".zip") }
%w[rates.csv notes.txt archive.zip].each { |name| puts "#{name}: #{uploader.upload(name)}" }
