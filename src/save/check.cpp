#include "karst/save/check.h"

#include <set>

#include "save/codecs/format_1.h"
#include "save/codecs/joint_codec.h"
#include "save/codecs/material_codec.h"
#include "save/codecs/scene_codec.h"
#include "save/record_table.h"
#include "save/save_file.h"

namespace karst::save {
namespace {

namespace fs = std::filesystem;

/// All that can still be read of a save.
class RecordScan {
public:
    explicit RecordScan(RecordTable table) : table_(std::move(table)) {
        valid_structure = table_.has_valid_structure();
        if (!valid_structure) report.damage.emplace_back("the file's structure is damaged");
        // This makes SQLite read what it can of a file that is cut short, or whose schema is damaged.
        table_.run("PRAGMA writable_schema = ON; BEGIN");
        static_cast<void>(damage_in([&] { head = table_.head(); }));
        visit_rows();
        for (const int kind : {Key::origin, Key::materials}) visit({kind, {1, 0, 0}}, 0);
        for (const int kind : {Key::origin, Key::materials}) expect({kind});
        for (const Key& key : referred_to_) expect(key);
        report.records = valid_.size();
    }

    /// Puts the valid records in `repaired`, with what else it needs to be whole.
    void copy_to(RecordTable& repaired) {
        ChunkList outdated;
        for (const auto& [key, number] : valid_) {
            if (key.kind == Key::edited) outdated.emplace_back(0, key.position);
            if (key.kind == Key::edit_mask && !valid_.contains(Key::of({key.position}))) continue;
            // Coarse levels may show edits that are lost, so they are worked out afresh.
            if (key.kind == Key::edited || key.kind >= Key::generated) repaired.put(fetch(key, number));
        }
        repaired.put(seal(outdated_by_repair, encode(outdated)));
        for (const int kind : {Key::origin, Key::materials}) {
            for (int copy = 0; copy < vital_copies; ++copy)
                repaired.put(with_key(vital(kind), {kind, {copy, 0, 0}}));
        }
        // What is lost becomes an empty model or a group, so that whatever refers to it still loads.
        for (const Key& key : referred_to_) {
            if (!valid_.contains(key))
                repaired.put(seal(key, key.kind == Key::model ? encode_model({}) : encode(InstanceRecord())));
        }
    }

    [[nodiscard]] Record vital(int kind) {
        const auto found = valid_.lower_bound({kind});
        if (found != valid_.end() && found->first.kind == kind) return fetch(found->first, found->second);
        throw_error(ErrorCode::invalid_argument, "both copies of its {} are lost",
                    kind == Key::origin ? "scene" : "materials");
    }

