//! What each command's `--help` ends with. A test parses every line that runs girb.

pub const CONSOLE: &str = "\
Examples:
  girb why app.rb              # Find where a failure began; needs no model
  girb -r ./app                # Open IRB, then type: qq why is total nil?
  girb exec bin/rails console  # Add qq to any console or breakpoint
  girb doctor                  # Check the set-up";

pub const WHY: &str = "\
Examples:
  girb why app.rb
  girb why bundle exec rspec spec/order_spec.rb
  girb why --into csv app.rb      # Follow values into a library too
  girb why --timeout 10 app.rb    # See where a program hangs
  girb why --fix bin/rails test   # Have a model find an edit, and verify it
  girb why --json --no-model app.rb
  girb why --run last --html report.html

Exit status: 0 if the command passed, 1 if it failed or timed out,
and 2 for an error of girb's own.";

pub const QUERY: &str = "\
Examples:
  girb query values lib/cart.rb:12 'item.price'
  girb query calls 'Cart#total'
  girb query trace 1042             # A step that another answer gave
  girb query origin lib/cart.rb:12 rate
  girb query --test refund skipped lib/cart.rb:20

Exit status: 0 for an answer, also an empty one, and 2 for a question
that the run cannot answer.";

pub const RUNS: &str = "\
Examples:
  girb runs
  girb runs list --json
  girb runs delete last";

pub const DAP: &str = "\
Examples:
  girb dap                        # The command to give an editor
  girb setup vscode               # Or neovim: adds it to the project";

pub const EXEC: &str = "\
Examples:
  girb exec ruby app.rb           # qq works at debugger and binding.irb
  girb exec rdbg app.rb           # Stop at the first line
  girb exec bin/rails console
  girb exec bundle exec rspec
  girb exec --tty app.rb < data   # The prompt reads the terminal, and app.rb the data

Exit status: that of the command.";

pub const ATTACH: &str = "\
Examples:
  girb attach                     # The only local `rdbg --open` process
  girb attach 12345               # A port, such as a container's
  girb attach /run/app/debug.sock";

pub const MCP: &str = "\
Examples:
  girb mcp                        # The command to give an MCP client
  girb mcp --read-only
  girb mcp --http 7878";

pub const SETUP: &str = "\
Examples:
  girb setup claude
  girb setup codex --dry-run
  girb setup agents               # Only a section of AGENTS.md";

pub const MODELS: &str = "\
Examples:
  girb models
  GIRB_MODEL=ollama/ girb models  # What a local Ollama has";

pub const SESSIONS: &str = "\
Examples:
  GIRB_SESSION=refund girb        # Save a conversation, or go on with it
  girb sessions
  girb sessions show refund > refund.md
  girb sessions delete refund";

pub const DOCTOR: &str = "\
Examples:
  girb doctor
  bundle exec girb doctor         # Check the bundle's own IRB and debug gem
  girb doctor --no-model          # Make no request

Exit status: 0 with no fault, 1 with a fault, and 2 for an error of girb's own.";

pub const COMPLETIONS: &str = "\
Examples:
  eval \"$(girb completions bash)\"   # In ~/.bashrc
  eval \"$(girb completions zsh)\"    # In ~/.zshrc, after compinit
  girb completions fish > ~/.config/fish/completions/girb.fish";

pub const MAN: &str = "\
Examples:
  girb man > girb.1 && man ./girb.1
  girb man > ~/.local/share/man/man1/girb.1";
