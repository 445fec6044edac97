-- Hills, trees and a pond, in daylight.
local function plain(name, color) return material{ name = name, color = color, variation = 0.1 } end
local grass, rock = plain("grass", "#62923a"), plain("rock", "#857f78")
local bark, leaves = plain("bark", "#54402e"), plain("leaves", "#4b7f32")
local water = material{ name = "water", color = "#4fb4c8", opacity = "translucent", ior = 1.33, tint_depth = 20 }

local height = 6 + 26 * noise2{ size = 110, octaves = 4, seed = 3 } - 14 * smoothstep(50, 10, sqrt(x^2 + z^2))
local land = heightfield(height)
local tree = union(cylinder(1.3, 20):translate(0, 6, 0):as(bark), sphere(7):translate(0, 18, 0):as(leaves))
local trees = scatter(tree, { ground = land, spacing = 40, chance = smoothstep(2, 6, y) * smoothstep(50, 30, z), seed = 1 })
local all = union(plane(0):as(water), trees, land:as(rock):paint(grass, { depth = 2, above = 1 }))

return scene{
    shape = intersect(all, box(384, 160, 384)),
    sun = { direction = {-1, 0.7, 0.4} },
    camera = { eye = {10, 36, 85}, target = {0, 8, 0}, fov = 55 },
}
