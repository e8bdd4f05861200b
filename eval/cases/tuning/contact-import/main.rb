require_relative "lib/cleaner"

class AddressBook
  def initialize(contacts)
    @contacts = contacts
  end

  def abroad(home_prefix)
    @contacts.reject { |contact| contact[:phone].start_with?(home_prefix) }
  end
end

rows = [
  { name: " Harbour  Books ", email: "Desk@Example.com", phone: "+44 20 7946 0001" },
  { name: "Nord Papier", email: nil, phone: "0033 1 99 00 12 34" },
  { name: "Inkwell", email: "hello@example.org ", phone: "+441632960002" }
]

cleaner = Cleaner.new
book = AddressBook.new(rows.map { |row| cleaner.call(row) })
book.abroad("+44").each { |contact| puts contact[:name] }
