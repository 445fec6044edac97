// What handles stand for, and how a call gets from one to its object. Any thread may call these.
//
// A handle is a number that is never used again. One table for the process maps it to its snapshot, or to the
// world that holds its object. A call keeps that alive, so another thread may destroy it at any time.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <variant>

#include "c/boundary.h"
#include "c/mesh_list.h"
#include "karst/world/world.h"

#if KARST_HAS_PHYSICS
#include "karst/physics/physics.h"
#endif

namespace karst::c {

struct LoaderPart {
    using Handle = karst_loader;
    static constexpr const char* kind = "loader";
    LoaderId id;
    bool has_mesher;
    MeshList meshes{};
};

struct EditPart {
    using Handle = karst_edit;
    static constexpr const char* kind = "edit";
    Edit edit;
    std::vector<karst_tally> tallies{};
};

struct FeedPart {
    using Handle = karst_feed;
    static constexpr const char* kind = "feed";
    ChangeCursor cursor;
    bool with_bytes;
    std::vector<std::shared_ptr<const Change>> unread{};  ///< Taken from the cursor by a read that failed.
    std::vector<karst_change> changes{};                  ///< They point into the next two.
    std::vector<std::vector<karst_box>> boxes{};
    std::vector<std::vector<std::uint8_t>> bytes{};
};

struct CharacterPart {
    using Handle = karst_character;
    static constexpr const char* kind = "character";
#if KARST_HAS_PHYSICS
    Character character;
#endif
};

/// A world and all that ends with it. Each member may refer to those before it.
struct HostedWorld {
    std::shared_ptr<JobSystem> jobs;
    World world;
    bool read_only = false;
#if KARST_HAS_PHYSICS
    std::optional<Physics> physics{};  ///< From the first character on.
#endif
    std::map<std::uint64_t, std::variant<LoaderPart, EditPart, FeedPart, CharacterPart>> parts{};

    /// What the last single ray met, by its loader. Any other call drops it, since it may change that.
    std::optional<std::pair<LoaderId, Snapshot>> ray_target{};
    std::shared_future<Result<>> background_save{};
    std::vector<std::string> warnings{};  ///< Not yet taken.

    /// What the last calls returned pointers into.
    struct {
        std::string material_name, data;
        std::vector<std::uint8_t> pixels;
        std::vector<std::string> messages;
        std::vector<karst_problem> problems;
    } returned{};
};

struct HostedSnapshot {
    std::shared_ptr<JobSystem> jobs;
    Snapshot snapshot;
};

struct WorldSlot;

/// A call's turn on a world. Throws `BadHandle` if there is no such world, or no such part of one.
class Turn {
public:
    enum class Keeps : std::uint8_t { nothing, ray_target };

    explicit Turn(karst_world handle);
    /// On the world that has this part, of any kind.
    Turn(std::uint64_t part, const char* kind, Keeps keeps);

    [[nodiscard]] HostedWorld& host() const;
    [[nodiscard]] World& world() const { return host().world; }

    /// Gives a new part of this world its handle.
    template <class Part>
    [[nodiscard]] typename Part::Handle add(Part part) const {
        const std::uint64_t id = register_part();
        host().parts.emplace(id, std::move(part));
        return {id};
    }
    /// Makes the handles of the world and its parts stale, destroys the parts, and hands over the rest.
    [[nodiscard]] std::unique_ptr<HostedWorld> take_world() const;

protected:
    void remove(std::uint64_t part) const;
    [[noreturn]] static void refuse(std::uint64_t id, const char* kind);

private:
    [[nodiscard]] std::uint64_t register_part() const;

    std::shared_ptr<WorldSlot> slot_;
    std::unique_lock<std::mutex> lock_;
};

/// The same, for a call on one of a world's parts.
template <class Part>
class PartTurn : public Turn {
public:
    explicit PartTurn(typename Part::Handle handle, Keeps keeps = Keeps::nothing)
        : Turn(handle.id, Part::kind, keeps), id_(handle.id) {
        const auto found = host().parts.find(id_);
        if (found != host().parts.end()) part_ = std::get_if<Part>(&found->second);
        if (part_ == nullptr) refuse(id_, Part::kind);
    }

    Part* operator->() const { return part_; }
    /// The part may not be used afterwards.
    void destroy_part() const { remove(id_); }

private:
    std::uint64_t id_;
    Part* part_ = nullptr;
};

[[nodiscard]] karst_world register_world(std::unique_ptr<HostedWorld> host);

[[nodiscard]] karst_snapshot register_snapshot(HostedSnapshot snapshot);
/// These two throw `BadHandle` if there is no such snapshot.
[[nodiscard]] std::shared_ptr<const HostedSnapshot> find_snapshot(karst_snapshot handle);
void destroy_snapshot(karst_snapshot handle);

/// While one lives, its thread is in the host's generator, and is refused a turn on any world. The world's
/// own thread may be waiting for that chunk, so a turn could never come.
class InGenerator {
public:
    InGenerator();
    InGenerator(const InGenerator&) = delete;
    InGenerator& operator=(const InGenerator&) = delete;
    ~InGenerator();
};

}  // namespace karst::c
