local function run(n)
  local words = {}
  for i = 0, n-1 do words[i+1] = "w" .. (i * 31) % 5003 end
  -- gopher-lua's table.concat overflows its stack on a long table, so it joins in parts.
  local parts = {}
  for i = 1, n, 1000 do parts[#parts+1] = table.concat(words, " ", i, math.min(i + 999, n)) end
  local text = table.concat(parts, " ")
  local counts = {}
  for word in string.gmatch(text, "%S+") do
    local key = string.upper(word)
    counts[key] = (counts[key] or 0) + 1
  end
  local sevens, byte = 0, string.byte
  for i = 1, #text do if byte(text, i) == 55 then sevens = sevens + 1 end end
  return #text + counts["W77"] + sevens
end
print(string.format("%.0f", run(400000)))
