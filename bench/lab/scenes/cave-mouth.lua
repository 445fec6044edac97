-- From inside a tunnel, looking out at the day.
local rock = material{ name = "rock", color = "#a39887" }
local grass = material{ name = "grass", color = "#62923a" }

local tunnel = capsule(17, 150):rotate(90, 0, 0):translate(0, 9, 0):displace(4 * noise3{ size = 20, seed = 2 })
local hill = subtract(box(120, 100, 130):translate(0, 0, 35), tunnel):as(rock)
local ground = box(256, 8, 256):translate(0, -4, 0):as(rock):paint(grass, { where = -36 - z })

return scene{
    shape = union(hill, ground, sphere(9):translate(12, 2, -70):as(rock)),
    sun = { direction = {0.4, 0.6, -1} },
    camera = { eye = {2, 10, 40}, target = {0, 8, -30}, fov = 60 },
    exposure = 2,
}
