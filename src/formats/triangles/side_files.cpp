// Resolves a name one part at a time under the mesh's folder, ignoring case where it must, and refuses any
// path or link that leads outside.
#include "formats/triangles/side_files.h"

#include <algorithm>

#include "formats/bad_file.h"
#include "formats/limits.h"
#include "formats/pictures/picture_decoder.h"
#include "formats/text.h"

namespace karst::triangles {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t max_texture_pixels = 4 * limits::pixels, most_warnings = 5;

}  // namespace

std::optional<fs::path> SideFiles::locate(const fs::path& relative) {
    if (!folder_ || relative.empty() || relative.has_root_path()) return std::nullopt;
    fs::path found = *folder_;
    for (const fs::path& part : relative) {
        if (part == "..") return std::nullopt;
        std::error_code error;
        if (fs::exists(found / part, error)) {
            found /= part;
            continue;
        }
        const auto [listing, is_new] = listings_.try_emplace(found);
        if (is_new) {
            for (fs::directory_iterator entry(found / ".", error);
                 !error && entry != fs::directory_iterator(); entry.increment(error))
                listing->second.emplace(lower_case(entry->path().filename().string()),
                                        entry->path().filename());
        }
        const auto other_case = listing->second.find(lower_case(part.string()));
        if (other_case == listing->second.end()) return std::nullopt;
        found /= other_case->second;
    }
    // Nor may a link lead out.
    std::error_code error;
    const fs::path within = fs::canonical(found, error).lexically_relative(fs::canonical(*folder_, error));
    return within.empty() || *within.begin() == ".." ? std::nullopt : std::optional(found);
}

std::span<const std::uint8_t> SideFiles::read(std::string_view name) {
    std::string portable(name);
    std::ranges::replace(portable, '\\', '/');
    std::ranges::replace(portable, '\0', '?');
    const fs::path named = fs::path(portable).lexically_normal();
    std::optional<fs::path> path;
    for (const fs::path& guess : {named, named.filename(), "textures" / named.filename()}) {
        if (!path) path = locate(guess);
    }
    if (!path)
        throw_error(ErrorCode::not_found, "there is no file '{}' in the mesh's folder or below it",
                    excerpt(name));
    if (!files_.contains(*path)) {
        std::vector<std::uint8_t> bytes =
            limits::read_input(options_, *path, limits::file_bytes + 1 - bytes_);
        if (bytes_ + bytes.size() > limits::file_bytes)
            throw_error(ErrorCode::too_large, "with '{}', the files that it names have more than {} MiB",
                        excerpt(name), limits::file_bytes >> 20);
        bytes_ += bytes.size();
        files_[*path] = std::move(bytes);
    }
    return files_[*path];
}

std::vector<std::filesystem::path> SideFiles::paths() const {
    std::vector<std::filesystem::path> paths;
    paths.reserve(files_.size());
    for (const auto& [path, bytes] : files_) paths.push_back(path);
    return paths;
}

std::shared_ptr<const BytePicture> SideFiles::picture(std::span<const std::uint8_t> bytes) {
    const auto [known, is_new] = pictures_.try_emplace(bytes.data());
    if (is_new) {
        known->second = guarded([&] {
            if (pixels_ > max_texture_pixels)
                throw_error(ErrorCode::too_large, "the textures have more than {} pixels together",
                            max_texture_pixels);
            auto decoded = std::make_shared<const BytePicture>(decode_picture(bytes, options_));
            if (decoded->pixels.empty()) refuse("the picture is empty");
            pixels_ += decoded->pixels.size();
            return decoded;
        });
    }
    return must(known->second);
}

void SideFiles::add_warnings(std::vector<std::string>& warnings) const {
    std::ranges::copy_n(skipped_.begin(), std::min<std::ptrdiff_t>(std::ssize(skipped_), most_warnings),
                        std::back_inserter(warnings));
    if (skipped_.size() > most_warnings)
        warnings.push_back(fmt::format("left out {} more", skipped_.size() - most_warnings));
}

}  // namespace karst::triangles
