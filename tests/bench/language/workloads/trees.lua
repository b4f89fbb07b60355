local function build(depth) if depth == 0 then return false end return {build(depth-1), build(depth-1)} end
local function size(tree) if not tree then return 1 end return 1 + size(tree[1]) + size(tree[2]) end
local s = 0
for _ = 1, 40 do s = s + size(build(15)) end
print(string.format("%.0f", s))
