#include "core/file.h"

#include <algorithm>

#include "core/fail.h"
#include "core/files/file_set.h"

namespace karst {

Result<std::vector<std::uint8_t>> read_file(const std::filesystem::path& path, std::size_t limit) {
    const auto cannot_read = [&](std::error_code cause) {
        return fail_on(path, code_of(cause), "cannot read: {}",
                       cause == std::errc::not_supported ? "it is not a regular file" : cause.message());
    };
    std::error_code error;
    const std::uintmax_t size = file_size(path, error);
    if (error) return cannot_read(error);
    const OpenFile file(std::fopen(path.string().c_str(), "rb"));
    if (!file) return cannot_read(last_error());
    // The size is only a guess, since another file may have replaced this one before it was opened.
    std::vector<std::uint8_t> bytes;
    std::size_t count = 0;
    for (std::uintmax_t room = size + 1; count == bytes.size() && count < limit; room *= 2) {
        bytes.resize(std::min<std::uintmax_t>(room, limit));
        count += std::fread(&bytes[count], 1, bytes.size() - count, file.get());
    }
    bytes.resize(count);
    if (std::ferror(file.get()) != 0) return cannot_read(last_error());
    return bytes;
}

}  // namespace karst
