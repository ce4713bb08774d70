-- Reads the fields of a small table. Which of them collide depends on the seed of Lua's hashes.
local words = {}
for number = 1, 3000 do words["word" .. number] = number end
local box = {left = 1, right = 2, top = 3, bottom = 4, near = 5, far = 6, mass = 7, age = 8}
local sum = 0
for round = 1, tonumber(arg[1]) do
  sum = sum + box.left + box.right + box.top + box.bottom + box.near + box.far + box.mass + box.age + math.abs(round)
end
print(sum)
