-- A room with walls one voxel thick, lit only through a window.
local plaster = material{ name = "plaster", color = {0.72, 0.7, 0.66} }
local wood = material{ name = "wood", color = "#b98a58" }
local glass = material{ name = "glass", color = {1, 1, 1}, opacity = "translucent" }

local walls = subtract(box(66, 42, 82), box(64, 40, 80)):translate(0, 20, 0):as(plaster):paint(wood, { below = 0 })
local pane = box(1, 18, 24):translate(-32.5, 22, 0):as(glass)
local table_top = box(20, 2, 14):translate(12, 11, -18)
local legs = box(2, 10, 2):translate(8, 5, 5):mirror("xz"):translate(12, 0, -18)

return scene{
    shape = union(box(256, 2, 256):translate(0, -2, 0):as(plaster), walls, pane, union(table_top, legs):as(wood)),
    sun = { direction = {-1, 0.7, 0.25} },
    camera = { eye = {12, 20, 32}, target = {-6, 14, -20}, fov = 60 },
    exposure = 2,
}