    SaveReport report;
    bool valid_structure = false;
    Head head{random_number(), 0};

private:
    /// By row number. Each order of reading the table stops at damage, so all are tried.
    std::map<std::int64_t, Key> list_rows() {
        std::map<std::int64_t, Key> rows;
        for (const char* const order :
             {"INDEXED BY by_kind ORDER BY kind", "INDEXED BY by_kind ORDER BY kind DESC",
              "INDEXED BY by_place ORDER BY z", "INDEXED BY by_place ORDER BY z DESC",
              "NOT INDEXED ORDER BY rowid", "NOT INDEXED ORDER BY rowid DESC"}) {
            static_cast<void>(damage_in([&] {
                Query query = table_.query(
                    fmt::format("SELECT {}, rowid FROM records {}", RecordTable::key_columns, order));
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

    /// Throws on a record that a newer Karst wrote, since neither a check nor a repair can tell whether it is
    /// valid.
    void visit(const Key& listed, std::int64_t number) {
        const std::optional<Error> failure = failure_of([&] {
            const Record record = fetch(listed, number);
            if (record.key.kind == Key::origin) {
                check_origin(record);
            } else {
                decode_contents(record.key, unseal(record));
            }
            valid_.emplace(record.key, number);
            report.edited_chunks += record.key.kind == Key::edited ? 1 : 0;
        });
        if (!failure) return;
        if (failure->code == ErrorCode::unsupported)
            throw Exception(in_context(table_.name() + ": " + listed.label() + " cannot be read", *failure));
        if (failure->code != ErrorCode::damaged) throw Exception(*failure);
        report.damage.push_back(fmt::format("{} is damaged: {}", listed.label(), failure->message));
        lost_.insert(listed);
    }

    void note_references(const Instance& instance) {
        if (instance.model != ModelId())
            referred_to_.insert(Key::numbered(Key::model, instance.model.number));
        if (instance.parent != InstanceId())
            referred_to_.insert(Key::numbered(Key::instance, instance.parent.number));
    }

    void decode_contents(const Key& key, const Contents& contents) {
        if (key.is_chunk() || key.kind == Key::edit_mask) {
            if (!in_world(key.is_chunk() ? key.chunk() : ChunkKey{key.position}))
                damaged("it lies outside the world");
            static_cast<void>(decode_chunk(contents.bytes));
        }
        if (key.kind == Key::model || key.kind == Key::instance || key.kind == Key::joint)
            check_number(key.number());
        MemoryAllowance allowance;
        switch (key.kind) {
            case Key::materials: decode<MaterialTable>(contents); break;
            case Key::model: static_cast<void>(decode_model(contents, {}, allowance)); break;
            case Key::unreduced: decode<ChunkList>(contents); break;
            case Key::counters: decode<Counters>(contents); break;
            case Key::instance: note_references(decode<InstanceRecord>(contents).instance); break;
            case Key::body: valid(decode<Body>(contents).check()); break;
            case Key::joint: valid(decode<JointRecord>(contents).joint.check()); break;
            case Key::texture: decode<std::shared_ptr<const Image>>(contents); break;
            case Key::lighting: valid(decode<Lighting>(contents).check()); break;
            case Key::data_list: static_cast<void>(format_1::decode_data(key.position, contents)); break;
            case Key::instance_list:
                for (const ModelId model : format_1::decode_instances(contents).models)
                    referred_to_.insert(Key::numbered(Key::model, model.number));
                break;
            default: break;  // The host's bytes, which can be anything.
        }
    }

    void expect(const Key& key) {
        if (!valid_.contains(key) && !lost_.contains(key))
            report.damage.push_back(key.label() + " is missing");
    }

    RecordTable table_;
    std::map<Key, std::int64_t> valid_;  // Row numbers.
    std::map<std::int64_t, Record> salvaged_;
    std::set<Key> lost_;
    std::set<Key> referred_to_;  // The models and the parents of the instances.
};

/// The first page holds only the header and the list of tables, which are the same in every save.
PageSet fresh_first_page(std::int64_t file_size) {
    RecordTable blank({}, Database::Mode::plain, "a blank save");
    blank.run("PRAGMA page_size = 4096");
    blank.create(save_application_id, {});
    Bytes page = blank.image();
    page.resize(4096);
    // With no count of pages, SQLite goes by the file's size.
    std::fill_n(page.begin() + Header::page_count_at, 4, 0);
    return {{{0, std::move(page)}}, file_size};
}

/// Reads it as it is, or with a fresh first page if that finds more.
RecordScan scan_of(LockedSave& save) {
    const std::optional<Error> fault = save.header_fault();
    const bool foreign = fault && fault->code == ErrorCode::wrong_format;
    if (fault && fault->code != ErrorCode::damaged && !foreign) throw Exception(*fault);
    if (foreign && save.table().header().field(Header::application_id_at) == journal_application_id)
        throw Exception(*fault);
    std::optional<RecordScan> as_it_is;
    if (!fault) {
        const std::vector<std::string> notices = save.tidy_up();
        as_it_is.emplace(save.connect()).report.notices = notices;
        if (as_it_is->valid_structure) return std::move(*as_it_is);
    }
    RecordTable table = save.connect();
    table.overlay(fresh_first_page(table.file_size()));
    RecordScan mended(std::move(table));
    if (as_it_is && as_it_is->report.records >= mended.report.records) return std::move(*as_it_is);
    if (foreign && mended.report.records == 0) throw Exception(*fault);
    // The list of free pages went with the first page, so the structure seems damaged even if nothing else
    // is.
    std::vector<std::string>& damage = mended.report.damage;
    damage.erase(damage.begin(), damage.begin() + (mended.valid_structure ? 0 : 1));
    damage.insert(damage.begin(), "the file's first page is damaged");
    return mended;
}

void note_unsaved_work(const LockedSave& save, RecordScan& scan, const fs::path& path) {
    if (const auto notice = unsaved_work_notice(save, scan.head, path))
        scan.report.notices.push_back(*notice);
}

/// By a second name if it can, which is on the disk as soon as the file is replaced, and needs no room.
Result<> keep_as(const fs::path& file, const fs::path& name) {
    std::error_code error;
    fs::create_hard_link(file, name, error);
    if (error && fs::copy_file(file, name, error)) error = sync_to_disk(name);
    if (error) return fail("{}: cannot write: {}", name.string(), error.message());
    return {};
}

}  // namespace
}  // namespace karst::save

namespace karst {

bool is_saved_world(const std::filesystem::path& path) {
    const auto marked = guarded([&]() -> Result<bool> {
        if (std::error_code ignored; !is_regular_file(path, ignored)) return false;
        // Through SQLite, since closing the file in any other way would drop this process's locks on it.
        const save::Database file(path, save::Database::Mode::atomic_read, "");
        return file.header().field(save::Header::application_id_at) == save::save_application_id;
    });
    return marked.value_or(false);
}

Result<bool> has_unsaved_work(const std::filesystem::path& path) {
    return guarded([&]() -> Result<bool> {
        save::LockedSave file(path, save::LockedSave::Role::reader);
        if (const auto fault = file.header_fault()) return fail("{}", fault->message);
        return unsaved_work_notice(file, file.table().head(), path).has_value();
    });
}

Result<SaveReport> check_save(const std::filesystem::path& path) {
    return guarded([&]() -> Result<SaveReport> {
        save::LockedSave file(path, save::LockedSave::Role::reader);
        SaveReport report;
        file.expect_unchanged([&] {
            save::RecordScan scan = save::scan_of(file);
            save::note_unsaved_work(file, scan, path);
            report = std::move(scan.report);
        });
        return report;
    });
}

Result<SaveReport> repair_save(const std::filesystem::path& path) {
    return guarded([&]() -> Result<SaveReport> {
        save::LockedSave file(path, save::LockedSave::Role::writer);
        save::RecordScan scan = save::scan_of(file);
        save::note_unsaved_work(file, scan, path);
        SaveReport& report = scan.report;
        if (report.damage.empty()) return report;
        for (const int kind : {save::Key::origin, save::Key::materials}) {
            const auto vital = guarded([&]() -> Result<save::Record> { return scan.vital(kind); });
            if (!vital) return fail("{}: cannot repair: {}", path.string(), vital.error().message);
        }
        const auto keep_original = [&](const std::filesystem::path& /*target*/) {
            report.original = save::free_name(path, ".damaged");
            return save::keep_as(file.real_path(), report.original);
        };
        const auto failure = failure_of([&] {
            static_cast<void>(save::LockedSave::create(path, path.string(), scan.head,
                                                       std::bind_front(&save::RecordScan::copy_to, &scan),
                                                       keep_original));
        });
        if (!failure) return report;
        if (std::error_code ignored; !file.moved() && !report.original.empty())
            remove(report.original, ignored);
        return fail("{}", failure->message);
    });
}

}  // namespace karst
