#include "core/file.h"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <random>
#include <utility>

#include "core/fail.h"

namespace karst {
namespace {

namespace fs = std::filesystem;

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

}  // namespace

Result<std::vector<std::uint8_t>> read_file(const fs::path& path, std::size_t limit) {
    std::error_code error;
    const std::uintmax_t size = fs::file_size(path, error);
    if (error == std::errc::not_supported) {
        return fail("{}: cannot read: it is not a regular file", path.string());
    }
    if (error) return cannot("read", path, error);
    const OpenFile file(std::fopen(path.string().c_str(), "rb"));
    if (!file) return cannot("read", path, last_error());
    std::vector<std::uint8_t> bytes(std::min<std::uintmax_t>(size, limit));
    if (!bytes.empty()) bytes.resize(std::fread(bytes.data(), 1, bytes.size(), file.get()));
    if (std::ferror(file.get()) != 0) return cannot("read", path, last_error());
    return bytes;
}

void StagedFile::Remove::operator()(fs::path* path) const {
    const std::unique_ptr<fs::path> owner(path);
    std::error_code ignored;
    if (!path->empty()) fs::remove(*path, ignored);
}

Result<StagedFile> StagedFile::create(const fs::path& path) {
    std::error_code ignored;
    const fs::file_status existing = fs::status(path, ignored);
    if (fs::exists(existing) && !fs::is_regular_file(existing)) {
        return fail("{}: cannot write: it is not a regular file", path.string());
    }
    const fs::path temporary =
        resolved(path).replace_filename(fmt::format(".karst-{:08x}", std::random_device()()));
    StagedFile staged;
    staged.path_ = path;
    staged.file_ = open_nameless(temporary.parent_path());
    staged.nameless_ = staged.file_ != nullptr;
    if (!staged.nameless_) staged.file_.reset(std::fopen(temporary.string().c_str(), "w+bx"));
    if (!staged.file_) return cannot("write", path, last_error());
    staged.temporary_.reset(new fs::path(temporary));
    if (fs::exists(existing) && !staged.nameless_)
        fs::permissions(temporary, existing.permissions(), ignored);
    return staged;
}

Result<StagedFile> StagedFile::scratch(const fs::path& path) {
    Result<StagedFile> staged = create(path);
    std::error_code ignored;
    if (staged && fs::remove(*staged->temporary_, ignored)) staged->temporary_->clear();
    return staged;
}

void StagedFile::write_bytes(std::span<const std::byte> bytes) {
    if (error_ || bytes.empty()) return;
    if (std::fwrite(bytes.data(), bytes.size(), 1, file_.get()) != 1) error_ = last_error();
}

void StagedFile::read_bytes(std::span<std::byte> bytes) {
    if (error_ || bytes.empty()) return;
    if (std::fread(bytes.data(), bytes.size(), 1, file_.get()) != 1)
        error_ = std::make_error_code(std::errc::io_error);
}

void StagedFile::seek(std::uint64_t offset) {
    if (!std::in_range<long>(offset)) error_ = std::make_error_code(std::errc::file_too_large);
    if (!error_ && std::fseek(file_.get(), static_cast<long>(offset), SEEK_SET) != 0) error_ = last_error();
}

Result<> StagedFile::status() const {
    if (error_) return cannot("write", path_, error_);
    return {};
}

Result<> StagedFile::close() {
    if (!error_ && std::exchange(nameless_, false)) {
        if (!give_name(file_.get(), *temporary_)) error_ = last_error();
        std::error_code ignored;
        const fs::file_status existing = fs::status(path_, ignored);
        if (fs::exists(existing)) fs::permissions(*temporary_, existing.permissions(), ignored);
    }
    if (file_ && std::fclose(file_.release()) != 0 && !error_) error_ = last_error();
    return status();
}

Result<> StagedFile::commit() {
    if (close()) fs::rename(*temporary_, resolved(path_), error_);
    if (!error_) temporary_->clear();
    return status();
}

Result<> write_file(const fs::path& path, std::span<const std::uint8_t> bytes) {
    Result<StagedFile> file = StagedFile::create(path);
    if (!file) return pass_on(file);
    file->write(bytes);
    return file->commit();
}

Result<> check_writable(const fs::path& path) {
    if (const Result<StagedFile> file = StagedFile::create(path); !file) return pass_on(file);
    return {};
}

}  // namespace karst
