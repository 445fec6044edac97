#include "karst/save/check.h"

#include <set>

#include "save/material_codec.h"
#include "save/model_codec.h"
#include "save/salvage.h"
#include "save/save_file.h"
#include "save/scene_codec.h"

namespace karst::save {
namespace {

namespace fs = std::filesystem;

/// All that can still be read of a save.
class Survey {
public:
    explicit Survey(const fs::path& path) : table_(RecordTable::open_save(path)) {
        if (damage_in([&] { check_structure(); }))
            report.damage.emplace_back("the file's structure is damaged");
        // This makes SQLite read what it can of a file that is cut short, or whose schema is damaged.
        table_.run("PRAGMA writable_schema = ON; BEGIN");
        static_cast<void>(damage_in([&] { head = table_.head(); }));
        visit_rows();
        for (const int kind : {Key::origin, Key::materials}) visit({kind, {1, 0, 0}}, 0);
        for (const int kind : {Key::origin, Key::materials}) expect({kind});
        for (const ModelId model : models_in_use_)
            expect({Key::model, {static_cast<int>(model.number), 0, 0}});
        report.records = sound_.size();
    }

    /// Puts the sound records in `repaired`, with what else it needs to be whole.
    void copy_to(RecordTable& repaired) {
        ChunkList outdated;
        for (const auto& [key, number] : sound_) {
            if (key.kind == Key::edited) outdated.emplace_back(0, key.position);
            // Coarse levels may show edits that are lost, so they are worked out afresh.
            if (key.kind == Key::edited || key.kind >= Key::generated) repaired.put(fetch(key, number));
        }
        repaired.put(seal(outdated_by_repair, encode(outdated)));
        for (const int kind : {Key::origin, Key::materials}) {
            for (int copy = 0; copy < vital_copies; ++copy)
                repaired.put(with_key(vital(kind), {kind, {copy, 0, 0}}));
        }
        for (const ModelId model : models_in_use_) {
            const Key key{Key::model, {static_cast<int>(model.number), 0, 0}};
            if (!sound_.contains(key)) repaired.put(seal(key, ModelsCodec::encode_model({}, {})));
        }
    }

    [[nodiscard]] Record vital(int kind) {
        const auto found = sound_.lower_bound({kind});
        if (found != sound_.end() && found->first.kind == kind) return fetch(found->first, found->second);
        throw Failure(
            fmt::format("both copies of its {} are lost", kind == Key::origin ? "scene" : "materials"));
    }

    SaveReport report;
    Head head{random_number(), 0};

private:
    void check_structure() {
        static_cast<void>(table_.head());
        static_cast<void>(table_.find({Key::origin}));  // It names every column.
        Query verdict = table_.query("PRAGMA integrity_check(1)");
        if (!verdict.step() || !std::ranges::equal(verdict.blob(0), std::string_view("ok"))) damaged("");
    }

    /// By row number. Each way through the table stops at damage, so all are tried.
    std::map<std::int64_t, Key> list_rows() {
        std::map<std::int64_t, Key> rows;
        for (const char* const way :
             {"INDEXED BY by_kind ORDER BY kind", "INDEXED BY by_kind ORDER BY kind DESC",
              "INDEXED BY by_place ORDER BY z", "INDEXED BY by_place ORDER BY z DESC",
              "NOT INDEXED ORDER BY rowid", "NOT INDEXED ORDER BY rowid DESC"}) {
            static_cast<void>(damage_in([&] {
                Query query = table_.query(
                    fmt::format("SELECT {}, rowid FROM records {}", RecordTable::key_columns, way));
                while (query.step()) rows.emplace(query.integer(5), RecordTable::key_in(query));
            }));
        }
        return rows;
    }

    void visit_rows() {
        const std::map<std::int64_t, Key> rows = list_rows();
        std::set<std::int64_t> unreachable;
        for (const auto& [number, key] : rows) {
            if (damage_in([&] { static_cast<void>(fetch(key, number)); })) unreachable.insert(number);
        }
        salvaged_ = salvage_rows(table_, unreachable);
        if (!salvaged_.empty())
            report.damage.push_back(
                fmt::format("{} records are out of reach, but a repair restores them", salvaged_.size()));
        for (const auto& [number, key] : rows) visit(key, number);
    }

