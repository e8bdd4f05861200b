require "minitest/autorun"
require_relative "lib/inbox"

class InboxTest < Minitest::Test
  def setup
    @inbox = Inbox.new
    @inbox.receive("From: office\nSubject: Picnic")
  end

  def test_previews_a_new_thread
    assert_equal ["office: Picnic"], @inbox.previews
  end

  def test_other_subjects_start_threads
    @inbox.receive("From: billing\nSubject: Invoice")
    assert_equal 2, @inbox.thread_count
  end

  def test_previews_the_latest_reply
    @inbox.receive("From: design\nSubject: Re: Picnic")
    assert_equal 1, @inbox.thread_count
    assert_match(/Re: Picnic/, @inbox.previews.first)
  end
end
