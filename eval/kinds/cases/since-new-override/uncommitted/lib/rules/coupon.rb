Rules::ALL << lambda do |cents, order|
  next cents unless order[:coupon]

  cents * 9 / 10
end