    /// `number` is that of its row, unless it is a spare.
    Record fetch(const Key& key, std::int64_t number) {
        if (const auto found = salvaged_.find(number); found != salvaged_.end()) return found->second;
        std::optional<Record> record;
        if (damage_in([&] { record = key.is_spare() ? table_.spare(key) : table_.row(number); }) || !record)
            damaged("it cannot be read");
        return std::move(*record);
    }

    void visit(const Key& listed, std::int64_t number) {
        const auto cause = damage_in([&] {
            const Record record = fetch(listed, number);
            if (record.key.kind == Key::origin) {
                check_origin(record);
            } else {
                decode_contents(record.key, unseal(record));
            }
            sound_.emplace(record.key, number);
            report.edited_chunks += record.key.kind == Key::edited ? 1 : 0;
        });
        if (!cause) return;
        report.damage.push_back(fmt::format("{} is damaged: {}", listed.label(), *cause));
        lost_.insert(listed);
    }

    void decode_contents(const Key& key, const Bytes& contents) {
        if (key.kind < 0 || key.kind > Key::placed_data) damaged("its kind is unknown");
        if (key.is_chunk() && !in_world(key.chunk())) damaged("it lies outside the world");
        if (key.is_chunk()) static_cast<void>(decode_chunk(contents));
        if (key.kind == Key::materials) decode<MaterialTable>(contents);
        if (key.kind == Key::model) static_cast<void>(ModelsCodec::decode_model(contents, {}));
        if (key.kind == Key::unreduced) decode<ChunkList>(contents);
        if (key.kind == Key::placed_data) decode<PlacedData>(contents);
        if (key.kind != Key::instances) return;
        static_cast<void>(ModelsCodec::decode_instances(contents, [&](ModelId model) {
            models_in_use_.push_back(model);
            return ModelSet();
        }));
    }

    void expect(const Key& key) {
        if (!sound_.contains(key) && !lost_.contains(key))
            report.damage.push_back(key.label() + " is missing");
    }

    RecordTable table_;
    std::map<Key, std::int64_t> sound_;  // Row numbers.
    std::map<std::int64_t, Record> salvaged_;
    std::set<Key> lost_;
    std::vector<ModelId> models_in_use_;
};

/// By a second name if it can, which is on the disk as soon as the file is replaced, and needs no room.
void keep_as(const fs::path& file, const fs::path& name) {
    std::error_code error;
    fs::create_hard_link(file, name, error);
    if (!error || fs::copy_file(file, name, error)) return;
    const std::string cause = error.message();
    fs::remove(name, error);
    throw Failure(fmt::format("{}: cannot write: {}", name.string(), cause));
}

}  // namespace
}  // namespace karst::save

namespace karst {

bool is_saved_world(const std::filesystem::path& path) {
    const auto marked = save::guarded([&]() -> Result<bool> {
        const auto header = save::read_header(path);
        return std::ranges::equal(std::span(header).subspan(68, 4), std::string_view("KRST"));
    });
    return marked.value_or(false);
}

Result<SaveReport> check_save(const std::filesystem::path& path) {
    return save::guarded([&]() -> Result<SaveReport> { return save::Survey(path).report; });
}

Result<SaveReport> repair_save(const std::filesystem::path& path) {
    return save::guarded([&]() -> Result<SaveReport> {
        static_cast<void>(save::RecordTable::open_save(path));
        const save::Journal lock(save::real_path(path));
        save::Survey survey(path);
        SaveReport& report = survey.report;
        if (report.damage.empty()) return report;
        for (const int kind : {save::Key::origin, save::Key::materials}) {
            const auto vital = save::guarded([&]() -> Result<save::Record> { return survey.vital(kind); });
            if (!vital) return fail("{}: cannot repair: {}", path.string(), vital.error().message);
        }
        const std::filesystem::path real = save::real_path(path);
        save::refuse_read_only(real);
        report.original = save::free_name(path, ".damaged");
        save::keep_as(real, report.original);
        try {
            save::write_new_save(real, survey.head, [&](save::RecordTable& table) { survey.copy_to(table); });
        } catch (...) {
            if (std::error_code ignored; equivalent(real, report.original, ignored))
                remove(report.original, ignored);
            throw;
        }
        return report;
    });
}

}  // namespace karst
