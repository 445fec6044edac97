// The tool for placed models.
#pragma once

#include "sandbox/editing/tools.h"

namespace karst::app::sandbox {

/// Places models, and moves, turns and scales them. Failures throw.
class ModelTool {
public:
    /// Picks up a model, which the next click places.
    void hold(ModelSet model, std::string name);
    /// Remembers the chosen model. With none it forgets the last, and returns false.
    bool copy(const Document& document);
    /// Picks up the model that `copy` remembered. Returns false if there is none.
    bool hold_copy();
    /// Drops the model that is held, and deselects the chosen one.
    void let_go();

    void press(Document& document, const Ray& ray);
    /// Slides the chosen model in the level plane through the point at which it was grabbed.
    void drag(Document& document, const Ray& ray);
    void release() { grip_.reset(); }
    void preview(const Document& document, const std::optional<Ray>& ray, Outline& outline) const;

    /// The chosen instance, or null. With none, the calls below do nothing.
    [[nodiscard]] const Instance* chosen(const Document& document) const;
    void set_pose(Document& document, const Pose& pose) const;
    /// Turns the chosen model about the vertical, and scales it by a factor.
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
