#include "core/file.h"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <random>

#include "core/fail.h"

namespace karst {
namespace {

namespace fs = std::filesystem;

struct CloseFile {
    void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, CloseFile>;

std::error_code last_error() {
    return {errno, std::generic_category()};
}

tl::unexpected<Error> cannot(const char* verb, const fs::path& path, std::error_code cause) {
    return fail("{}: cannot {}: {}", path.string(), verb, cause.message());
}

/// The file that `path` stands for, so that writing through a link keeps the link.
fs::path resolved(const fs::path& path) {
    std::error_code error;
    const fs::path target = fs::canonical(path, error);
    return error ? path : target;
}

/// Puts `bytes` in a new hidden file in the folder of `path`, and returns its name.
Result<fs::path> write_beside(const fs::path& path, std::span<const std::uint8_t> bytes) {
    std::error_code ignored;
    const fs::file_status existing = fs::status(path, ignored);
    if (fs::exists(existing) && !fs::is_regular_file(existing)) {
        return fail("{}: cannot write: it is not a regular file", path.string());
    }
    fs::path temporary =
        resolved(path).replace_filename(fmt::format(".karst-{:08x}", std::random_device()()));
    File file(std::fopen(temporary.string().c_str(), "wbx"));
    if (!file) return cannot("write", path, last_error());
    const bool written = bytes.empty() || std::fwrite(bytes.data(), bytes.size(), 1, file.get()) == 1;
    if (!written || std::fclose(file.release()) != 0) {
        const std::error_code cause = last_error();
        fs::remove(temporary, ignored);
        return cannot("write", path, cause);
    }
    if (fs::exists(existing)) fs::permissions(temporary, existing.permissions(), ignored);
    return temporary;
}

}  // namespace

Result<std::vector<std::uint8_t>> read_file(const fs::path& path, std::size_t limit) {
    std::error_code error;
    const std::uintmax_t size = fs::file_size(path, error);
    if (error == std::errc::not_supported) {
        return fail("{}: cannot read: it is not a regular file", path.string());
    }
    if (error) return cannot("read", path, error);
    const File file(std::fopen(path.string().c_str(), "rb"));
    if (!file) return cannot("read", path, last_error());
    std::vector<std::uint8_t> bytes(std::min<std::uintmax_t>(size, limit));
    if (!bytes.empty()) bytes.resize(std::fread(bytes.data(), 1, bytes.size(), file.get()));
    if (std::ferror(file.get()) != 0) return cannot("read", path, last_error());
    return bytes;
}

Result<> write_file(const fs::path& path, std::span<const std::uint8_t> bytes) {
    const Result<fs::path> temporary = write_beside(path, bytes);
    if (!temporary) return pass_on(temporary);
    std::error_code error;
    fs::rename(*temporary, resolved(path), error);
    if (!error) return {};
    std::error_code ignored;
    fs::remove(*temporary, ignored);
    return cannot("write", path, error);
}

Result<> check_writable(const fs::path& path) {
    const Result<fs::path> temporary = write_beside(path, {});
    if (!temporary) return pass_on(temporary);
    std::error_code ignored;
    fs::remove(*temporary, ignored);
    return {};
}

}  // namespace karst
