#pragma once

#include "script/sandbox/sandbox.h"

namespace karst::script {

/// A Lua function that lists the keys of a table: numbers, strings by their bytes, booleans, and then
/// materials as they were declared. Lua's own order follows addresses in memory. Other keys raise an error.
int ordered_keys(lua_State* lua);

}  // namespace karst::script
