-- Runs before every script. It makes Lua's libraries safe for a stranger's code, and the same on every run.
local ordered_keys, spend = ...
local error, rawget, rawset, type = error, rawget, rawset, type
local walks = setmetatable({}, { __mode = "k" })

-- Left out are all that can catch the error of a limit, run code in a finalizer, or loop for long in C.
for _, name in ipairs{"collectgarbage", "dofile", "getmetatable", "load", "loadfile", "pcall", "rawset",
                      "setmetatable", "warn", "xpcall"} do _G[name] = nil end
for _, name in ipairs{"dump", "find", "gmatch", "gsub", "match"} do string[name] = nil end
table.move = nil

local rep = string.rep
function string.rep(text, count, separator)
    if text == "" and (separator or "") == "" then return "" end
    return rep(text, count, separator)
end

-- With no argument, Lua's would take the time.
local randomseed = math.randomseed
function math.randomseed(first, ...)
    if first == nil then error("math.randomseed needs a number", 2) end
    return randomseed(first, ...)
end

-- A stable merge sort. Lua's picks its pivots by the clock, so ties would land differently on each run.
local function sort(list, before)
    before = before or function(a, b) return a < b end
    local count, from, to, width = #list, list, {}, 1
    -- Lua's hook sees a comparison as one instruction, but each pass may compare every byte of the strings.
    local bytes = 0
    if type(list[1]) == "string" then
        for i = 1, count do bytes = bytes + (type(list[i]) == "string" and #list[i] or 0) end
    end
    while width < count do
        spend(bytes / 16)
        for first = 1, count, 2 * width do
            local left, right, stop = first, first + width, first + 2 * width
            if right > count then right = count + 1 end
            if stop > count then stop = count + 1 end
            local middle = right
            for i = first, stop - 1 do
                if left == middle or (right < stop and before(from[right], from[left])) then
                    to[i], right = from[right], right + 1
                else
                    to[i], left = from[left], left + 1
                end
            end
        end
        from, to, width = to, from, 2 * width
    end
    for i = 1, count do list[i] = from[i] end
end

local function check_list(list, name)
    if type(list) ~= "table" then error("table." .. name .. " needs a table", 3) end
    if #list > 1e7 then error("the list is too long", 3) end
    return list
end

-- Lua's errors call a function by the name of its variable.
local insert, remove = table.insert, table.remove
function table.insert(list, ...) insert(check_list(list, "insert"), ...) end
function table.remove(list, ...) return (remove(check_list(list, "remove"), ...)) end
function table.sort(list, before) sort(check_list(list, "sort"), before) end

function pairs(map)
    local keys, i = ordered_keys(map), 0
    return function()
        repeat i = i + 1 until keys[i] == nil or rawget(map, keys[i]) ~= nil
        return keys[i], rawget(map, keys[i])
    end
end

-- A table's order is kept from the call that starts a walk through it.
function next(map, last)
    local walk = last ~= nil and walks[map]
    if not walk or not walk.places[last] then
        local was_removed = last ~= nil and rawget(map, last) == nil
        if was_removed then rawset(map, last, true) end
        walk = { keys = ordered_keys(map), places = {} }
        if was_removed then rawset(map, last, nil) end
        if last ~= nil then for i = 1, #walk.keys do walk.places[walk.keys[i]] = i end end
        walks[map] = walk
    end
    local keys, i = walk.keys, walk.places[last] or 0
    repeat i = i + 1 until keys[i] == nil or rawget(map, keys[i]) ~= nil
    if keys[i] == nil then walks[map] = nil else walk.places[keys[i]] = i end
    return keys[i], rawget(map, keys[i])
end
