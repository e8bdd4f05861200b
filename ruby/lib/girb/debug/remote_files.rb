# frozen_string_literal: true

module Girb
  module Debugger
    # The process's own file system, for a core that does not share it. The core does the matching.
    module RemoteFiles
      MAX_LISTED = 50_000
      LIST_SECONDS = 10
      # Higher numbers mean other things on Linux than on a Mac, where the core may be.
      LAST_SHARED_ERRNO = 34

      Probe.handle("read_files") { |params| read_all(params[:paths], params[:max_bytes]) }
      Probe.handle("list_files") { |params| list(params[:folder], params[:skipped]) }

      class << self
        # Stops early once it has read `max_bytes`, which also bounds each file.
        def read_all(paths, max_bytes)
          total = 0
          paths.lazy.take_while { total < max_bytes }.map do |path|
            read(path, max_bytes).tap { total += _1[:base64]&.size || 0 }
          end.to_a
        end

        def list(folder, skipped)
          deadline = Original.now + LIST_SECONDS
          pending = [folder.tap { Original::File.stat(_1) }]
          files = []
          until pending.empty? || files.size >= MAX_LISTED || Original.now > deadline
            visit(pending.pop, folder, skipped, pending, files)
          end
          { files: files, complete: pending.empty? }
        rescue SystemCallError => e
          { files: [], complete: true, errno: e.errno }
        end

        private

        def read(path, max_bytes)
          stat = Original::File.stat(path)
          return { problem: stat.directory? ? "it is a folder" : "it is not a regular file" } unless stat.file?
          return { problem: "it has #{stat.size} bytes, and the limit is #{max_bytes}" } if stat.size > max_bytes

          { base64: [Original::File.binread(path)].pack("m0") }
        rescue SystemCallError => e
          e.errno > LAST_SHARED_ERRNO ? { problem: e.class.new.message } : { errno: e.errno }
        end

        # Only the folder that was asked for may be a link.
        def visit(path, folder, skipped, pending, files)
          stat = path == folder ? Original::File.stat(path) : Original::File.lstat(path)
          files << path if stat.file?
          return unless stat.directory?

          pending.concat((Original::Dir.children(path) - skipped).sort.reverse.map { Original::File.join(path, _1) })
        rescue SystemCallError
          nil
        end
      end
    end
  end
end
