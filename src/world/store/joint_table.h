// A world's joints, with the indices that find those which a change concerns.
#pragma once

#include <map>
#include <set>
#include <vector>

#include "karst/scene/joint.h"

namespace karst {

class JointTable {
public:
    [[nodiscard]] const std::map<JointId, Joint>& all() const { return joints_; }
    [[nodiscard]] std::optional<Joint> find(JointId id) const {
        const auto found = joints_.find(id);
        return found == joints_.end() ? std::nullopt : std::optional(found->second);
    }
    /// Those that hold a body, in ascending order.
    [[nodiscard]] std::vector<JointId> of(InstanceId body) const { return listed(by_body_, body); }
    /// Those that a voxel of the terrain in a chunk holds, in ascending order.
    [[nodiscard]] std::vector<JointId> anchored_in(ChunkPos chunk) const { return listed(by_chunk_, chunk); }

    /// Nothing removes it.
    void put(JointId id, const std::optional<Joint>& joint) {
        if (const auto old = joints_.extract(id))
            for_each_key(old.mapped(), [&](auto& index, auto key) { index.erase({key, id}); });
        if (!joint) return;
        joints_.emplace(id, *joint);
        for_each_key(*joint, [&](auto& index, auto key) { index.emplace(key, id); });
    }
    void set_motor(JointId id, const std::optional<Motor>& motor) { joints_.at(id).options.motor = motor; }

private:
    template <class Key>
    using Index = std::set<std::pair<Key, JointId>>;

    template <class Key>
    [[nodiscard]] static std::vector<JointId> listed(const Index<Key>& index, Key key) {
        std::vector<JointId> ids;
        for (auto next = index.lower_bound({key, {}}); next != index.end() && next->first == key; ++next)
            ids.push_back(next->second);
        return ids;
    }

    template <class Visit>
    void for_each_key(const Joint& joint, const Visit& visit) {
        for (const JointEnd& end : joint.ends) {
            if (end.body != InstanceId()) {
                visit(by_body_, end.body);
            } else if (end.voxel) {
                visit(by_chunk_, chunk_of(*end.voxel));
            }
        }
    }

    std::map<JointId, Joint> joints_;
    Index<InstanceId> by_body_;
    Index<ChunkPos> by_chunk_;
};

/// Whether it holds a transient instance, and so is never saved, undone or sent.
[[nodiscard]] inline bool is_transient(const Joint& joint, const Models& models) {
    const auto holds_one = [&](const JointEnd& end) {
        const auto found = models.instances().find(end.body);
        return found != models.instances().end() && found->second.transient;
    };
    return holds_one(joint.ends[0]) || holds_one(joint.ends[1]);
}

}  // namespace karst
