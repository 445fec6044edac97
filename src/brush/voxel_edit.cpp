#include "karst/brush/voxel_edit.h"

#include <glm/geometric.hpp>

#include "brush/brushes.h"
#include "brush/tile.h"
#include "voxel/nearness.h"

namespace karst {
namespace {

using field::Shape;

constexpr double max_height = 32;

void check(const Brush& brush) {
    require(brush.strength >= 0 && brush.strength <= 1, "a brush's strength must be from 0 to 1");
    require(brush.softness >= 0 && brush.softness <= 1, "a brush's softness must be from 0 to 1");
}

void check(VoxelPos p) {
    require(Box::world().contains(p), "the voxel is outside the world, which ends at +-2^30");
}

/// A host that keeps no table uses ids as it likes.
void check(MaterialId id, const MaterialTable& materials) {
    if (materials.size() > 1 && id >= materials.size())
        throw_error(ErrorCode::invalid_argument, "the world has no material with id {}", id);
}

/// Whether a stroke writes the liquid of the voxels that it changes, or only their materials.
enum class Writes : std::uint8_t { materials, liquids_too };

/// Keeps the stroke that `body` makes, unless it throws. `body` may return its own tally. If it adds a
/// shape, that is `added`.
template <Writes writes = Writes::materials, class Body>
Result<Tally> stroke(EditBuffer& buffer, const Brush& brush, Body body, const Shape* added = nullptr) {
    return guarded([&]() -> Result<Tally> {
        try {
            check(brush);
            Tally tally;
            if constexpr (std::is_void_v<decltype(body())>) {
                body();
                tally = buffer.tally();
            } else {
                tally = body();
            }
            for (const auto& [id, count] : tally.added) check(id, buffer.materials());
            if (writes == Writes::materials)
                buffer.displace_liquids([&](MaterialId liquid) { return !admits(brush, liquid); });
            if (added != nullptr) add_stamped_liquids(buffer, *added, brush);
            if (buffer.source().smooth) mend_distances(buffer);
            tally.removed_data = buffer.keep();
            return tally;
        } catch (...) {
            buffer.drop();
            throw;
        }
    });
}

Result<Tally> shift_surface(EditBuffer& buffer, const Shape& shape, double height, const Brush& brush) {
    return stroke(buffer, brush, [&] {
        require(std::abs(height) <= max_height, "the height must be from -32 to 32");
        raise_surface(buffer, shape, static_cast<float>(height), brush);
    });
}

}  // namespace

VoxelEdit::VoxelEdit(std::unique_ptr<EditBuffer> buffer) : buffer_(std::move(buffer)) {}
VoxelEdit::VoxelEdit(Volume volume, MaterialTable materials, bool smooth)
    : VoxelEdit(
          std::make_unique<EditBuffer>(EditSource::of(std::move(volume), std::move(materials), smooth))) {}
VoxelEdit::VoxelEdit(VoxelEdit&&) noexcept = default;
VoxelEdit& VoxelEdit::operator=(VoxelEdit&&) noexcept = default;
VoxelEdit::~VoxelEdit() = default;

Volume VoxelEdit::volume() const {
    Volume volume = buffer_->source().volume;
    for (const auto& [position, versions] : buffer_->chunks()) {
        if (versions.changed()) volume.set_chunk(position, versions.kept);
    }
    return volume;
}

Result<MaterialId> VoxelEdit::get(VoxelPos p) {
    return guarded([&]() -> Result<MaterialId> {
        check(p);
        return buffer_->get(chunk_of(p)).ids.get(local_of(p));
    });
}

Result<> VoxelEdit::set(VoxelPos p, MaterialId id) {
    const auto done = stroke<Writes::liquids_too>(*buffer_, {}, [&] {
        check(p);
        check(id, buffer_->materials());
        Chunk chunk = buffer_->get(chunk_of(p));
        set_liquid_cell(chunk, local_of(p), {id});
        buffer_->set(chunk_of(p), std::move(chunk));
        return Tally();
    });
    return done ? Result<>() : pass_on(done);
}

Result<Liquid> VoxelEdit::liquid(VoxelPos p) {
    return guarded([&]() -> Result<Liquid> {
        check(p);
        return liquid_in(buffer_->get(chunk_of(p)), local_of(p), buffer_->materials());
    });
}

Result<> VoxelEdit::set_liquid(VoxelPos p, Liquid liquid) {
    const auto done = stroke<Writes::liquids_too>(*buffer_, {}, [&] {
        check(p);
        Chunk chunk = buffer_->get(chunk_of(p));
        const MaterialId id = chunk.ids.get(local_of(p));
        must(check_liquid(id, liquid, buffer_->materials()));
        set_liquid_cell(chunk, local_of(p), LiquidCell::of(id, liquid, buffer_->materials()));
        buffer_->set(chunk_of(p), std::move(chunk));
        return Tally();
    });
    return done ? Result<>() : pass_on(done);
}

Result<EditView> VoxelEdit::view(const Box& box) {
    return guarded([&]() -> Result<EditView> { return buffer_->gather(box).edit(box); });
}

Result<Tally> VoxelEdit::apply(const EditView& view) {
    return stroke<Writes::liquids_too>(*buffer_, {}, [&] {
        Volume volume = buffer_->gather(view.box());
        volume.commit(view);
        for (const ChunkPos position : chunks_in(view.box())) buffer_->set(position, volume.chunk(position));
    });
}

Result<Tally> VoxelEdit::add(const Shape& shape, const Brush& brush) {
    const auto smoothly = [&] { fill_smoothly(*buffer_, shape, brush); };
    const auto in_blocks = [&] {
        return fill_blocks(*buffer_, shape, brush, [&](MaterialId id) { return admits(brush, id); });
    };
    return buffer_->source().smooth ? stroke(*buffer_, brush, smoothly, &shape)
                                    : stroke(*buffer_, brush, in_blocks, &shape);
}

Result<Tally> VoxelEdit::carve(const Shape& shape, const Brush& brush) {
    return add(shape.as(air), brush);
}

Result<Tally> VoxelEdit::paint(const Shape& shape, MaterialId material, const Brush& brush) {
    const MaterialTable& materials = buffer_->materials();
    return stroke(*buffer_, brush, [&] {
        require(material != air, "air cannot be painted on; use carve to remove voxels");
        return fill_blocks(*buffer_, shape.as(material), brush, [&](MaterialId id) {
            return id != air && is_solid(id, materials) == is_solid(material, materials) && admits(brush, id);
        });
    });
}

Result<Tally> VoxelEdit::replace(const Shape& shape, MaterialId from, MaterialId to, const Brush& brush) {
    Brush narrowed = brush;
    narrowed.only.assign(1, from);
    if (!admits(brush, from)) narrowed.except = narrowed.only;
    return add(shape.as(to), narrowed);
}

Result<Tally> VoxelEdit::smooth(const Shape& shape, const Brush& brush) {
    return stroke(*buffer_, brush, [&] { smooth_surface(*buffer_, shape, brush); });
}

Result<Tally> VoxelEdit::flatten(const Shape& shape, glm::dvec3 point, glm::dvec3 normal,
                                 const Brush& brush) {
    return stroke(*buffer_, brush, [&] {
        require(std::isfinite(glm::length(point) + glm::length(normal)) && glm::length(normal) > 0,
                "the plane needs a finite point, and a normal that is not zero");
        flatten_surface(*buffer_, shape, point, glm::normalize(normal), brush);
    });
}

Result<Tally> VoxelEdit::raise(const Shape& shape, double height, const Brush& brush) {
    return shift_surface(*buffer_, shape, height, brush);
}

Result<Tally> VoxelEdit::lower(const Shape& shape, double height, const Brush& brush) {
    return shift_surface(*buffer_, shape, -height, brush);
}

Result<Tally> VoxelEdit::flood(VoxelPos start, MaterialId id, const FloodOptions& options) {
    return stroke(*buffer_, {}, [&] { flood_fill(*buffer_, start, id, options); });
}

Result<Clip> VoxelEdit::copy(const Box& box) {
    return guarded([&]() -> Result<Clip> { return copy_clip(*buffer_, box); });
}

Result<Tally> VoxelEdit::paste(const Clip& clip, VoxelPos corner, const PasteOptions& options) {
    return stroke<Writes::liquids_too>(*buffer_, options.brush,
                                       [&] { paste_clip(*buffer_, clip, corner, options); });
}

Result<> VoxelEdit::set_data_at(VoxelPos p, std::string bytes) {
    return guarded([&] {
        check(p);
        // To remove data that has not arrived from a server would seem to change nothing.
        if (const auto& await = buffer_->source().before_data_in) await(Box::cube(p, 1));
        buffer_->set_data(p, std::move(bytes));
    });
}

Result<VoxelData> VoxelEdit::data_in(const Box& box) {
    return guarded([&] { return buffer_->data_in(box); });
}

}  // namespace karst
