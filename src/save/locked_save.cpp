// Locking, committing and crash recovery for a save's file. Processes signal to each other through
// `FileFlags`, which are byte-range locks and so vanish when a process dies. A commit is made in place when
// it can be, and otherwise copies the save to a new file and renames that over the old one.
#include "save/locked_save.h"

#include <algorithm>
#include <limits>
#include <thread>

#include "save/sqlite/layout.h"

namespace karst::save {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;
using Mode = Database::Mode;

/// The numbers of the `FileFlags` on a save.
constexpr int has_writer = 0, has_reader = 1, has_unsaved = 2, is_saving = 3;

/// How long to wait for another program's transaction, when there is no way around it.
constexpr auto lock_timeout = 60s;
/// A commit in place holds the pages that it changes in memory. A larger one writes a new file.
constexpr std::int64_t most_bytes_in_place = 256 << 20;
/// A larger format number in a header is taken for damage, and not for a newer Karst.
constexpr std::uint64_t last_possible_format = 255;

/// Opens the file's flags and raises the one for `role`. Throws `busy` if a writer finds another.
std::unique_ptr<FileFlags> open_flags(const fs::path& path, const std::string& name, LockedSave::Role role) {
    // Two writers that come at once both back off, and the file may be replaced at any moment. So this
    // retries after a random delay.
    constexpr int attempts = 8;
    for (int attempt = 0; attempt < attempts; ++attempt) {
        std::error_code error;
        if (!is_regular_file(path, error) && !error)
            throw Exception(ErrorCode::io, name + ": cannot read: it is not a regular file");
        auto flags = std::make_unique<FileFlags>(path, false, error);
        if (error) throw_error(code_of(error), "{}: cannot read: {}", name, error.message());
        const bool writes = role == LockedSave::Role::writer;
        if (!flags->set(writes ? has_writer : has_reader) && writes)
            throw Exception(ErrorCode::io, name + ": cannot lock it: its file system has no locks");
        if (!(writes && flags->raised_by_others(has_writer)) && flags->is_at(path)) return flags;
        flags.reset();
        std::this_thread::sleep_for(std::chrono::microseconds(random_number() % 2000));
    }
    throw Exception(ErrorCode::busy, name + ": it is already open for writing");
}

constexpr std::size_t broken_structure = std::numeric_limits<std::size_t>::max();

/// The number of its records whose checksums fail, or `broken_structure`.
std::size_t count_damaged_records(RecordTable table) {
    if (!table.has_valid_structure()) return broken_structure;
    std::size_t count = 0;
    table.for_each([&](const Record& record) { count += intact(record) ? 0 : 1; });
    return count;
}

/// Whether `file` could be what an interrupted transaction made of the state `before`. A transaction never
/// shortens the file, and adds at most one to its change counter. The counter is ignored if a power cut has
/// garbled the header.
bool could_be_interrupted_from(const RecordTable& file, const PageSet& before) {
    const auto first = before.pages.find(0);
    const Header header = file.header();
    const bool can_count =
        first != before.pages.end() && header.field(Header::application_id_at) == save_application_id;
    return file.file_size() >= before.file_size &&
           (!can_count ||
            header.field(Header::change_counter_at) -
                    big_endian(std::span(first->second).subspan(Header::change_counter_at, 4)) <=
                1);
}

/// Whether the transaction got no further than the first two pages: SQLite's header and the save's head.
bool only_its_start_was_written(const RecordTable& file, const PageSet& before) {
    return before.pages.size() > 2 && std::ranges::all_of(before.pages, [&](const auto& entry) {
               const auto& [offset, old] = entry;
               Bytes now(old.size());
               return offset < 2 * std::ssize(old) || (file.read_raw(offset, now) && now == old);
           });
}

}  // namespace

fs::path free_name(const fs::path& path, std::string_view suffix) {
    std::error_code ignored;
    fs::path name = with_suffix(path, suffix);
    for (int n = 2; exists(name, ignored); ++n) name = with_suffix(path, fmt::format("{}-{}", suffix, n));
    return name;
}

std::unique_ptr<FileFlags> keep_writers_out(const fs::path& path) {
    return open_flags(path, path.string(), LockedSave::Role::writer);
}

