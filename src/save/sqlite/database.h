// A thin wrapper over SQLite: a connection, its prepared statements and its transactions. Errors are thrown
// as `Exception`s that start with the file's name.
#pragma once

#include <chrono>
#include <filesystem>
#include <map>
#include <memory>
#include <string_view>

#include "save/sqlite/layout.h"

struct sqlite3;
struct sqlite3_file;  // NOLINT(readability-identifier-naming): the name is SQLite's.
struct sqlite3_stmt;

namespace karst::save {

class Database;

/// One run of a statement. Its parameters are bound in order, and must outlive it.
class Query {
public:
    Query& bind(std::int64_t value);
    Query& bind(std::span<const std::uint8_t> blob);
    /// Runs the statement up to its next row. Returns false if there is none.
    bool step();

    [[nodiscard]] bool is_null(int column) const;
    [[nodiscard]] std::int64_t integer(int column) const;
    [[nodiscard]] std::span<const std::uint8_t> blob(int column) const;

private:
    friend class Database;
    Query(const Database& database, sqlite3_stmt* statement);

    const Database* database_;
    std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> statement_;  // Resets it.
    int bound_ = 0;
};

/// One connection. It prepares each statement once, and keeps it.
class Database {
public:
    enum class Mode : std::uint8_t {
        plain,  ///< As SQLite has it. It is made if it is missing, and an empty path makes a temporary one.
        atomic_read,   ///< Through an `AtomicFile`. It must exist.
        atomic_write,  ///< The same, and writable if the file is.
    };

    /// Opens the file at `path`. Error messages call it `name`.
    Database(const std::filesystem::path& path, Mode mode, std::string name);
    [[nodiscard]] const std::string& name() const { return name_; }

    void run(const std::string& sql);
    /// One query at a time may use each `sql`.
    [[nodiscard]] Query query(const std::string& sql);
    /// The first column of the first row of a query, or 0 if there is no row.
    [[nodiscard]] std::int64_t first_value(const std::string& sql);
    [[nodiscard]] bool read_only() const;
    /// How long a statement waits for another program's lock, before it fails as busy.
    void set_busy_timeout(std::chrono::milliseconds time);
    /// Whether another program is in the middle of a transaction that writes.
    [[nodiscard]] bool being_written() const;
    /// Makes the next transaction read the file, even if that seems unchanged.
    void drop_cache();

    // These read without a lock.
    /// Reads bytes of the file. Returns false if they go past its end.
    [[nodiscard]] bool read_raw(std::int64_t offset, std::span<std::uint8_t> into) const;
    /// The file's header, padded with zeros if the file is shorter.
    [[nodiscard]] Header header() const;
    [[nodiscard]] std::int64_t file_size() const;
    /// The whole database, as a file would hold it.
    [[nodiscard]] Bytes image() const;

    // These forward to the connection's `AtomicFile`. An overlay must come before the first statement.
    void overlay(PageSet pages);
    void write_back();
    void overrule_readers(bool overrules);

    /// Runs `body` in one transaction, during which nobody reads. If that fails, the last step of the commit
    /// may still have happened.
    template <class Body>
    void transaction(Body body) {
        try {
            run("BEGIN EXCLUSIVE");
            body();
            run("COMMIT");
        } catch (...) {
            roll_back();
            throw;
        }
    }

private:
    friend class Query;
    /// Throws the `Exception` for an SQLite result code, unless that is a success.
    void check(int code) const;
    [[nodiscard]] int system_error() const;
    [[nodiscard]] sqlite3_file& file() const;
    void roll_back() noexcept;

    std::string name_;
    std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_;
    std::map<std::string, std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)>> statements_;
};

/// Removes a database that is closed, and the files that SQLite keeps beside it, as far as it can.
void remove_database(const std::filesystem::path& path);

[[nodiscard]] inline std::filesystem::path with_suffix(std::filesystem::path path, std::string_view suffix) {
    return path += suffix;
}

}  // namespace karst::save
