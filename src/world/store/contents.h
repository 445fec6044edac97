#pragma once

#include "save/codecs/scene_codec.h"
#include "save/record_table.h"
#include "world/change/transitions.h"
#include "world/store/joint_table.h"

namespace karst {

/// Which `GlobalId` each of a world's numbers for models, instances and joints stands for.
class GlobalIds {
public:
    /// That of all which this world makes until it is closed.
    [[nodiscard]] std::uint64_t origin() const { return origin_; }

    [[nodiscard]] GlobalId of(std::uint32_t number) const {
        const auto found = adopted_.find(number);
        return found == adopted_.end() ? GlobalId{origin_, number} : found->second;
    }
    /// 0 if the world has never had it.
    [[nodiscard]] std::uint32_t number_of(GlobalId id) const {
        if (const auto found = numbers_.find(id); found != numbers_.end()) return found->second;
        return id.origin == origin_ && !adopted_.contains(id.number) ? id.number : 0;
    }
    /// For one that was made elsewhere: by a scene, another world, or this world before it was last opened.
    void adopt(std::uint32_t number, GlobalId id) {
        adopted_[number] = id;
        numbers_[id] = number;
    }

private:
    std::uint64_t origin_ = static_cast<std::uint64_t>(save::random_number());
    std::map<std::uint32_t, GlobalId> adopted_;
    std::map<GlobalId, std::uint32_t> numbers_;
};

/// The part of a world that is always in memory: all but its voxels and the host's data.
struct WorldContents {
    std::shared_ptr<const save::Origin> origin;  ///< What it was made from.
    Scene scene;                                 ///< As it is now.
    ModelsLog log{scene.models};
    std::map<InstanceId, Body> bodies;
    JointTable joints;
    GlobalIds global_ids;
    std::uint64_t revision = 0;
};

}  // namespace karst
