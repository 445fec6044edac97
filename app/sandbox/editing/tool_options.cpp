#include "sandbox/editing/tool_options.h"

namespace karst::app::sandbox {

void ToolChoice::apply_to(ToolOptions& options) const {
    options.tool = tool;
    if (tool != Tool::draw) return;
    if (mode && !(suggests_mode && options.keeps_mode)) {
        options.mode = *mode;
        options.keeps_mode = !shape;
    }
    options.shape = shape.value_or(options.shape);
    if (mode && shape) options.replaces = replaces;
    if (options.has_mode() && (options.shape != ToolShape::hill || options.mode != Mode::paint)) return;
    // The part that was not chosen gives way.
    if (!shape) options.shape = ToolShape::brush;
    if (shape == ToolShape::hill) options.mode = Mode::attach;
}

std::span<const ToolChoice> tool_keys() {
    using enum Mode;
    using S = ToolShape;
    constexpr Tool draw = Tool::draw;
    static constexpr std::array<ToolChoice, 21> all{{
        {"Mode: attach", "T", draw, attach},
        {"Mode: erase", "Y", draw, erase},
        {"Mode: paint", "U", draw, paint},
        {"Pencil", "B", draw, attach, S::voxel, false, true},
        {"Eraser", "X", draw, erase, S::voxel},
        {"Line", "L", draw, attach, S::line, false, true},
        {"Box", "K", draw, attach, S::box, false, true},
        {"Face", "J", draw, attach, S::face, false, true},
        {"Fill", "G", draw, paint, S::fill, false, true},
        {"Brush: add", "1", draw, attach, S::brush},
        {"Brush: carve", "2", draw, erase, S::brush},
        {"Brush: paint", "3", draw, paint, S::brush},
        {"Brush: replace", "4", draw, paint, S::brush, true},
        {"Smooth", "5", draw, {}, S::smooth},
        {"Flatten", "6", draw, {}, S::flatten},
        {"Raise", "7", draw, attach, S::hill},
        {"Lower", "8", draw, erase, S::hill},
        {"Select", "C", Tool::select},
        {"Objects", "M", Tool::object},
        {"Paste", "V", Tool::paste},
        {"Pick", "I", Tool::pick},
    }};
    return all;
}

const char* help_for(const ToolOptions& options) {
    constexpr std::array shapes{"Drag over what is there, or on the grid. Shift swaps attach and erase.",
                                "Drag from one end to the other.",
                                "Drag from corner to corner. Then drag its arrow for the height.",
                                "Click a flat face for one layer, or drag it out or in.",
                                "Click what is joined in one colour, or inside an outline.",
                                "Drag a sphere, a cube or a cylinder over the surface.",
                                "Hold to raise the ground, or with Erase to lower it.",
                                "Hold to even out the surface.",
                                "Hold to level the ground to the height that you start on."};
    constexpr std::array tools{
        "",
        "Drag a box, or click. Shift adds and Shift+Alt removes. The handles move, turn, mirror and scale.",
        "Click an object to choose it. Drag it or its handles to move, turn or mirror it.",
        "Click to paste what was copied. R turns it.",
        "Click to take a colour. Alt+click does so with any tool."};
    return options.tool == Tool::draw ? shapes[static_cast<int>(options.shape)]
                                      : tools[static_cast<int>(options.tool)];
}

}  // namespace karst::app::sandbox
