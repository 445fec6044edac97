// NumPy arrays in and out.
#pragma once

#include <nanobind/ndarray.h>

#include "bindings/binding.h"

namespace karst::python {

/// Indexed [x, y, z] with x fastest, as `Volume::write` takes them.
using VoxelIds = nb::ndarray<const MaterialId, nb::ndim<3>, nb::f_contig, nb::device::cpu>;

/// Voxels as they were at one moment, with all that it takes to mesh and trace them.
struct Frozen {
    Volume volume;
    Scene scene;
    int frame = 0;
};

/// As `io::Input::volume`, but it reads a world in steps, between which the task may be cancelled.
Volume voxels_of(io::Input& input, const std::optional<Box>& region, int frame, Task& task);

/// Throws if an id is not below `material_count`, or the array leaves the world.
Volume volume_of(const VoxelIds& ids, VoxelPos corner, std::size_t material_count, Task& task);

/// A flat array that takes over the vector's memory.
template <class Number>
nb::ndarray<nb::numpy, Number> to_array(std::vector<Number> numbers) {
    auto owned = std::make_unique<std::vector<Number>>(std::move(numbers));
    const nb::capsule owner(owned.get(),
                            [](void* kept) noexcept { delete static_cast<std::vector<Number>*>(kept); });
    std::vector<Number>* const kept = owned.release();
    return {kept->data(), {kept->size()}, owner};
}

}  // namespace karst::python
