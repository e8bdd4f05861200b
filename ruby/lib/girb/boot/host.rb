# frozen_string_literal: true

# Hosts `.girbrc`, with its providers and tools, for commands whose own target may be remote or dead.

require_relative ".."

channel = Girb::Probe::Channel.new(STDIN.dup, STDOUT.dup)
# Whatever the user's code prints must not reach the channel.
STDIN.reopen(File::NULL)
STDOUT.reopen(STDERR)
trap("INT") { Girb::Probe::Deadline.interrupt_all }

Girb.setup!
scope = Girb::Probe::Scope.new(binding: Object.new.instance_eval { Kernel.binding })
while (request = channel.receive)
  channel.send_message(Girb::Probe.respond(request, scope))
end
