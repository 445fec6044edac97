// Every parser that the project wrote, with inputs to start from: for `./dev fuzz`, and for the damage tests.
#pragma once

#include <functional>
#include <string>
#include <vector>

namespace karst::test {

struct Parser {
    std::string name;
    std::function<std::vector<std::string>()> seeds;
    /// Parses, and uses the result. Returns the error, or nothing if the input was good.
    std::function<std::string(const std::string&)> run;
};

[[nodiscard]] const std::vector<Parser>& parsers();

/// Those of a Minecraft world.
[[nodiscard]] std::vector<Parser> world_parsers();
/// Those of the multiplayer module.
[[nodiscard]] std::vector<Parser> net_parsers();

/// Those of Minecraft's resource packs.
[[nodiscard]] std::vector<Parser> pack_parsers();

/// The seeds of a parser of other programs' files.
[[nodiscard]] std::vector<std::string> sample_files(const std::string& parser);

}  // namespace karst::test
