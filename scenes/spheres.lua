-- Balls of clay, gold and glass, repeated to the horizon.
local light = material{ name = "light tile", color = "#d9d4c7" }
local dark  = material{ name = "dark tile", color = "#7d8591" }
local clay  = material{ name = "clay", color = "#c8553d" }
local jade  = material{ name = "jade", color = "#3f8f7f" }
local gold  = material{ name = "gold", color = "#ffd27a", metallic = 1, roughness = 0.3 }
local glass = material{ name = "glass", color = "#bfe3ff", opacity = "translucent", tint_depth = 24 }

local ground = plane(0):as(light):paint(dark, { depth = 1, where = (x % 64 - 32) * (z % 64 - 32) })
local function balls(stuff, i, k)
    return sphere(16):as(stuff):translate(64 * i, 16, 64 * k):tile(128, 0, 128):detail(16)
end

return scene{
    shape = union(ground, balls(clay, 0, 0), balls(gold, 1, 0), balls(glass, 0, 1), balls(jade, 1, 1)),
    sun = { direction = {-1, 0.8, 0.5} },
    fog = { distance = 2500 },
    camera = { eye = {100, 70, 150}, target = {20, 30, 0}, fov = 50 },
}
