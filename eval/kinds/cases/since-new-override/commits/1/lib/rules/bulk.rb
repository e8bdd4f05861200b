Rules::ALL << ->(cents, order) { order[:count] > 9 ? cents - 100 : cents }
