// `karst info`: describes the voxels of a file, a scene or a world, and the players of a served one.
#include <fmt/format.h>

#include <array>
#include <cmath>
#include <cstdlib>
#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <memory>
#include <nlohmann/json.hpp>

#include "input.h"
#include "karst/core/color.h"
#include "karst/io/document.h"
#include "karst/sprite/look_map.h"
#include "karst/voxel/summary.h"
#include "multiplayer/join_options.h"
#include "terminal.h"
#include "values.h"

#if KARST_HAS_NET
#include "multiplayer/blocking_client.h"
#endif

namespace karst::app {
namespace {

struct InfoOptions {
    InputOptions input;
    JoinOptions joining{.name = "Info"};
    bool json = false, materials = false;
};

using Json = nlohmann::ordered_json;

/// One fact about the input, in both forms of the output.
struct Field {
    Field(const char* name, std::string shown, Json typed)
        : key(name), value(std::move(shown)), json(std::move(typed)) {}
    template <class T>
    Field(const char* name, const T& fact) : Field(name, fmt::to_string(fact), Json(fact)) {}

    const char* key;
    std::string value;
    Json json;
};

template <class Vector>
Field list_field(const char* key, const Vector& v) {
    const auto rounded = [](auto value) {
        return static_cast<decltype(value)>(std::round(static_cast<double>(value) * 1e4) / 1e4);
    };
    const std::array list{rounded(v.x), rounded(v.y), rounded(v.z)};
    return {key, fmt::format("{}", fmt::join(list, ", ")), list};
}

Json as_json(const std::vector<Field>& fields) {
    Json object = Json::object();
    for (const Field& field : fields) object[field.key] = field.json;
    return object;
}

/// On one line, with nothing in it that could steer a terminal.
std::string as_json_text(const Json& json) {
    const auto dump = [&](bool only_ascii) {
        return json.dump(-1, ' ', only_ascii, Json::error_handler_t::replace);
    };
    const std::string text = dump(false);
    // The library escapes control characters beyond ASCII only if it escapes all characters beyond ASCII.
    return printable(text) == text ? text : dump(true);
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
        if (!applies) return;
        const std::string shown = fmt::format("{:.4g}", value);
        fields.emplace_back(key, shown, std::strtod(shown.c_str(), nullptr));
    };
    const bool clear = m.opacity == Opacity::translucent;
    const float brightness = glm::length(plain_color(m, {}));
    add(m.emission != glm::vec3(0) && brightness > 0, "emit", glm::length(m.emission) / brightness);
    add(m.metallic > 0, "metal", m.metallic);
    add(clear, "glass", m.transmission);
    add(clear, "ior", m.ior);
    add(clear || m.metallic > 0, "rough", m.roughness);
    add(clear && m.cloudiness > 0, "cloud", m.cloudiness);
    add(clear && m.ripples > 0, "ripples", m.ripples);
    add(!clear && m.backlight > 0, "backlight", m.backlight);
    return fields;
}

std::vector<std::vector<Field>> material_rows(const MaterialTable& materials, const VolumeSummary& summary) {
    std::vector<std::vector<Field>> rows;
    std::map<MaterialId, std::uint64_t> in_use = summary.voxels_by_id;
    for (const auto& [id, voxels] : summary.shared_by_liquid) in_use.try_emplace(id, 0);
    for (const auto& [id, voxels] : in_use) {
        const Material material =
            id < materials.size() ? materials[id] : Material{.name = fmt::to_string(id)};
        const Srgb8 color = to_srgb8(plain_color(material, {}));
        rows.push_back({{"name", material.name},
                        {"color", fmt::format("#{:02x}{:02x}{:02x}", color.r, color.g, color.b)},
                        {"kind", kind_of(material)},
                        {"voxels", voxels}});
        if (summary.shared_by_liquid.contains(id))
            rows.back().emplace_back("shared", summary.shared_by_liquid.at(id));
        std::ranges::copy(settings_of(material), std::back_inserter(rows.back()));
    }
    return rows;
}

/// All that the command prints.
struct Description {
    void add_voxels(const VolumeSummary& summary, const MaterialTable& table) {
        fields.insert(fields.end(), {{"voxels", summary.voxels},
                                     list_field("min", summary.bounds.min),
                                     list_field("size", summary.bounds.size()),
                                     list_field("centroid", summary.centroid),
                                     {"colours", summary.colors},
                                     list_field("mean_rgb", summary.mean_rgb)});
        materials = material_rows(table, summary);
    }

    void add_minecraft(const io::MinecraftFacts& facts) {
        if (!facts.name.empty()) fields.emplace_back("name", facts.name);
        if (!facts.version.empty()) fields.emplace_back("version", facts.version);
        fields.emplace_back("dimension", facts.dimension);
        fields.emplace_back("dimensions", fmt::to_string(fmt::join(facts.dimensions, ", ")),
                            facts.dimensions);
        fields.emplace_back("regions", facts.regions);
        // Their ids follow the order in which the threads met them.
        std::ranges::sort(materials, {}, [](const std::vector<Field>& row) { return row[0].value; });
    }

