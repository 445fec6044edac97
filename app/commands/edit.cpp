// `karst edit`: runs a Lua script on a saved world, or on a served one as its client. Unsaved work from an
// earlier run must be recovered or discarded explicitly.
#include <fmt/core.h>

#include <cstdio>

#include "input.h"
#include "karst/save/check.h"
#include "multiplayer/join_options.h"
#include "platform.h"
#include "terminal.h"
#include "values.h"

#if KARST_HAS_SCRIPT
#include "karst/script/edit_script.h"
#endif
#if KARST_HAS_NET
#include "multiplayer/blocking_client.h"
#endif

namespace karst::app {
namespace {

struct EditOptions {
    InputOptions input;
    JoinOptions joining{.name = "Script"};
    std::string script, output;
    bool recover = false, discard = false;
    double seconds = 5;
};

#if KARST_HAS_SCRIPT
void print_at_once(std::string_view line) {
    std::fputs((printable(line, "\t\n") + '\n').c_str(), stdout);
    std::fflush(stdout);
}

ScriptOptions script_options(const EditOptions& options) {
    const std::chrono::milliseconds limit(static_cast<std::int64_t>(options.seconds * 1000));
    return {.seed = options.input.seed, .time_limit = limit, .print = print_at_once};
}

void edit_served_world(const EditOptions& options) {
    if (options.recover || options.discard)
        throw UsageError("--recover and --discard are for a file; a server recovers its own work");
    if (options.script.empty()) throw UsageError("name a script (see 'karst edit --help')");
#if KARST_HAS_NET
    const std::unique_ptr<JobSystem> jobs = make_thread_pool(options.input.threads);
    BlockingClient client(options.input.path, options.joining, {.jobs = jobs.get(), .trees = false});
    must(run_edit_script(client.world(), options.script, script_options(options),
                         ScriptServer{.confirm = [&] { return client.catch_up(); },
                                      .wait = [&](double seconds) { return client.simulate(seconds); },
                                      .keeps_key = net::is_private_key}));
    warn_of_problems(client.world());
#else
    throw std::runtime_error(no_multiplayer);
#endif
}

/// Makes the save that will hold the edits of a Minecraft world.
void begin_edits_of_minecraft(const EditOptions& options) {
    if (options.output.empty())
        throw UsageError(
            options.input.path +
            ": Karst never changes a Minecraft world; name a file for the edits, with -o FILE.karst");
    if (extension_of(options.output) != ".karst")
        throw UsageError(options.output + ": its name must end in .karst");
    if (options.script.empty()) throw UsageError("name a script (see 'karst edit --help')");
    OutputRule rule(OutputRule::Replace::nothing, "; to go on with those edits, name it as the world");
    InputOptions input = options.input;
    input.on_read = [&](const std::filesystem::path& file) { rule.add_input(file); };
    io::Input opened = load_input(input, nullptr);
    must(rule.check(options.output));
    if (opened.world) must(opened.world->save_copy(options.output));
}

void edit_saved_world(const EditOptions& options) {
    options.joining.warn_if_given();
    if (options.recover && options.discard) throw UsageError("--recover cannot go with --discard");
    if (options.script.empty() && !options.recover && !options.discard)
        throw UsageError("name a script, or give --recover or --discard (see 'karst edit --help')");
    clean_up_on_interrupt();
    const std::unique_ptr<JobSystem> jobs = make_thread_pool(options.input.threads);
    Result<World> opened = open_saved_world(options.input.path, {.ignore_unsaved = options.discard},
                                            {.jobs = jobs.get(), .trees = false});
    if (!opened && opened.error().code == ErrorCode::busy)
        opened.error().message += "; if it is being served, give its invitation in place of the file";
    World world = must(std::move(opened));
    const bool had_problems = warn_of_problems(world);
    if (world.unsaved() && !options.recover) {
        throw std::runtime_error(
            options.input.path +
            ": it has unsaved work from an earlier run; --recover saves that first, and --discard drops it");
    }
    if (world.unsaved()) {
        must(world.save());
        note(options.input.path + ": its unsaved work is saved");
    } else if (options.recover) {
        const std::string none = options.input.path + ": it has no unsaved work to recover";
        if (had_problems && options.script.empty()) throw std::runtime_error(none);
        note(none);
    }
    const bool ignores_work = has_unsaved_work(options.input.path).value_or(false);
    const ScriptOptions script = script_options(options);
    // A save would make the ignored work useless, so that waits until the whole script has succeeded.
    const OnCommit on_commit = ignores_work ? OnCommit::flush : OnCommit::save;
    Result<> done =
        options.script.empty() ? Result<>() : run_edit_script(world, options.script, script, on_commit);
    if (done && world.unsaved()) done = world.save();
    if (done) {
        warn_of_problems(world);
    } else if (ignores_work) {
        throw std::runtime_error(done.error().message + "; the world and its unsaved work are as they were");
    } else if (has_unsaved_work(options.input.path).value_or(world.unsaved())) {
        // A script's own error leaves nothing in the journal, but a save that fails does.
        throw std::runtime_error(
            done.error().message +
            "; the work is kept, and --recover saves it, with 'karst edit' or 'karst convert'");
    } else if (world.unsaved()) {
        done.error().message += "; what the script did since its last save is not kept";
    }
    world.discard_and_close();
    must(done);
}

void run_edit(const EditOptions& options) {
    if (names_a_server(options.script)) throw UsageError("the invitation comes first, and then the script");
    const bool is_minecraft = io::kind_of(options.input.path) == io::InputKind::minecraft;
    if (!is_minecraft && (!options.output.empty() || !options.input.reading_words.empty()))
        throw UsageError(
            "-o, --dimension, --blocks and --resource-pack are for a Minecraft world; any other is changed "
            "in place");
    if (is_minecraft) {
        begin_edits_of_minecraft(options);
        EditOptions of_save = options;
        of_save.input.path = options.output;
        edit_saved_world(of_save);
    } else if (names_a_server(options.input.path)) {
        edit_served_world(options);
    } else {
        edit_saved_world(options);
    }
}
#else
void run_edit(const EditOptions& options) {
    throw std::runtime_error(options.script + ": this karst was built without Lua");
}
#endif

}  // namespace

Command edit_command() {
    const auto options = std::make_shared<EditOptions>();
    using Text = const std::string&;
    const OptionGroup own{
        "Options",
        {{"WORLD", "FILE", "A .karst world, an invitation to a served one, or a Minecraft world",
          [=](Text text) { options->input.path = text; }},
         {"[SCRIPT]", "FILE", "A .lua edit script. With --recover or --discard it may be left out",
          [=](Text text) { options->script = text; }},
         {"--recover", "", "First save the unsaved work that an earlier run left",
          [=](Text) { options->recover = true; }},
         {"--discard", "", "Drop that work, once the script has run", [=](Text) { options->discard = true; }},
         {"--time-limit", "SECONDS",
          "The script's work, as time on an ordinary machine; edits count for a 200th. Default: 5",
          [=](Text text) { options->seconds = parse_number(text, 0.001, 1e6); }}}};
    OptionGroup minecraft{"Minecraft worlds",
                          {{"-o,--output", "FILE", "The new .karst file that gets the edits",
                            [=](Text text) { options->output = text; }}}};
    std::ranges::copy_if(reading_options(options->input).options, std::back_inserter(minecraft.options),
                         [](const Option& option) {
                             return option.names == "--dimension" || option.names == "--blocks" ||
                                    option.names == "--resource-pack";
                         });
    return {"edit",
            "Run a Lua script that edits a saved or a served world",
            "Example:\n  echo 'world:carve(sphere(20):translate(0, 40, 0))' > dig.lua\n  karst edit "
            "home.karst dig.lua",
            {own, common_options(options->input), minecraft, join_options(options->joining)},
            [=] { run_edit(*options); }};
}

}  // namespace karst::app
