-- Endless caverns, lit by crystals and glow-worms. In the first hall the roof has fallen in, and the sun
-- shines on a tree that grows on an island. Water is at y = 0.
local function stuff(name, color, more)
    more = more or {}
    more.name, more.color, more.variation = name, color, 0.1
    return material(more)
end
local rock, flowstone = stuff("rock", "#a8a49e"), stuff("flowstone", "#c8bca8")
local grass = stuff("grass", "#667f3c", { foliage = { grass = 0.9, flowers = 0.05 } })
local bark = stuff("bark", "#6a5440")
local leaves = { stuff("rust leaves", "#cc7c34", { backlight = 0.6 }), stuff("gold leaves", "#e6b444", { backlight = 0.6 }) }
local water = material{ name = "water", color = "#70d0d0", opacity = "translucent", ior = 1.33, tint_depth = 10,
                        state = "liquid", ripples = 0.08 }
local silk = stuff("glow-worm silk", "#307068", { emission = {0.08, 2.2, 4} })
-- The shards of a cluster differ in brightness, which shows its form.
local function crystal(name, color, light)
    local shades = {}
    for i, strength in ipairs{ 0.06, 0.18, 1 } do
        shades[i] = stuff(name .. " " .. i, color, { emission = { light[1] * strength, light[2] * strength, light[3] * strength } })
    end
    return shades
end
local blue, violet = crystal("blue crystal", "#2060a0", {0.2, 2.4, 10}), crystal("violet crystal", "#5038a0", {2, 0.7, 10})

-- Floor and roof meet wherever `room` is below zero. The first hall is round, with a lake around the island.
local from_island = sqrt(x^2 + z^2)
local hall = smoothstep(230, 40, from_island)
local room = mix(noise2{ size = 170, octaves = 3, seed = 1 } + 0.15, 1.05, hall)
local spikes = smoothstep(0.45, 0, noise2{ size = 22, cellular = true, seed = 2 })^2
    * smoothstep(-0.3, 0.4, noise2{ size = 60, seed = 3 }) * smoothstep(30, 80, from_island)
local bumps = noise2{ size = 60, octaves = 4, seed = 4 }
local island = 7 - 16 * smoothstep(8, 52, from_island + 24 * bumps)
local shore = 6 - 18 * smoothstep(10, 75, sqrt((0.5 * (x - 20))^2 + (z - 140)^2) + 30 * bumps)
local ground = max(16 * bumps - 24 * room + 18, max(island, shore))
local floor_height = ground + 34 * spikes * smoothstep(25, 60, abs(x - 10) + max(abs(z - 70) - 70, 0))
local roof_height = 22 * noise2{ size = 50, octaves = 4, gain = 0.7, seed = 5 } + 80 * room + 10 - 60 * spikes

-- The hole in the roof leans towards the sun.
local sun = {-0.27, 1, 0}
local rise = y - 20
local from_beam = sqrt((x - sun[1] * rise)^2 + (z - sun[3] * rise)^2)
local hole = intersect(implicit(from_beam - 30 + 14 * noise3{ size = 18, octaves = 2, seed = 6 }), implicit(50 - y))
local hollow = union(intersect(heightfield(roof_height), implicit(floor_height - y)), hole):detail(8)

local stone = subtract(plane(124), hollow):as(rock)
    :paint(flowstone, { depth = 3, where = spikes - 0.02, below = 120 })
    :paint(grass, { depth = 2, above = 122 })
    :paint(grass, { depth = 2, above = 1, below = 12, where = 44 - from_island })

local function cluster(kind, size)
    local shards = {}
    for i = 0, 5 do
        local length = size * (1 - 0.1 * i)
        local shard = intersect(cone(0.8 * length, 2 * length), cylinder(0.07 * length + 0.5, 2 * length))
        shards[i + 1] = shard:rotate(i == 0 and 8 or 20 + 7 * i, 137 * i, 0):as(kind[i % 3 + 1])
    end
    return intersect(union(shards), box(1.5 * size, 2 * size, 1.5 * size))
end
local crystals = scatter({ cluster(blue, 14), cluster(blue, 9), cluster(violet, 11) },
    { ground = heightfield(ground), spacing = 48, chance = room * 4 * smoothstep(90, 120, from_island), seed = 7 })

-- The flood light of meshes reaches only 15 voxels, so small lamps grow in beds on the floor and colonies on the roof.
local colonies = noise2{ size = 48, seed = 9 }
local outer = smoothstep(70, 100, from_island) * smoothstep(0, 0.1, room)
local sprouts = {}
for i, kind in ipairs{ blue, blue, violet } do
    sprouts[i] = blocks{ {kind[3], 0, -1, 0, 0, 1, 0}, {kind[2], 1, -1, 0, 1, i + 1, 0}, {kind[1], 0, -1, 1, 1, i - 1, 1} }
end
local beds = scatter(sprouts, { ground = heightfield(floor_height), spacing = 14, random_turn = false,
                                chance = outer * (0.45 - 2 * colonies), seed = 10 })
local threads = scatter({ blocks{ {silk, 0, -3, 0, 0, 0, 0} }, blocks{ {silk, 0, -6, 0, 0, 0, 0} } },
    { ground = heightfield(roof_height), spacing = 9, random_turn = false, seed = 11,
      chance = outer * smoothstep(110, 140, from_island) * (0.05 + 2 * colonies) })
local great_crystals = union(cluster(blue, 24):rotate(0, 70, 0):translate(58, -2, 36), cluster(violet, 13):translate(-24, -1, 78),
                             cluster(blue, 26):translate(-110, -2, -50))

local old_tree = tree{ height = 50, width = 50, fullness = 0.45, bark = bark, leaves = leaves, seed = 3 }:translate(0, 6, 0)

return scene{
    shape = union(intersect(plane(0), hollow):as(water), union(crystals, beds, threads):detail(1), great_crystals, stone, old_tree),
    sun = { direction = sun, irradiance = {13, 10.5, 7}, radius = 0.8 },
    fog = { distance = 600 },
    camera = { eye = {20, 18, 134}, target = {-8, 38, 0}, fov = 58 },
    finish = { vignette = 0.2, bloom = 0.06 },
    exposure = 1,
    voxel_size = 0.25,
}
