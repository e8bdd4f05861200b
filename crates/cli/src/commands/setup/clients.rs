//! What each client reads from a project.

use serde_json::json;

use super::addition::Addition;

const WHEN_TO_USE: &str = include_str!("texts/when_to_use.md");
const DESCRIPTION: &str = include_str!("texts/description.md").trim_ascii_end();
const NVIM_DAP: &str = include_str!("texts/nvim.lua");
/// Codex gives up on a tool after 60 seconds, which a suite may well take.
const CODEX_SERVER: &str = "command = \"girb\"\nargs = [\"mcp\"]\ntool_timeout_sec = 900\n";

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Client {
    /// Claude Code: the MCP server, a skill, and a hook for failed test commands
    Claude,
    /// Codex: the MCP server, and a section of AGENTS.md
    Codex,
    /// Cursor: the MCP server, and a rule
    Cursor,
    /// VS Code: the MCP server, instructions for Copilot, and replay of the last run
    Vscode,
    /// Neovim: replay of the last run in nvim-dap
    Neovim,
    /// Any agent: a section of AGENTS.md alone
    Agents,
}

impl Client {
    pub fn additions(self) -> Vec<(&'static str, Addition)> {
        let server = |list| Addition::JsonEntry {
            place: vec![list, "girb"],
            value: json!({"type": "stdio", "command": "girb", "args": ["mcp"]}),
        };
        let instructions =
            |head: String| Addition::File(format!("---\n{head}\n---\n\n{WHEN_TO_USE}"));
        let text = format!("## Debugging Ruby with girb\n\n{WHEN_TO_USE}");
        let agents = ("AGENTS.md", Addition::Section { mark: "<!-- girb setup -->", text });
        match self {
            Client::Claude => {
                let hook = json!({"type": "command", "command": "girb hook"});
                let hook = Addition::JsonItem {
                    place: vec!["hooks", "PostToolUseFailure"],
                    value: json!({"matcher": "Bash", "hooks": [hook]}),
                    mark: "girb hook",
                };
                let skill = instructions(format!("name: girb\ndescription: {DESCRIPTION}"));
                vec![
                    (".mcp.json", server("mcpServers")),
                    (".claude/skills/girb/SKILL.md", skill),
                    (".claude/settings.json", hook),
                ]
            }
            Client::Codex => {
                let server =
                    Addition::TomlTable { place: ["mcp_servers", "girb"], body: CODEX_SERVER };
                vec![(".codex/config.toml", server), agents]
            }
            Client::Cursor => {
                let rule = instructions(format!("description: {DESCRIPTION}\nalwaysApply: false"));
                vec![(".cursor/mcp.json", server("mcpServers")), (".cursor/rules/girb.mdc", rule)]
            }
            Client::Vscode => {
                let replay = Addition::JsonItem {
                    place: vec!["configurations"],
                    value: json!({"type": "girb", "request": "launch", "name": "girb: the last run", "run": "last"}),
                    mark: r#""type":"girb""#,
                };
                let copilot =
                    instructions(format!("description: {DESCRIPTION}\napplyTo: \"**/*.rb\""));
                vec![
                    (".vscode/mcp.json", server("servers")),
                    (".github/instructions/girb.instructions.md", copilot),
                    (".vscode/launch.json", replay),
                ]
            }
            Client::Neovim => {
                vec![(
                    ".nvim.lua",
                    Addition::Section { mark: "-- girb setup", text: NVIM_DAP.into() },
                )]
            }
            Client::Agents => vec![agents],
        }
    }

    /// What girb cannot do from inside the project.
    pub fn last_step(self) -> Option<&'static str> {
        Some(match self {
            Client::Claude => {
                "Claude Code asks you to approve the server when it next starts here."
            }
            Client::Codex => "Codex reads .codex/config.toml once you trust this project.",
            Client::Cursor => "Turn the server on in Cursor's list of MCP servers.",
            Client::Vscode => {
                "To replay runs, install girb's extension: see docs/runs.md in its manual."
            }
            Client::Neovim => "Neovim reads .nvim.lua when `exrc` is set, once you trust the file.",
            Client::Agents => return None,
        })
    }
}
