// Compares the extensions that a file declares with those that Karst reads.
#include "formats/triangles/gltf/extensions.h"

#include <algorithm>
#include <set>

#include "formats/bad_file.h"
#include "formats/text.h"

namespace karst::triangles::gltf {
namespace {

constexpr std::size_t max_named_extensions = 32;

std::set<std::string> unsupported_among(const Json& declared) {
    std::set<std::string> names;
    for (const Json& entry : declared) {
        const auto& name = entry.get_ref<const std::string&>();
        if (std::ranges::count(supported_extensions, name) == 0) names.insert(name);
    }
    return names;
}

}  // namespace

void check_extensions(const Json& root, VoxelFile& file) {
    std::set<std::string> unread = unsupported_among(member(root, "extensionsRequired"));
    std::vector<std::string> needed;
    for (const std::string& name : unread) {
        if (std::ranges::count(dispensable_extensions, name) == 0) needed.push_back(name);
    }
    if (!needed.empty())
        throw_error(ErrorCode::unsupported,
                    "it requires the glTF extension{} {}, which Karst does not support; export it without {}",
                    needed.size() > 1 ? "s" : "", listed(needed), needed.size() > 1 ? "them" : "that");
    unread.merge(unsupported_among(member(root, "extensionsUsed")));
    std::size_t named = 0;
    for (const std::string& name : unread) {
        if (named++ < max_named_extensions) file.left_out.push_back("the extension " + excerpt(name));
    }
    if (named > max_named_extensions)
        file.left_out.push_back(fmt::format("{} more extensions", named - max_named_extensions));
}

}  // namespace karst::triangles::gltf
