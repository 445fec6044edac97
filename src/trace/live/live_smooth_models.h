// Makes the smooth counterparts of a world's layers of models, without stalling a frame for a large one.
#pragma once

#include "trace/models/model_layer.h"

namespace karst {

/// A small volume gets its smooth trees at once. A large one is blocks until a worker has made them, or
/// without workers, until enough calls have each made a share. One thread at a time may use this.
class LiveSmoothModels {
public:
    /// Null if no part has distances. It is the same object until something changes.
    [[nodiscard]] std::shared_ptr<const ModelLayer> layer(const std::shared_ptr<const ModelLayer>& blocks,
                                                          const std::shared_ptr<const BlockTypes>& types,
                                                          JobSystem* jobs);
    /// Has the next call of `layer` make all that is missing, as the first does.
    void complete_next() { completes_ = true; }

private:
    // What `latest_` was made from. A layer that is held cannot be used again for a later one.
    std::weak_ptr<const ModelLayer> blocks_;
    std::weak_ptr<const BlockTypes> types_;
    std::shared_ptr<const ModelLayer> latest_;  // Null if a part of it was still awaited.
    bool completes_ = true;
};

}  // namespace karst
