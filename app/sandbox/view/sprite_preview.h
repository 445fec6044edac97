// Draws the document as an isometric sprite, for the preview panel and for export.
#pragma once

#include <glm/ext/vector_uint4_sized.hpp>

#include "karst/formats/output_rule.h"
#include "karst/sprite/look_map.h"
#include "sandbox/editing/drawing.h"

namespace karst::app::sandbox {

enum class SpriteAngle : std::uint8_t { isometric, level, top };

struct SpriteStyle {
    LookKind look = LookKind::cube;  ///< Of the materials that have no bitmap.
    SpriteAngle angle = SpriteAngle::isometric;
    int yaw_deg = 45, scale = 4;
    bool shading = true, outline = false;

    friend bool operator==(const SpriteStyle&, const SpriteStyle&) = default;
};

enum class SpriteContent : std::uint8_t {
    still,      ///< The frame that is on show.
    animation,  ///< All frames, from each direction.
    replay,     ///< The drawing's stages.
};

struct SpriteExport {
    SpriteContent content = SpriteContent::still;
    int directions = 1;
    float frames_a_second = 10;
};

/// Writes a `.png`, which for more than a still is a sheet with an atlas, or a `.gif`. It throws on failure.
void write_sprites(Document& document, const SpriteStyle& style, const SpriteExport& what,
                   const std::filesystem::path& path, const OutputRule& rule);

/// The drawing as a sprite, redrawn on a thread of its own after each change.
class SpritePreview {
public:
    static constexpr int largest_side = 192;

    struct Picture {
        struct Run {
            int y, begin, end;
            glm::u8vec4 color;  ///< sRGB, with straight alpha.
        };
        std::vector<Run> runs{};
        glm::ivec2 size{0};
        bool shrunk = false;  ///< Whether the scale was reduced to fit.
        bool has_bitmaps = false;
        std::string error{};
    };

    /// Once a frame. Null while the world is too large to be a drawing.
    const Picture* update(Document& document);

    SpriteStyle style;

private:
    std::optional<std::tuple<std::uint64_t, int, bool, SpriteStyle>> begun_;
    std::optional<Picture> picture_;
    std::future<Picture> next_;
};

}  // namespace karst::app::sandbox
