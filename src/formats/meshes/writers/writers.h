// A writer for each mesh format. They do not check for failed reads and writes: the caller finds those in the
// spool and in the file afterwards.
#pragma once

#include <bit>

#include "formats/meshes/assembly.h"

namespace karst::meshes {

/// The files of one export, which appear together.
class Outputs {
public:
    /// The rule must outlive it.
    Outputs(std::filesystem::path path, const OutputRule& rule) : path_(std::move(path)), rule_(rule) {}

    [[nodiscard]] const std::filesystem::path& path() const { return path_; }
    /// Opens the main file. It must be closed before the commit.
    [[nodiscard]] Result<StagedFile> create_main() { return files_.create(path_); }
    /// Writes a side file, in the same folder.
    [[nodiscard]] Result<> add(const std::string& name, std::span<const std::byte> bytes);
    void warn(std::string message) { written_.warnings.push_back(std::move(message)); }

    [[nodiscard]] Result<WrittenMesh> commit();

private:
    std::filesystem::path path_;
    const OutputRule& rule_;
    FileSet files_;
    WrittenMesh written_;
};

[[nodiscard]] Result<> write_glb(Assembly& assembly, StagedFile& file, Outputs& outputs);
[[nodiscard]] Result<> write_obj(Assembly& assembly, StagedFile& file, Outputs& outputs);
[[nodiscard]] Result<> write_ply(Assembly& assembly, StagedFile& file, Outputs& outputs);
[[nodiscard]] Result<> write_stl(Assembly& assembly, StagedFile& file, Outputs& outputs);

/// The name of the `.mtl` file that goes with an `.obj` file.
[[nodiscard]] std::string mtl_name_of(const std::filesystem::path& path);

/// Appends values as they lie in memory, which is how the binary formats want them.
template <class... Values>
void append(std::string& bytes, const Values&... values) {
    static_assert(std::endian::native == std::endian::little);
    (bytes.append(reinterpret_cast<const char*>(&values), sizeof values), ...);
}

}  // namespace karst::meshes
