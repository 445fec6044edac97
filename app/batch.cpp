// Names the outputs of a batch, checks them all against the `OutputRule`, and only then starts the work, so
// that no output replaces a file that a later input needs.
#include "batch.h"

#include <fmt/core.h>

#include <filesystem>
#include <map>
#include <set>

#include "command.h"
#include "platform.h"
#include "terminal.h"
#include "values.h"

namespace karst::app {
namespace {

namespace fs = std::filesystem;

/// Inputs that differ only in their extension keep it, and those of the same name are numbered. `beside` is
/// as `Task::beside_suffix`.
std::vector<std::string> output_names(const std::vector<std::string>& inputs, const std::string& extension,
                                      const std::string& beside) {
    const auto stem_of = [](const fs::path& input) {
        std::error_code ignored;
        return is_directory(input, ignored) ? name_of_input(input) : name_of_input(input).stem();
    };
    std::map<fs::path, std::set<fs::path>> names_by_stem;
    for (const fs::path input : inputs) names_by_stem[stem_of(input)].insert(name_of_input(input));
    std::set<std::string> taken;
    std::vector<std::string> names;
    for (const fs::path input : inputs) {
        const std::string stem =
            (names_by_stem[stem_of(input)].size() > 1 ? name_of_input(input) : stem_of(input)).string();
        const auto is_taken = [&](const std::string& name) {
            return taken.contains(name) || (!beside.empty() && taken.contains(name + beside));
        };
        std::string name = stem;
        for (int number = 2; is_taken(name); ++number) name = fmt::format("{}-{}", stem, number);
        taken.insert({name, name + beside});
        names.push_back(name + extension);
    }
    return names;
}

/// Runs `act`. If it throws, prints the error under the input's name and returns false.
bool succeeds(const std::string& input, const std::function<void()>& act) {
    try {
        act();
        return true;
    } catch (const std::exception& failure) {
        const std::string cause =
            dynamic_cast<const std::bad_alloc*>(&failure) != nullptr ? "out of memory" : failure.what();
        report(cause.starts_with(input) ? cause : fmt::format("{}: {}", input, cause));
        return false;
    }
}

void run_into_folder(const Batch& batch, InputOptions& options, const Task& task, const OutputRule& rule) {
    std::error_code error;
    const std::vector<std::string> names = output_names(
        batch.inputs, batch.extension.empty() ? task.default_extension : batch.extension, task.beside_suffix);
    const auto choose = [&](std::size_t i) {
        options.path = batch.inputs[i];
        options.output = (fs::path(batch.output) / names[i]).string();
    };
    choose(0);
    task.check_usage();
    must(rule.check_folder(batch.output));
    fs::create_directories(batch.output, error);
    if (error)
        throw std::runtime_error(
            fmt::format("{}: cannot make the folder: {}", batch.output, error.message()));

    // A later input may read a file that an earlier one would replace, so then all are read once beforehand.
    const bool may_replace =
        (batch.force || task.replaces != OutputRule::Replace::nothing) && !fs::is_empty(batch.output, error);
    for (std::size_t i = 1; may_replace && i < names.size(); ++i) {
        choose(i);
        std::ranges::for_each(io::files_read_by(options.path, options.seed), options.on_read);
    }
    std::vector<std::size_t> allowed;
    for (std::size_t i = 0; i < names.size(); ++i) {
        choose(i);
        if (succeeds(options.path, [&] { task.check_outputs(rule); })) allowed.push_back(i);
    }
    const auto done = std::ranges::count_if(allowed, [&](std::size_t i) {
        choose(i);
        return succeeds(options.path, [&] { task.work(rule); });
    });
    if (done < std::ssize(names))
        throw std::runtime_error(
            fmt::format("{} of {} inputs failed", std::ssize(names) - done, names.size()));
}

}  // namespace

void Batch::choose_format(const std::string& text, const char* choices) {
    extension = extension_of(text.starts_with('.') ? "name" + text : "name." + text);
    static_cast<void>(parse_choice(extension.empty() ? text : extension.substr(1), choices));
}

void Batch::run(InputOptions& options, const Task& task) const {
    std::ranges::for_each(inputs, refuse_invitation);
    refuse_invitation(output);
    clean_up_on_interrupt();
    OutputRule rule(force ? OutputRule::Replace::anything : task.replaces, "; --force replaces it");
    options.on_read = [&rule](const fs::path& file) { rule.add_input(file); };
    std::ranges::for_each(inputs, options.on_read);
    for (const std::string& input : inputs) {
        if (io::kind_of(input) == io::InputKind::minecraft)
            std::ranges::for_each(io::files_read_by(input), options.on_read);
    }
    std::ranges::for_each(task.also_reads, options.on_read);
    options.on_read(options.reading.color_map);
    options.on_read(options.reading.blocks);
    std::ranges::for_each(options.reading.resource_packs, options.on_read);

    std::error_code ignored;
    const bool is_folder = output.ends_with('/') || fs::is_directory(output, ignored);
    if (!is_folder && inputs.size() == 1 && extension.empty()) {
        options.path = inputs[0];
        options.output = output;
        rule.set_named_output(output);
        task.check_usage();
        task.check_outputs(rule);
        task.work(rule);
        return;
    }
    if (!is_folder && (fs::exists(output, ignored) || fs::path(output).has_extension()))
        throw UsageError(
            output + ": with many inputs, or with --to, the output is a folder; end a new one's name with /");
    run_into_folder(*this, options, task, rule);
}

}  // namespace karst::app
