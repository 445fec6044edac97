// The log of `karst serve`, on standard error.
#pragma once

#include <chrono>
#include <map>

#include "karst/net/player.h"

namespace karst::app {

/// Each line starts with the time in UTC, is safe to print, and holds no invitation. It never holds up the
/// game: while nobody reads standard error it drops lines, and says so afterwards.
class ServerLog {
public:
    void write(std::string_view text);
    void write(const net::Event& event);
    /// A fault may recur in every tick, so the same one is written only once a minute.
    void write_problem(const Error& problem);

private:
    /// In quotes, so that no name can pass for the rest of a line.
    [[nodiscard]] std::string name_of(AuthorId player) const;

    std::map<AuthorId, std::string> names_;
    std::map<std::string, std::chrono::steady_clock::time_point> recent_problems_;
    std::uint64_t dropped_lines_ = 0;
};

}  // namespace karst::app
