#include "c/handles.h"

#include <cassert>
#include <unordered_map>

namespace karst::c {

struct WorldSlot {
    std::mutex turns;
    std::uint64_t id = 0;
    std::unique_ptr<HostedWorld> host;  // Null once it is destroyed.
};

namespace {

thread_local bool in_generator = false;

[[noreturn]] void throw_bad_handle(std::uint64_t id, const char* kind) {
    throw BadHandle(
        id == 0 ? fmt::format("the {} handle is null", kind)
                : fmt::format("there is no {} with the handle {}; it may have been destroyed", kind, id));
}

class HandleTable {
public:
    using Target = std::variant<std::shared_ptr<WorldSlot>, std::shared_ptr<const HostedSnapshot>>;

    std::uint64_t add(Target target) {
        const std::scoped_lock lock(mutex_);
        targets_.emplace(++last_id_, std::move(target));
        return last_id_;
    }

    template <class T>
    std::shared_ptr<T> find(std::uint64_t id, const char* kind) {
        const std::scoped_lock lock(mutex_);
        const auto found = targets_.find(id);
        const auto* const target =
            found != targets_.end() ? std::get_if<std::shared_ptr<T>>(&found->second) : nullptr;
        if (target == nullptr) throw_bad_handle(id, kind);
        return *target;
    }

    /// False if it was gone already. The caller holds the target, so none is destroyed under the lock.
    bool remove(std::uint64_t id) {
        const std::scoped_lock lock(mutex_);
        return targets_.erase(id) != 0;
    }

private:
    std::mutex mutex_;
    std::uint64_t last_id_ = 0;
    std::unordered_map<std::uint64_t, Target> targets_;
};

/// It is never destroyed, so a host's own static destructors and finalizers may still use their handles.
HandleTable& handle_table() {
    static auto* const table = new HandleTable();
    return *table;
}

}  // namespace

Turn::Turn(karst_world handle) : Turn(handle.id, "world", Keeps::nothing) {
    if (slot_->id != handle.id) refuse(handle.id, "world");
}

Turn::Turn(std::uint64_t part, const char* kind, Keeps keeps) {
    require(!in_generator, "a generator may not call a world");
    slot_ = handle_table().find<WorldSlot>(part, kind);
    lock_ = std::unique_lock(slot_->turns);
    if (!slot_->host) refuse(part, kind);
    if (keeps == Keeps::nothing) slot_->host->ray_target.reset();
}

HostedWorld& Turn::host() const {
    assert(slot_->host);
    return *slot_->host;
}

std::unique_ptr<HostedWorld> Turn::take_world() const {
    for (const auto& [id, part] : host().parts) handle_table().remove(id);
    handle_table().remove(slot_->id);
    host().parts.clear();
#if KARST_HAS_PHYSICS
    host().physics.reset();
#endif
    return std::move(slot_->host);
}

void Turn::remove(std::uint64_t part) const {
    handle_table().remove(part);
    host().parts.erase(part);
}

void Turn::refuse(std::uint64_t id, const char* kind) {
    throw_bad_handle(id, kind);
}

std::uint64_t Turn::register_part() const {
    return handle_table().add(slot_);
}

karst_world register_world(std::unique_ptr<HostedWorld> host) {
    const auto slot = std::make_shared<WorldSlot>();
    const std::scoped_lock lock(slot->turns);
    slot->host = std::move(host);
    slot->id = handle_table().add(slot);
    return {slot->id};
}

karst_snapshot register_snapshot(HostedSnapshot snapshot) {
    return {handle_table().add(std::make_shared<const HostedSnapshot>(std::move(snapshot)))};
}

std::shared_ptr<const HostedSnapshot> find_snapshot(karst_snapshot handle) {
    return handle_table().find<const HostedSnapshot>(handle.id, "snapshot");
}

void destroy_snapshot(karst_snapshot handle) {
    const std::shared_ptr<const HostedSnapshot> held = find_snapshot(handle);
    if (!handle_table().remove(handle.id)) throw_bad_handle(handle.id, "snapshot");
}

InGenerator::InGenerator() {
    in_generator = true;
}

InGenerator::~InGenerator() {
    in_generator = false;
}

}  // namespace karst::c
