// The shape is read a second time, with codes for the wet voxels of its stamps.
#include "brush/brushes.h"
#include "field/eval/wet_stamps.h"

namespace karst {

void add_stamped_liquids(EditBuffer& buffer, const field::Shape& shape, const Brush& brush) {
    if (!data_of(shape).extent.stamped) return;
    const MaterialTable& materials = buffer.materials();
    field::WetStamps wet(materials.size());
    const field::Field code = material_code(shape);
    field::Raster raster = must(field::Raster::create(code, {0, buffer.source().seed, &materials, &wet}));
    if (wet.empty()) return;
    const auto stamped = [&](LiquidCells cells, const Section& before, const Section& codes,
                             VoxelPos corner) {
        for (int i = 0; i < Section::voxel_count; ++i) {
            const int id = codes.get(i) - 1;
            if (!wet.is_code(id) || !admits(brush, before.get(i))) continue;
            const LiquidCell cell = wet.cell_of(static_cast<MaterialId>(id));
            if (cell.id == cells.ids[i] && cell.held(materials) &&
                picks(brush, corner + Section::offset_of(i)))
                cells.set(i, cell);
        }
        return cells;
    };
    for (const ChunkPos position : chunks_in(bounds_of(shape))) {
        const Channel codes = raster(position);
        std::optional<ChunkSections> sections;
        for (int s = 0; s < 64; ++s) {
            if (!any_value(codes.section(s), [&](std::uint16_t value) { return wet.is_code(value - 1); }))
                continue;
            if (!sections) sections.emplace(buffer.get(position));
            const Section& before = buffer.chunks().at(position).kept.ids.section(s);
            ChunkSection section = sections->get(s);
            section.set_matter(
                stamped(section.matter(), before, codes.section(s), section_box(position, s).min));
            sections->set(s, std::move(section));
        }
        if (sections) buffer.set(position, sections->finish());
    }
}

}  // namespace karst
