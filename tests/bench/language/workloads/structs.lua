local function add(a, b) return {x = a.x + b.x, y = a.y + b.y} end
local function run(n, steps)
  local particles = {}
  for i = 0, n-1 do particles[i+1] = {at = {x = 0.0, y = 0.0}, speed = {x = i * 0.5, y = 1.0}} end
  for _ = 1, steps do for i = 1, n do
    local p = particles[i]
    p.at = add(p.at, p.speed)
  end end
  local s = 0.0
  for i = 1, n do s = s + particles[i].at.x + particles[i].at.y end
  return s
end
print(string.format("%.0f", run(1000, 1500)))
