local function safe(row, distance, placed)
  if not placed then return true end
  return placed[1] ~= row + distance and placed[1] ~= row - distance and safe(row, distance + 1, placed[2])
end
local function append(a, b)
  if not a then return b end
  return {a[1], append(a[2], b)}
end
local function solutions(rows, skipped, placed)
  if not rows then return skipped and 0 or 1 end
  local here = safe(rows[1], 1, placed) and solutions(append(rows[2], skipped), false, {rows[1], placed}) or 0
  return here + solutions(rows[2], {rows[1], skipped}, placed)
end
local rows = false
for i = 11, 0, -1 do rows = {i, rows} end
print(solutions(rows, false, false))
