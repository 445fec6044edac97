#pragma once

#include "script/sandbox/sandbox.h"

namespace karst::script {

/// Makes those of Lua's own functions whose work depends on their arguments count it. The libraries must be
/// open.
void meter_libraries(lua_State* lua);

}  // namespace karst::script
