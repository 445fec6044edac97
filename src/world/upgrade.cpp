// An upgrade rewrites every record that depends on the generator or on the ids of materials, in one
// transaction.
#include "karst/world/upgrade.h"

#include <sstream>

#include "save/codecs/model_codec.h"
#include "voxel/overlay.h"
#include "world/store/content_records.h"
#include "world/store/sources.h"
#include "world/store/store.h"

namespace karst {
namespace {

using save::Key;

/// Chunks are worked on in groups of this many, so that only their sealed records pile up.
constexpr std::size_t chunks_at_once = 256;

class Upgrade {
public:
    /// `next` gives the new origin, from the old one.
    Upgrade(const std::filesystem::path& path, const UpgradeOptions& options,
            const std::function<save::Origin(const save::Origin&)>& next)
        : options_(options), store_(save::SaveFile(path, save::SaveFile::Access::resume), {}) {
        if (records().with_file(std::mem_fn(&save::SaveFile::has_unsaved_work)))
            throw_error(ErrorCode::conflict, "it has unsaved work, which must be saved or dropped first");
        const auto source_for = [&](const save::Origin& old) {
            has_old_source_ = !old.generator || options.previous;
            if (has_old_source_) return source_of(old, options.previous, false);
            return RequestSource([label = *old.generator](ChunkKey) -> Chunk {
                throw_error(ErrorCode::conflict,
                            "some of its edits are known only by how they differ from the "
                            "generator '{}', version {}, so the upgrade needs that one too",
                            label.name, label.version);
            });
        };
        store_.load([&](const save::Origin& old) {
            return std::pair(source_for(old),
                             options.previous ? options.previous->materials : MaterialTable());
        });
        origin_ = next(*store_.contents().origin);
        const std::optional<save::GeneratorLabel>& old = store_.contents().origin->generator;
        if (old && (!origin_.generator || origin_.generator->name != old->name ||
                    origin_.generator->version < old->version)) {
            report_.warnings.push_back(
                fmt::format("the new terrain is no later version of its generator '{}', version {}",
                            old->name, old->version));
        }
    }

    UpgradeReport run(const RequestSource& source) {
        // These are the records that loading has converted from format 1. Later ones take their place.
        sealed_ = records().sealed(records().unwritten());
        merge_materials();
        registry_.reset(materials_);
        for (const Key& key : generated_keys()) keep_generated(key);
        rebase_chunks(source);
        remap_models();
        remap_bitmaps();
        add_scene_models();
        finish_origin();
        try {
            records().with_file([&](save::SaveFile& file) { file.save(sealed_); });
        } catch (...) {
            store_.terrain()->close(
                true);  // The failed save has put the upgrade in the journal, which was empty.
            throw;
        }
        report_.material_ids = ids_;
        return report_;
    }

private:
    [[nodiscard]] Records& records() { return store_.terrain()->records(); }
    void put(const Key& key, const save::Bytes& bytes) { sealed_.push_back(seal(key, bytes)); }
    [[nodiscard]] bool stores_chunks() const {
        return origin_.generator && origin_.generator->stores_every_chunk;
    }

    /// The new scene's materials keep their ids, since its shape refers to them. The world's follow.
    void merge_materials() {
        const MaterialTable& present = store_.scene().materials;
        const MaterialTable& at_first = store_.contents().origin->scene.materials;
        materials_ = origin_.scene.materials;
        for (std::size_t id = 1; id < present.size(); ++id) {
            const Material& material = present[static_cast<MaterialId>(id)];
            const std::optional<MaterialId> known = materials_.find(material.name);
            ids_.push_back(known ? *known : must(materials_.add(material)));
            const std::optional<MaterialId> original = at_first.find(material.name);
            if (!known || materials_[*known] == material || (original && at_first[*original] == material))
                continue;
            must(materials_.replace(*known, material));
            report_.warnings.push_back(fmt::format(
                "the material '{}' was edited in the world, and keeps its properties", material.name));
        }
    }

    [[nodiscard]] std::vector<Key> generated_keys() {
        std::vector<Key> keys;
        for (int level = 0; level <= max_level; ++level)
            std::ranges::copy(records().keys(Key::generated + level), std::back_inserter(keys));
        return keys;
    }

