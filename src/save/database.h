// SQLite, with its errors as `Failure`s that start with the file's name.
#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <string_view>

#include "save/archive.h"

struct sqlite3;
struct sqlite3_stmt;

namespace karst::save {

class Database;

/// One run of a statement. Its parameters are bound in order, and must outlive it.
class Query {
public:
    Query& bind(std::int64_t value);
    Query& bind(std::span<const std::uint8_t> blob);
    /// Whether there is another row.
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

class Database {
public:
    /// An empty path makes a temporary database. Errors call it `name`.
    Database(const std::filesystem::path& path, bool create, std::string name);

    void run(const std::string& sql);
    /// One query at a time may use each `sql`.
    [[nodiscard]] Query query(const std::string& sql);
    /// Zero if there is no row.
    [[nodiscard]] std::int64_t first_value(const std::string& sql);
    [[nodiscard]] bool read_only() const;
    /// Whether its name now stands for another file, or for none.
    [[nodiscard]] bool moved() const;
    /// The file's own bytes. False past its end.
    [[nodiscard]] bool read_raw(std::int64_t offset, std::span<std::uint8_t> into) const;

    /// Runs `body` in one transaction. If that fails, the last step of the commit may still have happened.
    template <class Body>
    void transaction(Body body) {
        try {
            run("BEGIN IMMEDIATE");
            body();
            run("COMMIT");
        } catch (...) {
            roll_back();
            throw;
        }
    }

private:
    friend class Query;
    void check(int code) const;
    void roll_back() noexcept;

    std::string name_;
    std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_;
    std::map<std::string, std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)>> statements_;
};

/// The first 100 bytes of a file, padded with zeros, read without locking or changing it.
[[nodiscard]] std::array<std::uint8_t, 100> read_header(const std::filesystem::path& path);

/// Removes a database that is closed, and the files that SQLite keeps beside it, as far as it can.
void remove_database(const std::filesystem::path& path);

[[nodiscard]] inline std::filesystem::path with_suffix(std::filesystem::path path, std::string_view suffix) {
    return path += suffix;
}

}  // namespace karst::save
