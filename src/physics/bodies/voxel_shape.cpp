// Works out the mass, the boxes and the floats of each section that has changed, and sums up all sections.
// The sums are always made anew, in one order, so no rounding gathers from one change to the next.
#include "physics/bodies/voxel_shape.h"

#include <algorithm>
#include <set>

#include "core/fail.h"
#include "physics/collision/box_merger.h"

namespace karst::physics {
namespace {

/// Kilograms a cubic metre: about air's, so that everything has a mass.
constexpr double least_density = 1;

/// A point near enough to the body for doubles to be precise. For most models it is their origin.
VoxelPos anchor_near(VoxelPos p) {
    constexpr int spacing = 4 * largest_body;
    return VoxelPos::from((p.vec() + spacing / 2) & -spacing);
}

/// Calls `visit(glm::ivec3 first, int length, MaterialId)` for each line of one material along X, but for
/// air. Places count from the section's corner.
template <class Visit>
void for_each_material_run(const SectionList::Entry& section, Visit visit) {
    Section::Values ids;
    section.ids.unpack(ids);
    const glm::ivec3 min = section.box.min - section.corner;
    const glm::ivec3 max = section.box.max - section.corner;
    for (int z = min.z; z < max.z; ++z) {
        for (int y = min.y; y < max.y; ++y) {
            const int row = Section::index_of(0, y, z);
            const auto id_at = [&](int x) { return ids[row | Section::index_of(x, 0, 0)]; };
            for (int x = min.x; x < max.x;) {
                const int first = x;
                while (x < max.x && id_at(x) == id_at(first)) ++x;
                if (id_at(first) != air) visit(glm::ivec3(first, y, z), x - first, id_at(first));
            }
        }
    }
}

}  // namespace

VoxelShape::Matter VoxelShape::Matter::of(const Voxels& voxels, MaterialId id) {
    const std::span<const ShapeBox> boxes = voxels.boxes(id);
    const Material& material = voxels.material(id);
    return {{boxes.begin(), boxes.end()},
            material.shape == BlockShape::boxes,
            material.density,
            material.friction};
}

Result<std::shared_ptr<const VoxelShape>> VoxelShape::make(const Volume& volume,
                                                           const MaterialTable& materials, const Units& units,
                                                           const std::shared_ptr<const VoxelShape>& earlier) {
    Result<Builder> builder = Builder::begin(volume, materials, units, earlier);
    if (!builder) return pass_on(builder);
    return builder->finish(materials);
}

Result<VoxelShape::Builder> VoxelShape::Builder::begin(const Volume& volume, const MaterialTable& materials,
                                                       const Units& units,
                                                       const std::shared_ptr<const VoxelShape>& earlier) {
    if (least(units.scale) <= 0) return fail("a body's scale must be positive");
    const bool is_alike = earlier && earlier->units_ == units && earlier->has_matter_of({volume, materials});
    const VoxelShape* const like = is_alike ? earlier.get() : nullptr;
    SectionList sections(volume, like != nullptr ? &like->sections_ : nullptr);
    Builder builder;
    if (like != nullptr && sections.changes().empty()) {
        builder.unchanged_ = earlier;
        return builder;
    }
    if (most(Vec(sections.bounds().size()) * glm::max(units.scale, 1.0)) > largest_body)
        return fail("a body's model may be at most {} voxels across", largest_body);
    builder.shape_ = std::make_shared<VoxelShape>(VoxelShape(volume, std::move(sections), units, like));
    return builder;
}

bool VoxelShape::Builder::advance(const MaterialTable& materials) {
    while (shape_ && next_ < shape_->shapes_.size()) {
        const std::size_t index = next_++;
        shape_->islands_.add(shape_->sections_, index);
        if (shape_->shapes_[index].floats) continue;
        Voxels voxels(shape_->volume_, materials);
        shape_->complete(shape_->sections_.entries()[index], shape_->shapes_[index], voxels);
        return true;
    }
    return false;
}

std::shared_ptr<const VoxelShape> VoxelShape::Builder::finish(const MaterialTable& materials) {
    if (unchanged_) return unchanged_;
    while (advance(materials)) {
    }
    Voxels voxels(shape_->volume_, materials);
    shape_->geometry_ = shape_->sum_up(voxels);
    return std::move(shape_);
}

VoxelShape::VoxelShape(Volume volume, SectionList sections, const Units& units, const VoxelShape* earlier)
    : volume_(std::move(volume)),
      units_(units),
      sections_(std::move(sections)),
      islands_(sections_, earlier != nullptr ? &earlier->islands_ : nullptr),
      anchor_(anchor_near(sections_.bounds().min)),
      shapes_(sections_.entries().size()) {
    if (earlier != nullptr && earlier->anchor_ == anchor_) inherit(*earlier);
}

bool VoxelShape::has_matter_of(const Voxels& voxels) const {
    return std::ranges::all_of(
        matter_, [&](const auto& known) { return known.second == Matter::of(voxels, known.first); });
}

void VoxelShape::inherit(const VoxelShape& earlier) {
    bool any = false;
    for (std::size_t i = 0; i < shapes_.size(); ++i) {
        const std::size_t same = sections_.entries()[i].same;
        if (same == SectionList::none) continue;
        any = true;
        shapes_[i] = earlier.shapes_[same];
        if (sections_.bounds() != earlier.sections_.bounds()) shapes_[i].floats = nullptr;
    }
    if (!any) return;
    matter_ = earlier.matter_;
    for (const Box& change : sections_.changes()) {
        for_each_cell(grown(change, 1), section_side, [&](VoxelPos corner) {
            const std::size_t i = sections_.find(corner);
            if (i != SectionList::none) shapes_[i] = {shapes_[i].contents, nullptr, nullptr};
        });
    }
}

VoxelShape::Contents VoxelShape::contents_of(const SectionList::Entry& section, const Voxels& voxels) const {
    const double cubic_metres = volume_of(Vec(units_.voxel_size));
    Contents found;
    for_each_material_run(section, [&](glm::ivec3 first, int length, MaterialId id) {
        if (found.materials.empty() || found.materials.back() != id) found.materials.push_back(id);
        const Material& material = voxels.material(id);
        const double density = std::max<double>(material.density, least_density) * cubic_metres;
        // A line of cubes is one box, while each shaped voxel has its own.
        const int stride = material.shape == BlockShape::boxes ? 1 : length;
        for (const ShapeBox& box : voxels.boxes(id)) {
            found.thinnest = std::min(found.thinnest, least(box.max - box.min));
            for (int x = 0; x < length; x += stride) {
                const Vec min = Vec(first) + Vec(x, 0, 0) + Vec(box.min);
                const Vec max = Vec(first) + Vec(x + stride - 1, 0, 0) + Vec(box.max);
                found.mass.add({min * units_.scale, max * units_.scale}, density, material.friction);
            }
        }
    });
    std::ranges::sort(found.materials);
    found.materials.erase(std::ranges::unique(found.materials).begin(), found.materials.end());
    found.materials.shrink_to_fit();
    return found;
}

Collider VoxelShape::collider_in(const Box& box, Voxels& voxels) const {
    std::vector<Piece> pieces = pieces_in(voxels, box).pieces;
    for (Piece& piece : pieces) {
        piece.center = (piece.center + Vec(box.min - anchor_)) * units_.scale;
        piece.half *= units_.scale;
    }
    return Collider(std::move(pieces));
}

void VoxelShape::complete(const SectionList::Entry& section, SectionShape& shape, Voxels& voxels) {
    if (!shape.contents) {
        shape.contents = std::make_shared<const Contents>(contents_of(section, voxels));
        for (const MaterialId id : shape.contents->materials) {
            if (!matter_.contains(id)) matter_.emplace(id, Matter::of(voxels, id));
        }
    }
    if (!shape.collider) shape.collider = std::make_shared<const Collider>(collider_in(section.box, voxels));
    if (shape.floats) return;
    FloatGrid floats = empty_floats();
    shape.collider->find([](const Bounds& /*all*/) { return true; },
                         [&](const Piece& piece) { floats.add(piece.bounds()); });
    shape.floats = std::make_shared<const std::vector<FloatGrid::Share>>(floats.shares());
}

Result<BodyShape> VoxelShape::sum_up(Voxels& voxels) const {
    const Box& bounds = sections_.bounds();
    MassAccumulator mass;
    FloatGrid floats = empty_floats();
    double thinnest = 1;
    std::vector<std::shared_ptr<const Collider>> colliders;
    colliders.reserve(shapes_.size());
    for (std::size_t i = 0; i < shapes_.size(); ++i) {
        const SectionShape& shape = shapes_[i];
        if (shape.collider->empty()) continue;
        colliders.push_back(shape.collider);
        mass.add(shape.contents->mass, Vec(sections_.entries()[i].corner - bounds.min) * units_.scale);
        thinnest = std::min(thinnest, shape.contents->thinnest);
        for (const FloatGrid::Share& share : *shape.floats) floats.add(share);
    }
    if (colliders.empty()) return fail("a body needs a shape, or a model with solid voxels");

    BodyShape geometry = mass.geometry();
    geometry.collider_origin = -(place_of(bounds.min) + geometry.center);
    floats.fill_in(geometry, -geometry.collider_origin);
    geometry.center += Vec(bounds.min.vec()) * units_.scale;
    if (colliders.size() == 1) {
        geometry.collider = *colliders[0];
    } else if (most(Vec(bounds.size())) <= section_side) {
        geometry.collider =
            collider_in(bounds, voxels);  // A small body is better off whole, with fewer seams.
    } else {
        geometry.collider = Collider::of_parts(std::move(colliders));
    }
    const Bounds extent = geometry.collider.bounds();
    geometry.core = 0.5 * (geometry.collider.one_piece() ? least(extent.max - extent.min)
                                                         : thinnest * least(units_.scale));
    return geometry;
}

std::vector<MaterialId> VoxelShape::materials() const {
    std::set<MaterialId> all;
    for (const SectionShape& shape : shapes_)
        all.insert(shape.contents->materials.begin(), shape.contents->materials.end());
    return {all.begin(), all.end()};
}

}  // namespace karst::physics
