// The files of a stack of resource packs, in which a later pack overrides the earlier ones.
#pragma once

#include <deque>

#include "formats/file_tree.h"
#include "formats/json.h"
#include "karst/formats/voxel_file.h"

namespace karst::minecraft {

/// The file that a name such as "mymod:block/oak" means, as "assets/mymod/FOLDER/block/oak.EXTENSION". It is
/// empty if the game would not accept the name.
[[nodiscard]] std::string asset_path(std::string_view name, std::string_view folder,
                                     std::string_view extension);

/// All of it throws on bad input.
class PackFiles {
public:
    /// Opens `options.resource_packs`, and keeps `options.on_allocate`.
    explicit PackFiles(const ReadOptions& options);

    /// The number of the last layer that has the file. A layer is a pack, or one of its overlays.
    [[nodiscard]] std::optional<std::size_t> layer_of(const std::string& path) const;
    [[nodiscard]] bool has(const std::string& path) const { return layer_of(path).has_value(); }

    /// Fails on a file that is missing, or longer than `limit`.
    [[nodiscard]] std::vector<std::uint8_t> read(const std::string& path, std::size_t limit);
    /// The file must hold an object. The memory for what is made of it is counted.
    [[nodiscard]] json::Json read_json(const std::string& path);

    /// Counts memory that is kept, and fails past the limit for all packs together.
    void keep(std::uint64_t bytes);
    /// Counts the pixels and bytes that are worked on, and fails past the limit.
    void work(std::uint64_t steps);
    /// Asks the host for memory.
    void request_memory(std::uint64_t bytes);
    /// Whether the host has refused memory. That ends the reading, where other failures cost only a block.
    [[nodiscard]] bool host_refused() const { return host_refused_; }

    std::vector<std::string> warnings;

private:
    struct Layer {
        const FileTree* tree = nullptr;
        std::string root;  ///< Empty, or with a slash at its end.
    };

    void add_pack(const std::filesystem::path& path);
    void add_overlays(const Layer& pack);
    [[nodiscard]] std::vector<std::uint8_t> read(const Layer& layer, const std::string& path,
                                                 std::size_t limit);
    [[nodiscard]] json::Json read_json(const Layer& layer, const std::string& path);

    std::function<Result<>(std::uint64_t)> on_allocate_;
    std::deque<FileTree> trees_;
    std::vector<Layer> layers_;
    std::optional<double> game_format_;  // The number of the pack format that the game's jar reads.
    std::uint64_t kept_ = 0, worked_ = 0;
    bool host_refused_ = false;
};

/// Runs `parse`, and turns what the JSON library throws into an error. Any error then starts with `path`.
template <class Parse>
auto parse_pack_file(const std::string& path, const Parse& parse) {
    try {
        return parse();
    } catch (const json::Json::parse_error& failure) {
        throw Exception(ErrorCode::damaged,
                        path + ": it is not valid JSON, at byte " + std::to_string(failure.byte));
    } catch (const json::Json::exception&) {
        throw Exception(ErrorCode::damaged, path + ": a value is missing, or of the wrong type");
    } catch (const Exception& failure) {
        throw Exception(failure.error.code, path + ": " + failure.error.message);
    }
}

}  // namespace karst::minecraft
