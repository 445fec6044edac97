-- A sealed cave with some dozens of coloured lamps.
local rock = material{ name = "rock", color = "#a0968c" }
local amber = material{ name = "amber", color = "#ffa040", emission = {14, 6, 1} }
local blue = material{ name = "blue", color = "#40b0ff", emission = {1, 5, 14} }

local ground = 9 * noise2{ size = 50, octaves = 3, seed = 4 }
local roof = 36 + 14 * noise2{ size = 40, octaves = 3, seed = 5 }
local pillars = cylinder(6, 200):displace(2 * noise3{ size = 12, seed = 1 }):tile(56, 0, 56):translate(22, 0, 10)
local hollow = subtract(intersect(heightfield(roof), implicit(ground - y), box(170, 120, 170)), pillars)
local function lamps(stuff, seed)
    return scatter(capsule(1.4, 8):rotate(0, 0, 20):as(stuff), { ground = heightfield(ground), spacing = 38, seed = seed })
end

return scene{
    shape = intersect(union(subtract(plane(70), hollow):as(rock), lamps(amber, 1), lamps(blue, 2)), box(192, 128, 192)),
    camera = { eye = {-4, 18, 60}, target = {0, 12, 0}, fov = 60 },
    exposure = 1,
}
