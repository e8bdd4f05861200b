require "minitest/autorun"
require_relative "lib/alert"
require_relative "lib/preferences"

class AlertTest < Minitest::Test
  def deliver(hour, **chosen)
    Alert.new(text: "Parcel delivered", hour:).delivery(Preferences.new(chosen.to_json))
  end

  def test_chimes_by_default
    assert_equal :chime, deliver(14)
  end

  def test_is_quiet_at_night
    assert_equal :banner, deliver(21, quiet_from: 20)
  end

  def test_digest_wins
    assert_equal :digest, deliver(14, digest: true)
  end

  def test_sound_can_be_turned_off
    assert_equal :banner, deliver(14, sound: false)
  end
end
