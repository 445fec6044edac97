// The table of callbacks through which SQLite uses an `AtomicFile`. See https://www.sqlite.org/vfs.html.
#include <cstring>
#include <memory>
#include <new>

#include "save/sqlite/atomic_file.h"

namespace karst::save {
namespace {

constexpr int longest_path = 4096;

/// The default VFS's file, whose size only that VFS knows, and what lies over it.
struct OpenedFile {
    explicit OpenedFile(int disk_bytes) : storage(disk_bytes / sizeof(std::max_align_t) + 1) {}
    OpenedFile(const OpenedFile&) = delete;
    OpenedFile& operator=(const OpenedFile&) = delete;
    ~OpenedFile() {
        if (disk.pMethods != nullptr) disk.pMethods->xClose(&disk);
    }

    std::vector<std::max_align_t> storage;
    sqlite3_file& disk = *reinterpret_cast<sqlite3_file*>(storage.data());
    AtomicFile atomic{disk};
};

/// What SQLite allocates for each file.
struct Handle {
    sqlite3_file base;
    OpenedFile* opened;
};

OpenedFile& opened(sqlite3_file* file) {
    return *reinterpret_cast<Handle*>(file)->opened;
}

/// No exception may pass through SQLite.
template <class Call>
int without_throwing(Call call) noexcept {
    try {
        return call();
    } catch (const std::exception&) {
        return SQLITE_IOERR_NOMEM;
    }
}

/// Forwards a file method to the default VFS's file.
template <auto method, class... Arguments>
int on_disk(sqlite3_file* file, Arguments... arguments) {
    sqlite3_file& disk = opened(file).disk;
    return (disk.pMethods->*method)(&disk, arguments...);
}

/// Forwards a VFS method to the default VFS.
template <auto method, class... Arguments>
int on_default(sqlite3_vfs* /*vfs*/, Arguments... arguments) {
    sqlite3_vfs* const system = sqlite3_vfs_find(nullptr);
    return (system->*method)(system, arguments...);
}

sqlite3_io_methods file_methods() {
    using Io = sqlite3_io_methods;
    Io io{};
    io.iVersion = 1;
    io.xClose = [](sqlite3_file* file) {
        delete &opened(file);
        return SQLITE_OK;
    };
    io.xRead = [](sqlite3_file* file, void* data, int size, sqlite3_int64 offset) {
        return opened(file).atomic.read(offset, std::span(static_cast<std::uint8_t*>(data), size));
    };
    io.xWrite = [](sqlite3_file* file, const void* data, int size, sqlite3_int64 offset) {
        const std::span page(static_cast<const std::uint8_t*>(data), size);
        return without_throwing([&] { return opened(file).atomic.write(offset, page); });
    };
    io.xTruncate = [](sqlite3_file* file, sqlite3_int64 size) { return opened(file).atomic.truncate(size); };
    io.xSync = [](sqlite3_file* file, int /*flags*/) {
        return without_throwing([&] { return opened(file).atomic.commit(); });
    };
    io.xFileSize = [](sqlite3_file* file, sqlite3_int64* size) {
        std::int64_t bytes = 0;
        const int code = opened(file).atomic.size(bytes);
        *size = bytes;
        return code;
    };
    io.xLock = [](sqlite3_file* file, int level) {
        const int code = on_disk<&Io::xLock>(file, level);
        if (code == SQLITE_BUSY && level == SQLITE_LOCK_EXCLUSIVE && opened(file).atomic.overrules_readers)
            return SQLITE_OK;
        if (code != SQLITE_OK || level != SQLITE_LOCK_SHARED) return code;
        return without_throwing([&] { return opened(file).atomic.refresh(); });
    };
    io.xUnlock = [](sqlite3_file* file, int level) {
        opened(file).atomic.end_transaction();
        return on_disk<&Io::xUnlock>(file, level);
    };
    io.xCheckReservedLock = on_disk<&Io::xCheckReservedLock>;
    io.xFileControl = [](sqlite3_file* file, int operation, void* argument) {
        // Hints about size must not reach the disk, where the size tells whether there is a log.
        return operation == SQLITE_FCNTL_LAST_ERRNO ? on_disk<&Io::xFileControl>(file, operation, argument)
                                                    : SQLITE_NOTFOUND;
    };
    io.xSectorSize = on_disk<&Io::xSectorSize>;
    io.xDeviceCharacteristics = [](sqlite3_file* /*file*/) { return SQLITE_IOCAP_POWERSAFE_OVERWRITE; };
    return io;
}

int open_file(sqlite3_vfs* /*vfs*/, const char* name, sqlite3_file* file, int flags, int* granted) {
    static const sqlite3_io_methods methods = file_methods();
    file->pMethods = nullptr;
    if ((flags & SQLITE_OPEN_MAIN_DB) == 0) return SQLITE_CANTOPEN;
    return without_throwing([&] {
        sqlite3_vfs* const system = sqlite3_vfs_find(nullptr);
        auto made = std::make_unique<OpenedFile>(system->szOsFile);
        int code = system->xOpen(system, name, &made->disk, flags, granted);
        if (code == SQLITE_OK) code = made->atomic.refresh();
        if (code == SQLITE_OK) *reinterpret_cast<Handle*>(file) = {{&methods}, made.release()};
        return code;
    });
}

sqlite3_vfs make_vfs() {
    sqlite3_vfs vfs{};
    vfs.iVersion = 1;
    vfs.szOsFile = sizeof(Handle);
    vfs.mxPathname = longest_path;
    vfs.zName = "karst-atomic";
    vfs.xOpen = open_file;
    vfs.xDelete = [](sqlite3_vfs* /*vfs*/, const char* /*name*/, int /*sync*/) { return SQLITE_OK; };
    // So SQLite sees no journal beside the file, and plays none into it.
    vfs.xAccess = [](sqlite3_vfs* /*vfs*/, const char* /*name*/, int /*flags*/, int* found) {
        *found = 0;
        return SQLITE_OK;
    };
    vfs.xFullPathname = [](sqlite3_vfs* /*vfs*/, const char* name, int room, char* full) {
        sqlite3_snprintf(room, full, "%s", name);
        return std::strcmp(name, full) == 0 ? SQLITE_OK : SQLITE_CANTOPEN;
    };
    vfs.xRandomness = on_default<&sqlite3_vfs::xRandomness>;
    vfs.xSleep = on_default<&sqlite3_vfs::xSleep>;
    vfs.xCurrentTime = on_default<&sqlite3_vfs::xCurrentTime>;
    vfs.xGetLastError = on_default<&sqlite3_vfs::xGetLastError>;
    return vfs;
}

}  // namespace

const char* atomic_vfs() {
    static sqlite3_vfs vfs = make_vfs();
    // Each time, since a host that shuts SQLite down and starts it again has unregistered it.
    if (sqlite3_vfs_find(vfs.zName) == nullptr) sqlite3_vfs_register(&vfs, 0);
    return vfs.zName;
}

AtomicFile& AtomicFile::of(sqlite3_file& file) {
    return opened(&file).atomic;
}

}  // namespace karst::save