LockedSave::LockedSave(const fs::path& path, std::string name, Role role)
    : name_(std::move(name)),
      real_path_(karst::real_path(path)),
      role_(role),
      flags_(open_flags(real_path_, name_, role)),
      table_(real_path_, role == Role::writer ? Mode::atomic_write : Mode::atomic_read, name_) {
    table_.set_busy_timeout(lock_timeout);
    // A reader waits for a commit in place to end. SQLite's own lock cannot be relied on for this: a process
    // loses it when it closes any descriptor of the file.
    const auto give_up = std::chrono::steady_clock::now() + lock_timeout;
    while (role == Role::reader && flags_->raised_by_others(is_saving)) {
        if (std::chrono::steady_clock::now() > give_up)
            throw Exception(ErrorCode::busy, name_ + ": another program is still saving it");
        std::this_thread::sleep_for(2ms);
    }
}

LockedSave::LockedSave(const fs::path& path, Role role) : LockedSave(path, path.string(), role) {
    // A new file may have taken the name between the opening of the flags and that of the table.
    while (moved()) *this = LockedSave(path, name_, role);

    // Format 1 was first written with SQLite's rollback journal, and other tools still write one. It does not
    // say which file it is for. So it applies only if it mends the file, which it cannot do for any other.
    if (table_.being_written()) return;
    std::optional<PageSet> before = read_rollback_journal(with_suffix(real_path_, "-journal"));
    if (!before || !could_be_interrupted_from(table_, *before)) return;

    RecordTable rolled_back = connect();
    rolled_back.overlay(*before);
    const std::size_t with_it = count_damaged_records(std::move(rolled_back));
    const std::size_t without_it = count_damaged_records(connect());
    if (with_it == broken_structure || with_it > without_it) return;
    if (with_it == without_it && !only_its_start_was_written(table_, *before)) return;
    table_.overlay(*before);
    rollback_ = std::move(before);
}

void LockedSave::expect_unchanged(const std::function<void()>& read) const {
    // A commit writes the header before any other page.
    const auto changes = [&] { return table_.header().field(Header::change_counter_at); };
    const std::uint64_t before = changes();
    const std::optional<Error> failure = failure_of(read);
    if (changes() != before)
        throw Exception(ErrorCode::conflict, name_ + ": another program has saved it since it was opened");
    if (failure) throw Exception(*failure);
}

RecordTable LockedSave::connect() const {
    RecordTable table(real_path_, Mode::atomic_read, name_);
    table.set_busy_timeout(lock_timeout);
    if (rollback_) table.overlay(*rollback_);
    return table;
}

std::optional<Error> LockedSave::header_fault() const {
    const Header header = table_.header();
    const std::uint64_t format = header.field(Header::user_version_at);
    if (header.field(Header::application_id_at) != save_application_id)
        return Error{name_ + ": it is not a Karst world, or its start is damaged", ErrorCode::wrong_format};
    if (format > format_version && format <= last_possible_format) {
        return Error{fmt::format("{}: it was saved by a newer Karst, in format {}; this one reads up to {}",
                                 name_, format, format_version),
                     ErrorCode::unsupported};
    }
    // With any other value in these, SQLite refuses the file in misleading words or takes it for read-only.
    constexpr std::string_view magic("SQLite format 3\0", 16);
    constexpr std::uint64_t versions_and_fractions = 0x010100402020;
    constexpr int encoding_at = 56;
    if (format < 1 || format > format_version ||
        !std::ranges::equal(std::span(header.bytes).first(magic.size()), magic) ||
        !is_page_size(header.page_size()) ||
        header.field(Header::write_version_at, 6) != versions_and_fractions || header.field(encoding_at) != 1)
        return Error{name_ + ": its header is damaged", ErrorCode::damaged};
    return std::nullopt;
}

std::vector<std::string> LockedSave::tidy_up() {
    const fs::path journal = with_suffix(real_path_, "-journal");
    std::error_code error;
    if (role_ == Role::writer) Staging::tidy_abandoned(real_path_.parent_path());
    if (role_ == Role::writer && !is_read_only(real_path_)) {
        // This finishes an interrupted commit. If the file is busy it can wait until the next save, since
        // readers see the committed pages either way.
        table_.set_busy_timeout(0ms);
        if (!failure_of([&] { table_.transaction([&] { table_.write_back(); }); }) && rollback_) {
            remove(journal, error);
            rollback_.reset();
        }
        table_.set_busy_timeout(lock_timeout);
    }
    std::vector<std::string> notices;
    if (const fs::path log = with_suffix(real_path_, "-wal"); file_size(log, error) > 0 && !error)
        notices.push_back(fmt::format("{} is another program's log, and is not applied", log.string()));
    if (rollback_ || !exists(journal, error) || table_.being_written()) return notices;
    if (!read_rollback_journal(journal)) {
        remove(journal, error);
        return notices;
    }
    // Any other program that uses SQLite would play it into this file.
    const fs::path aside = free_name(journal, ".old");
    fs::rename(journal, aside, error);
    notices.push_back(fmt::format("{} was left by an interrupted save, and does not apply to this file{}",
                                  journal.string(), error ? "" : "; it is kept as " + aside.string()));
    return notices;
}

