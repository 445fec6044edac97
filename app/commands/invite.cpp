// `karst invite`: lists, adds and revokes the invitations to a world, whether or not its server is running.
#include <fmt/core.h>

#include "input.h"
#include "terminal.h"

#if KARST_HAS_NET
#include "karst/net/transport.h"
#include "multiplayer/world_keys.h"
#endif

namespace karst::app {
namespace {

struct InviteOptions {
    std::string world;
    bool adds = false, look_only = false;
    std::vector<std::string> revoked;
};

#if KARST_HAS_NET
void run_invite(const InviteOptions& options) {
    if (options.look_only && !options.adds) throw UsageError("--look-only goes with --new");
    const std::filesystem::path keys = keys_of_world(options.world);
    if (std::error_code error; !std::filesystem::exists(keys, error) && !error) {
        throw std::runtime_error(fmt::format("{}: it has no invitations until 'karst serve {}' has run once",
                                             options.world, shell_word(options.world)));
    }
    for (const std::string& which : options.revoked) must(net::revoke_invitation(keys, which));
    if (options.adds) {
        const net::Invitation added =
            must(net::add_invitation(keys, options.look_only ? net::Access::look : net::Access::edit));
        fmt::print("{}\n", printable(added.text));
    } else if (options.revoked.empty()) {
        for (const net::Invitation& invitation : must(net::list_invitations(keys))) {
            fmt::print("{} {} {}\n", invitation.number,
                       invitation.access == net::Access::edit ? "edit" : "look", printable(invitation.text));
        }
    }
}
#else
void run_invite(const InviteOptions& /*options*/) {
    throw std::runtime_error(no_multiplayer);
}
#endif

}  // namespace

Command invite_command() {
    const auto o = std::make_shared<InviteOptions>();
    using Text = const std::string&;
    const OptionGroup own{
        "Options",
        {{"WORLD", "FILE", "A .karst world that is served, or has been", [=](Text text) { o->world = text; }},
         {"--new", "", "Print a new invitation, which can be revoked alone", [=](Text) { o->adds = true; }},
         {"--look-only", "", "The new one lets its holder look and chat, but not edit",
          [=](Text) { o->look_only = true; }},
         {"--revoke", "WHICH",
          "An invitation, or its number in the list. Those who joined with it are dropped",
          [=](Text text) { o->revoked.push_back(text); }}}};
    return {"invite",
            "List, add and revoke the invitations to a served world",
            "Examples:\n  karst invite home.karst\n  karst invite home.karst --new --look-only\n"
            "  karst invite home.karst --revoke 3",
            {own},
            [=] { run_invite(*o); }};
}

}  // namespace karst::app
