require_relative "lib/application"

application = Application.new
application.submit!
application.decline!
application.reopen("new payslips")
puts "Back in #{application.state}"
application.submit!
application.approve!
puts application.history.join(" > ")
