#pragma once

#include "sandbox/tools.h"

namespace karst::app::sandbox {

/// Places models, and moves, turns and scales them. Failures throw.
class ModelTool {
public:
    /// The next click places it.
    void hold(ModelSet model, std::string name);
    /// Holds another of the chosen one.
    void hold_copy(const Document& document);
    [[nodiscard]] bool holds() const { return held_.has_value(); }
    /// Lets go of what it holds, and of its choice.
    void cancel() { *this = {}; }

    void press(Document& document, const Ray& ray);
    /// It slides at the height at which it was grasped.
    void drag(Document& document, const Ray& ray);
    void release() { grip_.reset(); }
    void preview(const Document& document, const std::optional<Ray>& ray, Outline& outline) const;

    /// Null if none is chosen. The rest then do nothing.
    [[nodiscard]] const Instance* chosen(const Document& document) const;
    void set_pose(Document& document, const Pose& pose) const;
    /// About the vertical, and by a factor.
    void turn_and_scale(Document& document, double degrees, double factor) const;
    void remove(Document& document);

private:
    struct Held {
        std::optional<ModelSet> model;  ///< If the world does not have it yet.
        Instance instance;
        Box bounds;
    };
    struct Grip {
        glm::dvec3 point;
        Pose pose;
    };

    std::optional<Held> held_;
    InstanceId chosen_;
    std::optional<Grip> grip_;
};

}  // namespace karst::app::sandbox
