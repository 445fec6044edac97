#include "batch.h"

#include <fmt/core.h>

#include <filesystem>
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

/// For each file, by its resolved path, an input that is or reads it.
using Readers = std::map<fs::path, std::string>;

Readers find_readers(const Batch& batch, InputOptions options) {
    Readers readers;
    for (const std::string& input : batch.inputs) readers.emplace(resolved(input), input);
    // Finding side files costs an extra reading. A lone input's are checked as it is read.
    std::error_code ignored;
    if (batch.inputs.size() == 1 || fs::is_empty(batch.output, ignored)) return readers;
    for (const std::string& input : batch.inputs) {
        options.path = input;
        for (const fs::path& file : side_files_of(options)) readers.emplace(resolved(file), input);
    }
    return readers;
}

void check_not_read(const InputOptions& options, const Readers& readers) {
    const fs::path output = options.output;
    if (const auto found = readers.find(resolved(output)); found != readers.end()) {
        const std::string& reader = found->second;
        const bool is_input = resolved(reader) == found->first;
        throw std::runtime_error(
            fmt::format("{}: {}", options.output, is_input ? "it is an input too" : reader + " reads it"));
    }
    // The names of frames and side files start with the output's.
    const std::string start = (resolved(output.parent_path()) / output.stem()).string();
    for (auto file = readers.lower_bound(start);
         file != readers.end() && file->first.string().starts_with(start); ++file)
        options.check_not_output({file->first});
}

}  // namespace

void Batch::choose_format(const std::string& text, const char* choices) {
    extension = extension_of(text.starts_with('.') ? "name" + text : "name." + text);
    static_cast<void>(parse_choice(extension.empty() ? text : extension.substr(1), choices));
}

void Batch::run(InputOptions& options, const char* default_extension, const std::function<void()>& check,
                const std::function<void()>& work) const {
    std::error_code error;
    const bool is_folder = output.ends_with('/') || fs::is_directory(output, error);
    if (!is_folder && inputs.size() == 1 && extension.empty()) {
        options.output = output;
        check();
        options.path = inputs[0];
        work();
        return;
    }
    if (!is_folder && (fs::exists(output, error) || fs::path(output).has_extension()))
        throw UsageError(
            output + ": with many inputs, or with --to, the output is a folder; end a new one's name with /");
    const std::vector<std::string> names =
        output_names(inputs, extension.empty() ? default_extension : extension);
    options.output = (fs::path(output) / names[0]).string();
    check();
    fs::create_directories(output, error);
    if (error)
        throw std::runtime_error(fmt::format("{}: cannot make the folder: {}", output, error.message()));

    const Readers readers = find_readers(*this, options);
    std::size_t failures = 0;
    for (std::size_t i = 0; i < inputs.size(); ++i) {
        options.path = inputs[i];
        options.output = (fs::path(output) / names[i]).string();
        try {
            check_not_read(options, readers);
            work();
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
