// Decides how many samples each pixel gets, so that they are spent where the error is.
#pragma once

#include <cstdint>
#include <glm/vec4.hpp>
#include <limits>
#include <vector>

#include "karst/core/jobs.h"
#include "karst/render/image_size.h"

namespace karst {

/// A picture is traced in passes. The first two are the pilot, which gives every pixel the same few samples.
/// Their noise and cost decide what each pixel gets in the other passes.
///
/// A pixel is judged by its neighbours alone. If its own samples had a say, those that had missed a rare
/// light would stop early, and the picture would be too dark.
class SamplePlan {
public:
    static constexpr int pilot_passes = 2;
    /// The importance of light that is never dropped.
    static constexpr float full_importance = 1e30f;

    /// `samples` is as `PathOptions::samples`. `short_runs` gives a denoiser more runs to measure noise by.
    SamplePlan(ImageSize size, int samples, bool short_runs = false);

    [[nodiscard]] int passes() const { return pilot_passes + later_passes_; }
    /// The share of all work that is done before a pass.
    [[nodiscard]] double done_before(int pass) const;
    /// A pass takes a pixel's samples in runs, which end at multiples of this power of two.
    [[nodiscard]] int run_length(int pass) const;

    /// How many samples a pixel has at the end of a pass. Past the pilot it needs `decide`.
    [[nodiscard]] int samples_after(int pass, std::size_t pixel) const {
        if (pass < pilot_passes) return pass == 0 ? 1 : pilot_;
        const std::int64_t later = shares_[pixel].samples - pilot_;
        return pilot_ + static_cast<int>(later * (pass + 1 - pilot_passes) / later_passes_);
    }

    /// A shadow ray is worth tracing if the sum of its light's channels is at least 1 over this. A fainter
    /// one would cost more than the noise that it takes away.
    [[nodiscard]] float importance(std::size_t pixel) const {
        return shares_.empty() ? full_importance : shares_[pixel].importance;
    }

    /// Whether it still wants to `observe`.
    [[nodiscard]] bool is_observing() const { return !pilots_.empty(); }
    /// Takes in a run of the pilot: its mean colour, and the vertices of all its paths. Threads may observe
    /// different pixels at once.
    void observe(std::size_t pixel, glm::vec4 color, int samples, float vertices);
    /// Ends the pilot.
    void decide(JobSystem* jobs);

private:
    struct Pilot {
        glm::vec4 mean{0}, spread{0};
        float vertices = 0;
        std::uint16_t samples = 0, runs = 0;
    };
    struct Share {
        int samples;
        float importance;
    };
    struct Estimate;

    /// The exposure is not known, so this is the radiance that a screen is taken to show as white.
    [[nodiscard]] float guess_white() const;
    [[nodiscard]] std::vector<Share> share_out(const std::vector<Estimate>& estimates) const;
    [[nodiscard]] std::vector<Estimate> estimate_pixels(JobSystem* jobs) const;
    /// Gives each pixel the weighted mean of its neighbours' estimates.
    [[nodiscard]] std::vector<Estimate> from_neighbours(const std::vector<Estimate>& own,
                                                        JobSystem* jobs) const;

    ImageSize size_;
    int samples_, pilot_, later_passes_, later_run_length_;
    std::vector<Pilot> pilots_;  // Until `decide`...
    std::vector<Share> shares_;  // ...and after it.
};

}  // namespace karst