    void keep_generated(const Key& key) {
        put(key, stores_chunks() ? save::encode_chunk(records().chunk(key).value_or(Chunk()), ids_)
                                 : save::Bytes());
    }

    struct Rebased {
        std::array<save::Record, 2> records;  // The chunk and its mask.
        std::uint64_t edited_voxels = 0;
        bool is_edited = false;
    };

    Rebased rebase(ChunkPos position, const RequestSource& source) {
        const Key key = Key::of({position});
        const Key mask_key{Key::edit_mask, position};
        const Chunk chunk = records().chunk(key).value_or(Chunk());
        const std::optional<Chunk> stored = records().chunk(mask_key);
        Chunk mask = stored.value_or(Chunk());
        // A mask may lag behind its chunk if its latest record was lost, so the old generator has its say
        // too.
        const auto old = !stored || has_old_source_ ? std::optional(store_.terrain()->generated({position}))
                                                    : std::nullopt;
        if (old) mask = mask_after(mask, {*old, chunk}, nullptr);
        if (mask.empty()) return {{seal(key, {}), seal(mask_key, {})}};
        const auto kept =
            stores_chunks() ? records().chunk(Key::of({position}, Key::generated)) : std::nullopt;
        Chunk result =
            rebased(remapped(chunk, ids_), mask,
                    kept ? remapped(*kept, ids_) : source({{position}, &registry_}), old ? &*old : nullptr);
        if (!origin_.scene.smooth) result.nearness = {};
        Rebased made{
            {seal(key, save::encode_chunk(result)), seal(mask_key, save::encode_chunk(mask))}, 0, true};
        for (int s = 0; s < 64; ++s) made.edited_voxels += mask.ids.section(s).nonzero_count();
        return made;
    }

    /// The coarse levels are dropped, and listed to be worked out again.
    void rebase_chunks(const RequestSource& source) {
        const std::vector<Key> keys = records().keys(Key::edited);
        save::ChunkList outdated;
        for (std::size_t first = 0; first < keys.size(); first += chunks_at_once) {
            std::vector<Rebased> group(std::min(chunks_at_once, keys.size() - first));
            parallel_for(options_.jobs, group.size(), [&](std::size_t i) {
                if (!save::in_world(keys[first + i].chunk())) save::damaged("a chunk lies outside the world");
                group[i] = rebase(keys[first + i].position, source);
            });
            for (Rebased& made : group) {
                if (made.is_edited) outdated.emplace_back(0, made.records[0].key.position);
                report_.edited_voxels += made.edited_voxels;
                std::ranges::move(made.records, std::back_inserter(sealed_));
            }
        }
        report_.edited_chunks = outdated.size();
        for (int level = 1; level <= max_level; ++level) {
            for (const Key& key : records().keys(Key::edited + level)) put(key, {});
        }
        put({Key::unreduced}, save::encode(outdated));
        put(save::outdated_by_repair, {});
    }

    void remap_models() {
        const WorldContents& contents = store_.contents();
        for (const auto& [id, model] : contents.scene.models.models()) {
            if (save::uses_world_ids(*model))
                put(Key::numbered(Key::model, id.number),
                    save::encode_model(*model, contents.global_ids.of(id.number), ids_));
        }
        for (auto [id, instance] : contents.scene.models.instances()) {
            if (!save::remap_own_table(instance, find_model(contents.scene.models, instance.model).get(),
                                       ids_))
                continue;
            put(Key::numbered(Key::instance, id.number),
                save::encode(save::InstanceRecord{instance, contents.global_ids.of(id.number)}));
        }
    }

    /// The sandbox keeps a line for each material that has a bitmap, which starts with the material's id.
    void remap_bitmaps() {
        const Key key{Key::named_data, {}, "karst.bitmaps"};
        std::istringstream lines(records().text(key));
        std::string text;
        std::size_t id = 0;
        for (std::string rest; lines >> id && std::getline(lines, rest);)
            text += fmt::format("{}{}\n", id < ids_.size() ? ids_[id] : id, rest);
        if (!text.empty()) put(key, {text.begin(), text.end()});
    }

