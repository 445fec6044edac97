// Asks a palette for the materials of blocks, with or without packs.
#pragma once

#include "formats/minecraft/blocks/block_palette.h"
#include "formats/packs/pack_builder.h"
#include "support/voxel_files.h"

namespace karst::test {

class PackedBlocks {
public:
    explicit PackedBlocks(const std::vector<PackBuilder>& packs = {}) : palette(file, options_for(packs)) {}
    explicit PackedBlocks(const PackBuilder& pack) : PackedBlocks(std::vector{pack}) {}

    [[nodiscard]] Material operator[](const std::string& state) {
        const MaterialId id = palette.id_of(minecraft::BlockState::parse(state));
        return file.content.materials[id];
    }
    [[nodiscard]] std::string tinted(const std::string& state, const std::string& biome) {
        return palette.tinted(minecraft::BlockState::parse(state), biome).text();
    }

    [[nodiscard]] const Image& picture(const std::string& name) const {
        return *file.content.textures.at(name);
    }
    /// As the picture has it, without the material's colour.
    [[nodiscard]] Texel texel(const std::string& state, Face face = Face::pos_y, int x = 0, int y = 0) {
        const Image& image = picture((*this)[state].textures[static_cast<int>(face)]);
        if (image.srgb8().empty()) return Texel(-1);  // Karst's own pictures hold floats.
        return Texel(image.srgb8()[y * image.width() + x]);
    }

    /// The new warnings, one a line.
    [[nodiscard]] std::string warnings() {
        std::string all;
        for (const std::string& warning : palette.take_warnings()) all += warning + '\n';
        return all;
    }

    ScratchFolder folder;
    VoxelFile file;
    minecraft::BlockPalette palette;

private:
    [[nodiscard]] ReadOptions options_for(const std::vector<PackBuilder>& packs) const {
        ReadOptions options;
        for (const PackBuilder& pack : packs)
            pack.write_folder(
                options.resource_packs.emplace_back(folder / std::to_string(options.resource_packs.size())));
        return options;
    }
};

inline Material table_material(const std::string& state) {
    return PackedBlocks()[state];
}

inline const Texel red_texel(200, 0, 0, 255), blue_texel(0, 0, 200, 255), table_texel(-1);

inline testing::AssertionResult says(const std::string& text, std::string_view words) {
    return text.find(words) != std::string::npos ? testing::AssertionSuccess()
                                                 : testing::AssertionFailure() << "it says: " << text;
}

}  // namespace karst::test