LockedSave LockedSave::create(const fs::path& path, const std::string& name, Head head, const Write& fill,
                              const FileSet::Check& check) {
    FileSet files;
    // It is opened and locked before it has its name, so that nothing can fail or come between afterwards.
    LockedSave save(must(files.reserve(path)), name, Role::writer);
    const Write start = [&](RecordTable& table) {
        table.create(save_application_id, head);
        fill(table);
    };
    save.update_in_place(head, start, false);
    must(files.commit(check));
    save.real_path_ = karst::real_path(path);
    std::error_code ignored;
    remove(with_suffix(save.real_path_, "-journal"), ignored);
    return save;
}

bool LockedSave::update_in_place(Head head, const Write& change, bool yields) {
    table_.run("PRAGMA journal_mode = MEMORY; PRAGMA synchronous = FULL");
    table_.overrule_readers(!yields);
    // Each side raises its flag before it looks at the other's. So a reader is either seen here, or waits.
    flags_->set(is_saving);
    const auto lower = [](const FileFlags* flags) { flags->set(is_saving, false); };
    const std::unique_ptr<const FileFlags, decltype(lower)> lowered_at_the_end(flags_.get());
    if (yields && flags_->raised_by_others(has_reader)) return false;
    table_.transaction([&] {
        change(table_);
        table_.set_head(head);
    });
    return true;
}

void LockedSave::update(Head head, const Write& change, std::int64_t bytes) {
    const auto is_still_there = [&](const fs::path& /*name*/) -> Result<> {
        if (moved()) return fail("{}: cannot write: it has been moved or deleted", name_);
        return {};
    };
    must(is_still_there(real_path_));
    if (is_read_only(real_path_))
        throw Exception(ErrorCode::denied, name_ + ": cannot write: it is read-only");
    if (table_.read_only()) {
        table_ = RecordTable(real_path_, Mode::atomic_write, name_);
        if (rollback_) table_.overlay(*rollback_);
    }
    // A backup that was copied over the file may have the same count of changes, which is all that SQLite
    // compares.
    table_.drop_cache();

    bool done = false;
    table_.set_busy_timeout(100ms);
    std::optional<Error> failure = failure_of([&] {
        if (bytes <= most_bytes_in_place) done = update_in_place(head, change, true);
    });
    table_.set_busy_timeout(lock_timeout);
    if (failure && failure->code != ErrorCode::busy) throw Exception(*failure);
    const Write copy = [&](RecordTable& next) {
        next.set_head(table_.head());
        table_.for_each([&](const Record& record) { next.put(record); });
        change(next);
    };
    if (!done && !table_.being_written())
        done = !failure_of([&] { *this = create(real_path_, name_, head, copy, is_still_there); });
    // If no new file could be made, the commit is made in place despite the readers. Their next read fails
    // with `conflict`.
    if (!done) {
        must(is_still_there(real_path_));
        update_in_place(head, change, false);
    }
    if (std::error_code ignored; std::exchange(rollback_, {}))
        remove(with_suffix(real_path_, "-journal"), ignored);
}

void LockedSave::announce_unsaved_work(const fs::path& journal_name) {
    if (announced_ == journal_name) return;
    announced_ = journal_name;
    flags_->set(has_unsaved, !journal_name.empty());
    flags_->set_note(journal_name.string());
}

fs::path LockedSave::other_journal_name() const {
    const fs::path name = flags_->note();
    return name == real_path_ ? fs::path() : name;
}

std::optional<bool> LockedSave::writer_has_unsaved_work() const {
    if (!flags_->raised_by_others(has_writer)) return std::nullopt;
    return flags_->raised_by_others(has_unsaved);
}

}  // namespace karst::save
