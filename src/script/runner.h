#pragma once

#include "script/sandbox/sandbox.h"

namespace karst::script {

struct ScriptFile {
    std::string text;
    std::filesystem::path folder;
};

[[nodiscard]] Result<ScriptFile> read_script(const std::filesystem::path& path);

/// Runs a text in a new state, and then `finish`, with what the text returned on top of the stack.
/// `name` stands for the text in errors.
[[nodiscard]] Result<> run_script(Run& run, std::string_view text, std::string_view name,
                                  const std::function<Result<>(lua_State*)>& finish);

}  // namespace karst::script
