// Finds and reads the buffers, textures and material libraries that a mesh file names.
#pragma once

#include <filesystem>
#include <map>
#include <set>

#include "formats/triangles/triangle_mesh.h"
#include "karst/formats/voxel_file.h"

namespace karst::triangles {

/// The files that a mesh names. Only those in its own folder or below are read, so that a downloaded file
/// cannot have any other of the user's copied into a result.
class SideFiles {
public:
    /// With no folder there are none. `options` must outlive it.
    SideFiles(std::optional<std::filesystem::path> folder, const ReadOptions& options)
        : folder_(std::move(folder)), options_(options) {}

    /// A name from another machine is also tried by its last part, and in any case of letters. The bytes live
    /// as long as this object. Throws.
    [[nodiscard]] std::span<const std::uint8_t> read(std::string_view name);

    /// Decodes bytes that outlive this object, once. Throws.
    [[nodiscard]] std::shared_ptr<const BytePicture> picture(std::span<const std::uint8_t> bytes);

    [[nodiscard]] const ReadOptions& options() const { return options_; }

    /// Notes why a texture or a material library has to be left out.
    void skip(std::string reason) { skipped_.insert(std::move(reason)); }
    void add_warnings(std::vector<std::string>& warnings) const;
    /// The paths of the files that were read.
    [[nodiscard]] std::vector<std::filesystem::path> paths() const;

private:
    [[nodiscard]] std::optional<std::filesystem::path> locate(const std::filesystem::path& relative);

    std::optional<std::filesystem::path> folder_;
    const ReadOptions& options_;
    std::map<std::filesystem::path, std::map<std::string, std::filesystem::path>>
        listings_;  ///< By lower case.
    std::map<std::filesystem::path, std::vector<std::uint8_t>> files_;
    std::map<const std::uint8_t*, Result<std::shared_ptr<const BytePicture>>> pictures_;
    std::size_t bytes_ = 0, pixels_ = 0;
    std::set<std::string> skipped_;
};

}  // namespace karst::triangles
