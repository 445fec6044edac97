// The texture maps of MTL files: their options, their files, and what their channels mean.
#pragma once

#include <map>
#include <string_view>
#include <tuple>

#include "formats/triangles/side_files.h"

namespace karst::triangles {

/// A statement such as `map_Kd -s 2 2 bark.png`.
struct MtlMap {
    Texture texture{};  ///< It has no picture if that could not be read.
    char channel = 0;   ///< Of `-imfchan`: r, g, b, m for alpha, or l for luminance. 0 if it is not given.
    float base = 0, gain = 1;  ///< Of `-mm`: a texel's value becomes `base + gain * value`.
};

/// Reads maps, and turns them into the textures of a `MeshMaterial`. Materials share the pictures that are
/// made for this. All calls throw once those are too large together.
class MtlMaps {
public:
    /// `side_files` must outlive it.
    explicit MtlMaps(SideFiles& side_files) : side_files_(side_files) {}

    /// `line` is what follows the keyword, and `folder` is the library's. A picture that cannot be read gives
    /// a warning.
    [[nodiscard]] MtlMap read(std::string_view line, std::string_view folder);

    [[nodiscard]] Texture colors_of(const MtlMap& map);
    /// Gives the material its colour map and its holes, from `map_Kd` and `map_d`.
    void set_color(const MtlMap& diffuse, const MtlMap& dissolve, MeshMaterial& material);
    void set_metal(const MtlMap& metal, const MtlMap& rough, MeshMaterial& material);

private:
    /// What the alpha of a picture is for.
    enum class AlphaUse : std::uint8_t { none, holes, glass };
    enum class Purpose : std::uint8_t { color, mask, metal };
    using Source = std::tuple<const BytePicture*, char, float, float>;

    [[nodiscard]] AlphaUse alpha_use_of(const MtlMap& map);
    /// The map's texture, with `texel(uv)` for each pixel. It may depend only on the purpose and both maps.
    template <class Texel>
    [[nodiscard]] Texture derive(Purpose purpose, const MtlMap& map, const MtlMap& other, Texel texel);

    SideFiles& side_files_;
    std::map<const BytePicture*, AlphaUse> alpha_uses_;
    std::map<std::tuple<Purpose, Source, Source>, std::shared_ptr<const BytePicture>> derived_;
    std::size_t derived_pixels_ = 0;
};

}  // namespace karst::triangles
