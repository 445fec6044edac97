-- A lake in a forested valley, under cliffs and snowy mountains, with caves beneath. Water is at y = 0.

-- Textures are shades of grey, which the materials' colours tint.
local function speckle(u, v, salt)
    local bits = (u * 374761393 + v * 668265263 + salt * 2246822519) & 0xFFFFFFFF
    return ((bits ~ bits >> 13) * 1274126177 >> 16 & 255) / 255
end
local function shades(name, shade) return texture{ name = name, size = 16, pixel = shade } end
local grains = shades("grains", function(u, v) return 0.8 + 0.2 * speckle(u, v, 1) end)
local strata = shades("strata", function(u, v)
    return 0.72 + 0.2 * speckle((u + 3 * v) % 16 // 8, v, 2) + 0.08 * speckle(u, v, 3)
end)
local furrows = shades("furrows", function(u, v) return 0.6 + 0.4 * speckle(u, (v + 5 * u) % 16 // 8, 4) end)
local sprigs = shades("sprigs", function(u, v) return 0.65 + 0.35 * speckle(u, v, 5)^0.5 end)

local function stuff(name, color, picture, foliage)
    return material{ name = name, color = color, texture = picture, texture_span = 4, variation = 0.1, foliage = foliage }
end
local grass = stuff("grass", "#67993d", grains, { grass = 0.7, flowers = 0.01 })
local meadow = stuff("meadow", "#91ad48", grains, { grass = 0.8, flowers = 0.08 })
local tufts = stuff("tufts", "#75a03c", grains, { grass = 1 })
local woods = stuff("forest floor", "#385e30", grains, { grass = 0.15 })
local sand, soil, snow = stuff("sand", "#dcca95", grains), stuff("soil", "#74563a", grains), stuff("snow", "#f0f3f8")
local rock, ochre, slate = stuff("rock", "#8e8880", strata), stuff("ochre", "#ae9b7f", strata), stuff("slate", "#6d6b71", strata)
local bark, needles = stuff("bark", "#5e4733", furrows), stuff("needles", "#2f603a", sprigs)
local leaves, autumn = stuff("leaves", "#619835", sprigs), stuff("autumn", "#e6a02e", sprigs)
local water = material{ name = "water", color = "#4fb4c8", opacity = "translucent", ior = 1.33, tint_depth = 40,
                        state = "liquid" }
local crystal = material{ name = "crystal", color = "#50c0ff", emission = {0.25, 2.2, 10} }

local function away_from(cx, cz) return sqrt((x - cx)^2 + (z - cz)^2) end

-- The land. Ranges rise away from the valley; a step in the hills makes the cliffs.
local wobble = noise2{ size = 420, octaves = 4, seed = 1 }
local from_lake = sqrt((x + 60)^2 + ((z + 620) * 0.62)^2) + 190 * wobble
local ranges = smoothstep(500, 3600, away_from(0, -300)) * smoothstep(-0.6, 0.3, noise2{ size = 11000, seed = 2 })
local peaks = noise2{ size = 3800, octaves = 9, gain = 0.47, ridged = true, seed = 3 }
local hills = 46 + 70 * noise2{ size = 700, octaves = 6, gain = 0.45, seed = 4 }
local crags = noise2{ size = 60, octaves = 3, seed = 5 }
local cliffs = 110 * smoothstep(0, 60, min(x - 230, 330 - z) + 170 * wobble + 34 * crags)
    * smoothstep(2200, 900, away_from(0, 0))
local height = mix(-30, hills + cliffs, smoothstep(190, 480, from_lake)) + 2700 * ranges * peaks^3 * 0.85
local terrain = heightfield(height)

local patches = noise2{ size = 260, octaves = 4, seed = 6 }
local tree_line = 520 + 300 * patches
local clearing = smoothstep(90, 230, away_from(30, 60))
local forest = (patches + 0.12) * 6 * clearing
local land = terrain:as(rock)
    :paint(ochre, { depth = 8, where = sin(y * 0.21 + 9 * wobble) - 0.35, below = 400 })
    :paint(slate, { depth = 8, where = crags - 0.12 })
    :paint(soil, { depth = 4, flatter_than = 42, below = tree_line })
    :paint(grass, { depth = 2, flatter_than = 42, below = tree_line + 120 })
    :paint(meadow, { depth = 2, flatter_than = 42, below = tree_line + 120, where = crags * 0.5 - patches - 0.1 })
    :paint(woods, { depth = 2, flatter_than = 42, below = tree_line, where = forest - 0.6 })
    :paint(tufts, { depth = 1, flatter_than = 42, below = tree_line, where = noise2{ size = 7, seed = 12 } - 0.25 })
    :paint(sand, { depth = 4, below = 4 + 5 * crags })
    :paint(snow, { depth = 4, flatter_than = 62, above = tree_line + 330 })

-- Caves: a layer of halls under the land, and a tunnel down to them from the slope near the start.
local halls = noise2{ size = 130, octaves = 2, seed = 7 } + 0.05 + 0.5 * smoothstep(140, 20, away_from(330, 0))
local cave_floor = -70 + 14 * crags - 14 * halls
local caverns = intersect(heightfield(-72 + 70 * halls + 16 * crags), implicit(cave_floor - y))
local tunnel = capsule(21, 320):rotate(0, 0, 62):translate(210, 0, 0)
local caves = union(caverns, tunnel):displace(5 * noise3{ size = 24, seed = 8 }):detail(2)
local shard = capsule(1.5, 14)
local crystals = scatter(union(shard, shard:scale(0.8):rotate(20, 0, 40)):as(crystal),
    { ground = heightfield(cave_floor), spacing = 56, chance = halls * 4, min_scale = 0.8, max_scale = 1.5, seed = 9 })

-- Trees stand above the shore, below the tree line, and off the cliffs.
local level = smoothstep(3.2, 2, abs(height:at(x + 3, 0, z) - height))
local fertile = smoothstep(5, 12, y) * smoothstep(0, 120, tree_line - y) * level
local boughs = {}
for tier = 0, 3 do boughs[tier + 1] = cone(10 - 2 * tier, 16):translate(0, 15 + 7 * tier, 0) end
local pine = union(cylinder(1.3, 24):translate(0, 6, 0):as(bark), union(boughs):as(needles))
local crown = union(sphere(8):translate(0, 21, 0), sphere(6):translate(5, 16, 1), sphere(5.5):translate(-5, 17, -2))
local oak = union(cylinder(1.4, 24):translate(0, 6, 0):as(bark), crown:as(leaves))
local pines = scatter(pine, { ground = terrain, spacing = 28, chance = fertile * forest, random_turn = false,
                              min_scale = 0.7, max_scale = 1.3, seed = 10 })
local oaks = scatter(oak, { ground = terrain, spacing = 52, chance = fertile * 0.5 * smoothstep(90, 130, away_from(60, 30)),
                            min_scale = 0.8, max_scale = 1.3, seed = 11 }):paint(autumn, { where = wobble - 0.08, inside = implicit(height + 11 - y) })

local lake = intersect(plane(0), implicit(height - 2 - y)):as(water)

return scene{
    shape = union(lake, crystals:detail(1), oaks, pines, subtract(land, caves)),
    sun = { direction = {-1, 0.5, 0.25} },
    fog = { distance = 10000, falloff = 1200 },
    camera = { eye = {20, 110, 90}, target = {-20, 130, -700}, fov = 55 },
    voxel_size = 0.25,
}
