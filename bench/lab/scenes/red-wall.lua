-- A white room with one red wall, under a lamp.
local white = material{ name = "white", color = {0.75, 0.75, 0.75} }
local red = material{ name = "red", color = {0.7, 0.05, 0.04} }
local lamp = material{ name = "lamp", color = {0, 0, 0}, emission = {22, 21, 19} }

local walls = subtract(box(66, 50, 98), box(64, 48, 96)):translate(0, 24, 0):as(white):paint(red, { where = -x - 32 })
local blocks = union(box(14, 28, 14):translate(-12, 14, -26), sphere(9):translate(13, 9, -14)):as(white)

return scene{
    shape = union(walls, blocks, box(12, 2, 12):translate(0, 47, -12):as(lamp)),
    camera = { eye = {2, 24, 38}, target = {0, 21, -20}, fov = 55 },
}
