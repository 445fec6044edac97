-- A closed room, lit by one lamp and by the sun through a window.
local plaster = material{ name = "plaster", color = "#e6e0d4" }
local red     = material{ name = "red paint", color = "#b8362b" }
local green   = material{ name = "green paint", color = "#3f8a4f" }
local wood    = material{ name = "wood", color = "#a87a4c" }
local old     = material{ name = "old wood", color = "#8f6238" }
local steel   = material{ name = "steel", color = "#d8dde2", metallic = 1, roughness = 0.1 }
local glass   = material{ name = "glass", color = "#a8dcf0", opacity = "translucent", tint_depth = 16 }
local lamp    = material{ name = "lamp", color = {0, 0, 0}, emission = {15, 13, 11} }

local panes = box(8, 14, 12):translate(-49, 8, 7):mirror("yz"):translate(0, 36, -12)
local walls = subtract(box(100, 68, 164):shell(2):translate(0, 32, 32), panes):as(plaster)
    :paint(red, { where = -x - 48 })
    :paint(green, { where = x - 48 })
    :paint(wood, { below = 0 })
    :paint(old, { below = 0, where = x % 12 - 6 })

return scene{
    shape = union(
        walls,
        box(20, 2, 20):translate(0, 63, -8):as(lamp),
        box(22, 40, 22):rotate(0, 20, 0):translate(-16, 20, -28):as(plaster),
        box(2, 36, 30):translate(47, 30, -16):as(steel),
        sphere(12):translate(22, 12, -8):as(plaster),
        box(14, 14, 14):translate(-4, 7, 14):as(glass)),
    sun = { direction = {-1, 0.75, -0.15}, irradiance = {9, 8, 6.5} },
    camera = { eye = {0, 32, 100}, target = {0, 28, 0}, fov = 42 },
    voxel_size = 0.05,
}
