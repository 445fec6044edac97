#include "sandbox/view/plain_view.h"

namespace karst::app::sandbox {

bool PlainView::update(const Snapshot& voxels, const Scene& scene, Request request, JobSystem* jobs) {
    if (request.version && drawn_ == request) return false;
    decltype(kept_) old = std::exchange(kept_, {});
    std::vector<Ghost> ghosts;
    for (const Phantom& phantom : request.phantoms) {
        kept_.insert(old.extract(phantom.model));
        Kept& kept = kept_[phantom.model];
        if (kept.models.instances().empty())
            must(kept.models.place({.model = must(kept.models.add(*phantom.model))}));
        if (!kept.models.move(kept.models.instances().begin()->first, pose_of(phantom.placement))) continue;
        kept.voxels = must(Snapshot().with_models(kept.models, 0, kept.voxels, jobs));
        ghosts.push_back({kept.voxels, phantom.opacity, phantom.tint});
    }
    ModellingOptions options{
        .size = request.size, .edges = request.edges, .focus = request.focus, .ghosts = ghosts, .jobs = jobs};
    if (request.grid) options.grid = {request.grid->first, 1.0 * request.grid->second};
    picture_ = std::make_shared<Image>(must(draw_modelling_view(voxels, scene, request.camera, options)));
    drawn_ = std::move(request);
    return true;
}

bool is_buried(const Snapshot& voxels, const Scene& scene, const Camera& camera) {
    const Hit hit = voxels.trace({camera.eye, camera.axes().forward, 1});
    if (!hit || hit.face != Face::none || voxels.is_awaited(hit)) return false;
    const bool has_own = hit.model != 0 && voxels.model(hit.model).materials;
    const MaterialTable& materials = has_own ? *voxels.model(hit.model).materials : scene.materials;
    if (hit.material >= materials.size()) return true;
    return materials[hit.material].opacity == Opacity::opaque &&
           materials[hit.material].shape == BlockShape::cube;
}

}  // namespace karst::app::sandbox
