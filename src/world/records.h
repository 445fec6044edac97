#pragma once

#include <mutex>
#include <variant>

#include "save/save_file.h"

namespace karst {

/// A world's records: the latest in memory, over the journal and the save. Any thread may read and put;
/// one at a time may write. Failures are thrown.
class Records {
public:
    using Key = save::Key;
    /// A function is called when the record is written, on any thread. Such a record cannot be read back.
    using Value = std::variant<Chunk, save::Bytes, std::function<save::Bytes()>>;
    using Changes = std::vector<std::pair<Key, Value>>;

    /// Records that are on disk stay in memory up to `budget` bytes.
    Records(save::SaveFile file, std::size_t budget) : file_(std::move(file)), budget_(budget) {}

    /// Before any chunk is read: the world's id for each of the file's.
    void map_ids(std::vector<MaterialId> from_file);
    [[nodiscard]] save::IdMap to_file() const { return to_file_; }
    [[nodiscard]] save::IdMap from_file() const { return from_file_; }

    [[nodiscard]] std::optional<Chunk> chunk(const Key& key);
    /// `decode(bytes)`, or nothing if there is no such record.
    template <class Decode>
    auto read(const Key& key, Decode decode) -> std::optional<decltype(decode(save::Bytes()))> {
        try {
            const save::Bytes bytes = contents(key);
            if (bytes.empty()) return std::nullopt;
            return decode(bytes);
        } catch (const save::Failure& failure) {
            throw about(key, failure);
        }
    }
    [[nodiscard]] std::vector<Key> keys(int kind);

    void put(Changes changes);

    /// What is only in memory, at one moment.
    struct Batch {
        Changes changes;
        std::uint64_t version;
    };
    [[nodiscard]] Batch unwritten() const;
    [[nodiscard]] std::vector<save::Record> sealed(const Batch& batch) const;
    using Write = std::function<void(save::SaveFile&, std::span<const save::Record>)>;
    /// If `how` does not throw, the batch may then leave memory.
    void write(const Batch& batch, const Write& how);

    /// Whether there is something that a crash would lose and the journal would keep, or too much for memory.
    [[nodiscard]] bool wants_journal() const;
    [[nodiscard]] std::size_t memory_bytes() const;

    template <class Use>
    auto with_file(Use use) {
        const std::scoped_lock lock(file_mutex_);
        return use(file_);
    }

private:
    struct Entry {
        Value value;
        std::uint64_t version = 0;
        std::size_t bytes = 0;
    };

    [[nodiscard]] save::Bytes contents(const Key& key);
    [[nodiscard]] save::Failure about(const Key& key, const save::Failure& failure);
    void evict();

    std::mutex file_mutex_;
    save::SaveFile file_;
    std::vector<MaterialId> to_file_, from_file_;
    std::size_t budget_;

    mutable std::mutex mutex_;
    std::map<Key, Entry> entries_;
    std::uint64_t version_ = 0, written_version_ = 0;
    std::size_t bytes_ = 0;
    bool journal_lasts_ = file_.journal_lasts();
};

}  // namespace karst
