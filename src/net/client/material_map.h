#pragma once

#include "world/store/store.h"

namespace karst::net {

/// Which of a client's materials each of the server's is. The ids are the same unless both have added some at
/// once, since an id never changes its meaning. Failures are thrown.
class MaterialMap {
public:
    explicit MaterialMap(const Store& store);

    /// For another run of the server, which may have lost materials or numbered them anew.
    void reset();
    /// Gives each of the server's new materials an id here, and adds those that are missing.
    void learn(const std::map<MaterialId, Material>& materials, Store& store);

    [[nodiscard]] std::span<const MaterialId> from_server() const { return from_server_; }
    [[nodiscard]] MaterialId local(MaterialId id) const {
        return id < from_server_.size() ? from_server_[id] : id;
    }
    /// The server's ids for those of a change's materials that it has.
    [[nodiscard]] std::map<MaterialId, MaterialId> on_server(const Change& change) const;
    /// The hash that a chunk would have on the server.
    [[nodiscard]] std::uint64_t hash_of(const Chunk& chunk) const;

private:
    std::size_t fixed_;  // So many ids are the scene's, which its shape has built in.
    std::vector<MaterialId> from_server_;
    std::vector<MaterialId> to_server_;  // Air for one that the server lacks.
    bool differ_ = false;
};

/// Sets a material. One that has its name gives that up: it is the client's own, or about to be renamed too.
void put_material(MaterialId id, const Material& material, MaterialTable& table, Change& done);

}  // namespace karst::net
