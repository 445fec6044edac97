#include "batch.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <iterator>
#include <map>
#include <set>

#include "command.h"
#include "output.h"
#include "terminal.h"
#include "values.h"

namespace karst::app {
namespace {

namespace fs = std::filesystem;

fs::path resolved(const fs::path& path) {
    std::error_code ignored;
    return fs::weakly_canonical(fs::absolute(path, ignored), ignored);
}

/// Inputs that differ only in their extension keep it, and those of the same name are numbered.
std::vector<std::string> output_names(const std::vector<std::string>& inputs, const std::string& extension) {
    std::map<fs::path, std::set<fs::path>> names_by_stem;
    for (const fs::path input : inputs) names_by_stem[input.stem()].insert(input.filename());
    std::set<std::string> taken;
    std::vector<std::string> names;
    for (const fs::path input : inputs) {
        const std::string stem =
            (names_by_stem[input.stem()].size() > 1 ? input.filename() : input.stem()).string();
        std::string name = stem + extension;
        for (int number = 2; !taken.insert(name).second; ++number)
            name = fmt::format("{}-{}{}", stem, number, extension);
        names.push_back(std::move(name));
    }
    return names;
}

}  // namespace

void Batch::choose_format(const std::string& text, const char* choices) {
    extension = extension_of(text.starts_with('.') ? "name" + text : "name." + text);
    static_cast<void>(parse_choice(extension.empty() ? text : extension.substr(1), choices));
}

std::vector<fs::path> Batch::files_at_risk(InputOptions options, const std::string& an_output) const {
    const auto is_same_kind = [&](const fs::path& file) {
        return extension_of(file) == extension_of(an_output);
    };
    // Meshes and scenes are read an extra time, so only if there is something to replace.
    std::error_code missing;
    if (inputs.size() < 2 || std::ranges::none_of(fs::directory_iterator(output, missing), is_same_kind))
        return {};
    std::set<fs::path> read(inputs.begin(), inputs.end());
    for (const std::string& input : inputs) {
        options.path = input;
        for (const fs::path& file : side_files_of(options)) read.insert(file);
    }
    std::vector<fs::path> files;
    std::ranges::copy_if(read, std::back_inserter(files), is_same_kind);
    return files;
}

void Batch::run(const char* default_extension, const std::function<void(const std::string&)>& check,
                const std::function<void(const std::string&, const std::string&)>& work) const {
    std::error_code error;
    const bool is_folder = output.ends_with('/') || fs::is_directory(output, error);
    if (!is_folder && inputs.size() == 1 && extension.empty()) {
        check(output);
        work(inputs[0], output);
        return;
    }
    if (!is_folder && (fs::exists(output, error) || fs::path(output).has_extension()))
        throw UsageError(
            output + ": with many inputs, or with --to, the output is a folder; end a new one's name with /");
    const std::vector<std::string> names =
        output_names(inputs, extension.empty() ? default_extension : extension);
    check((fs::path(output) / names[0]).string());
    fs::create_directories(output, error);
    if (error)
        throw std::runtime_error(fmt::format("{}: cannot make the folder: {}", output, error.message()));

    std::set<fs::path> protected_paths;
    for (const std::string& input : inputs) protected_paths.insert(resolved(input));
    std::size_t failures = 0;
    for (std::size_t i = 0; i < inputs.size(); ++i) {
        const std::string path = (fs::path(output) / names[i]).string();
        try {
            if (protected_paths.contains(resolved(path)))
                throw std::runtime_error(path + ": it is an input too");
            work(inputs[i], path);
        } catch (const std::exception& failure) {
            const std::string cause =
                dynamic_cast<const std::bad_alloc*>(&failure) != nullptr ? "out of memory" : failure.what();
            report(cause.starts_with(inputs[i]) ? cause : fmt::format("{}: {}", inputs[i], cause));
            ++failures;
        }
    }
    if (failures > 0)
        throw std::runtime_error(fmt::format("{} of {} inputs failed", failures, inputs.size()));
}

}  // namespace karst::app
