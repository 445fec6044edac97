// The SQLite tables that a save and its journal both have: `head`, with one row; `records`, with an index by
// kind and another by position; and `spares`, with second copies of the records that no world opens without.
#pragma once

#include <functional>
#include <set>

#include "save/record.h"
#include "save/sqlite/database.h"

namespace karst::save {

inline constexpr std::uint32_t save_application_id = 0x4B525354;     // "KRST"
inline constexpr std::uint32_t journal_application_id = 0x4B52534A;  // "KRSJ"

/// Two random numbers that tie a journal to its save. A save gets a new revision each time it is written, and
/// notes the number of the journal that went into it. A journal notes the revision that it applies to, and
/// gets a new number whenever it starts afresh.
struct Head {
    std::int64_t revision = 0, journal = 0;
};

/// A positive number from the system's source of randomness.
[[nodiscard]] std::int64_t random_number();

/// A database with those tables. It stores records as they are, without unpacking them.
class RecordTable : public Database {
public:
    using Database::Database;

    /// Creates the tables in an empty database. Like the other calls that write, it must run in a
    /// transaction.
    void create(std::uint32_t application_id, Head head);
    [[nodiscard]] Head head();
    void set_head(Head head);

    /// Inserts or replaces a record. A removal is stored as a row too, which is what a journal needs.
    void put(const Record& record);
    /// As `put`, but a removal deletes the key's row, which is what a save needs.
    void apply(const Record& record);
    void remove(const Key& key);
    void remove_all();

    struct Found {
        std::optional<Record> record;
        std::int64_t revision;
    };
    /// Looks a record up, and reads the file's revision with it.
    [[nodiscard]] Found find(const Key& key);
    /// The keys of one kind. Each maps to false if its record is a removal, and otherwise to true.
    [[nodiscard]] std::map<Key, bool> keys(int kind);
    void for_each(const std::function<void(const Record&)>& visit);
    /// Visits each key that either index lists, perhaps twice, without reading its record. It leaves out the
    /// second copies, and throws on any damage that it meets.
    void for_each_key(const std::function<void(const Key&)>& visit);

    /// Whether SQLite finds its tables and indices in order. It reads every page, but checks no record.
    [[nodiscard]] bool has_valid_structure();

    static constexpr const char* key_columns = "kind, x, y, z, name";
    /// Reads the key from a row that starts with `key_columns`.
    [[nodiscard]] static Key key_in(const Query& row);
    /// The record with this SQLite rowid, if there is one.
    [[nodiscard]] std::optional<Record> row(std::int64_t number);
    /// The second copy of a record. Those have a table of their own, so that they share no page with the
    /// first.
    [[nodiscard]] std::optional<Record> spare(const Key& key);
};

/// Recovers rows of `records` that SQLite cannot reach because a B-tree page above them is lost. Returns
/// those with the wanted rowids whose checksums hold. It reads every page of the file.
[[nodiscard]] std::map<std::int64_t, Record> salvage_rows(Database& file,
                                                          const std::set<std::int64_t>& wanted);

}  // namespace karst::save
