require_relative "lib/statement"
require_relative "lib/reconciler"

downloads = {
  "Current" => [
    "ref,payee,amount\nC01,Rent,-950.00\nC02,Okafor Ltd,1200.50\n",
    "ref,payee,amount\nC02,Okafor Ltd,1200.50\nC03,Stationers,-18.20\n"
  ],
  "Reserve" => [
    "ref,payee,amount\nR01,Transfer,500.00\n",
    "ref,payee,amount\nR02,Interest,3.12\n"
  ]
}
reconciler = Reconciler.new("C01" => -95_000, "C02" => 120_050, "R01" => 50_000)

statements = downloads.map { |account, exports| Statement.new(account, exports) }
statements.each { |statement| puts reconciler.report(statement) }
