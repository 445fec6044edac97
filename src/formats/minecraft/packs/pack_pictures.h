// Reads a pack's textures, and makes the pictures of materials from them.
#pragma once

#include <glm/mat3x2.hpp>
#include <glm/vec2.hpp>

#include "formats/minecraft/packs/pack_files.h"
#include "karst/core/color.h"

namespace karst::minecraft {

inline constexpr Srgb8 no_tint{255, 255, 255};

struct PackTexture {
    std::string path;
    std::shared_ptr<const Image> image;  ///< The first frame, as 8-bit sRGB.
    bool is_opaque = false;              ///< In every pixel.

    /// The texture repeats beyond 0 and 1.
    [[nodiscard]] glm::u8vec4 at(glm::vec2 uv) const;
};

/// Throws if it is missing, damaged or too large. A large one is shrunk.
[[nodiscard]] PackTexture read_pack_texture(PackFiles& files, const std::string& path);

/// A texture as it lies on a picture. Points of both are from (0, 0) at the top left to (1, 1).
struct PictureLayer {
    const PackTexture* texture = nullptr;
    Srgb8 tint = no_tint;
    glm::mat3x2 uv_from_picture{1};
    glm::vec2 low{0}, high{1};  ///< The part of the picture that it covers.

    friend bool operator==(const PictureLayer&, const PictureLayer&) = default;
};
/// Later ones lie over earlier ones.
using PictureLayers = std::vector<PictureLayer>;

/// Sums over the pixels of some surfaces, by their area.
struct Coverage {
    float solid = 0, translucent = 0, clear = 0;
    bool has_holes = false;  ///< Whether any pixel is one that a cut-out leaves out.
    float alpha = 0;
    glm::u8vec3 brightest{0};  ///< In each channel, of the pixels that are not clear.

    void add(const Coverage& other);
    [[nodiscard]] float area() const { return solid + translucent + clear; }
};

/// What becomes of a picture's alpha.
struct PictureFinish {
    Opacity opacity = Opacity::cut_out;
    /// Of a translucent material. Its colour tints what is seen through it, so the picture is divided by
    /// that.
    glm::u8vec3 color{255};
};

/// Pictures with equal pixels are one, with a name that follows from those alone.
class PackPictures {
public:
    /// `files` counts the memory and the work, and must outlive this.
    explicit PackPictures(PackFiles& files) : files_(files) {}

    /// Of a whole picture, which counts as `area`.
    [[nodiscard]] Coverage coverage(const PictureLayers& layers, float area);

    /// Adds the picture to `used`, and returns its name.
    [[nodiscard]] std::string make(const PictureLayers& layers, const PictureFinish& finish, Textures& used);

private:
    PackFiles& files_;
    std::map<std::string, std::string> names_;  // By all that went into the picture.
    Textures made_;
};

}  // namespace karst::minecraft
