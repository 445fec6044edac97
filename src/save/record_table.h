// The tables that a save and its journal both have.
#pragma once

#include <functional>
#include <set>

#include "save/record.h"
#include "save/record_table.h"
#include "save/sqlite/database.h"

namespace karst::save {

inline constexpr std::uint32_t save_application_id = 0x4B525354;     // "KRST"
inline constexpr std::uint32_t journal_application_id = 0x4B52534A;  // "KRSJ"

/// Random numbers. A save gets a new revision each time it is written, and notes the journal that went into
/// it. A journal notes the revision that it lies over, and gets a new number whenever it is emptied.
struct Head {
    std::int64_t revision = 0, journal = 0;
};

[[nodiscard]] std::int64_t random_number();

class RecordTable : public Database {
public:
    using Database::Database;

    /// Within a transaction, as are the other calls that write.
    void create(std::uint32_t application_id, Head head);
    [[nodiscard]] Head head();
    void set_head(Head head);

    void put(const Record& record);
    /// As `put`, but a removal leaves no row.
    void apply(const Record& record);
    void remove(const Key& key);
    void remove_all();

    struct Found {
        std::optional<Record> record;
        std::int64_t revision;
    };
    [[nodiscard]] Found find(const Key& key);
    /// Each with whether it is there, and not a removal.
    [[nodiscard]] std::map<Key, bool> keys(int kind);
    void for_each(const std::function<void(const Record&)>& visit);

    /// Whether SQLite finds its tables and indices in order. It reads every page, but checks no record.
    [[nodiscard]] bool has_valid_structure();

    static constexpr const char* key_columns = "kind, x, y, z, name";
    /// From a row that starts with `key_columns`.
    [[nodiscard]] static Key key_in(const Query& row);
    /// Nothing if there is no such row.
    [[nodiscard]] std::optional<Record> row(std::int64_t number);
    /// Second copies have a table of their own, so that they share no page with the first.
    [[nodiscard]] std::optional<Record> spare(const Key& key);
};

/// Finds rows of `records` that SQLite cannot reach, since a page above them is lost, by reading every page
/// of the file. Gives those with the wanted numbers whose checksums hold.
[[nodiscard]] std::map<std::int64_t, Record> salvage_rows(Database& file,
                                                          const std::set<std::int64_t>& wanted);

}  // namespace karst::save
