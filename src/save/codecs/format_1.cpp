#include "save/codecs/format_1.h"

#include "voxel/graph/grid_transform.h"
#include "voxel/graph/unfold.h"

namespace karst::save::format_1 {
namespace {

Pose read_transform(Reader& in) {
    GridTransform transform;
    in(transform.source_axis, transform.negated, transform.shift);
    if (!std::ranges::is_permutation(transform.source_axis, GridTransform().source_axis))
        damaged("a model's transform makes no sense");
    return transform.pose();
}

}  // namespace

std::vector<Instance> read_nodes(Reader& in) {
    std::vector<SharedNode> graph;
    for (auto left = in.read<std::size_t>(); left > 0; --left) {
        in.count_memory(1, sizeof(SharedNode));
        auto& [node, children, is_exact] = graph.emplace_back();
        in(node.name, node.hidden);
        for (auto keys = in.read<std::size_t>(); keys > 0; --keys) {
            in.count_memory(1, sizeof(Keyframe<Pose>));
            node.poses.push_back({in.read<int>(), read_transform(in)});
        }
        in(node.models, children);
    }
    return unfold(std::move(graph), [&](std::uint64_t bytes) { in.count_memory(bytes, 1); });
}

InstanceList decode_instances(const Contents& contents) {
    Reader in = contents.reader();
    InstanceList list;
    in(list.last_number, list.models);
    if (list.last_number != 0) check_number(list.last_number);
    // Table 0 is none, and any other follows the first instance that has it.
    std::vector<std::shared_ptr<const MaterialTable>> tables(1);
    for (auto left = in.read<std::size_t>(); left > 0; --left) {
        in.count_memory(1, sizeof(Instance));
        Instance& instance = list.instances[in.read<InstanceId>()];
        in(instance);
        const auto table = in.read<std::size_t>();
        if (table > tables.size()) damaged("an instance names a table that is missing");
        if (table == tables.size())
            tables.push_back(std::make_shared<MaterialTable>(in.read<MaterialTable>()));
        instance.materials = tables[table];
    }
    in.expect_end();
    return list;
}

VoxelData decode_data(ChunkPos position, const Contents& contents) {
    if (!in_world({position})) damaged("it lies outside the world");
    VoxelData data;
    for (auto& [local, bytes] : decode<std::map<VoxelPos, std::string>>(contents))
        data[voxel_at(position, local_of(local))] = std::move(bytes);
    return data;
}

std::vector<StoredBody> decode_bodies(const Contents& contents) {
    Reader in = contents.reader();
    if (in.read<unsigned>() != 1) damaged("its version is unknown");
    std::vector<StoredBody> bodies;
    for (auto left = in.read<std::size_t>(); left > 0; --left) {
        in.count_memory(1, sizeof(StoredBody));
        StoredBody& stored = bodies.emplace_back();
        BodyOptions& o = stored.body.options;
        in(stored.id);
        // 0 for none, or else one more than its kind.
        const auto shape = in.read<unsigned>();
        if (shape > 3) damaged("a shape in it is unknown");
        if (shape > 0) o.shape = Solid{static_cast<Solid::Kind>(shape - 1), in.read<glm::dvec3>()};
        in(o.mass, o.friction, o.bounce, o.gravity, o.fixed, stored.owns_model, stored.body.motion);
        valid(stored.body.check());
    }
    in.expect_end();
    return bodies;
}

}  // namespace karst::save::format_1
