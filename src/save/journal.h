#pragma once

#include "save/record_table.h"

namespace karst::save {

/// Records that are newer than a save's. Beside the save as "NAME-work", it survives a crash, and holding it
/// open is what keeps a second writer out.
class Journal {
public:
    /// One in a temporary file, which is made when it is first written.
    Journal() = default;
    /// Locks the journal of a save. Where none can be made, as in a read-only folder, it is a temporary one.
    explicit Journal(const std::filesystem::path& save);
    Journal(const Journal&) = delete;
    Journal& operator=(const Journal&) = delete;
    /// Leaves a file only if there is work in it.
    ~Journal();

    /// Takes up what an earlier run left, if that lies over this save. Other work is set aside.
    void resume(Head save);
    /// So that a damaged record never takes the place of a sound one in the save.
    void drop_damaged();

    [[nodiscard]] bool lasts() const { return !path_.empty(); }
    /// Null if it is empty.
    [[nodiscard]] RecordTable* work() { return live_ && table_ ? &*table_ : nullptr; }
    [[nodiscard]] std::int64_t number() const { return number_; }

    void write(std::span<const Record> records, std::int64_t revision);
    /// The rows go with the next write, or with the file.
    void clear() { live_ = false; }

    /// The rows go now, so that a crash cannot bring them back.
    void discard();

    std::vector<std::string> notices;  ///< For the user.

private:
    void open();
    /// Moves the file to a free name, and starts anew.
    void set_aside(std::string_view reason);

    std::filesystem::path save_, path_;
    std::optional<RecordTable> table_;
    std::int64_t number_ = 0;
    bool live_ = false;
    bool keep_file_ = false;  // It has work from an earlier run, about which nothing is decided yet.
};

/// `path` with `suffix`, and with a number too if that name is taken.
[[nodiscard]] std::filesystem::path free_name(const std::filesystem::path& path, std::string_view suffix);

}  // namespace karst::save
