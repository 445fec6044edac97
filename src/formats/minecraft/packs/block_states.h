// A file of a pack's folder `blockstates`, which says which models show each state of a block.
#pragma once

#include <glm/vec3.hpp>
#include <set>
#include <vector>

#include "formats/json.h"
#include "formats/minecraft/blocks/block_state.h"

namespace karst::minecraft {

struct ModelUse {
    std::string model;
    glm::ivec3 quarter_turns{0};  ///< Clockwise about the block's centre: first X, then Y, then Z.
    bool locks_uv = false;        ///< The textures stay as they lie in the world while the model turns.
};

class BlockStateFile {
public:
    /// Throws on bad input, as `json::member` and its like do.
    explicit BlockStateFile(const json::Json& file);

    /// A property that the state lacks takes the likeliest of the values that the file names. Of weighted
    /// models, the heaviest is taken. Throws if the file has variants, and none fits.
    [[nodiscard]] std::vector<ModelUse> models_for(BlockState state) const;

    /// The tests that `models_for` may have to make.
    [[nodiscard]] std::size_t size() const { return size_; }

private:
    /// A test of a property if it names one, or else of all or any of its terms.
    struct Condition {
        std::string property{};
        std::vector<std::string> values{};
        bool negated = false, any = false;
        std::vector<Condition> terms{};

        [[nodiscard]] bool holds(const BlockState& state) const;
    };

    [[nodiscard]] Condition property_test(std::string_view property, std::string_view values);
    [[nodiscard]] Condition variant_condition(std::string_view key);
    [[nodiscard]] Condition part_condition(const json::Json& when, int depth);
    void complete(BlockState& state) const;

    std::vector<std::pair<Condition, ModelUse>> variants_, parts_;
    std::map<std::string, std::set<std::string, std::less<>>> named_values_;  // By property.
    std::size_t size_ = 0;
};

}  // namespace karst::minecraft