    /// There is no telling which of a world's models came from its scene, so only one that never had any
    /// takes the new scene's.
    void add_scene_models() {
        const Models& models = origin_.scene.models;
        std::uint32_t last_number = store_.contents().log.last_number();
        if (last_number > 0 && !models.instances().empty()) {
            report_.warnings.emplace_back(
                "the world keeps its own models, so those of the new scene are not placed");
        } else if (last_number == 0) {
            for (const auto& [id, model] : models.models()) {
                put(Key::numbered(Key::model, id.number), save::encode_model(*model));
                last_number = std::max(last_number, id.number);
            }
            for (const auto& [id, instance] : models.instances()) {
                if (!instance.transient)
                    put(Key::numbered(Key::instance, id.number),
                        save::encode(save::InstanceRecord{instance}));
                last_number = std::max(last_number, id.number);
            }
        }
        put({Key::counters}, save::encode(save::Counters{store_.contents().revision + 1, last_number}));
    }

    void finish_origin() {
        // A material that only the world has may still name one of the old scene's textures.
        const Textures& old_textures = store_.contents().origin->scene.textures;
        origin_.scene.textures.insert(old_textures.begin(), old_textures.end());
        const save::Record origin = seal_origin({Key::origin}, origin_);
        for (int copy = 0; copy < save::vital_copies; ++copy) {
            sealed_.push_back(with_key(origin, {Key::origin, {copy, 0, 0}}));
            put({Key::materials, {copy, 0, 0}}, save::encode(*registry_.snapshot()));
        }
    }

    const UpgradeOptions& options_;
    bool has_old_source_ = false;
    Store store_;
    save::Origin origin_;  // The new one.
    MaterialTable materials_;
    MaterialRegistry registry_;         // Those, and what the new source adds.
    std::vector<MaterialId> ids_{air};  // The new id for each of the world's.
    std::vector<save::Record> sealed_;
    UpgradeReport report_;
};

std::size_t count_data_on_air(World& world) {
    Edit reader = world.edit();
    return std::ranges::count_if(world.data_in(Box::world()).value_or(VoxelData()),
                                 [&](const auto& entry) { return reader.get(entry.first) == air; });
}

/// Saves the coarse levels, which spares each later run that work. The upgrade stands even if this fails.
Result<UpgradeReport> with_coarse_levels(Result<UpgradeReport> report, const std::filesystem::path& path,
                                         const OpenOptions& open, JobSystem* jobs) {
    if (!report) return tl::unexpected(save::about_save(path, report.error()));
    Result<World> world = World::open(path, open, {.jobs = jobs, .trees = false});
    const Result<> saved = world ? world->save() : pass_on(world);
    if (!saved) report->warnings.push_back(saved.error().message);
    if (!world) return report;
    if (const std::size_t count = count_data_on_air(*world); count > 0)
        report->warnings.push_back(
            fmt::format("{} voxels that have data are air now; the data is kept", count));
    world->discard_and_close();
    return report;
}

}  // namespace

Result<UpgradeReport> upgrade_world(const std::filesystem::path& path, const Scene& scene,
                                    const UpgradeOptions& options) {
    const Result<RequestSource> source = guarded([&] { return source_of(scene); });
    if (!source) return pass_on(source);
    const auto next = [&](const save::Origin&) { return save::Origin{scene, std::nullopt}; };
    return with_coarse_levels(guarded([&] { return Upgrade(path, options, next).run(*source); }), path, {},
                              options.jobs);
}

Result<UpgradeReport> upgrade_world(const std::filesystem::path& path, const CustomGenerator& generator,
                                    const UpgradeOptions& options) {
    const Result<RequestSource> source = guarded([&] { return source_of(generator); });
    if (!source) return pass_on(source);
    const auto next = [&](save::Origin origin) {
        origin.scene.shape = {};
        origin.scene.materials = generator.materials;
        origin.generator = {generator.name, generator.version,
                            origin.generator && origin.generator->stores_every_chunk, generator.settings};
        return origin;
    };
    return with_coarse_levels(guarded([&] { return Upgrade(path, options, next).run(*source); }), path,
                              {.generator = generator}, options.jobs);
}

}  // namespace karst
