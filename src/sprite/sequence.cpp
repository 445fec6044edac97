#include "karst/sprite/sequence.h"

#include <cassert>

#include "core/fail.h"
#include "voxel/graph/posing.h"

namespace karst {

SpriteSequence::SpriteSequence(const Models& models, std::vector<Volume> terrain, std::vector<int> frames)
    : models_(models), terrain_(std::move(terrain)), frames_(std::move(frames)) {
    if (terrain_.empty()) terrain_.emplace_back();
    if (frames_.empty()) frames_.push_back(0);
    terrain_model_ = models_.add(terrain_[0]);
    [[maybe_unused]] const Result<InstanceId> placed = models_.place({terrain_model_});
    assert(placed);
}

void SpriteSequence::set_looks(const MaterialTable& materials, const Textures& textures,
                               const MakeLooks& make_looks) {
    std::map<std::pair<const MaterialTable*, const Textures*>, std::shared_ptr<const LookMap>> made;
    for (const auto& [id, instance] : models_.instances()) {
        if (instance.model == ModelId()) continue;
        const std::shared_ptr<const ModelSet>& model = models_.models().at(instance.model);
        const MaterialTable* const own = materials_of(model, instance).get();
        const Textures* const own_textures = textures_of(model, instance).get();
        std::shared_ptr<const LookMap>& looks = made[{own, own_textures}];
        if (!looks) {
            looks = std::make_shared<LookTable>(make_looks(
                own != nullptr ? *own : materials, visible_textures(own_textures, textures), own != nullptr));
        }
        stage_.set_looks(id, looks);
    }
}

Result<std::vector<SpriteModel>> SpriteSequence::at(std::size_t step) {
    if (const std::size_t wanted = step % terrain_.size(); wanted != terrain_shown_) {
        if (const Result<> shown = models_.replace(terrain_model_, terrain_[wanted]); !shown)
            return pass_on(shown);
        terrain_shown_ = wanted;
    }
    return stage_.at_frame(models_, frames_[step % frames_.size()]);
}

}  // namespace karst
