#include "core/fail.h"
#include "world/world_state.h"

namespace karst {

void World::State::follow_with_meshes(LoaderId id, Mesher mesher, const Clipmap& next) {
    if (mesher == Mesher::none) {
        mesh_stages.erase(id.number);
    } else {
        mesh_stages[id.number].follow(mesher, views[id.number].clipmap, next);
    }
}

const BlockTypes& World::State::present_block_types() {
    if (!block_types) {
        block_types = std::make_shared<const BlockTypes>(scene.materials);
        for (auto& [number, stage] : mesh_stages) stage.note_new_types();
    }
    return *block_types;
}

void World::State::brief_meshers() {
    if (!mesh_stages.empty()) present_block_types();
    for (auto& [number, stage] : mesh_stages) {
        for (const ChunkChange& change : residents.changes().subspan(changes_briefed)) stage.note(change);
    }
    changes_briefed = residents.changes().size();
}

void World::State::update_meshes(std::size_t sections, const std::function<bool()>& has_time) {
    brief_meshers();
    // Chunks that are about to be dropped have no room for their meshes.
    if (next_detail && over_budget()) return;
    for (auto& [number, stage] : mesh_stages)
        stage.update({views.at(number).clipmap, residents, *block_types, jobs}, sections, has_time);
}

void World::State::settle_meshes() {
    brief_meshers();
    for (auto& [number, stage] : mesh_stages)
        stage.settle({views.at(number).clipmap, residents, *block_types, jobs});
}

Result<Meshes> World::meshes(LoaderId id) const {
    if (const auto view = state_->view(id); !view) return pass_on(view);
    const auto found = state_->mesh_stages.find(id.number);
    if (found == state_->mesh_stages.end()) return fail("loader number {} has no mesher", id.number);
    return found->second.meshes();
}

}  // namespace karst
