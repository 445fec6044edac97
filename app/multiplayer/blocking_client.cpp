#include "multiplayer/blocking_client.h"

#include <fmt/core.h>

#include <bit>
#include <thread>

#include "karst/net/transport.h"
#include "multiplayer/collapse_rule.h"
#include "terminal.h"

namespace karst::app {
namespace {

/// A large region is fetched in aligned cubes of this side, which is the most that `Client::watch` takes.
constexpr int fetched_side = 1024;
/// As many as hold the 2^18 chunks that `World::volume` takes, if those lie in a single layer.
constexpr double most_fetched_cubes = 1200;

void pause_between_updates() {
    std::this_thread::sleep_for(std::chrono::milliseconds(3));
}

}  // namespace

BlockingClient::BlockingClient(std::string_view invitation, const JoinOptions& options, WorldOptions world)
    : timeout_seconds_(options.timeout_seconds),
      client_(or_usage_error(net::Client::join(
          must(net::connector(invitation)), {.name = options.name, .world = std::move(world), .wait = [this] {
                                                 if (!must(update())) pause_between_updates();
                                             }}))) {
    must(catch_up());
}

Result<bool> BlockingClient::update() {
    const Clock::time_point now = Clock::now();
    const double seconds = std::chrono::duration<double>(now - std::exchange(last_update_, now)).count();
    const std::uint64_t confirmed = client_.last_confirmed();
    const std::uint64_t received = client_.traffic().received;
    const Result<std::span<const net::Event>> events = client_.update(seconds);
    if (!events) return tl::unexpected(events.error());
    for (const net::Event& event : *events) {
        Error error = event.error.value_or(Error());
        if (event.kind == net::Event::Kind::refused) {
            error.message.insert(0, "the server refused: ");
            return tl::unexpected(std::move(error));
        }
        if (event.kind == net::Event::Kind::disconnected)
            note(fmt::format("{}; connecting again for up to {} s", error.message, timeout_seconds_));
        if (event.kind == net::Event::Kind::problem &&
            std::exchange(last_problem_, error.message) != error.message)
            warn(error.message);
    }
    if (client_.connected() && client_.caught_up() && client_.last_confirmed() >= client_.last_request()) {
        waited_seconds_ = 0;
        return true;
    }
    const bool downloads =
        client_.connected() && confirmed >= client_.last_request() && client_.traffic().received > received;
    if (downloads || client_.last_confirmed() > confirmed) waited_seconds_ = 0;
    // A longer gap is the command's own work, and not the server's delay.
    waited_seconds_ += std::min(seconds, 0.1);
    if (waited_seconds_ > timeout_seconds_) return tl::unexpected(timeout_error());
    return false;
}

Error BlockingClient::timeout_error() {
    const bool is_gone = !client_.connected() && client_.world() != nullptr;
    std::string message = is_gone ? fmt::format("the server has been gone for {} s", timeout_seconds_)
                                  : fmt::format("the server has not answered for {} s", timeout_seconds_);
    if (client_.last_confirmed() < client_.last_request()) message += ", so the last commit may be lost";
    return {message + "; --timeout waits longer", ErrorCode::io};
}

Result<> BlockingClient::catch_up() {
    for (;; pause_between_updates()) {
        const Result<bool> caught_up = update();
        if (!caught_up) return tl::unexpected(caught_up.error());
        if (*caught_up) return {};
    }
}

Result<> BlockingClient::simulate(double seconds) {
    if (client_.last_request() != simulated_) must(client_.send(simulate_message));
    simulated_ = client_.last_request();
    const auto end = Clock::now() + std::chrono::duration<double>(seconds);
    for (; Clock::now() < end; std::this_thread::sleep_for(std::chrono::milliseconds(10))) {
        if (const Result<bool> updated = update(); !updated) return tl::unexpected(updated.error());
    }
    return {};
}

Result<Volume> BlockingClient::volume(const Box& region) {
    Volume voxels;
    if (region.empty()) return voxels;
    constexpr int shift = std::countr_zero(unsigned{fetched_side});
    const Box cubes{VoxelPos::from(region.min.vec() >> shift),
                    VoxelPos::from(((region.max.vec() - 1) >> shift) + 1)};
    if (const glm::dvec3 count(cubes.size()); count.x * count.y * count.z > most_fetched_cubes) {
        return tl::unexpected(
            Error{"that is too much to fetch from a server; --region takes a part", ErrorCode::too_large});
    }
    std::vector<Box> parts;
    for_each_voxel(cubes, [&](VoxelPos cube) {
        parts.push_back(
            intersection(region, Box::cube(VoxelPos::from(cube.vec() * fetched_side), fetched_side)));
    });
    std::size_t bytes = 0;
    for (const Box& box : parts) {
        Result<Volume> part = client_.watch(box).and_then([&] { return catch_up(); }).and_then([&] {
            return world().volume(box);
        });
        if (!part) return part;
        bytes += part->memory_bytes();
        if (bytes > world().stats().memory_budget)
            return tl::unexpected(
                Error{"the voxels need more than the memory budget", ErrorCode::out_of_memory});
        for (const ChunkPos position : part->chunk_positions())
            voxels.set_chunk(position, part->chunk(position));
    }
    return voxels;
}

}  // namespace karst::app
