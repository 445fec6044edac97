-- Every method that an edit script has. Usage: karst convert scene.lua w.karst; karst edit w.karst edit.lua
local clay = material{ name = "clay", color = "#b5651d" }
local function at(shape) return shape:translate(0, 0, 36) end

assert(world:add(at(box(8, 8, 8)):as(clay), { only = air }).added.clay == 256)
assert(world:carve(at(box(2, 8, 2)), { except = "tile" }).removed.clay == 16)
world:paint(at(sphere(5)), "gold", { strength = 0.5, seed = 3 })
world:replace(at(box(8, 8, 8)), "gold", clay)
assert(world:flood(0, 0, 36, "water", { within = {-4, 0, 32, 4, 3, 40} }).added.water == 12)
world:paste(world:copy(-4, 0, 32, 4, 4, 40), 10, 0, 32, { mirror = "x", turn = 90, with_air = true })
world:commit()

local mound = at(sphere(8)):translate(-20, 0, 0)
world:raise(mound, 4, { softness = 1 })
world:lower(mound, 1)
world:smooth(mound)
world:flatten(mound, {0, 1, 0}, { normal = {0, 1, 0} })

world:set(0, 9, 36, clay)
assert(world:undo() and world:get(0, 9, 36) == air)
assert(world:redo() and tostring(world:get(0, 9, 36)) == "clay")

local pebble = model(sphere(2):as(clay))
world:move_model(world:place_model{ model = pebble, name = "pebble" }, { position = {0, 12, 36} })
world:remove_model(world:place_model{ model = pebble })

world:set_data("owner", "me")
world:set_data(0, 9, 36, "a chest")
world:commit()
print(#world:placed_models(), world:get_data("owner"), world:get_data(0, 9, 36))
