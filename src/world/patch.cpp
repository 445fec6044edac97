#include "world/patch.h"

#include <set>

#include "save/material_codec.h"
#include "save/record.h"
#include "voxel/overlay.h"
#include "voxel/section_masks.h"

namespace karst {
namespace {

constexpr std::array<std::uint8_t, 4> magic{'K', 'R', 'S', 'C'};

std::map<ChunkPos, Chunk> overlays_of(const Step& step) {
    std::map<ChunkPos, std::vector<const Step::SectionChange*>> by_chunk;
    for (const Step::SectionChange& change : step.sections) by_chunk[change.position].push_back(&change);
    std::map<ChunkPos, Chunk> overlays;
    for (const auto& [position, changes] : by_chunk) {
        std::array sides{ChunkSections({}), ChunkSections({})};
        for (const Step::SectionChange* change : changes) {
            for (const int side : {0, 1}) {
                sides[side].ids[change->section] = change->ids[side];
                sides[side].nearness[change->section] = change->nearness[side];
            }
        }
        overlays[position] = difference(sides[0].finish(), sides[1].finish());
    }
    return overlays;
}

}  // namespace

save::Bytes encode_patch(const Step& step, const std::map<std::string, std::string>& named_data,
                         const Scene& scene) {
    const MaterialTable& materials = scene.materials;
    save::EncodedVolume chunks;
    std::set<MaterialId> ids;
    for (const auto& [position, overlay] : overlays_of(step)) {
        chunks.emplace_back(position, save::encode_chunk(overlay));
        for (int s = 0; s < 64; ++s) {
            for_each_value(overlay.ids.section(s), [&](MaterialId id) { ids.insert(id); });
        }
    }
    std::vector<std::pair<MaterialId, Material>> used;
    for (const MaterialId id : ids) {
        if (id != air && id < materials.size()) used.emplace_back(id, materials[id]);
    }
    Patch data{scene.smooth, {}, {}, {named_data.begin(), named_data.end()}};
    for (const Step::DataChange& change : step.data)
        data.placed_data.emplace_back(change.position, change.bytes[1]);
    const save::Record record =
        save::seal({}, save::encode(used, chunks, data.placed_data, data.named_data, data.smooth));
    return save::encode(magic, record.version, record.checksum, record.data);
}

Patch decode_patch(std::span<const std::uint8_t> bytes, MaterialTable& materials) {
    if (bytes.size() < magic.size() || !std::ranges::equal(bytes.first(magic.size()), magic))
        save::damaged("it does not start as one does");
    save::Reader outer(bytes.subspan(magic.size()));
    save::Record record;
    outer(record.version);
    if (record.version > save::format_version) save::damaged("it is from a newer Karst");
    outer(record.checksum, record.data);
    outer.expect_end();
    const save::Bytes contents = unseal(record);
    save::Reader in(contents);

    std::vector<MaterialId> ids;
    for (auto& [id, material] : in.read<std::vector<std::pair<MaterialId, Material>>>()) {
        while (ids.size() <= id) ids.push_back(static_cast<MaterialId>(ids.size()));
        const std::optional<MaterialId> known = materials.find(material.name);
        ids[id] = known ? *known : save::valid(materials.add(std::move(material)));
    }
    save::MemoryAllowance allowance;
    const Volume overlays = save::decode_volume(in.read<save::EncodedVolume>(), allowance, ids);
    Patch patch;
    for (const ChunkPos position : overlays.chunk_positions())
        patch.overlays.emplace_back(position, overlays.chunk(position));
    in(patch.placed_data, patch.named_data, patch.smooth);
    in.expect_end();
    return patch;
}

}  // namespace karst
