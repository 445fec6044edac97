#include "karst/world/edit.h"

#include <glm/geometric.hpp>

#include "voxel/nearness.h"
#include "world/brushes.h"
#include "world/tile.h"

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

/// Keeps the stroke that `body` makes, unless it throws. `body` may return its own tally.
template <class Body>
Result<Tally> stroke(Canvas& canvas, const Brush& brush, Body body) {
    return guarded([&]() -> Result<Tally> {
        try {
            check(brush);
            Tally tally;
            if constexpr (std::is_void_v<decltype(body())>) {
                body();
                tally = canvas.tally();
            } else {
                tally = body();
            }
            for (const auto& [id, count] : tally.added) check(id, canvas.scene().materials);
            if (canvas.scene().smooth) mend_distances(canvas);
            canvas.keep();
            return tally;
        } catch (...) {
            canvas.drop();
            throw;
        }
    });
}

Result<Tally> shift_surface(Canvas& canvas, const Shape& shape, double height, const Brush& brush) {
    return stroke(canvas, brush, [&] {
        require(std::abs(height) <= max_height, "the height must be from -32 to 32");
        raise_surface(canvas, shape, static_cast<float>(height), brush);
    });
}

}  // namespace

Edit::Edit(std::unique_ptr<Canvas> canvas) : canvas_(std::move(canvas)) {}
Edit::Edit(Edit&&) noexcept = default;
Edit& Edit::operator=(Edit&&) noexcept = default;
Edit::~Edit() = default;

Result<MaterialId> Edit::get(VoxelPos p) {
    return guarded([&]() -> Result<MaterialId> {
        check(p);
        return canvas_->get(chunk_of(p)).ids.get(local_of(p));
    });
}

Result<> Edit::set(VoxelPos p, MaterialId id) {
    const auto done = stroke(*canvas_, {}, [&] {
        check(p);
        check(id, canvas_->scene().materials);
        Chunk chunk = canvas_->get(chunk_of(p));
        chunk.ids.set(local_of(p), id);
        canvas_->set(chunk_of(p), std::move(chunk));
        return Tally();
    });
    return done ? Result<>() : pass_on(done);
}

Result<EditView> Edit::view(const Box& box) {
    return guarded([&]() -> Result<EditView> { return canvas_->gather(box).edit(box); });
}

Result<Tally> Edit::apply(const EditView& view) {
    return stroke(*canvas_, {}, [&] {
        Volume volume = canvas_->gather(view.box());
        volume.commit(view);
        for (const ChunkPos position : chunks_in(view.box())) canvas_->set(position, volume.chunk(position));
    });
}

Result<Tally> Edit::add(const Shape& shape, const Brush& brush) {
    if (canvas_->scene().smooth)
        return stroke(*canvas_, brush, [&] { fill_smoothly(*canvas_, shape, brush); });
    return stroke(*canvas_, brush, [&] {
        return fill_blocks(*canvas_, shape, brush, [&](MaterialId id) { return admits(brush, id); });
    });
}

Result<Tally> Edit::carve(const Shape& shape, const Brush& brush) {
    return add(shape.as(air), brush);
}

Result<Tally> Edit::paint(const Shape& shape, MaterialId material, const Brush& brush) {
    const MaterialTable& materials = canvas_->scene().materials;
    return stroke(*canvas_, brush, [&] {
        require(material != air, "air cannot be painted on; use carve to remove voxels");
        return fill_blocks(*canvas_, shape.as(material), brush, [&](MaterialId id) {
            return id != air && is_solid(id, materials) == is_solid(material, materials) && admits(brush, id);
        });
    });
}

Result<Tally> Edit::replace(const Shape& shape, MaterialId from, MaterialId to, const Brush& brush) {
    Brush narrowed = brush;
    narrowed.only.assign(1, from);
    if (!admits(brush, from)) narrowed.except = narrowed.only;
    return add(shape.as(to), narrowed);
}

Result<Tally> Edit::smooth(const Shape& shape, const Brush& brush) {
    return stroke(*canvas_, brush, [&] { smooth_surface(*canvas_, shape, brush); });
}

Result<Tally> Edit::flatten(const Shape& shape, glm::dvec3 point, glm::dvec3 normal, const Brush& brush) {
    return stroke(*canvas_, brush, [&] {
        require(std::isfinite(glm::length(point) + glm::length(normal)) && glm::length(normal) > 0,
                "the plane needs a finite point, and a normal that is not zero");
        flatten_surface(*canvas_, shape, point, glm::normalize(normal), brush);
    });
}

Result<Tally> Edit::raise(const Shape& shape, double height, const Brush& brush) {
    return shift_surface(*canvas_, shape, height, brush);
}

Result<Tally> Edit::lower(const Shape& shape, double height, const Brush& brush) {
    return shift_surface(*canvas_, shape, -height, brush);
}

Result<Tally> Edit::flood(VoxelPos start, MaterialId id, const FloodOptions& options) {
    return stroke(*canvas_, {}, [&] { flood_fill(*canvas_, start, id, options); });
}

Result<Clip> Edit::copy(const Box& box) {
    return guarded([&]() -> Result<Clip> { return copy_clip(*canvas_, box); });
}

Result<Tally> Edit::paste(const Clip& clip, VoxelPos corner, const PasteOptions& options) {
    return stroke(*canvas_, options.brush, [&] { paste_clip(*canvas_, clip, corner, options); });
}

void Edit::set_data(std::string key, std::string bytes) {
    canvas_->named_data[std::move(key)] = std::move(bytes);
}

Result<> Edit::set_data_at(VoxelPos p, std::string bytes) {
    return guarded([&]() -> Result<> {
        check(p);
        canvas_->placed_data[p] = std::move(bytes);
        return {};
    });
}

bool Edit::empty() const {
    return canvas_->named_data.empty() && canvas_->placed_data.empty() &&
           std::ranges::all_of(canvas_->chunks(), [](const auto& entry) {
               return share_sections(entry.second.read, entry.second.kept);
           });
}

std::size_t Edit::memory_bytes() const {
    const auto bytes_of = [](const Chunk& chunk) {
        return chunk.ids.memory_bytes() + chunk.nearness.memory_bytes();
    };
    constexpr std::size_t entry_bytes = 96;
    std::size_t bytes = 0;
    for (const auto& [position, versions] : canvas_->chunks()) {
        bytes += entry_bytes + sizeof versions + bytes_of(versions.read);
        if (!share_sections(versions.read, versions.kept)) bytes += bytes_of(versions.kept);
    }
    for (const auto& [key, data] : canvas_->named_data) bytes += entry_bytes + key.size() + data.size();
    for (const auto& [position, data] : canvas_->placed_data) bytes += entry_bytes + data.size();
    return bytes;
}

}  // namespace karst
