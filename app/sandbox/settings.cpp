// Reads and writes sandbox.conf in the user's folder. `for_each_field` lists each setting once, with its
// range, for both.
#include "sandbox/settings.h"

#include <fmt/core.h>

#include <fstream>

#include "command.h"
#include "karst/core/files.h"
#include "karst/formats/text_file.h"
#include "values.h"

namespace karst::app::sandbox {
namespace {

namespace fs = std::filesystem;

fs::path settings_file() {
    return user_folder() / "sandbox.conf";
}

/// Calls `visit(name, field, least, most)`.
void for_each_field(auto& s, auto visit) {
    visit("width", s.width, 320, 8192);
    visit("height", s.height, 200, 8192);
    visit("full_screen", s.full_screen, 0, 1);
    visit("vsync", s.vsync, 0, 1);
    visit("quality", s.quality, -1, 2);
    visit("view_distance", s.view_distance, 0, 1 << 20);
    visit("adapts_size", s.adapts_size, 0, 1);
    visit("scale", s.scale, 0.125, 1);
    visit("foliage", s.foliage, 0, 1);
    visit("adapts_eye", s.adapts_eye, 0, 1);
    visit("bloom", s.bloom, 0, 1);
    visit("mouse_speed", s.mouse_speed, 0.1, 5);
    visit("volume", s.volume, 0, 1);
    visit("edges", s.edges, 0, 1);
    visit("grid", s.grid, 0, 1);
    visit("dims_others", s.dims_others, 0, 1);
    visit("seen_hint", s.seen_hint, 0, 1);
}

std::string_view trimmed(std::string_view text) {
    constexpr std::string_view blanks = " \t";
    text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
    return text.substr(0, text.find_last_not_of(blanks) + 1);
}

void read_line(std::string_view line, Settings& settings) {
    line = trimmed(line.substr(0, line.find('#')));
    if (line.empty()) return;
    const std::vector<std::string_view> sides = split(line, '=');
    if (sides.size() != 2) throw UsageError("expected NAME = NUMBER");
    // Other names may be those of a later version.
    for_each_field(settings, [&]<class T>(std::string_view name, T& field, double least, double most) {
        if (name == trimmed(sides[0])) field = static_cast<T>(parse_number(trimmed(sides[1]), least, most));
    });
}

}  // namespace

Settings read_settings(std::vector<std::string>& problems) {
    Settings settings;
    const Result<std::string> text = read_text_file(settings_file(), 1 << 16);
    if (!text) {
        if (text.error().code != ErrorCode::not_found) problems.push_back(text.error().message);
        return settings;
    }
    int number = 0;
    for (const std::string_view line : split(*text, '\n')) {
        try {
            ++number;
            read_line(line, settings);
        } catch (const UsageError& error) {
            problems.push_back(fmt::format("{}:{}: {}", settings_file().string(), number, error.what()));
        }
    }
    return settings;
}

void write_settings(const Settings& settings) {
    fs::create_directories(user_folder());
    const fs::path partial = settings_file().concat(".new");
    std::ofstream file(partial);
    for_each_field(settings, [&](std::string_view name, auto field, double, double) {
        file << name << " = " << field << '\n';
    });
    file.close();
    if (!file) throw std::runtime_error(partial.string() + ": cannot write the settings");
    fs::rename(partial, settings_file());
}

}  // namespace karst::app::sandbox
