#pragma once

#include "sandbox/editing/tools.h"

namespace karst::app::sandbox {

/// Places models, and moves, turns and scales them. Failures throw.
class ModelTool {
public:
    /// The next click places it.
    void hold(ModelSet model, std::string name);
    /// Remembers the chosen model. With none it forgets the last, and returns false.
    bool copy(const Document& document);
    /// False if none is remembered.
    bool hold_copy();
    /// Of what it holds, and of its choice.
    void let_go();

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
        ModelSet model;  ///< For a world that does not have that of the instance.
        Instance instance;
        Box bounds;
    };
    struct Grip {
        glm::dvec3 point;
        Pose pose;
    };

    std::optional<Held> held_, copied_;
    InstanceId chosen_;
    std::optional<Grip> grip_;
};

}  // namespace karst::app::sandbox
