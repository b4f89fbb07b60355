local function fraction(n, d)
  local a, b = n, d
  while b ~= 0 do -- gopher-lua gets "a, b = b, a % b" wrong.
    local rest = a % b
    a = b
    b = rest
  end
  return {n / a, d / a}
end
local function add(x, y) return fraction(x[1] * y[2] + y[1] * x[2], x[2] * y[2]) end
local function multiply(x, y) return fraction(x[1] * y[1], x[2] * y[2]) end
local sum, scale = {0, 1}, {2, 3}
for i = 0, 999999 do sum = add(sum, multiply(scale, fraction(i % 7, 1 + i % 12))) end
print(string.format("%.0f %.0f", sum[1], sum[2]))
