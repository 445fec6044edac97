#include "save/faulty_disk.h"

#include <filesystem>
#include <fstream>
#include <sstream>
#include <utility>

namespace karst::test {

struct FaultyDisk::Hooks {
    /// The real file follows it.
    struct File {
        sqlite3_file base;
        const char* name;  // Null for a temporary file.
    };

    static inline FaultyDisk* disk = nullptr;

    static File* own(sqlite3_file* file) { return reinterpret_cast<File*>(file); }
    static sqlite3_file* real(sqlite3_file* file) { return reinterpret_cast<sqlite3_file*>(own(file) + 1); }

    template <auto method, class... Arguments>
    static int pass(sqlite3_file* file, Arguments... arguments) {
        return (real(file)->pMethods->*method)(real(file), arguments...);
    }

    static int read(sqlite3_file* file, void* data, int size, sqlite3_int64 offset) {
        return disk->fails() ? SQLITE_IOERR_READ : pass<&sqlite3_io_methods::xRead>(file, data, size, offset);
    }

    static int write(sqlite3_file* file, const void* data, int size, sqlite3_int64 offset) {
        if (disk->full) return SQLITE_FULL;
        if (disk->fails()) return SQLITE_IOERR_WRITE;
        if (own(file)->name != nullptr)
            disk->note(own(file)->name)
                .writes.emplace_back(offset, std::string(static_cast<const char*>(data), size));
        return pass<&sqlite3_io_methods::xWrite>(file, data, size, offset);
    }

    static int truncate(sqlite3_file* file, sqlite3_int64 size) {
        if (disk->fails()) return SQLITE_IOERR_TRUNCATE;
        if (own(file)->name != nullptr) disk->note(own(file)->name);
        return pass<&sqlite3_io_methods::xTruncate>(file, size);
    }

    /// The real one is not needed, and would be slow.
    static int sync(sqlite3_file* file, int /*flags*/) {
        if (disk->fails()) return SQLITE_IOERR_FSYNC;
        if (own(file)->name != nullptr) disk->unsynced_.erase(own(file)->name);
        return SQLITE_OK;
    }

    static int open(sqlite3_vfs* /*vfs*/, const char* name, sqlite3_file* file, int flags, int* granted) {
        using Io = sqlite3_io_methods;
        static const Io methods = [] {
            Io io{};
            io.iVersion = 1;
            io.xClose = pass<&Io::xClose>;
            io.xRead = read;
            io.xWrite = write;
            io.xTruncate = truncate;
            io.xSync = sync;
            io.xFileSize = pass<&Io::xFileSize>;
            io.xLock = pass<&Io::xLock>;
            io.xUnlock = pass<&Io::xUnlock>;
            io.xCheckReservedLock = pass<&Io::xCheckReservedLock>;
            io.xFileControl = pass<&Io::xFileControl>;
            io.xSectorSize = pass<&Io::xSectorSize>;
            io.xDeviceCharacteristics = pass<&Io::xDeviceCharacteristics>;
            return io;
        }();
        file->pMethods = nullptr;
        if (disk->fails()) return SQLITE_CANTOPEN;
        if (disk->read_only && name != nullptr)
            flags = (flags & ~(SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE)) | SQLITE_OPEN_READONLY;
        if (name != nullptr && !std::filesystem::exists(name)) {
            Unsynced& state = disk->note(name);
            if (state.deleted) state = {};
        }
        const int code = disk->real_->xOpen(disk->real_, name, real(file), flags, granted);
        if (code == SQLITE_OK) *own(file) = {{&methods}, name};
        return code;
    }

    static int remove(sqlite3_vfs* /*vfs*/, const char* name, int sync_folder) {
        if (disk->fails()) return SQLITE_IOERR_DELETE;
        disk->note(name).deleted = true;
        const int code = disk->real_->xDelete(disk->real_, name, 0);
        if (sync_folder == 0 || code != SQLITE_OK) return code;
        if (disk->fails()) return SQLITE_IOERR_DIR_FSYNC;
        std::erase_if(disk->unsynced_, [](const auto& entry) { return entry.second.deleted; });
        return code;
    }
};

FaultyDisk::FaultyDisk() : real_(sqlite3_vfs_find(nullptr)), vfs_(*real_) {
    Hooks::disk = this;
    vfs_.zName = "faulty";
    vfs_.szOsFile += sizeof(Hooks::File);
    vfs_.xOpen = Hooks::open;
    vfs_.xDelete = Hooks::remove;
    sqlite3_vfs_register(&vfs_, 1);
}

FaultyDisk::~FaultyDisk() {
    sqlite3_vfs_unregister(&vfs_);
    sqlite3_vfs_register(real_, 1);
}

void FaultyDisk::fail_at(int call, bool lasting) {
    countdown_ = call;
    lasting_ = lasting;
}

bool FaultyDisk::fails() {
    if (countdown_ == 0) return failing_;
    if (--countdown_ > 0) return failing_;
    fired_ = true;
    failing_ = lasting_;
    return true;
}

FaultyDisk::Unsynced& FaultyDisk::note(const std::string& name) {
    const auto [entry, is_new] = unsynced_.try_emplace(name);
    if (std::ifstream file; is_new && (file.open(name, std::ios::binary), file.is_open())) {
        std::ostringstream bytes;
        bytes << file.rdbuf();
        entry->second.durable = bytes.str();
    }
    return entry->second;
}

void FaultyDisk::cut_power(Random& random) {
    for (auto& [name, state] : std::exchange(unsynced_, {})) {
        std::filesystem::remove(name);
        if ((state.deleted || !state.durable) &&
            (random.integer(0, 2) == 0 || (!state.durable && state.writes.empty())))
            continue;
        std::string bytes = state.durable.value_or("");
        for (auto& [offset, data] : state.writes) {
            const int fate = random.integer(0, 4);
            if (fate == 0) continue;
            if (fate == 1) data.resize(data.size() / 1024 * 512);
            bytes.resize(std::max(bytes.size(), offset + data.size()));
            bytes.replace(offset, data.size(), data);
        }
        std::ofstream(name, std::ios::binary) << bytes;
    }
}

}  // namespace karst::test
