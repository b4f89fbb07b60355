local function run(n, passes)
  local block = {}
  for i = 0, n-1 do block[i+1] = (i % 512) * 0.25 end
  local s = 0.0
  for _ = 1, passes do for i = 1, n do s = s + block[i] end end
  return s
end
print(string.format("%.0f", math.floor(run(1000000, 5))))
