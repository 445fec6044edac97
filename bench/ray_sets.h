#pragma once

#include <vector>

#include "karst/trace/snapshot.h"

namespace karst::bench {

/// A square picture's rays over 60 degrees, in tiles of 8x8.
std::vector<Ray> primary_rays(glm::dvec3 eye, glm::dvec3 target, int pixels = 1024);

/// As many cosine-weighted rays from the hits of the primary rays, starting 0.01 off the face.
std::vector<Ray> bounce_rays(glm::dvec3 eye, glm::dvec3 target, const Snapshot& snapshot, int pixels = 1024);

/// Rays in all directions from random points in the volume's translucent voxels, each in its medium.
std::vector<Ray> rays_in_media(const Volume& volume, const MaterialTable& materials, std::size_t count);

}  // namespace karst::bench
