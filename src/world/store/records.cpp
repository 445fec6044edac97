#include "world/store/records.h"

namespace karst {

using save::Bytes;

void Records::map_ids(std::vector<MaterialId> from_file) {
    to_file_.resize(from_file.size());
    for (std::size_t id = 0; id < from_file.size(); ++id)
        to_file_[from_file[id]] = static_cast<MaterialId>(id);
    from_file_ = std::move(from_file);
}

std::filesystem::path Records::path() const {
    const std::scoped_lock lock(mutex_);
    return path_;
}

Exception Records::about(const Key& key, const Exception& failure) const {
    const std::filesystem::path file = path();
    std::string_view cause = failure.what();
    if (const std::string prefix = file.string() + ": "; cause.starts_with(prefix))
        cause.remove_prefix(prefix.size());
    const ErrorCode code = failure.error.code;
    const Error error{fmt::format("{} {}: {}", key.label(),
                                  code == ErrorCode::damaged ? "is damaged" : "cannot be read", cause),
                      code};
    return Exception(file.empty() ? error : in_file(file, error));
}

bool Records::known_absent(const Key& key) const {
    return writing_ && file_keys_ && !key.is_spare() && !file_keys_->may_have(key);
}

void Records::list_file_keys() {
    if (file_keys_) return;
    try {
        auto filter = std::make_unique<KeyFilter>();
        const auto add = [&](const Key& key) { filter->add(key); };
        std::optional<save::RecordTable> saved = with_file([&](save::SaveFile& file) {
            file.for_each_unsaved_key(add);
            return file.connect();
        });
        // The save may be large, so it is read through a connection of its own, while other reads go on.
        if (saved) save::SaveFile::for_each_saved_key(*saved, add);
        const std::scoped_lock lock(mutex_);
        file_keys_ = std::move(filter);
    } catch (const std::exception&) {
        return;  // The list only saves time.
    }
}

save::Contents Records::contents(const Key& key) {
    {
        const std::scoped_lock lock(mutex_);
        const auto found = entries_.find(key);
        if (found != entries_.end() && std::holds_alternative<Bytes>(found->second.value))
            return {std::get<Bytes>(found->second.value)};
        if (known_absent(key)) return {};
    }
    const auto record = with_file([&](save::SaveFile& file) { return file.find(key); });
    return record ? unseal(*record) : save::Contents();
}

std::string Records::text(const Key& key) {
    const auto as_text = [](const save::Contents& found) {
        return std::string(found.bytes.begin(), found.bytes.end());
    };
    return read(key, as_text).value_or("");
}

std::optional<Chunk> Records::chunk(const Key& key) {
    {
        const std::scoped_lock lock(mutex_);
        if (const auto found = entries_.find(key); found != entries_.end()) {
            const auto* const chunk = std::get_if<Chunk>(&found->second.value);
            return chunk != nullptr ? std::optional(*chunk) : std::nullopt;  // Anything else is a removal.
        }
    }
    return read(key, [&](const save::Contents& found) {
        return save::decode_chunk(found.bytes, key.is_chunk() ? from_file() : save::IdMap());
    });
}

std::vector<save::Key> Records::keys(int kind) {
    // Memory first: a record may move from there to the file meanwhile, but never back.
    std::map<Key, bool> present;
    {
        const std::scoped_lock lock(mutex_);
        constexpr int lowest = std::numeric_limits<int>::min();
        for (auto next = entries_.lower_bound({kind, {lowest, lowest, lowest}});
             next != entries_.end() && next->first.kind == kind; ++next) {
            const auto* const bytes = std::get_if<Bytes>(&next->second.value);
            present.emplace(next->first, bytes == nullptr || !bytes->empty());
        }
    }
    for (const Key& key : with_file([&](save::SaveFile& file) { return file.keys(kind); }))
        present.emplace(key, true);
    std::vector<Key> found;
    for (const auto& [key, there] : present) {
        if (there) found.push_back(key);
    }
    return found;
}

void Records::put(Changes changes) {
    // All allocation comes first, so that running out of memory leaves no half of a commit.
    std::map<Key, Entry> added;
    for (auto& [key, value] : changes) {
        std::size_t bytes = sizeof key + sizeof(Entry);
        if (const auto* const chunk = std::get_if<Chunk>(&value)) bytes += chunk->memory_bytes();
        if (const auto* const data = std::get_if<Bytes>(&value)) bytes += data->size();
        added[std::move(key)] = {std::move(value), 0, bytes};
    }
    const std::scoped_lock lock(mutex_);
    std::map<std::uint64_t, const Key*> listed;
    for (auto& [key, entry] : added) listed.emplace_hint(listed.end(), entry.version = ++version_, &key);
    for (const auto& [key, entry] : added) {
        bytes_ += entry.bytes;
        if (const auto old = entries_.extract(key)) {
            bytes_ -= old.mapped().bytes;
            unwritten_.erase(old.mapped().version);
        }
    }
    entries_.merge(added);
    unwritten_.merge(listed);
}

Records::Batch Records::unwritten() const {
    const std::scoped_lock lock(mutex_);
    Batch batch{{}, version_};
    for (const auto& [version, key] : unwritten_) batch.changes.emplace_back(*key, entries_.at(*key).value);
    return batch;
}

std::vector<save::Record> Records::sealed(const Batch& batch) const {
    std::vector<save::Record> records;
    // Where each origin was first sealed, so that its second copy is not compressed again.
    std::map<SharedOrigin, std::size_t> sealed;
    for (const auto& [key, value] : batch.changes) {
        if (const auto* const chunk = std::get_if<Chunk>(&value)) {
            records.push_back(
                seal(key, save::encode_chunk(*chunk, key.is_chunk() ? to_file() : save::IdMap())));
        } else if (const auto* const bytes = std::get_if<Bytes>(&value)) {
            records.push_back(seal(key, *bytes));
        } else if (const auto* const origin = std::get_if<SharedOrigin>(&value)) {
            const auto [first, is_new] = sealed.try_emplace(*origin, records.size());
            records.push_back(is_new ? seal_origin(key, **origin) : with_key(records[first->second], key));
        } else {
            records.push_back(seal(key, std::get<std::function<Bytes()>>(value)()));
        }
    }
    return records;
}

void Records::write(const Batch& batch, const Write& how) {
    const std::vector<save::Record> records = sealed(batch);
    {
        const std::scoped_lock lock(mutex_);
        // The keys are listed first, since a write that fails may still have got through.
        for (const save::Record& record : records) {
            if (file_keys_) file_keys_->add(record.key);
        }
        writing_ = true;
    }
    const auto end_writing = [](Records* self) {
        const std::scoped_lock lock(self->mutex_);
        self->writing_ = false;
    };
    const std::unique_ptr<Records, decltype(end_writing)> ended_at_the_end(this);
    const auto [lasts, name] = with_file([&](save::SaveFile& file) {
        how(file, records);
        return std::pair(file.journal_lasts(), file.path());
    });
    const std::scoped_lock lock(mutex_);
    written_version_ = batch.version;
    unwritten_.erase(unwritten_.begin(), unwritten_.upper_bound(batch.version));
    journal_lasts_ = lasts;
    path_ = name;
    if (bytes_ > budget_) evict();
}

/// Down to half the budget, so that it is seldom needed. Those changed longest ago go first.
void Records::evict() {
    std::map<std::uint64_t, std::map<Key, Entry>::iterator> written;
    for (auto entry = entries_.begin(); entry != entries_.end(); ++entry) {
        if (entry->second.version <= written_version_) written.emplace(entry->second.version, entry);
    }
    for (const auto& [version, entry] : written) {
        if (bytes_ <= budget_ / 2) break;
        bytes_ -= entry->second.bytes;
        entries_.erase(entry);
    }
}

bool Records::wants_journal() const {
    const std::scoped_lock lock(mutex_);
    return version_ > written_version_ && (journal_lasts_ || bytes_ > budget_);
}

std::size_t Records::memory_bytes() const {
    const std::scoped_lock lock(mutex_);
    return bytes_ + (file_keys_ ? sizeof(KeyFilter) : 0);
}

}  // namespace karst
