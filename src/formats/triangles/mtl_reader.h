// Reads the .mtl material libraries of OBJ files.
#pragma once

#include <map>
#include <string>

#include "formats/triangles/mtl_maps.h"

namespace karst::triangles {

/// The programs whose materials differ from what the format says, or settle what it leaves open.
enum class ObjExporter : std::uint8_t { unknown, assimp, blender, karst, max };

/// The program that the first comment of an OBJ or MTL file names.
[[nodiscard]] ObjExporter obj_exporter_of(std::string_view text);

/// Joins a line that ends in a backslash to the next, and keeps the numbers of those after it.
void join_continued_lines(std::string& text);

/// The materials of all the libraries of one OBJ file.
class MtlLibrary {
public:
    /// `exporter` is the OBJ file's, for libraries that name none. `side_files` must outlive it.
    MtlLibrary(SideFiles& side_files, ObjExporter exporter)
        : side_files_(side_files), maps_(side_files), exporter_(exporter) {}

    /// Adds the materials of the library that the OBJ file calls `name`. A bad line is skipped, with a
    /// warning. Throws if there are many, or past a limit.
    void read(std::string_view name, std::span<const std::uint8_t> bytes);

    /// Null if no library defines it. It lasts as long as this object.
    [[nodiscard]] const MeshMaterial* find(std::string_view name) const;
    [[nodiscard]] bool has_bump_maps() const { return has_bump_maps_; }

private:
    SideFiles& side_files_;
    MtlMaps maps_;
    ObjExporter exporter_;
    std::map<std::string, MeshMaterial, std::less<>> materials_;
    bool has_bump_maps_ = false;
};

}  // namespace karst::triangles
