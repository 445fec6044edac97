-- An autumn afternoon in a mountain valley. A path leads down to a lake, and over a bridge to a castle. There are
-- limestone cliffs to the east, and caves beneath. Water is at y = 0, and a voxel is a quarter of a metre.

-- Textures have one pixel for each voxel, and tint the materials' colours.
local function speckle(u, v, salt)
    local bits = (u * 374761393 + v * 668265263 + salt * 2246822519) & 0xFFFFFFFF
    return ((bits ~ bits >> 13) * 1274126177 >> 16 & 255) / 255
end
-- Soft blotches of a width and a height, which repeat every 64 pixels.
local function blotch(u, v, width, height, salt)
    local function at(i, k) return speckle((u // width + i) % (64 // width), (v // height + k) % (64 // height), salt) end
    local s, t = u % width / width, v % height / height
    return (at(0, 0) * (1 - s) + at(1, 0) * s) * (1 - t) + (at(0, 1) * (1 - s) + at(1, 1) * s) * t
end
local function draw(name, pixel) return texture{ name = name, size = 64, pixel = pixel } end
local function warmed(shade, warmth) return { shade * (0.8 + 0.2 * warmth), shade * 0.9, shade * (1 - 0.3 * warmth) } end
local mottle = draw("mottle", function(u, v)
    return warmed(0.7 + 0.3 * blotch(u, v, 4, 4, 1), blotch(u, v, 16, 16, 2))
end)
local weathering = draw("weathering", function(u, v)
    local shade = 0.3 + 0.3 * blotch(u, v, 4, 16, 3) + 0.4 * blotch(u, v, 16, 8, 4)
    if speckle(u // 16, v, 9) < 0.07 then shade = 0.6 * shade end
    return warmed(shade, blotch(u, v, 16, 32, 5))
end)
local function courses(name, width, height)
    return draw(name, function(u, v)
        local stone = (u + v // height * 3) % 64 // width
        return warmed(0.6 + 0.25 * speckle(stone, v // height, 6) + 0.15 * blotch(u, v, 8, 16, 7), speckle(stone, v // height, 8))
    end)
end
local masonry, shingles = courses("masonry", 4, 2), courses("shingles", 2, 1)

local function stuff(name, color, picture, foliage)
    return material{ name = name, color = color, texture = picture, texture_span = 64, variation = 0.08, foliage = foliage }
end
-- The shades of a crown, from its underside to its top.
local function leaves(name, backlight, colors)
    local shades = {}
    for i, color in ipairs(colors) do
        shades[i] = material{ name = name .. " " .. i, color = color, variation = 0.16, backlight = backlight }
    end
    return shades
end
local grass = stuff("grass", "#9ab258", mottle, { grass = 0.8, flowers = 0.01 })
local meadow = stuff("meadow", "#c0be64", mottle, { grass = 0.9, flowers = 0.06 })
local woods = stuff("forest floor", "#5f7340", mottle, { grass = 0.2 })
local moss = stuff("moss", "#6f8a3e", mottle)
local sand, mud = stuff("sand", "#cdbd96", mottle), stuff("mud", "#857a5c", mottle)
local trail, soil = stuff("path", "#dcc49a", mottle), stuff("soil", "#74603f", mottle)
local rock, granite, snow = stuff("rock", "#c6c0b6", weathering), stuff("granite", "#908b84"), stuff("snow", "#f0f3f8")
local stone, tiles = stuff("stone", "#fbebcf", masonry), stuff("tiles", "#dc7850", shingles)
local bark, birch_bark, timber = stuff("bark", "#5a4634"), stuff("birch bark", "#d8d2c2", weathering), stuff("timber", "#8a6a48")
local canvas = material{ name = "canvas", color = "#f4ecd8", backlight = 0.5 }
local needles = leaves("needles", 0.2, { "#385638", "#486a3e", "#638046" })
local green = leaves("leaves", 0.4, { "#5a7a38", "#76913e", "#98a848" })
local gold = leaves("gold leaves", 0.5, { "#b49a3c", "#d1b044", "#dfc456" })
local rust = leaves("rust leaves", 0.5, { "#bc7a38", "#d0903c", "#e0aa46" })
local bracken = leaves("bracken", 0.4, { "#8c7440", "#ac8c48" })
local reed = leaves("reed", 0.5, { "#a0b050", "#d0c070" })
local water = material{ name = "water", color = "#70ccd0", opacity = "translucent", ior = 1.33, tint_depth = 22,
                        state = "liquid", ripples = 0.1, ripple_length = 14 }
local lamp = material{ name = "lamp", color = "#ffc060", emission = {4, 1.6, 0.3} }
local crystal = material{ name = "crystal", color = "#50c0ff", emission = {0.25, 2.2, 10} }

local function away_from(cx, cz) return sqrt((x - cx)^2 + (z - cz)^2) end

-- The path winds north to the bridge, which runs west to the castle's island.
local bridge_z, deck, castle_x = -270, 20, -90
local function path_x(north)
    return 22 + 62 * smoothstep(-40, -190, north) + 14 * sin(north / 30 + 3.2) * smoothstep(-250, -130, north)
end
local from_path = min(max(abs(x - path_x(z)), bridge_z - z), max(abs(z - bridge_z), abs(x - 50) - 36)) + max(z - 600, 0) / 40

-- The land. Ranges rise away from the valley, and a spit of land reaches into the lake.
local wobble = noise2{ size = 420, octaves = 3, seed = 1 }
local crags = noise2{ size = 60, octaves = 3, seed = 5 }
local from_lake = sqrt((x + 60)^2 + ((z + 600) * 0.62)^2) + 150 * wobble + 30 * crags
local ranges = smoothstep(300, 4200, sqrt(x^2 + (0.6 * (z + 500))^2)) * (1400 + 1100 * noise2{ size = 7000, seed = 2 })
local peaks = noise2{ size = 3000, octaves = 7, ridged = true, seed = 26 }
local mountains = ranges * peaks^2 + 1500 * max(1 - away_from(1000, -7000) / 2600, 0)
local hills = 50 + 70 * noise2{ size = 700, octaves = 3, gain = 0.45, seed = 4 }
local basin = mix(-16, hills, smoothstep(170, 500, from_lake))
local lawn = mix(-9, 54, smoothstep(-215, 215, z + 0.3 * x + 24 * crags))
local spit = deck - 50 * smoothstep(0, 130, sqrt((x - 92)^2 + max(abs(z + 140) - 70, 0)^2) + 22 * crags)
local lowland = max(mix(basin, lawn, smoothstep(330, 150, away_from(20, -20))), spit) + 2.2 * noise2{ size = 15, seed = 12 }

-- A smooth, steep slope of voxels shows as moire. So cliffs are built of upright blocks, each with one height.
local function jointed(field, size)
    local row = floor(z / size)
    local shift = size * sin(row * 2.4)
    return field:at((floor((x + shift) / size) + 0.5) * size - shift, 0, (row + 0.5) * size)
end
local buttresses = noise2{ size = 100, octaves = 3, gain = 0.8, seed = 13 }
local inland = min(min(x - 270, -40 - z), z + 1500) + 130 * noise2{ size = 400, seed = 14 } + 110 * buttresses
local scarp = (50 + 60 * buttresses) * smoothstep(0, 26, inland) + (80 - 90 * buttresses) * smoothstep(40, 130, inland)
local cliffs = jointed(scarp, 12) * smoothstep(2200, 900, x)
local islands = min(sqrt(max(abs(x - castle_x + 8) - 24, 0)^2 + max(abs(z - bridge_z) - 24, 0)^2),
                    sqrt((x - 94)^2 + max(abs(z + 245) - 30, 0)^2))
local island = jointed(min(deck, 1.15 * (38 - islands + 26 * noise2{ size = 17, seed = 19 }) - 2), 5)
local height = max(lowland + cliffs + mountains, island)
local terrain = heightfield(height)

-- What covers the ground. Woods leave a clearing around the start.
local patches = noise2{ size = 300, octaves = 3, seed = 6 }
local tree_line = 560 + 300 * patches
local clearing = smoothstep(110, 210, sqrt((0.8 * (x + 50))^2 + (0.55 * (z + 60))^2))
local forest = (patches + 0.2) * 6 * clearing
local ragged = noise2{ size = 5, seed = 15 }
local function turf_where(field) return { depth = 2, flatter_than = 48, below = tree_line, where = field } end
local land = terrain:as(rock)
    :paint(granite, { above = 330 })
    :paint(moss, { depth = 2 + 9 * ragged + 14 * crags, above = 8, below = 300 })
    :paint(grass, { depth = 2, flatter_than = 48, below = tree_line + 120 })
    :paint(meadow, turf_where(crags * 0.7 - patches + 0.1 * ragged))
    :paint(woods, turf_where(forest - 0.6))
    :paint(sand, { depth = 3, below = 3.5 + 7 * crags + 2 * ragged, flatter_than = 48 })
    :paint(mud, { depth = 3, below = 0.8 + ragged, above = -2 })
    :paint(trail, { depth = 2, where = 5.5 + 3 * ragged - from_path, above = 2 })
    :paint(snow, { depth = 4, flatter_than = 55, above = tree_line + 300 })

-- Caves: a layer of halls under the land, and a tunnel down to them from the slope near the start.
local halls = noise2{ size = 130, octaves = 2, seed = 7 } + 0.05 + 0.5 * smoothstep(140, 20, away_from(330, 0))
local cave_floor = -70 + 14 * crags - 14 * halls
local caverns = intersect(heightfield(-72 + 70 * halls + 16 * crags), implicit(cave_floor - y))
local tunnel = capsule(21, 300):rotate(0, 0, 62):translate(230, -8, 20)
local caves = union(caverns, tunnel):displace(5 * noise3{ size = 24, seed = 8 }):detail(1)
local shard = capsule(1.5, 14)
local crystals = scatter(union(shard, shard:scale(0.8):rotate(20, 0, 40)):as(crystal),
    { ground = heightfield(cave_floor), spacing = 56, chance = halls * 4, min_scale = 0.8, max_scale = 1.5, seed = 9 })

-- The castle. Its parts stand on y = 0.
local function upright(shape, tall) return shape:translate(0, tall / 2, 0) end
local function arch(width, tall, depth)
    return union(upright(box(width, tall - width / 2, depth), tall - width / 2),
                 cylinder(width / 2, depth):rotate(90, 0, 0):translate(0, tall - width / 2, 0))
end
local function tower(radius, tall)
    local slit = arch(2, 6, 3 * radius)
    local slits = intersect(union(slit, slit:rotate(0, 90, 0):translate(0, 9, 0)):tile(0, 22, 0), implicit(24 - y), plane(tall - 12))
    local body = upright(cylinder(radius, tall + 20), tall - 20)
    local spire = 2.6 * radius + 6
    return union(subtract(body, subtract(slits, cylinder(radius - 2, 400))):as(stone):paint(lamp, { inside = slits }),
                 cylinder(radius + 2, 7):translate(0, tall - 3.5, 0):as(stone),
                 cone(radius + 4.5, 12):translate(0, tall + 6, 0):as(tiles),
                 cone(radius + 2, spire):translate(0, tall + spire / 2, 0):as(tiles),
                 box(1, 12, 1):translate(0.5, tall + spire + 2, 0.5):as(timber))
end
local function hall(length, width, tall)
    local gable = implicit(y - tall - 1.3 * (width / 2 - abs(z)))
    local walls = intersect(upright(box(length, 2 * tall + 40, width), 2 * tall), gable)
    local windows = intersect(arch(3, 7, 2 * width):translate(0.5, 0, 0):tile(10, 14, 0),
                              box(length - 10, 22, 99):translate(0, 25, 0))
    local roof = intersect(box(length + 4, 4 * tall, width + 6), subtract(gable:translate(0, 3, 0), gable))
    return union(subtract(walls, subtract(windows, box(length, 400, width - 2))):as(stone):paint(lamp, { inside = windows }),
                 roof:as(tiles))
end
local yard = box(76, 200, 60)
local battlements = subtract(plane(21), box(3, 6, 200):translate(0.5, 21, 0):tile(7, 0, 0),
                             box(200, 6, 3):translate(0, 21, 0.5):tile(0, 0, 7))
local gate = arch(12, 15, 20):rotate(0, 90, 0):translate(38, 0, 0)
local ramparts = subtract(intersect(yard, battlements, implicit(-20 - y)), intersect(box(68, 200, 52), implicit(-y)), gate)
local castle = union(ramparts:as(stone), hall(52, 26, 46):translate(4, 0, -10), tower(12, 88):translate(-22, 0, 2),
                     tower(7, 36):translate(37, 0, 28), tower(7, 44):translate(37, 0, -28), tower(6, 28):translate(-38, 0, 29))
local ivy = noise3{ size = 16, octaves = 3, gain = 0.7, seed = 20 } - y / 130 - 0.1
local arches = arch(22, 40, 40):translate(0, -46, 0):tile(30, 0, 0)
local bridge = subtract(box(120, 56, 16):translate(0, -25, 0), arches, box(130, 8, 12):translate(0, 4, 0)):as(stone)
local buildings = intersect(union(castle, bridge:translate(98, 0, 0)), box(340, 320, 110))
    :paint(green[1], { where = min(ivy, 44 - x), below = 20 }):translate(castle_x, deck, bridge_z)

-- A boat, whose sail is thick enough to show at the second level.
local hull = subtract(intersect(sphere(1):scale(14, 6, 5), plane(0)), sphere(1):scale(12, 3, 3.5)):translate(0, 3, 0)
local sail = intersect(box(24, 26, 2):translate(0, 19, 0), implicit(y - 33 + max(3 * (x - 3), 1.9 * (3 - x))))
local boat = union(hull:as(timber), sail:as(canvas), box(2, 34, 2):translate(3, 17, 0):as(bark)):translate(56, 0, -561)

-- Plants stand above the shore and below the tree line, and keep off the path, the castle, the tunnel and ledges.
local level = smoothstep(6, 3, y - min(height:at(x + 2, 0, z + 2), height:at(x - 2, 0, z - 2)))
local free = smoothstep(10, 18, from_path) * smoothstep(56, 60, min(away_from(castle_x, bridge_z), away_from(135, 20)))
local fertile = smoothstep(3, 7, y) * smoothstep(0, 160, tree_line - y) * level * free
-- Their crowns reach less than half a spacing, which keeps a scatter fast.
local function spruce(seed, tall)
    return tree{ form = "conifer", height = tall, width = 9 + tall / 4, bark = bark, leaves = needles, seed = seed }
end
local function oak(seed, tall, shades)
    return tree{ height = tall, width = tall * 0.9, fullness = 0.5, bark = bark, leaves = shades, seed = seed }
end
local function birch(seed, tall)
    return tree{ height = tall, width = tall / 2, fullness = 0.45, bark = birch_bark, leaves = gold, seed = seed }
end
local function bush(seed, tall, shades)
    return tree{ form = "bush", height = tall, width = 4 + 1.3 * tall, fullness = 0.9, bark = bark, leaves = shades, seed = seed }
end
local spruces = scatter({ spruce(1, 68), spruce(2, 58), spruce(3, 50), spruce(4, 62), spruce(5, 38) },
    { ground = terrain, spacing = 32, chance = fertile * min(forest, 0.2 + smoothstep(60, 110, abs(inland - 25))), min_scale = 0.8, max_scale = 1, seed = 10 })
local broadleaves = scatter({ oak(1, 46, green), oak(2, 38, green), oak(3, 44, rust), oak(4, 42, gold), birch(5, 52), birch(6, 42) },
    { ground = terrain, spacing = 50, chance = fertile * clearing * smoothstep(260, 60, y) * (0.5 - 1.5 * patches),
      min_scale = 0.8, max_scale = 1, seed = 11 })

-- A boulder is three lumps with steep sides and round tops, on which moss grows.
local function boulder(size)
    local columns = {}
    for lump = 0, 2 do
        local radius = size * (0.75 - 0.15 * lump)
        local cx, cz = (math.random() - 0.5) * lump * radius * 1.4, (math.random() - 0.5) * lump * radius * 1.4
        for u = -size - 2, size + 2 do for v = -size - 2, size + 2 do
            local du, dv = (u - cx) / radius, (v - cz) / radius
            local out = du * du + 1.4 * dv * dv + 0.3 * blotch(u, v, 2, 2, size) - 0.15
            local top = math.floor(radius * sqrt(1 - out * out) + 0.2 * (u - cx))
            if out < 1 then table.insert(columns, { granite, u, -3, v, u, top, v }) end
            if out < 0.5 and size > 5 and blotch(u, v, 4, 4, size) > 0.55 then table.insert(columns, { moss, u, top, v }) end
        end end
    end
    return blocks(columns)
end
local boulders = scatter({ boulder(9), boulder(7), boulder(6), boulder(5), boulder(4) },
    { ground = terrain, spacing = 30, random_turn = false, seed = 16,
      chance = free * level * smoothstep(-9, -3, y) * (0.12 + 0.5 * smoothstep(8, 2, y) + crags) })
local undergrowth = scatter({ bush(1, 7, green), bush(2, 6, green), bush(3, 5, bracken), bush(4, 4, green), bush(5, 5, green),
                              bush(6, 3, bracken), boulder(3), boulder(2) },
    { ground = terrain, spacing = 16, random_turn = false, seed = 17,
      chance = fertile * (0.35 + 0.15 * clearing + 2.5 * crags + smoothstep(70, 30, away_from(125, -140))) })
local shallows = max(abs(height + 1) - 1.5, buttresses + 0.12)
local stalks = 0.42 - noise2{ size = 1.6, seed = 18 }
local reeds = intersect(heightfield(4 + 6 * ragged), implicit(shallows), implicit(stalks), implicit(-4 - y))
    :as(reed[1]):paint(reed[2], { above = 3 })

-- These are placed by hand, to frame the first view.
local function planted(shape, px, pz) return shape:warp(0, floor(lowland:at(px, 0, pz)), 0):translate(px, 0, pz) end
local lantern = blocks{ {timber, 0, -2, 0, 0, 11, 0}, {timber, -3, 11, 0, 0, 11, 0}, {bark, -3, 10, 0}, {lamp, -3, 8, 0, -3, 9, 0} }
local lanterns = {}
for i, pz in ipairs{ -246, -185, -125, -70, 10 } do lanterns[i] = planted(lantern, floor(path_x(pz)) + 9, pz) end
local old_trees = union(planted(oak(3, 64, { rust[2], rust[3], gold[2] }), -104, -66), planted(birch(8, 58), 134, -130),
                        planted(spruce(9, 96), 150, -44), oak(10, 36, gold):translate(-140, 12, -255))

local lake = intersect(plane(0), implicit(height - 2 - y)):as(water)

return scene{
    shape = union(lake, union(crystals, reeds, undergrowth, union(lanterns)):detail(1), boulders:detail(2), broadleaves, spruces,
                  old_trees, subtract(land, caves), buildings, boat),
    sun = { direction = {-1, 0.43, 0.55} },
    clouds = { cover = 0.26, height = 2400, size = 1700, offset = {0, 0, 8000}, wind = {12, 0, 4} },
    fog = { distance = 8000, falloff = 1200, blueness = 0.45 },
    camera = { eye = {20, 70, 100}, target = {-5, 46, -300}, fov = 48 },
    finish = { vignette = 0.15, bloom = 0.04, contrast = 1.04 },
    exposure = 0.45,
    voxel_size = 0.25,
}
