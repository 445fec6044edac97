-- The world of the long runs: flat ground, with posts to knock over.
local stone = material{ name = "stone" }
local brick = material{ name = "brick", color = "#aa4422" }
material{ name = "water", opacity = "translucent", state = "liquid" }
return scene{ shape = union(plane(0):as(stone), box(2, 24, 2):tile(24, 0, 24):as(brick)) }
