#pragma once

#include <memory>
#include <mutex>
#include <variant>

#include "save/codecs/scene_codec.h"
#include "save/save_file.h"
#include "world/store/key_filter.h"

namespace karst {

/// A world's records: the latest in memory, over the journal and the save. Any thread may read and put;
/// one at a time may write. Failures are thrown.
class Records {
public:
    using Key = save::Key;
    using SharedOrigin = std::shared_ptr<const save::Origin>;
    /// A function is called, and an origin is encoded, when the record is written, on any thread. Until then
    /// such a record cannot be read back.
    using Value = std::variant<Chunk, save::Bytes, std::function<save::Bytes()>, SharedOrigin>;
    using Changes = std::vector<std::pair<Key, Value>>;

    /// Records that are on disk stay in memory up to `budget` bytes.
    Records(save::SaveFile file, std::size_t budget) : file_(std::move(file)), budget_(budget) {}

    /// Before any chunk is read: the world's id for each of the file's.
    void map_ids(std::vector<MaterialId> from_file);
    [[nodiscard]] save::IdMap to_file() const { return to_file_; }
    [[nodiscard]] save::IdMap from_file() const { return from_file_; }

    [[nodiscard]] std::optional<Chunk> chunk(const Key& key);
    /// `decode(save::Contents)`, or nothing if there is no such record.
    template <class Decode>
    auto read(const Key& key, Decode decode) -> std::optional<decltype(decode(save::Contents()))> {
        try {
            const save::Contents found = contents(key);
            if (found.bytes.empty()) return std::nullopt;
            return decode(found);
        } catch (const Exception& failure) {
            throw about(key, failure);
        }
    }
    /// The host's bytes. Empty if there are none.
    [[nodiscard]] std::string text(const Key& key);
    /// The same for a record in the file that is unpacked as a stream, which `unseal` does.
    template <class T>
    std::optional<T> read(const Key& key, T (*unseal)(const save::Record&)) {
        try {
            const auto record = with_file([&](save::SaveFile& file) { return file.find(key); });
            if (!record || (record->data.empty() && intact(*record))) return std::nullopt;
            return unseal(*record);
        } catch (const Exception& failure) {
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
    /// Lists the keys that the file has, unless that has been done. From then on, looking for any other key
    /// seldom waits for a write. Only the thread that writes may call it. It never throws: if it fails, such
    /// reads wait as before.
    void list_file_keys();

    /// Whether there is something that a crash would lose and the journal would keep, or too much for memory.
    [[nodiscard]] bool wants_journal() const;
    [[nodiscard]] std::size_t memory_bytes() const;
    /// Empty until it has a file.
    [[nodiscard]] std::filesystem::path path() const;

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

    [[nodiscard]] save::Contents contents(const Key& key);
    /// Whether a write has the file, and the key is known not to be in it. It needs `mutex_`.
    [[nodiscard]] bool known_absent(const Key& key) const;
    [[nodiscard]] Exception about(const Key& key, const Exception& failure) const;
    void evict();

    std::mutex file_mutex_;
    save::SaveFile file_;
    std::vector<MaterialId> to_file_, from_file_;
    std::size_t budget_;

    mutable std::mutex mutex_;
    std::map<Key, Entry> entries_;
    std::map<std::uint64_t, const Key*>
        unwritten_;  // The keys of `entries_` that are only in memory, by version.
    std::uint64_t version_ = 0, written_version_ = 0;
    std::size_t bytes_ = 0;
    std::unique_ptr<KeyFilter> file_keys_;  // All that are or were in the file. Null until they are listed.
    bool writing_ = false;
    std::filesystem::path path_ = file_.path();  // A copy, so that asking for it waits for no save.
    bool journal_lasts_ = file_.journal_lasts();
};

}  // namespace karst
