state, hits, modulus = 1, 0, 65537
for _ = 1, 4000000 do
  state = (state * 75 + 74) % modulus
  if state < 30000 then hits = hits + 1 end
end
print(string.format("%.0f", hits))
