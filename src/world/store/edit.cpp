#include "brush/edit_buffer.h"
#include "world/change/transitions.h"
#include "world/store/drafts.h"

namespace karst {

Edit::Edit(std::unique_ptr<EditBuffer> buffer, std::shared_ptr<DraftPool> drafts)
    : VoxelEdit(std::move(buffer)), parts_(std::make_unique<Parts>(Parts{std::move(drafts)})) {}
Edit::Edit(Edit&&) noexcept = default;
Edit& Edit::operator=(Edit&&) noexcept = default;
Edit::~Edit() = default;

void Edit::set_data(std::string key, std::string bytes) {
    parts_->stage().data[std::move(key)].after = std::move(bytes);
}

void Edit::set_material(MaterialId id, Material material) {
    // Some side before marks it as a change, and not a new material. A commit never compares it.
    parts_->stage().materials[id] = {Material(), std::move(material)};
}

void Edit::set_texture(std::string name, std::shared_ptr<const Image> picture) {
    parts_->stage().textures[std::move(name)].after = std::move(picture);
}

void Edit::set_lighting(Lighting lighting) {
    parts_->stage().lighting = {{}, std::move(lighting)};
}

void Edit::set_body(InstanceId id, std::optional<Body> body) {
    parts_->stage().bodies[id].after = body;
}

Models& Edit::models() {
    if (!parts_->draft) parts_->draft = parts_->drafts->borrow();
    return parts_->draft->models;
}

bool Edit::empty() const {
    return (!parts_->staged || parts_->staged->empty()) &&
           !(parts_->draft && parts_->draft->log.has_changes()) && buffer()->data().empty() &&
           std::ranges::none_of(buffer()->chunks(), [](const auto& entry) { return entry.second.changed(); });
}

std::size_t Edit::memory_bytes() const {
    return buffer()->memory_bytes() + (parts_->staged ? parts_->staged->memory_bytes() : 0);
}

Change Edit::proposal() const {
    // The store takes the voxels straight from the buffer.
    Change change = parts_->staged ? *parts_->staged : Change();
    for (const auto& [p, bytes] : buffer()->data()) {
        change.voxel_data[p].after = bytes;
        change.data_on_air.insert(p);  // An edit may put data anywhere.
    }
    if (parts_->draft) note_models(change, parts_->draft->log, parts_->draft->models);
    return change;
}

}  // namespace karst
