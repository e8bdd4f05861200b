local has_dap, dap = pcall(require, "dap")
if has_dap then
  dap.adapters.girb = { type = "executable", command = "girb", args = { "dap" } }
  dap.configurations.ruby = dap.configurations.ruby or {}
  table.insert(dap.configurations.ruby, { type = "girb", request = "launch", name = "girb: the last run", run = "last" })
end
