#pragma once

#include <functional>

#include "karst/voxel/models.h"
#include "save/chunk_codec.h"

namespace karst {

struct ModelsCodec {
    /// `ids` applies to a model that has no materials of its own.
    [[nodiscard]] static save::Bytes encode_model(const ModelSet& model, save::IdMap ids);
    [[nodiscard]] static ModelSet decode_model(std::span<const std::uint8_t> bytes, save::IdMap ids,
                                               save::MemoryAllowance& allowance);

    /// The instances, and the numbers of the models.
    [[nodiscard]] static save::Bytes encode_instances(const Models& models);
    [[nodiscard]] static Models decode_instances(std::span<const std::uint8_t> bytes,
                                                 const std::function<ModelSet(ModelId)>& model);
};

}  // namespace karst
