-- The names that a scene has, but for those that read files. Usage: karst render scene.lua -o scene.png
local checks = texture{ name = "checks", size = 2, pixel = function(u, v) return (u + v) % 2 == 0 and "#ffffff" or 0.5 end }
local floor_tile = material{ name = "tile", texture = { top = checks, side = checks }, texture_span = 8, friction = 0.9 }
local grass = material{ name = "grass", color = "#5a9e3c", variation = 0.2, foliage = { grass = 1, flowers = 0.1 } }
local gold = material{ name = "gold", color = "#ffc35a", metallic = 1, roughness = 0.3, density = 19300 }
local lamp = material{ name = "lamp", color = 0, emission = {3, 1.4, 0.3} }
local water = material{ name = "water", color = {0.3, 0.6, 0.9}, opacity = "translucent", state = "liquid",
                        transmission = 1, ior = 1.33, tint_depth = 6, cloudiness = 0, hides_own_faces = true }
local step = material{ name = "step", shape = "stair", turn = 90, upside_down = false }
local post = material{ name = "post", boxes = { {0.4, 0, 0.4, 0.6, 1, 0.6} } }

-- Fields.
local waves = sin(x / 5) * cos(z / 5)
local bumps = noise3{ size = 6, octaves = 2, gain = 0.4, lacunarity = 3, seed = seed }
local ridges = noise2{ size = 40, ridged = true } - noise2{ size = 20, cellular = true } ^ 2
local far_away = smoothstep(60, 90, sqrt(x * x + z * z))
local hills = heightfield(mix(-9, clamp(floor(20 * abs(ridges:at(z, y, x))), 0, 30), far_away))

-- Shapes, in a row.
local row = {
    sphere(5):displace(2 * bumps),
    subtract(box(9, 9, 9):shell(1), cylinder(3, 12)):rotate(0, 30, 0),
    smooth_union(capsule(2, 12), torus(4, 1.5), 2):as(gold),
    smooth_subtract(cone(5, 10), sphere(3):translate(2, 0, 2), 1):warp(waves, 0, 0),
    smooth_intersect(sphere(6), box(8, 8, 8), 1):scale(1, 1.3, 1):as(water),
    intersect(implicit(min(y % 4 - 2, max(waves, if_negative(x, -1, 1)))), sphere(5)):as(lamp),
    blocks{ {step, 1, -6, -3, 3, -6, 3}, {post, 2, -5, 0}, {air, 3, -6, 3} }:mirror("x"),
}
for i, shape in ipairs(row) do row[i] = shape:translate(14 * (i - 4), 6, 0) end

local land = hills:as(floor_tile):paint(grass, { depth = 2, flatter_than = 70, steeper_than = 0, above = -1, below = 99,
                                                 where = -hills:distance(), inside = plane(99) })
local stones = scatter(sphere(2), { ground = hills, spacing = 24, chance = far_away, min_scale = 1, max_scale = 2,
                                    random_turn = true, lowest = -10, highest = 40, seed = 1 })
local studs = box(1, 2, 1):tile(12, 0, 0):translate(0, 1, 14):detail(2)

local ring = model(torus(5, 1):as(gold))
return scene{
    shape = union(plane(0):as(floor_tile), land, stones, studs, row),
    models = { { name = "rings", model = ring, position = {0, 22, 0}, rotation = {60, 0, 0}, scale = 1, frame = 0,
                 playing = true, children = { { model = ring, position = {6, 0, 0}, rotation = {90, 0, 0},
                                                materials = { {gold, lamp} } } } } },
    sun = { direction = {1, 2, 1.5}, irradiance = 3, radius = 2 },
    sky = { strength = 1 },
    fog = { distance = 900, start = 100, height = 0, falloff = 60 },
    camera = { eye = {0, 30, 75}, target = {0, 10, 0}, fov = 45, projection = "perspective", aperture = 0, focus = 75 },
    exposure = -0.7,
    smooth = false,
    voxel_size = 0.25,
}
