// The SQL for storing and finding records. Lookups use both indices, so that damage to one of them does not
// make a record seem absent.
#include "save/record_table.h"

#include <random>

namespace karst::save {
namespace {

Query& bind_key(Query& query, const Key& key) {
    return query.bind(key.kind)
        .bind(key.position.x)
        .bind(key.position.y)
        .bind(key.position.z)
        .bind({reinterpret_cast<const std::uint8_t*>(key.name.data()), key.name.size()});
}

constexpr const char* is_key = "kind = ?1 AND x = ?2 AND y = ?3 AND z = ?4 AND name = ?5";

const char* table_of(const Key& key) {
    return key.is_spare() ? "spares" : "records";
}

/// A query for the head's revision and the record with a key. It searches the index `first` and, on a miss,
/// `second`.
std::string find_sql(std::string_view first, std::string_view second) {
    return fmt::format(
        "WITH listed(number) AS (SELECT coalesce((SELECT rowid FROM records INDEXED BY {1} WHERE {0}), "
        "(SELECT rowid FROM records INDEXED BY {2} WHERE {0}))) "
        "SELECT revision, version, checksum, data, number "
        "FROM head, listed LEFT JOIN records ON records.rowid = number",
        is_key, first, second);
}

/// Reads a record from the version, checksum and data that start at `column`.
Record record_in(const Query& row, Key key, int column) {
    const auto data = row.blob(column + 2);
    return {std::move(key),
            static_cast<int>(row.integer(column)),
            static_cast<std::uint32_t>(row.integer(column + 1)),
            {data.begin(), data.end()}};
}

}  // namespace

std::int64_t random_number() {
    std::random_device random;
    return std::uniform_int_distribution<std::int64_t>(1)(random);
}

void RecordTable::create(std::uint32_t application_id, Head head) {
    run(fmt::format(
        "PRAGMA application_id = {0}; PRAGMA user_version = {1};"
        "CREATE TABLE head(revision INTEGER, journal INTEGER); INSERT INTO head VALUES({2}, {3});"
        "CREATE TABLE records(kind INTEGER, {4}); CREATE TABLE spares(kind INTEGER PRIMARY KEY, {4});"
        "CREATE UNIQUE INDEX by_kind ON records(kind, x, y, z, name);"
        "CREATE UNIQUE INDEX by_place ON records(z, y, x, name, kind);",
        application_id, format_version, head.revision, head.journal,
        "x INTEGER, y INTEGER, z INTEGER, name BLOB, version INTEGER, checksum INTEGER, data BLOB"));
}

Head RecordTable::head() {
    Query row = query("SELECT revision, journal FROM head");
    if (!row.step()) damaged("its head is missing");
    return {row.integer(0), row.integer(1)};
}

void RecordTable::set_head(Head head) {
    // A file of an earlier format becomes one of this format in the same transaction as its first new
    // records.
    if (first_value("PRAGMA user_version") != format_version)
        run(fmt::format("PRAGMA user_version = {}", format_version));
    // The row is deleted and inserted, since an UPDATE would write no page if nothing changed.
    run("DELETE FROM head");
    query("INSERT INTO head VALUES(?, ?)").bind(head.revision).bind(head.journal).step();
}

void RecordTable::put(const Record& record) {
    Query insert =
        query(fmt::format("INSERT OR REPLACE INTO {} VALUES(?, ?, ?, ?, ?, ?, ?, ?)", table_of(record.key)));
    bind_key(insert, record.key).bind(record.version).bind(record.checksum).bind(record.data).step();
}

void RecordTable::apply(const Record& record) {
    // A row that lost its data by damage is no removal, and stays to be reported.
    if (!record.data.empty() || !intact(record)) {
        put(record);
    } else {
        remove(record.key);
    }
}

void RecordTable::remove(const Key& key) {
    Query removal = query(fmt::format("DELETE FROM {} WHERE {}", table_of(key), is_key));
    bind_key(removal, key).step();
}

void RecordTable::remove_all() {
    run("DELETE FROM records; DELETE FROM spares");
}

RecordTable::Found RecordTable::find(const Key& key) {
    if (key.is_spare()) return {spare(key), head().revision};
    // Damage to one index would pass for "never edited", so a miss is checked in the other.
    static const std::array lookups{find_sql("by_kind", "by_place"), find_sql("by_place", "by_place"),
                                    find_sql("by_kind", "by_kind")};
    for (std::size_t attempt = 0;; ++attempt) {
        try {
            Query row = query(lookups[attempt]);
            if (!bind_key(row, key).step()) damaged("the file's head is missing");
            // A row that is listed but gone reads as zeros, and so fails its checksum.
            return {row.is_null(4) ? std::nullopt : std::optional(record_in(row, key, 1)), row.integer(0)};
        } catch (const Exception& failure) {
            if (failure.error.code != ErrorCode::damaged || attempt + 1 == lookups.size()) throw;
        }
    }
}

Key RecordTable::key_in(const Query& row) {
    const auto at = [&](int column) { return static_cast<int>(row.integer(column)); };
    const auto name = row.blob(4);
    return {at(0), {at(1), at(2), at(3)}, {name.begin(), name.end()}};
}

std::map<Key, bool> RecordTable::keys(int kind) {
    std::map<Key, bool> found;
    const auto list = [&](const char* index) {
        // These have y = z = 0, and saying so spares a scan of all of the second index.
        const bool has_no_place = kind >= Key::origin && kind != Key::data_list && kind != Key::voxel_data &&
                                  kind != Key::edit_mask;
        Query rows = query(fmt::format("SELECT {}, length(data) FROM records INDEXED BY {} WHERE kind = ?{}",
                                       key_columns, index, has_no_place ? " AND z = 0 AND y = 0" : ""));
        for (rows.bind(kind); rows.step();) found.emplace(key_in(rows), rows.integer(5) > 0);
    };
    // Either index is enough, and each makes up for what damage has silently taken from the other.
    if (damage_in([&] { list("by_kind"); })) {
        list("by_place");
    } else {
        static_cast<void>(damage_in([&] { list("by_place"); }));
    }
    return found;
}

void RecordTable::for_each(const std::function<void(const Record&)>& visit) {
    for (Query rows = query("SELECT * FROM records UNION ALL SELECT * FROM spares"); rows.step();)
        visit(record_in(rows, key_in(rows), 5));
}

void RecordTable::for_each_key(const std::function<void(const Key&)>& visit) {
    for (const char* const index : {"by_kind ORDER BY kind", "by_place ORDER BY z"}) {
        for (Query rows = query(fmt::format("SELECT {} FROM records INDEXED BY {}", key_columns, index));
             rows.step();)
            visit(key_in(rows));
    }
}

std::optional<Record> RecordTable::spare(const Key& key) {
    Query found = query("SELECT version, checksum, data FROM spares WHERE kind = ?");
    if (!found.bind(key.kind).step()) return std::nullopt;
    return record_in(found, key, 0);
}

std::optional<Record> RecordTable::row(std::int64_t number) {
    Query found = query("SELECT * FROM records WHERE rowid = ?");
    if (!found.bind(number).step()) return std::nullopt;
    return record_in(found, key_in(found), 5);
}

bool RecordTable::has_valid_structure() {
    return !damage_in([&] {
        static_cast<void>(head());
        static_cast<void>(find({Key::origin}));  // This query fails if a column is missing.
        Query integrity = query("PRAGMA integrity_check(1)");
        if (!integrity.step() || !std::ranges::equal(integrity.blob(0), std::string_view("ok"))) damaged("");
    });
}

}  // namespace karst::save
