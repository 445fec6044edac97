#pragma once

#include "save/record_table.h"

namespace karst::save {

/// Records that are newer than a save's. It survives a crash, beside the save as "NAME-work", or in the
/// user's folder if it cannot be written there. Its file is made when it is first written. Only the writer of
/// the save may have it.
class Journal {
public:
    /// One in a temporary file.
    Journal() = default;
    /// `save` has all its links followed.
    explicit Journal(std::filesystem::path save) : save_(std::move(save)) {}
    Journal(const Journal&) = delete;
    Journal& operator=(const Journal&) = delete;
    /// Leaves a file only if there is work in it.
    ~Journal();

    /// Takes up what an earlier run left, if that was made for the save with this head. Other work is set
    /// aside.
    void resume(Head save);
    /// So that a damaged record never takes the place of a valid one in the save.
    void drop_damaged();

    [[nodiscard]] bool is_persistent() const { return !save_.empty(); }
    /// The name of the save by which it is found.
    [[nodiscard]] const std::filesystem::path& save_name() const { return save_; }
    /// Null if it is empty.
    [[nodiscard]] RecordTable* work() { return live_ && table_ ? &*table_ : nullptr; }
    [[nodiscard]] std::int64_t number() const { return number_; }
    /// Roughly, of its records.
    [[nodiscard]] std::int64_t bytes();

    void write(std::span<const Record> records, std::int64_t revision);
    /// It counts as empty from now on. The rows go at once if the disk allows, so that no crash brings them
    /// back.
    void clear() noexcept;

    /// Whether a run that has ended left work for this save. It changes and locks nothing. Throws if it
    /// cannot tell.
    [[nodiscard]] static bool was_left_for(const std::filesystem::path& save, Head head);

    std::vector<std::string> notices;  ///< For the user.

private:
    /// Opens the file at `path`, and keeps it if it has work for the save. Otherwise the name is free
    /// afterwards.
    void adopt(const std::filesystem::path& path, Head save);
    void set_aside(const std::filesystem::path& path, std::string_view reason);
    /// Starts a new file, with the work so far and these records.
    void move_to(const std::filesystem::path& path, std::span<const Record> records, std::int64_t revision);
    void remove_file();

    std::filesystem::path save_, path_;
    std::optional<RecordTable> table_;
    std::int64_t number_ = 0;
    bool live_ = false;
};

}  // namespace karst::save
