#include <fmt/format.h>

#include <cmath>
#include <glm/geometric.hpp>
#include <memory>
#include <nlohmann/json.hpp>

#include "input.h"
#include "karst/core/color.h"
#include "karst/sprite/look_map.h"
#include "karst/voxel/summary.h"
#include "terminal.h"
#include "values.h"

namespace karst::app {
namespace {

struct InfoOptions {
    InputOptions input;
    bool json = false, materials = false;
};

struct Field {
    const char* key;
    std::string value;
    enum class Kind : std::uint8_t { number, list, text } kind = Kind::number;
};

template <class Vector>
Field list_field(const char* key, const Vector& v) {
    const auto rounded = [](auto value) { return std::round(static_cast<double>(value) * 1e4) / 1e4; };
    return {key, fmt::format("{}, {}, {}", rounded(v.x), rounded(v.y), rounded(v.z)), Field::Kind::list};
}

std::string as_json_text(const std::string& text) {
    // Control characters beyond ASCII are escaped only if all such characters are.
    const bool only_ascii = printable(text) != text;
    return nlohmann::json(text).dump(-1, ' ', only_ascii, nlohmann::json::error_handler_t::replace);
}

std::string as_json(const std::vector<Field>& fields) {
    std::vector<std::string> members;
    for (const Field& field : fields) {
        std::string value = field.value;
        if (field.kind == Field::Kind::list) value = fmt::format("[{}]", value);
        if (field.kind == Field::Kind::text) value = as_json_text(value);
        members.push_back(fmt::format("\"{}\": {}", field.key, value));
    }
    return fmt::format("{}", fmt::join(members, ", "));
}

std::string kind_of(const Material& material) {
    if (material.emission != glm::vec3(0)) return "emitter";
    if (material.opacity == Opacity::translucent) return material.cloudiness > 0 ? "cloud" : "glass";
    return material.metallic > 0 ? "metal" : "diffuse";
}

/// The keys of `karst render --material` that have an effect on this material.
std::vector<Field> settings_of(const Material& m) {
    std::vector<Field> fields;
    const auto add = [&](bool applies, const char* key, float value) {
        if (applies) fields.push_back({key, fmt::format("{:.4g}", value)});
    };
    const bool clear = m.opacity == Opacity::translucent;
    const float brightness = glm::length(plain_color(m, {}));
    add(m.emission != glm::vec3(0) && brightness > 0, "emit", glm::length(m.emission) / brightness);
    add(m.metallic > 0, "metal", m.metallic);
    add(clear, "glass", m.transmission);
    add(clear, "ior", m.ior);
    add(clear || m.metallic > 0, "rough", m.roughness);
    add(clear && m.cloudiness > 0, "cloud", m.cloudiness);
    return fields;
}

std::vector<std::vector<Field>> material_rows(const MaterialTable& materials, const VolumeSummary& summary) {
    std::vector<std::vector<Field>> rows;
    for (const auto& [id, voxels] : summary.voxels_by_id) {
        const Material material =
            id < materials.size() ? materials[id] : Material{.name = fmt::to_string(id)};
        const Srgb8 color = to_srgb8(plain_color(material, {}));
        rows.push_back(
            {{"name", material.name, Field::Kind::text},
             {"color", fmt::format("#{:02x}{:02x}{:02x}", color.r, color.g, color.b), Field::Kind::text},
             {"kind", kind_of(material), Field::Kind::text},
             {"voxels", fmt::to_string(voxels)}});
        std::ranges::copy(settings_of(material), std::back_inserter(rows.back()));
    }
    return rows;
}

void run_info(const InfoOptions& options) {
    const std::unique_ptr<JobSystem> jobs = make_thread_pool(options.input.threads);
    io::Input input = load_input(options.input, jobs.get());
    const Volume volume = load_volume(input, options.input);
    const Scene scene = input.scene();
    const char* const kind_of_world = input.kind == io::InputKind::save ? "Karst world" : "Karst scene";
    const VolumeSummary summary = summarize(volume, scene.materials);
    std::vector<Field> fields{
        {"format", input.file ? input.file->format : kind_of_world, Field::Kind::text},
        {"voxels", fmt::to_string(summary.voxels)},
        list_field("min", summary.bounds.min),
        list_field("size", summary.bounds.size()),
        list_field("centroid", summary.centroid),
        {"colours", fmt::to_string(summary.colors)},
        list_field("mean_rgb", summary.mean_rgb),
    };
    if (input.file) {
        const ModelSet& content = input.file->content;
        fields.push_back({"models", fmt::to_string(content.models.size())});
        fields.push_back({"instances", fmt::to_string(must(content.instances(options.input.frame)).size())});
        fields.push_back({"frames", fmt::to_string(content.frame_count())});
        if (input.file->block_types > 0 && !options.input.region)
            fields.push_back({"block_types", fmt::to_string(input.file->block_types)});
    }
    if (const Models& models = scene.models; !models.models().empty()) {
        fields.push_back({"models", fmt::to_string(models.models().size())});
        fields.push_back(
            {"instances", fmt::to_string(std::ranges::count_if(models.instances(), [](const auto& entry) {
                 return entry.second.model != ModelId();
             }))});
    }
    std::vector<std::vector<Field>> rows;
    if (options.materials) rows = material_rows(scene.materials, summary);
    if (options.json) {
        std::vector<std::string> objects;
        objects.reserve(rows.size());
        for (const auto& row : rows) objects.push_back(fmt::format("{{{}}}", as_json(row)));
        const std::string list = fmt::format(", \"materials\": [{}]", fmt::join(objects, ", "));
        fmt::print("{{{}{}}}\n", as_json(fields), options.materials ? list : "");
        return;
    }
    for (const Field& field : fields) fmt::print("{:<11} {}\n", field.key, printable(field.value));
    for (const auto& row : rows) {
        fmt::print("material    {:<12} {} {:<8} {:>9} voxels", printable(row[0].value), row[1].value,
                   row[2].value, row[3].value);
        for (const Field& setting : std::span(row).subspan(4))
            fmt::print(" {}={}", setting.key, setting.value);
        fmt::print("\n");
    }
}

}  // namespace

Command info_command() {
    const auto options = std::make_shared<InfoOptions>();
    using Text = const std::string&;
    const OptionGroup own{
        "Options",
        {{"INPUT", "FILE", input_kinds, [=](Text text) { options->input.path = text; }},
         {"--json", "", "Print one JSON object", [=](Text) { options->json = true; }},
         {"--materials", "", "Also list the materials in use", [=](Text) { options->materials = true; }}}};
    return {"info",
            "Say what is in a voxel file, a scene or a world",
            "Example:\n  karst info castle.vox --materials",
            {own, input_options(options->input), reading_options(options->input)},
            [=] { run_info(*options); }};
}

}  // namespace karst::app
