#pragma once

#include <array>
#include <map>
#include <string>
#include <vector>

namespace karst::test {

/// Writes .vox files, broken ones too. Positions are the file's, with Z up.
class VoxBuilder {
public:
    using Dictionary = std::map<std::string, std::string>;

    static std::string words(const std::vector<int>& values);

    VoxBuilder& chunk(const std::string& id, const std::string& content);
    /// A voxel is x, y, z and a colour.
    VoxBuilder& model(std::array<int, 3> size, const std::vector<std::array<int, 4>>& voxels);
    VoxBuilder& transform(int id, int child, const std::vector<Dictionary>& frames = {{}},
                          const Dictionary& attributes = {}, int layer = -1);
    VoxBuilder& group(int id, const std::vector<int>& children);
    /// Models by frame.
    VoxBuilder& shape(int id, const std::map<int, int>& models);
    /// A MATL or LAYR chunk.
    VoxBuilder& settings(const std::string& chunk_id, int id, const Dictionary& values);

    [[nodiscard]] std::string bytes(int version = 150) const;

private:
    std::string chunks_;
};

}  // namespace karst::test
