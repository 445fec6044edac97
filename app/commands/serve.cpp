// `karst serve`: opens a saved world, prints its invitations, and serves it until a signal comes.
#include <fmt/core.h>

#include <cstdio>

#include "input.h"
#include "multiplayer/world_keys.h"
#include "platform.h"
#include "values.h"

#if KARST_HAS_NET
#include "multiplayer/dedicated_server.h"
#endif

namespace karst::app {
namespace {

struct ServeOptions {
    InputOptions input;
    std::string address = default_server_address;
    std::string public_address;
    int clients = 128;
    std::size_t undo_mib = 64;
};

#if KARST_HAS_NET
net::Listener open_listener(const ServeOptions& options, const std::filesystem::path& keys) {
    Result<net::Listener> listener = net::Listener::open(
        {.address = options.address, .public_address = options.public_address, .keys = keys});
    if (listener || !listener.error().path.empty()) return must(std::move(listener));
    const Error& error = listener.error();
    if (error.code == ErrorCode::invalid_argument) throw UsageError(error.message);
    const bool is_taken = error.code == ErrorCode::busy || error.code == ErrorCode::already_exists;
    throw std::runtime_error(
        error.message +
        (is_taken ? "; choose another port with --listen ADDRESS:PORT, where port 0 takes a free one" : ""));
}

void print_invitations(net::Listener& listener, ServerLog& log) {
    const std::string editing = must(listener.invitation(net::Access::edit));
    const std::string looking = must(listener.invitation(net::Access::look));
    std::fputs(fmt::format("{}\nTo look only: {}\n", editing, looking).c_str(), stdout);
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0)
        log.write("cannot write to standard output; 'karst invite' lists the invitations");
    std::clearerr(stdout);
}

void run_serve(const ServeOptions& options) {
    prepare_to_serve();
    const std::string& path = options.input.path;
    const std::filesystem::path keys = keys_of_world(path);
    const std::unique_ptr<JobSystem> jobs = make_thread_pool(options.input.threads);
    World world = must(World::open(path, {},
                                   {.jobs = jobs.get(),
                                    .trees = false,
                                    .undo_bytes = options.undo_mib << 20,
                                    .memory_bytes = options.input.memory_bytes}));
    ServerLog log;
    if (world.unsaved()) {
        must(world.save());
        log.write("recovered the unsaved work of an earlier run");
    }
    net::Listener listener = open_listener(options, keys);
    DedicatedServer server(world, listener, {.clients = options.clients}, log);
    print_invitations(listener, log);
    log.write(fmt::format("serving {}", path));
    server.run();
    log.write(fmt::format("saved {}, and stopped", path));
}
#else
void run_serve(const ServeOptions& /*options*/) {
    throw std::runtime_error(no_multiplayer);
}
#endif

}  // namespace

Command serve_command() {
    const auto o = std::make_shared<ServeOptions>();
    using Text = const std::string&;
    OptionGroup own{
        "Options",
        {{"WORLD", "FILE", "A .karst world", [=](Text text) { o->input.path = text; }},
         {"--listen", "ADDRESS:PORT",
          fmt::format("Default: {}, for this machine only. 0.0.0.0 is for all, and port 0 takes a free one",
                      o->address),
          [=](Text text) { o->address = text; }},
         {"--public-address", "HOST:PORT", "What invitations name, if that is another, as behind a router",
          [=](Text text) { o->public_address = text; }},
         {"--max-clients", "N", fmt::format("Default: {}", o->clients),
          [=](Text text) { o->clients = static_cast<int>(parse_integer(text, 1, 1000)); }},
         {"--undo-memory", "MIB",
          fmt::format("For all players' steps of undo together. Default: {}", o->undo_mib),
          [=](Text text) { o->undo_mib = static_cast<std::size_t>(parse_integer(text, 1, 1 << 20)); }},
         memory_option(o->input)}};
    std::ranges::copy_if(common_options(o->input).options, std::back_inserter(own.options),
                         [](const Option& option) { return option.names == "--threads"; });
    return {"serve",
            "Serve a saved world to other players, and print its invitation",
            "Examples:\n  karst convert demo home.karst\n  karst serve home.karst\n"
            "  karst serve home.karst --listen 0.0.0.0:27278 --public-address example.org:27278",
            {own},
            [=] { run_serve(*o); }};
}

}  // namespace karst::app
