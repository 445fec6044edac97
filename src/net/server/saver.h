#pragma once

#include "net/server/peer.h"

namespace karst::net {

/// Saves a served world, with the requests of all clients in one save, and notes in each session what is on
/// the disk.
class Saver {
public:
    Saver(World& world, bool saves) : world_(world), saves_(saves) {}

    [[nodiscard]] bool saves() const { return saves_ && !world_.path().empty(); }
    /// For a session whose request has changed the world.
    void note(const std::shared_ptr<Session>& session) { waiting_.insert(session); }
    /// Returns the error of a save that has failed. It is tried again after a while.
    [[nodiscard]] std::optional<Error> update(double now);
    /// Whether a session's work waits for a save.
    [[nodiscard]] static bool is_behind(const Session& session) { return session.changed > session.saved; }

private:
    [[nodiscard]] std::optional<Error> finish(double now);

    World& world_;
    bool saves_;
    std::set<std::shared_ptr<Session>> waiting_;
    std::map<std::shared_ptr<Session>, std::uint64_t> in_save_;  // With the last request of each.
    std::shared_future<Result<>> save_;
    double last_start_ = 0, not_before_ = 0;
};

}  // namespace karst::net
