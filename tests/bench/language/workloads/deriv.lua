local function deriv(e)
  if type(e) ~= "table" then return e == "x" and 1 or 0 end
  if e[1] == "+" or e[1] == "-" then
    local result = {e[1]}
    for i = 2, #e do result[i] = deriv(e[i]) end
    return result
  end
  local sum = {"+"}
  for i = 2, #e do sum[i] = {"/", deriv(e[i]), e[i]} end
  return {"*", e, sum}
end
local function leaves(e)
  if type(e) ~= "table" then return 1 end
  local count = 0
  for i = 2, #e do count = count + leaves(e[i]) end
  return count
end
local polynomial, last = {"+", {"*", 3, "x", "x"}, {"*", "a", "x", "x"}, {"-", {"*", "b", "x"}, 5}}, nil
for _ = 1, 300000 do last = deriv(polynomial) end
print(leaves(last))
