// A change as bytes, as docs/save-format.md gives them.
#include "world/change/change_codec.h"

#include "save/codecs/joint_codec.h"
#include "save/codecs/material_codec.h"
#include "save/codecs/model_codec.h"
#include "save/codecs/scene_codec.h"
#include "voxel/overlay.h"
#include "world/change/transitions.h"

namespace karst::save {

// NOLINTBEGIN(misc-use-internal-linkage): the archive finds these by their namespace.
template <class T>
void describe(auto& archive, Transition<T>& transition) {
    archive(transition.before, transition.after);
}

void describe(auto& archive, InstanceState& state) {
    archive.fields(state.pose, state.motion);
}
// NOLINTEND(misc-use-internal-linkage)

namespace {

constexpr std::array<std::uint8_t, 4> change_magic{'K', 'R', 'S', 'C'};
/// A change is sealed as a record of this kind, whose version follows the format.
constexpr int change_kind = Key::counters;

/// The parts of a change that have codecs of their own.
struct CodedParts {
    std::map<ChunkPos, Transition<Bytes>> voxels;
    std::map<ModelId, Transition<Bytes>> models;
    std::vector<VoxelPos> data_on_air;
};

void transfer_change(auto& archive, Change& c, CodedParts& coded) {
    archive.fields(c.revision, c.author.number, c.undoable, c.joins_last, c.is_inverse, coded.voxels,
                   c.voxel_data, c.data, c.materials, c.textures, c.lighting, coded.models, c.instances,
                   c.bodies, c.moved, c.legend.materials, c.legend.global_ids, c.legend.smooth,
                   coded.data_on_air, c.joints);
}

/// Each side is a chunk that holds only the cells which change.
Transition<Bytes> encode_sections(std::span<const SectionChange> sections) {
    ChunkSections before({});
    ChunkSections after({});
    for (const SectionChange& section : sections) {
        const SectionChange own = masked(section);
        before.set(own.index, before_of(own));
        after.set(own.index, after_of(own));
    }
    return {encode_chunk(before.finish()), encode_chunk(after.finish())};
}

void count_chunks(const CodedParts& coded, const Change& change, DecodeBudget& budget) {
    std::set<ChunkPos> chunks;
    for (const auto& [position, sides] : coded.voxels) chunks.insert(position);
    for (const auto& [p, bytes] : change.voxel_data) chunks.insert(chunk_of(p));
    if (chunks.size() > budget.most_chunks)
        throw_error(ErrorCode::too_large, "it changes more than {} chunks", budget.most_chunks);
    budget.chunks = chunks.size();
}

void decode_parts(const CodedParts& coded, DecodeBudget* budget, Change& change) {
    change.data_on_air.insert(coded.data_on_air.begin(), coded.data_on_air.end());
    MemoryAllowance allowance = budget != nullptr ? MemoryAllowance(budget->most_bytes) : MemoryAllowance();
    const auto chunk = [&](const Bytes& bytes) {
        Chunk decoded = decode_chunk(bytes);
        allowance.take(64 * sizeof(SectionChange) + decoded.memory_bytes());
        return decoded;
    };
    for (const auto& [position, sides] : coded.voxels) {
        if (!in_world({position})) damaged("a chunk lies outside the world");
        note_sections(change, position, chunk(sides.before), chunk(sides.after));
    }
    const auto model = [&](const Bytes& bytes) -> std::shared_ptr<const ModelSet> {
        if (bytes.empty()) return nullptr;
        const Contents contents{bytes, format_version,
                                budget != nullptr ? budget->most_bytes : max_record_memory};
        return std::make_shared<ModelSet>(decode_model(contents, {}, allowance).model);
    };
    for (const auto& [id, sides] : coded.models)
        change.models[id] = {model(sides.before), model(sides.after)};
}

Bytes encode_change(Change change) {
    drop_transients(change);
    change.legend.materials = used_materials(change);
    CodedParts coded;
    for (const auto& [position, sections] : change.voxels) coded.voxels[position] = encode_sections(sections);
    const auto model = [](const std::shared_ptr<const ModelSet>& set) {
        return set ? encode_model(*set) : Bytes();
    };
    for (const auto& [id, sides] : change.models)
        coded.models[id] = {model(sides.before), model(sides.after)};
    coded.data_on_air.assign(change.data_on_air.begin(), change.data_on_air.end());
    Writer out;
    transfer_change(out, change, coded);
    const Record record = seal({change_kind}, out.take());
    return encode(change_magic, record.version, record.checksum, record.data);
}

/// Format 1 held only the side after: chunks in which a cell's nearness is 0 if it is unchanged, and
/// otherwise says which channels change. Any other value stands in for the side before.
SectionChange section_of_format_1(const Chunk& overlay, int s) {
    constexpr std::uint16_t keeps_id = 0x8000;
    constexpr std::uint16_t keeps_nearness = 0x4000;
    const SectionCells top(overlay, s);
    SectionCells before;
    SectionCells after;
    for (int i = 0; i < Section::voxel_count; ++i) {
        if (top.nearness[i] == 0) continue;
        if ((top.nearness[i] & keeps_id) == 0) {
            after.ids[i] = top.ids[i];
            before.ids[i] = top.ids[i] == air ? std::numeric_limits<MaterialId>::max() : air;
        }
        if ((top.nearness[i] & keeps_nearness) == 0) {
            after.nearness[i] = (top.nearness[i] - 1) & 255;
            before.nearness[i] = after.nearness[i] ^ 1;
        }
    }
    return {
        s, {Section(before.ids), Section(after.ids)}, {Section(before.nearness), Section(after.nearness)}};
}

/// Hosts may have stored what `World::export_commit` gave them in Karst 0.1.0.
Change decode_format_1(const Contents& contents) {
    Change change{.undoable = true};
    Reader in = contents.reader();
    in(change.legend.materials);
    MemoryAllowance allowance;
    const Volume overlays = decode_volume(in.read<EncodedVolume>(), allowance);
    allowance.take(overlays.memory_bytes());
    for (const ChunkPos position : overlays.chunk_positions()) {
        for (int s = 0; s < 64; ++s) {
            if (!overlays.chunk(position).nearness.section(s).is(0))
                change.voxels[position].push_back(section_of_format_1(overlays.chunk(position), s));
        }
    }
    for (auto& [p, bytes] : in.read<VoxelData>()) {
        change.voxel_data[p].after = std::move(bytes);
        change.data_on_air.insert(p);
    }
    for (auto& [key, bytes] : in.read<std::map<std::string, std::string>>())
        change.data[key].after = std::move(bytes);
    in(change.legend.smooth);
    in.expect_end();
    return change;
}

Change read_change(std::span<const std::uint8_t> bytes, DecodeBudget* budget) {
    if (bytes.size() < change_magic.size() ||
        !std::ranges::equal(bytes.first(change_magic.size()), change_magic))
        throw_error(ErrorCode::wrong_format, "it does not start as one does");
    Reader outer(bytes.subspan(change_magic.size()));
    Record record;
    outer(record.version);
    record.key.kind = record.version == 1 ? 0 : change_kind;
    if (record.version > format_version) throw_error(ErrorCode::unsupported, "it is from a newer Karst");
    outer(record.checksum, record.data);
    outer.expect_end();

    const Contents contents = unseal(record, budget != nullptr ? budget->most_bytes : max_record_memory);
    if (record.version == 1 && budget != nullptr)
        throw_error(ErrorCode::unsupported, "it is from an older Karst");
    if (record.version == 1) return decode_format_1(contents);
    Change change;
    Reader in = contents.reader();
    CodedParts coded;
    transfer_change(in, change, coded);
    in.expect_end();
    if (budget != nullptr) {
        budget->bytes = contents.bytes.size() + in.counted_memory();
        count_chunks(coded, change, *budget);
    }
    decode_parts(coded, budget, change);
    return change;
}

}  // namespace
}  // namespace karst::save

namespace karst {

Result<std::vector<std::uint8_t>> Change::encode() const {
    return guarded([&] { return save::encode_change(*this); });
}

Result<Change> Change::decode(std::span<const std::uint8_t> bytes) {
    return decode_change(bytes, nullptr);
}

Result<Change> decode_change(std::span<const std::uint8_t> bytes, DecodeBudget* budget) {
    return guarded([&] { return save::read_change(bytes, budget); }).map_error([&](Error error) {
        if (budget != nullptr && error.code == ErrorCode::out_of_memory)
            error = {fmt::format("its contents need more than {} MiB", budget->most_bytes >> 20),
                     ErrorCode::too_large};
        if (budget != nullptr && error.code == ErrorCode::too_large)
            return in_context("the commit is too large", std::move(error));
        return in_context("the bytes are not a valid commit", std::move(error));
    });
}

}  // namespace karst
