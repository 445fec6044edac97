// Merges the materials and textures of a file that a script reads with the script's own.
#pragma once

#include "script/files/voxel_files.h"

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
    /// A model keeps its materials and textures to itself, and adds none to the script's. Its textures are
    /// renamed "FILE/NAME", so that a material of the script's that is swapped in still finds the script's.
    [[nodiscard]] ModelSet for_model(ModelSet model);
    /// The table of such a model's instance, with those names.
    [[nodiscard]] MaterialTable for_model(MaterialTable table) const;

private:
    [[nodiscard]] std::string qualified(const std::string& name, int number) const;
    [[nodiscard]] Material with_textures(Material material);
    [[nodiscard]] std::string import_texture(const std::string& name,
                                             const std::shared_ptr<const Image>& picture);

    lua_State* lua_;
    const FileRequest& request_;
    const FileContents& contents_;
    std::map<std::string, std::string> texture_names_;  // The script's, by the file's.
    std::set<const Image*> held_;                       // Those of models, whose memory is counted.
    bool warned_ = false;
};

/// Whether two pictures have the same pixels. It counts the work.
[[nodiscard]] bool same_pixels(lua_State* lua, const Image& a, const Image& b);

}  // namespace karst::script
