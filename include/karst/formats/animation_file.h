// Many pictures of one size: numbered files, a GIF or a sprite sheet. docs/sprites.md is the guide.
#pragma once

#include <filesystem>
#include <glm/vec2.hpp>
#include <memory>
#include <string>
#include <vector>

#include "karst/core/image.h"
#include "karst/core/result.h"
#include "karst/formats/output_rule.h"

namespace karst {

struct AnimationOptions {
    double fps = 10;  ///< From 0.01 to 50, which is the fastest that GIFs play.
    /// One PNG, and beside it a `.json` atlas as Aseprite exports it.
    bool sheet = false;
    /// Names for the atlas. The frames fall into as many equal runs, each of which starts a row.
    std::vector<std::string> tags{};
    glm::ivec2 pivot{0};  ///< For the atlas, in the pixels of a frame.
    bool dither = false;  ///< For a GIF that has too many colours. It suits gradients, and not pixel art.
    /// Borrowed. It says what may be replaced, and has the files marked. With none, all but read-only files
    /// may.
    const OutputRule* rule = nullptr;
    /// For a sheet: the clear pixels between its frames and around them, from 0 to `max_padding`.
    int padding = 0;
    /// For a sheet: `walk.png` gets `walk-normal.png` with the same layout, which the atlas names as
    /// `meta.normalMap`. Each frame must then come with its normals.
    bool normal_map = false;

    static constexpr int max_padding = 1024;
};

/// A `.gif` name makes a GIF. Without `sheet`, `walk.png` makes `walk-0000.png` and so on, as do the other
/// formats of `write_image`. An error starts with the name of a file. One thread at a time may use it.
///
/// Files of two animations are never left side by side. Numbered frames that replace others therefore appear
/// together after the last one, and otherwise each as it is added. Under a rule, the remaining frames of a
/// longer series are deleted then, if they are marked and unchanged. A writer that ends early replaces
/// nothing.
class AnimationWriter {
public:
    /// Fails now if any of the files could not be written, or would be too large: a sheet holds 2^26 pixels,
    /// and a GIF 2^29.
    [[nodiscard]] static Result<AnimationWriter> create(const std::filesystem::path& path, glm::ivec2 size,
                                                        int frame_count, AnimationOptions options = {});
    AnimationWriter(AnimationWriter&&) noexcept;
    AnimationWriter& operator=(AnimationWriter&&) noexcept;
    ~AnimationWriter();

    /// The last frame writes the GIF or the sheet. Fails on another size, or a frame too many.
    [[nodiscard]] Result<> add(const Image& frame);
    /// The same, with normals of the frame's size, which only a normal map uses. Their x is right, their y
    /// up, and their z points at the viewer. Only their direction counts, and the map has the frame's alpha.
    /// Where a normal is zero, a partly clear pixel takes those around it, and any other faces the viewer.
    [[nodiscard]] Result<> add(const Image& frame, const Image& normals);
    /// After the last frame: what became of any files that continue the series' numbers.
    [[nodiscard]] std::span<const std::string> notes() const;

private:
    struct State;
    explicit AnimationWriter(std::unique_ptr<State> state);

    std::unique_ptr<State> state_;
};

}  // namespace karst
