require "open3"
Open3.popen3(RbConfig.ruby, "child.rb") do |i, o, e, t|
  i.close
  out = o.read
  err = e.read
  p out, err.size, t.value
end
