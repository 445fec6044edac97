#include "multiplayer/server_log.h"

#include <fmt/chrono.h>

#include <iomanip>
#include <sstream>

#include "platform.h"
#include "terminal.h"

namespace karst::app {
namespace {

bool write_log_line(std::string_view text) {
    constexpr std::size_t longest = 4000;
    std::string line = printable(without_secrets(text));
    // The cut may split a character, which then needs escaping.
    if (line.size() > longest) line = printable(line.substr(0, longest)) + "...";
    return write_error_without_waiting(
        fmt::format("{:%Y-%m-%dT%H:%M:%SZ} {}\n", fmt::gmtime(std::time(nullptr)), line));
}

}  // namespace

void ServerLog::write(std::string_view text) {
    if (dropped_lines_ > 0 &&
        write_log_line(fmt::format("dropped {} lines that nobody read", dropped_lines_)))
        dropped_lines_ = 0;
    if (dropped_lines_ > 0 || !write_log_line(text)) ++dropped_lines_;
}

void ServerLog::write(const net::Event& event) {
    using Kind = net::Event::Kind;
    const std::string reason = event.error ? ": " + event.error->message : "";
    switch (event.kind) {
        case Kind::joined:
            names_[event.player] = event.text;
            write(fmt::format("{} joined from {}", name_of(event.player), event.address));
            break;
        case Kind::left:
            write(fmt::format("{} left{}", name_of(event.player), reason));
            names_.erase(event.player);
            break;
        case Kind::chat: write(fmt::format("{} says: {}", name_of(event.player), event.text)); break;
        case Kind::refused:
            write(names_.contains(event.player)
                      ? fmt::format("refused a request of {}{}", name_of(event.player), reason)
                      : fmt::format("refused a connection from {}{}", event.address, reason));
            break;
        case Kind::mended: write(fmt::format("mended a chunk of {}", name_of(event.player))); break;
        case Kind::problem:
            if (event.error) write_problem(*event.error);
            break;
        case Kind::message:
        case Kind::connected:
        case Kind::disconnected: break;
    }
}

void ServerLog::write_problem(const Error& problem) {
    const auto now = std::chrono::steady_clock::now();
    std::erase_if(recent_problems_,
                  [&](const auto& entry) { return now - entry.second > std::chrono::minutes(1); });
    if (recent_problems_.try_emplace(problem.message, now).second) write("problem: " + problem.message);
}

std::string ServerLog::name_of(AuthorId player) const {
    const auto found = names_.find(player);
    if (found == names_.end()) return fmt::format("player {}", player.number);
    std::ostringstream text;
    text << std::quoted(found->second);
    return text.str();
}

}  // namespace karst::app
