local function run(n)
  local xs = {}
  for i = 0, n-1 do xs[i+1] = ((i + 1) * (i + 7919)) % 1000003 end
  table.sort(xs, function(a, b) return a > b end)
  local s = 0
  for i = 1, n do s = (s * 31 + xs[i]) % 1000003 end
  return s
end
print(string.format("%.0f", run(200000)))
