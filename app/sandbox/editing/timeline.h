// The frame that is on show, its playing, and the edits of frames and keys.
#pragma once

#include "sandbox/editing/objects.h"
#include "sandbox/view/overlay.h"

namespace karst::app::sandbox {

/// It works on the model of the active object. Each edit is a step of undo. Failures throw.
class Timeline {
public:
    /// Moves on if it plays. Returns the world's frame, for `Document::stream`.
    int advance(const Document& document, double seconds);

    /// The model's frames, and the one that is on show. With no model there is only frame 0.
    [[nodiscard]] static FrameRange frames(const Objects& objects);
    [[nodiscard]] static int frame(const Objects& objects) { return objects.target().place().frame; }
    /// Stops, and shows one of the model's frames. Past either end it starts from the other.
    void go_to(const Objects& objects, int frame);
    void step(const Objects& objects, int by) { go_to(objects, frame(objects) + by); }

    /// After the present one, with a drawing of their own for the chosen objects.
    void add_frame(const Objects& objects, NewFrame kind);
    void remove_frame(const Objects& objects);
    /// For the chosen objects' poses.
    static void add_key(const Objects& objects);
    static void remove_keys(const Objects& objects);
    /// Those of the active object.
    void move_keys(const Objects& objects, int from, int to, bool keeps_old);

    /// Adds what the frames before and after have, and this one has not.
    void show_onion_skins(const Objects& objects, Overlay& overlay);

    bool plays = false, shows_onion_skins = false;
    float frames_a_second = 10;

private:
    double position_ = 0;  // In the world's frames.
    std::optional<std::uint64_t> counted_for_;
    bool is_animated_ = false;
    std::optional<std::tuple<std::uint64_t, InstanceId, int>> skins_for_;
    std::vector<Phantom> skins_;
};

}  // namespace karst::app::sandbox
