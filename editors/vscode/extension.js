const vscode = require("vscode");

const LAST_RUN = { type: "girb", request: "launch", name: "girb: the last run", run: "last" };

exports.activate = (context) => {
  context.subscriptions.push(
    vscode.debug.registerDebugConfigurationProvider("girb", {
      // With no launch.json, the configuration is empty.
      resolveDebugConfiguration: (_folder, configuration) => (configuration.request ? configuration : { ...LAST_RUN }),
    }),
    vscode.debug.registerDebugAdapterDescriptorFactory("girb", {
      createDebugAdapterDescriptor({ workspaceFolder }) {
        const girb = vscode.workspace.getConfiguration("girb", workspaceFolder).get("path");
        return new vscode.DebugAdapterExecutable(girb, ["dap"], { cwd: workspaceFolder?.uri.fsPath });
      },
    }),
  );
};
