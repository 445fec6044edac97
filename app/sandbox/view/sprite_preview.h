// Draws the document as an isometric sprite, for the preview panel and for export.
#pragma once

#include <glm/ext/vector_uint4_sized.hpp>

#include "karst/formats/output_rule.h"
#include "karst/sprite/look_map.h"
#include "sandbox/editing/document.h"

namespace karst::app::sandbox {

struct SpriteStyle {
    LookKind look = LookKind::cube;  ///< Of the materials that have no bitmap.
    int yaw_deg = 45, scale = 2;
    bool shading = true, outline = false;

    friend bool operator==(const SpriteStyle&, const SpriteStyle&) = default;
};

/// The PNG files that materials are stamped with. They are saved with the world, as paths.
[[nodiscard]] std::map<MaterialId, std::string> bitmaps_of(Document& document);
/// Gives a material a bitmap. An empty path takes it away.
void set_bitmap(Document& document, MaterialId id, const std::string& path);

/// Writes the drawing as a `.png`. Like `write_replay`, it throws on failure.
void write_sprite(Document& document, const SpriteStyle& style, const std::filesystem::path& path,
                  const OutputRule& rule);
/// Writes `Document::history` as a `.gif`, or as a `.png` sheet.
void write_replay(Document& document, const SpriteStyle& style, const std::filesystem::path& path,
                  const OutputRule& rule);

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
        bool shrunk = false;                  ///< Whether the scale was reduced to fit.
        std::vector<MaterialId> materials{};  ///< Those that voxels have.
        std::map<MaterialId, std::string> bitmaps{};
        std::string error{};
    };

    /// Once a frame. Null while the world is too large to be a drawing.
    const Picture* update(Document& document);

    SpriteStyle style;

private:
    std::optional<std::pair<std::uint64_t, SpriteStyle>> begun_;
    std::optional<Picture> picture_;
    std::future<Picture> next_;
};

}  // namespace karst::app::sandbox