    void add_models(const Models& models) {
        if (models.models().empty()) return;
        fields.emplace_back("models", models.models().size());
        fields.emplace_back("instances", std::ranges::count_if(models.instances(), [](const auto& entry) {
                                return entry.second.model != ModelId();
                            }));
    }

    std::vector<Field> fields;
    std::vector<std::vector<Field>> materials{};
    std::vector<std::string> players{};  ///< Lines of text. In JSON they are part of a field.
};

Description describe_input(const InfoOptions& options) {
    options.joining.warn_if_given();
    const std::unique_ptr<JobSystem> jobs = make_thread_pool(options.input.threads);
    io::Input input = load_input(options.input, jobs.get());
    if (input.kind == io::InputKind::save) must(io::unwrap_asset(input));
    check_that_it_ends(input, options.input);
    Result<VolumeSummary> summary = input.summary(options.input.region, options.input.frame);
    if (input.world) warn_of_problems(*input.world);
    const Scene scene = input.scene();
    const char* kind_of_world = input.kind == io::InputKind::save ? "Karst world" : "Karst scene";
    if (input.kind == io::InputKind::minecraft) kind_of_world = "Minecraft world";
    Description description{{{"format", input.file ? input.file->format : kind_of_world}}};
    description.add_voxels(must(std::move(summary).map_error(with_advice)), scene.materials);
    if (input.minecraft) description.add_minecraft(input.minecraft());
    if (input.minecraft && scene.camera)
        description.fields.push_back(list_field("start", VoxelPos::from(glm::floor(scene.camera->target))));
    if (input.kind == io::InputKind::minecraft && !options.input.region)
        description.fields.emplace_back("block_types", input.minecraft().block_types);
    if (input.file) {
        std::vector<Field>& fields = description.fields;
        const ModelSet& content = input.file->content;
        fields.emplace_back("models", content.models.size());
        fields.emplace_back("instances", must(content.at_frame(options.input.frame)).size());
        fields.emplace_back("frames", content.frame_count());
        if (input.file->block_types > 0 && !options.input.region)
            fields.emplace_back("block_types", input.file->block_types);
    }
    description.add_models(scene.models);
    return description;
}

#if KARST_HAS_NET
void add_players(Description& description, const net::Client& client) {
    Json list = Json::array();
    for (const net::Player& player : client.players()) {
        if (client.self() != nullptr && player.id == client.self()->id) continue;
        Json entry{{"name", player.name}, {"may_edit", player.may_edit}, {"position", nullptr}};
        std::string line = player.name + (player.may_edit ? "" : " (only looks)");
        if (player.presence) {
            const Field position = list_field("position", player.presence->position);
            entry["position"] = position.json;
            line += " at " + position.value;
        }
        list.push_back(std::move(entry));
        description.players.push_back(std::move(line));
    }
    description.fields.emplace_back("players", fmt::to_string(list.size()), list);
}

Description describe_served_world(const InfoOptions& options) {
    const InputOptions& input = options.input;
    std::ranges::for_each(idle_options_for_world(input, true), warn);
    const std::unique_ptr<JobSystem> jobs = make_thread_pool(input.threads);
    BlockingClient client(input.path, options.joining,
                          {.jobs = jobs.get(), .trees = false, .memory_bytes = input.memory_bytes});
    Description description{{{"format", std::string("Karst world")}}};
    if (const std::optional<Box> bounds = client.client().bounds(); bounds || input.region) {
        const Box region = intersection(input.region.value_or(Box::world()), bounds.value_or(Box::world()));
        const Volume volume = must(client.volume(region).map_error(with_advice));
        const MaterialTable& materials = client.world().scene().materials;
        description.add_voxels(summarize(volume, materials), materials);
    } else {
        note("the world has no end, so only --region x0,y0,z0,x1,y1,z1 shows its voxels");
    }
    warn_of_problems(client.world());
    description.add_models(client.world().scene().models);
    add_players(description, client.client());
    return description;
}
#else
Description describe_served_world(const InfoOptions& /*options*/) {
    throw std::runtime_error(no_multiplayer);
}
#endif

void run_info(const InfoOptions& options) {
    Description description =
        names_a_server(options.input.path) ? describe_served_world(options) : describe_input(options);
    if (!options.materials) description.materials.clear();
    if (options.json) {
        Json info = as_json(description.fields);
        if (options.materials) info["materials"] = Json::array();
        for (const auto& row : description.materials) info["materials"].push_back(as_json(row));
        fmt::print("{}\n", as_json_text(info));
        return;
    }
    for (const Field& field : description.fields)
        fmt::print("{:<11} {}\n", field.key, printable(field.value));
    for (const std::string& player : description.players) fmt::print("player      {}\n", printable(player));
    for (const auto& row : description.materials) {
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
        {{"INPUT", "FILE", std::string(input_kinds) + "; or an invitation to a served world",
          [=](Text text) { options->input.path = text; }},
         {"--json", "", "Print one JSON object", [=](Text) { options->json = true; }},
         {"--materials", "", "Also list the materials in use", [=](Text) { options->materials = true; }}}};
    return {
        "info",
        "Say what is in a voxel file, a scene or a world",
        "Example:\n  karst info castle.vox --materials",
        {own, input_options(options->input), reading_options(options->input), join_options(options->joining)},
        [=] { run_info(*options); }};
}

}  // namespace karst::app
