#pragma once

#include "script/voxel_files.h"

namespace karst::script {

/// Brings a file's materials and textures among the script's. A name alone never makes two of them one. Each
/// takes the first of "FILE/NAME", "FILE#2/NAME" and so on that is free or has the same content already.
class MaterialImport {
public:
    /// The request and the contents must outlive it.
    MaterialImport(lua_State* lua, const FileRequest& request, const FileContents& contents)
        : lua_(lua), request_(request), contents_(contents) {}

    /// The script's id for one of the file's. The material is added unless the script has it.
    [[nodiscard]] MaterialId id_for(MaterialId id);
    /// For a model, which keeps a table of its own: the same table, naming the script's textures.
    [[nodiscard]] MaterialTable with_textures(MaterialTable table);

private:
    [[nodiscard]] std::string qualified(const std::string& name, int number) const;
    [[nodiscard]] Material with_textures(Material material);
    [[nodiscard]] std::string import_texture(const std::string& name,
                                             const std::shared_ptr<const Image>& picture);

    lua_State* lua_;
    const FileRequest& request_;
    const FileContents& contents_;
    std::map<std::string, std::string> texture_names_;  // The script's, by the file's.
    bool warned_ = false;
};

/// Whether two pictures have the same pixels. It counts the work.
[[nodiscard]] bool same_pixels(lua_State* lua, const Image& a, const Image& b);

}  // namespace karst::script
