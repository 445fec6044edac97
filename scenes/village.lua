-- A village of one-metre blocks around a well and a pond, late in the day. Its streets are at y = 0.

-- Textures, of 16 x 16 pixels. Most are shades of grey, which the materials' colours tint.
local function speckle(u, v, salt)
    local bits = (u * 374761393 + v * 668265263 + salt * 2246822519) & 0xFFFFFFFF
    return ((bits ~ bits >> 13) * 1274126177 >> 16 & 255) / 255
end
local function draw(name, pixel) return texture{ name = name, pixel = pixel } end
local function tinted(r, g, b, shade) return { r * shade, g * shade, b * shade } end
local function edge(u, v) return math.min(u, v, 15 - u, 15 - v) end

local function turf_at(u, v) return tinted(0.17, 0.36, 0.055, 0.7 + 0.4 * speckle(u, v, 1)) end
local function earth_at(u, v) return tinted(0.22, 0.13, 0.065, 0.65 + 0.5 * speckle(u, v, 2)) end
local turf, earth = draw("turf", turf_at), draw("earth", earth_at)
local sod = draw("sod", function(u, v) return (v < 3 + 3 * speckle(u, 0, 3) and turf_at or earth_at)(u, v) end)
local grains = draw("grains", function(u, v) return 0.7 + 0.3 * speckle(u, v, 4) end)
local daub = draw("daub", function(u, v) return 0.9 + 0.1 * speckle(u // 2, v, 5) end)
local furrows = draw("furrows", function(u, v) return 0.5 + 0.5 * speckle(u, (v + 5 * u) % 16 // 8, 6) end)
local rings = draw("rings", function(u, v) return edge(u, v) % 2 == 0 and 0.65 or 1 end)
local function courses(name, width, height, joint)
    return draw(name, function(u, v)
        local along = (u + v // height * (width // 2 + 1)) % 16
        if v % height == height - 1 or along % width == 0 then return joint end
        return 0.65 + 0.25 * speckle(along // width, v // height, width) + 0.1 * speckle(u, v, 7)
    end)
end
local boards, masonry, shingles = courses("boards", 16, 4, 0.4), courses("masonry", 8, 4, 0.35), courses("shingles", 4, 4, 0.45)
local setts = draw("setts", function(u, v)
    local nearest, second, shade = 99, 99, 0
    for stone = 1, 11 do
        local du, dv = (u - stone * 7 + 8) % 16 - 8, (v - stone * 16 / 11 + 8) % 16 - 8
        local away = math.sqrt(du * du + dv * dv)
        if away < nearest then nearest, second, shade = away, nearest, speckle(stone, 0, 8)
        else second = math.min(second, away) end
    end
    return second - nearest < 0.6 and 0.42 or 0.62 + 0.3 * shade + 0.08 * speckle(u, v, 9)
end)
local panels = draw("panels", function(u, v) return (u % 4 == 0 and 0.55 or 0.9) * (v % 8 == 3 and 0.5 or 1) end)

-- A pixel that is `false` is a hole.
local sprigs = draw("sprigs", function(u, v) return speckle(u, v // 2, 10) > 0.3 and 0.5 + 0.5 * speckle(u, v, 11) end)
local blades = draw("blades", function(u, v)
    local blade = u + (v < 10 and (u < 8 and 1 or -1) or 0)
    return blade % 2 == 1 and v > 4 + 9 * speckle(blade, 0, 12) and 1.2 - v / 24
end)
local ears = draw("ears", function(u, v)
    local below = v - 1 - 4 * speckle(u // 3, 0, 13)
    return below > 0 and (u % 3 == 1 or below < 5 and (u + v) % 3 ~= 0) and (below < 5 and 1 or 0.6)
end)
local function bloom(name, petals, heart)
    return draw(name, function(u, v)
        for _, head in ipairs{ {4, 7}, {11, 4} } do
            local du, dv = math.abs(u - head[1]), v - head[2]
            if du == 0 and dv == 0 then return heart end
            if du * du + dv * dv <= 5 then return petals end
            if dv > 0 and (du == 0 or du < 3 and dv == 7 - du) then return "#4c8a2c" end
        end
        return false
    end)
end

-- Block types.
local function block(name, color, picture, more)
    more = more or {}
    more.name, more.color, more.texture = name, color, picture
    return material(more)
end
local function sixteenths(boxes)
    for _, box in ipairs(boxes) do for i = 1, 6 do box[i] = box[i] / 16 end end
    return boxes
end
-- A type for each quarter turn, by its degrees.
local function turned(name, color, picture, keys)
    local types = {}
    for turn = 0, 270, 90 do
        keys.turn = turn
        types[turn] = block(name .. " " .. turn, color, picture, keys)
    end
    return types
end
local function roofing(name, color)
    return { stairs = turned(name .. " stair", color, shingles, { shape = "stair" }),
             slab = block(name .. " slab", color, shingles, { shape = "slab" }) }
end
local function plant(name, color, picture)
    return block(name, color, picture, { shape = "cross", opacity = "cut_out", state = "passable", backlight = 0.4 })
end
local function crown(name, color) return block(name, color, sprigs, { opacity = "cut_out", backlight = 0.4 }) end

local grass, soil = block("grass", 1, { top = turf, side = sod, bottom = earth }), block("soil", 1, earth)
local sand, gravel = block("sand", "#dfcf9c", grains), block("gravel", "#b9a37c", grains)
local cobbles, stone = block("cobbles", "#b0aaa0", setts), block("stone", "#b4b0aa", masonry)
local brick, plaster = block("brick", "#b5674c", masonry), block("plaster", "#f3e8d0", daub)
local ochre, planks = block("ochre plaster", "#eecb88", daub), block("planks", "#c09660", boards)
local log = block("log", "#7a5738", { top = rings, side = furrows, bottom = rings })
local hay = block("hay", "#e2bd55", furrows)
local stone_slab = block("stone slab", "#b4b0aa", masonry, { shape = "slab" })
local deck = block("deck", "#c09660", boards, { shape = "slab" })
local steps = turned("stone stair", "#b4b0aa", masonry, { shape = "stair" })
local eaves = turned("eaves", "#8d6842", boards, { shape = "stair", upside_down = true })
local tiles, slates, thatch = roofing("tile", "#cf6040"), roofing("slate", "#66788f"), roofing("thatch", "#d2ab58")
local doors = turned("door", "#4c8578", panels, { boxes = sixteenths{ {0, 0, 9, 16, 16, 12} } })
local glass = material{ name = "glass", color = "#d4ecf2", opacity = "translucent", tint_depth = 1 }
local water = material{ name = "water", color = "#6cc4d8", opacity = "translucent", ior = 1.33, tint_depth = 4, state = "liquid",
                        ripples = 0.15, ripple_length = 1 }
local post = block("post", "#9a7448", furrows, { boxes = sixteenths{ {6, 0, 6, 10, 16, 10} } })
local fences = turned("fence", "#9a7448", furrows,
    { boxes = sixteenths{ {6, 0, 6, 10, 16, 10}, {0, 5, 7, 16, 8, 9}, {0, 11, 7, 16, 14, 9} } })
-- A torch is a handle, and a flame in the block above.
local handles = turned("torch handle", "#6a4a2c", furrows,
    { boxes = sixteenths{ {7, 7, 3, 9, 16, 5}, {7, 8, 0, 9, 10, 3} }, state = "passable" })
local fire = {110, 46, 9}
local flames = turned("torch", "#ffc060", nil, { boxes = sixteenths{ {6.5, 0, 2.5, 9.5, 4, 5.5} }, emission = fire, state = "passable" })
local flame = block("standing torch", "#ffc060", nil, { boxes = sixteenths{ {6.5, 0, 6.5, 9.5, 4, 9.5} }, emission = fire, state = "passable" })
local oak_leaves, blossom, needles = crown("oak leaves", "#62a338"), crown("blossom", "#f7b9cf"), crown("needles", "#3a7648")
local tall_grass, wheat = plant("tall grass", "#7cb043", blades), plant("wheat", "#ecc75c", ears)
local flowers = { plant("poppy", 1, bloom("poppy", "#e2362c", "#35201c")), plant("daisy", 1, bloom("daisy", "#f8f6ee", "#f2c230")),
                  plant("cornflower", 1, bloom("cornflower", "#5b82ee", "#f4e9a0")) }
local lily = block("lily pad", "#5c9c3c", grains, { boxes = sixteenths{ {3, 0, 5, 13, 0.5, 11}, {5, 0, 3, 11, 0.5, 13} }, state = "passable" })

-- Building. `site` gives a function that fills blocks, from a place and turned about it.
local built, taken = {}, {}
local function site(ox, oz, turn, list)
    local function to_world(x, z)
        for _ = 1, turn // 90 do x, z = z, -x end
        return ox + x, oz + z
    end
    return function(what, x0, y0, z0, x1, y1, z1)
        local ax, az = to_world(x0, z0)
        local bx, bz = to_world(x1 or x0, z1 or z0)
        table.insert(list or built, { what, ax, y0, az, bx, y1 or y0, bz })
        if list or y0 > 0 then return end
        for x = math.min(ax, bx), math.max(ax, bx) do
            for z = math.min(az, bz), math.max(az, bz) do taken[x * 1000 + z] = true end
        end
    end
end
local put = site(0, 0, 0)

-- A gable over x from -w to w, whose ridge runs along z.
local function roof(fill, turn, kind, w, y, back, front)
    for step = 0, w - 1 do
        fill(kind.stairs[(turn + 270) % 360], step - w, y + step, back, step - w, y + step, front)
        fill(kind.stairs[(turn + 90) % 360], w - step, y + step, back, w - step, y + step, front)
    end
    fill(planks, 0, y + w - 1, back, 0, y + w - 1, front)
    fill(kind.slab, 0, y + w, back, 0, y + w, front)
end

-- Its door is in the gable, which faces +Z before the turn.
local function house(x, z, turn, w, d, storeys, wall, kind)
    local fill, top = site(x, z, turn), 4 * storeys
    fill(stone, -w, -1, -d, w, 0, d)
    fill(wall, -w, 1, -d, w, top, d)
    for step = 1, w - 1 do fill(wall, step - w, top + step, -d, w - step, top + step, d) end
    for level = 0, top - 4, 4 do
        for side = -1, 1, 2 do
            for along = 2 - d, d - 2, 2 do fill(glass, side * w, level + 2, along, side * w, level + 3, along) end
            fill(glass, side * 2, level + 2, -d, side * 2, level + 2, d)
            fill(log, side * w, 1, -d, side * w, top, -d)
            fill(log, side * w, 1, d, side * w, top, d)
        end
        fill(planks, -w, level + 4, -d, w, level + 4, d)
        fill("air", 1 - w, level + 1, 1 - d, w - 1, level + 3, d - 1)
        for along = 2 - d, d - 2, 2 * d - 4 do
            fill(post, 0, level + 1, along)
            fill(flame, 0, level + 2, along)
        end
        if level > 0 then fill(glass, 0, level + 2, d, 0, level + 3, d) end
    end
    fill(glass, 0, top + 1, d)
    roof(fill, turn, kind, w + 1, top, -d - 1, d + 1)
    for step = 0, w - 1 do
        fill(eaves[(turn + 90) % 360], step - w, top + step, d + 1)
        fill(eaves[(turn + 270) % 360], w - step, top + step, d + 1)
    end
    fill(brick, w - 1, top, 2 - d, w - 1, top + w + 1, 2 - d)
    fill(stone_slab, w - 1, top + w + 2, 2 - d)
    fill(doors[turn], 0, 1, d, 0, 2, d)
    fill(steps[turn], 0, 0, d + 1)
    fill(gravel, 0, -1, d + 1, 0, -1, d + 4)
    for side = -1, 1, 2 do
        fill(handles[turn], side, 2, d + 1)
        fill(flames[turn], side, 3, d + 1)
        fill(grass, side * 2, 0, d + 1)
        fill(flowers[(x + side) % 3 + 1], side * 2, 1, d + 1)
        fill(oak_leaves, side * 3, 0, d + 1)
    end
end

local function tree(fill, leaves, height, radius)
    for dx = -4, 4 do for dy = -2, 3 do for dz = -4, 4 do
        local away = math.sqrt(dx * dx + 1.7 * dy * dy + dz * dz)
        if away < radius - 0.4 + 0.9 * speckle(dx + 9 * dy, dz, height) then fill(leaves, dx, height + dy, dz) end
    end end end
    fill(log, 0, -1, 0, 0, height, 0)
end

local function pine(fill)
    for y, reach in ipairs{ 4, 2, 3, 2, 1, 2, 1, 1, 0, 0 } do
        for dx = -reach, reach do
            local across = math.min(reach - math.abs(dx), 3)
            if math.abs(dx) <= 3 then fill(needles, dx, y + 2, -across, dx, y + 2, across) end
        end
    end
    fill(log, 0, -1, 0, 0, 9, 0)
end

house(-4, -14, 0, 4, 4, 2, plaster, tiles)
house(-17, -3, 90, 3, 4, 1, ochre, thatch)
house(8, -13, 0, 3, 4, 1, ochre, slates)
house(18, -3, 270, 3, 4, 1, plaster, tiles)
house(-18, -16, 0, 3, 3, 1, plaster, slates)
house(-19, 9, 90, 3, 3, 1, plaster, tiles)

-- The bell tower.
local tower = site(4, -25, 0)
tower(stone, -2, -1, -2, 2, 16, 2)
tower("air", -1, 13, -2, 1, 15, 2)
tower("air", -2, 13, -1, 2, 15, 1)
tower(glass, 0, 9, 2, 0, 10, 2)
tower(post, 0, 15, 0)
tower(material{ name = "bell", color = "#f0c060", metallic = 1, roughness = 0.4,
                boxes = sixteenths{ {1, 0, 1, 15, 4, 15}, {3, 4, 3, 13, 13, 13}, {5, 13, 5, 11, 16, 11} } }, 0, 14, 0)
roof(tower, 0, slates, 3, 17, -3, 3)
tower(stone, -2, 17, -2, 2, 17, 2)
tower(stone, -1, 18, -2, 1, 18, 2)

-- The square, its streets and its well.
for x = -26, 26 do for z = -10, 26 do
    local rough = speckle(x, z, 14)
    if math.sqrt(x * x + (z + 1) ^ 2) < 6.2 + rough then put(cobbles, x, -1, z)
    elseif math.abs(z + 3) < 1.3 + rough and math.abs(x) < 13 or z > 0 and math.abs(x + 3 * math.sin(z / 6)) < 1.2 + rough then
        put(rough < 0.2 and cobbles or gravel, x, -1, z)
    end
end end
put(stone, -2, -3, -3, 2, 0, 1)
put(water, -1, -2, -2, 1, 0, 0)
for x = -2, 2, 4 do for z = -3, 1, 4 do put(post, x, 1, z, x, 2, z) end end
roof(site(0, -1, 90), 90, thatch, 2, 3, -2, 2)
for _, at in ipairs{ {-7, 1}, {7, -6}, {-6, 10}, {2, 7} } do
    put(post, at[1], 0, at[2], at[1], 1, at[2])
    put(flame, at[1], 2, at[2])
end

-- The pond, with a jetty.
for x = 3, 20 do for z = 2, 18 do
    local away = math.sqrt((x - 11) ^ 2 + (1.25 * (z - 9)) ^ 2) + 0.7 * math.sin(0.8 * x + 0.5 * z)
    if away < 6.8 then put(sand, x, -4, z, x, -1, z) end
    if away < 5.7 then put(water, x, away < 4 and -2 or -1, z, x, -1, z) end
    if away < 5 and speckle(x, z, 15) < 0.1 then put(lily, x, 0, z) end
end end
put(deck, 4, 0, 8, 9, 0, 9)
put(post, 10, 0, 8)
put(log, 10, -2, 8, 10, -1, 8)
put(flame, 10, 1, 8)

-- A fenced field.
put(soil, -13, -1, 13, -7, -1, 19)
put(wheat, -13, 0, 13, -7, 0, 19)
for z = 12, 20, 8 do put(fences[0], -14, 0, z, -6, 0, z) end
for x = -14, -6, 8 do put(fences[90], x, 0, 13, x, 0, 19) end
put(fences[0], 9, 0, 1, 17, 0, 1)
put(hay, -11, 0, 3, -10, 0, 4)
put(hay, -11, 1, 3)

tree(site(20, 6, 0), blossom, 5, 3.4)
tree(site(-11, -8, 0), blossom, 4, 2.6)
tree(site(17, -15, 0), oak_leaves, 6, 3.8)
tree(site(-25, 2, 0), oak_leaves, 6, 3.6)
pine(site(-11, -24, 0))
pine(site(12, -24, 0))

for x = -27, 27 do for z = -27, 27 do
    local luck = speckle(x, z, 16)
    if not taken[x * 1000 + z] and x * x + z * z < 27 * 27 and luck < 0.3 * speckle(x // 4, z // 4, 17) + 0.04 then
        table.insert(built, { speckle(x, z, 18) < 0.35 and flowers[(x // 5 + z // 5) % 3 + 1] or tall_grass, x, 0, z })
    end
end end

-- The country around: meadows, and wooded hills.
local from_well = sqrt(x * x + z * z)
local height = smoothstep(30, 110, from_well) * (11 + 20 * noise2{ size = 110, octaves = 3, seed = 1 })
    + smoothstep(120, 500, from_well) * (30 + 60 * noise2{ size = 420, octaves = 4, seed = 2 })
local terrain = heightfield(height)
local land = terrain:as(soil):paint(grass, { inside = implicit(height - 1 - y) })
local wild = min(noise2{ size = 1.7, seed = 3 } - 0.3, from_well - 27)
local meadow = intersect(heightfield(height + 1), implicit(-wild)):as(tall_grass)
    :paint(flowers[1], { where = noise2{ size = 9, seed = 4 } - 0.35 }):detail(1)

local function wood(grow, seed, chance)
    local list = {}
    grow(site(0, 0, 0, list))
    return scatter(blocks(list), { ground = terrain, spacing = 13, random_turn = false, seed = seed,
                                   chance = smoothstep(33, 38, from_well) * chance })
end
local stands = noise2{ size = 90, seed = 5 }
local behind_camera = smoothstep(14, 20, sqrt((x - 12) ^ 2 + (z - 34) ^ 2))
local oaks = wood(function(fill) tree(fill, oak_leaves, 5, 3.2) end, 6, (0.35 + stands) * behind_camera)
local pines = wood(pine, 7, (0.3 - 1.5 * stands) * behind_camera)

return scene{
    shape = union(meadow, oaks, pines, land, blocks(built)),
    sun = { direction = {-1, 0.5, 0.75} },
    clouds = { cover = 0.3, height = 300, size = 260, wind = {2, 0, 1} },
    fog = { distance = 900, start = 40 },
    camera = { eye = {9.5, 9, 27}, target = {0, 3.5, -4}, fov = 50 },
    exposure = 0.3,
    voxel_size = 1,
}
