#include "brush/edit_buffer.h"
#include "core/fail.h"
#include "world/change/transitions.h"
#include "world/store/anchors.h"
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

Result<JointId> Edit::add_joint(JointKind kind, const JointPlacement& placement,
                                const JointOptions& options) {
    return guarded([&] {
        const Models& present = parts_->draft ? parts_->draft->models : parts_->drafts->original();
        return add_joint(placed_joint(kind, placement, options, present, buffer()->materials(), *this));
    });
}

Result<JointId> Edit::add_joint(const Joint& joint) {
    return joint.check().map([&] {
        const JointId id{parts_->drafts->take_number()};
        parts_->stage().joints[id].after = joint;
        return id;
    });
}

void Edit::set_joint(JointId id, const std::optional<Joint>& joint) {
    // Some side before marks it as a joint that must exist. The commit puts the true one in its place.
    parts_->stage().joints.try_emplace(id, Transition<std::optional<Joint>>{Joint()}).first->second.after =
        joint;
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
