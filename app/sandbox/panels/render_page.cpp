// The page of the right panel that sets up a picture: its light, lens, floor, film and size. All of it is
// part of the document, so it is undone and saved.
#include <fmt/core.h>

#include <glm/geometric.hpp>
#include <glm/gtc/color_space.hpp>

#include "karst/scene/floor.h"
#include "karst/scene/presets.h"
#include "sandbox/files/file_actions.h"
#include "sandbox/panels/panels.h"

namespace karst::app::sandbox {
namespace {

float peak_of(glm::vec3 v) {
    return std::max({v.r, v.g, v.b});
}

/// Edits copies of the document's light and setup.
class RenderPage {
public:
    explicit RenderPage(Workbench& bench)
        : bench_(bench),
          lighting_(bench.look.lighting(bench.document->scene())),
          setup_(bench.document->picture()),
          camera_(with_lens(bench.navigator.camera(), setup_)) {}

    void draw() {
        presets();
        if (ImGui::CollapsingHeader("Sun", ImGuiTreeNodeFlags_DefaultOpen)) sun();
        if (ImGui::CollapsingHeader("Sky and floor")) sky();
        if (ImGui::CollapsingHeader("Lens", ImGuiTreeNodeFlags_DefaultOpen)) lens();
        if (ImGui::CollapsingHeader("Film")) film();
        if (ImGui::CollapsingHeader("Size", ImGuiTreeNodeFlags_DefaultOpen)) size();
        if (!changed_) return;
        setup_.camera = camera_;
        bench_.deferred.emplace_back([&bench = bench_, setup = setup_, lighting = lighting_] {
            bench.document->change_picture(setup, lighting);
            bench.look.reset_light();
        });
    }

private:
    bool note(bool changed) {
        changed_ = edited(bench_, changed) || changed_;
        return changed;
    }

    bool slider(const char* label, float& value, float least, float most, const char* format,
                ImGuiSliderFlags flags = 0) {
        return note(ImGui::SliderFloat(label, &value, least, most, format, clamped | flags));
    }

    /// A swatch and a slider for light, whose colour and strength are one value.
    void light_color(const char* label, glm::vec3& light, float most, glm::vec3 when_off) {
        float strength = peak_of(light);
        glm::vec3 hue = strength > 0 ? light / strength : when_off;
        ImGui::PushID(label);
        const bool recolored = color(hue);
        ImGui::SameLine();
        if (slider(label, strength, 0, most, "%.2f") || recolored)
            light = hue * (strength / std::max(peak_of(hue), 1e-4f));
        ImGui::PopID();
    }

    bool color(glm::vec3& linear) {
        glm::vec3 shown = glm::convertLinearToSRGB(linear);
        if (!note(ImGui::ColorEdit3("##color", &shown.r,
                                    ImGuiColorEditFlags_NoInputs | ImGuiColorEditFlags_NoOptions)))
            return false;
        linear = glm::clamp(glm::convertSRGBToLinear(shown), 0.0f, 1.0f);
        return true;
    }

    void presets() {
        constexpr std::array names{"Studio", "Day", "Dusk", "Night"};
        for (std::size_t i = 0; i < names.size(); ++i) {
            if (i > 0) ImGui::SameLine(0, em(0.2f));
            if (!note(ImGui::Button(names[i]))) continue;
            const LightSetup light =
                light_setup(static_cast<LightPreset>(i), Orbit::towards(camera_.eye - camera_.target));
            lighting_.sun = light.lighting.sun;
            lighting_.sky = light.lighting.sky;
            setup_.exposure = light.exposure;
            setup_.finish = light.finish;
            if (setup_.floor) setup_.floor = light.floor_color;
        }
    }

    void sun() {
        Sun& sun = lighting_.sun;
        const Orbit orbit = Orbit::towards(sun.direction);
        glm::vec2 angles(orbit.yaw_deg, orbit.pitch_deg);
        const bool turned = slider("Around", angles.x, -180, 180, "%.0f\u00B0");
        if (slider("Height", angles.y, -10, 89, "%.0f\u00B0") || turned) {
            const float clear = peak_of(Sun::daylight(sun.direction).irradiance);
            sun.direction = Orbit{angles.x, angles.y}.direction();
            // Under a daylight sky it reddens as it sinks.
            if (std::holds_alternative<DaylightSky>(lighting_.sky))
                sun.irradiance = Sun::daylight(sun.direction).irradiance *
                                 (clear > 0 ? peak_of(sun.irradiance) / clear : 1);
        }
        light_color("Light", sun.irradiance, 12, glm::vec3(1));
        slider("Softness", sun.radius_deg, 0.05f, 45, "%.1f\u00B0", ImGuiSliderFlags_Logarithmic);
    }

    void sky() {
        std::size_t kind = lighting_.sky.index();
        if (combo("Sky", kind, std::array{"Daylight", "Plain", "Panorama...", "Night"})) {
            bench_.document->begin_step();
            changed_ = kind != 2;
            if (kind == 0) lighting_.sky = DaylightSky();
            if (kind == 1) lighting_.sky = UniformSky{glm::vec3(0.6f)};
            if (kind == 2) ask_for_panorama(bench_);
            if (kind == 3) lighting_.sky = NightSky();
        }
        std::visit(
            [&]<class Sky>(Sky& sky) {
                if constexpr (std::is_same_v<Sky, UniformSky>) {
                    light_color("Glow", sky.radiance, 4, glm::vec3(1));
                } else {
                    slider("Glow", sky.strength, 0, 4, "%.2f");
                }
                if constexpr (std::is_same_v<Sky, EnvironmentSky>)
                    slider("Turn", sky.rotation_deg, -180, 180, "%.0f\u00B0");
            },
            lighting_.sky);
        slider("Clouds", lighting_.clouds.cover, 0, 1, "%.2f");
        if (const std::optional<float> distance = fog_slider(lighting_.fog.distance);
            note(distance.has_value()))
            lighting_.fog.distance = distance.value_or(0);
        if (bool has_floor = setup_.floor.has_value(); note(ImGui::Checkbox("Floor", &has_floor)))
            setup_.floor = has_floor ? std::optional(Floor().color) : std::nullopt;
        if (!setup_.floor) return;
        ImGui::SameLine();
        color(*setup_.floor);
    }

    void lens() {
        Navigator& navigator = bench_.navigator;
        if (ImGui::SliderFloat("Angle", &navigator.fov_deg, 5, 120, "%.0f\u00B0", clamped))
            camera_.fov_deg = navigator.camera().fov_deg;
        // As a share of the distance, so that the slider suits a model of any size.
        const double distance =
            camera_.focus_distance > 0 ? camera_.focus_distance : glm::distance(camera_.eye, camera_.target);
        auto blur = static_cast<float>(camera_.aperture / distance * 10);
        if (slider("Blur", blur, 0, 1, "%.2f")) camera_.aperture = blur * distance / 10;
        paragraph("Click the picture to focus.", true);
        if (note(icon_button(Icon::add, "Keep this view as a camera"))) setup_.cameras.push_back(camera_);
        ImGui::SameLine();
        ImGui::TextDisabled("Cameras");
        for (std::size_t i = 0; i < setup_.cameras.size(); ++i) {
            ImGui::SameLine(0, em(0.2f));
            if (ImGui::GetContentRegionAvail().x < em(1.6f)) ImGui::NewLine();
            const bool is_clicked = ImGui::Button(std::to_string(i).c_str(), {em(1.5f), 0});
            tooltip("Looks through this camera. A right click removes it.");
            if (is_clicked) use_camera(setup_.cameras[i]);
            if (!ImGui::IsItemClicked(ImGuiMouseButton_Right)) continue;
            bench_.document->begin_step();
            setup_.cameras.erase(setup_.cameras.begin() + static_cast<std::ptrdiff_t>(i));
            changed_ = true;
        }
    }

    void use_camera(const Camera& camera) {
        bench_.look_through(camera);
        // Only to look through one is no change to the document.
        if (camera.aperture == 0 && camera_.aperture == 0) return;
        bench_.document->begin_step();
        camera_ = camera;
        changed_ = true;
    }

    void film() {
        slider("Exposure", setup_.exposure, -6, 6, "%+.1f");
        slider("Bloom", setup_.finish.bloom, 0, 0.5f, "%.2f");
        slider("Vignette", setup_.finish.vignette, 0, 1, "%.2f");
        slider("Contrast", setup_.finish.contrast, 0.5f, 2, "%.2f");
        if (!combo("Tone", setup_.finish.curve, std::array{"Filmic", "ACES", "Reinhard", "Linear"})) return;
        bench_.document->begin_step();
        changed_ = true;
    }

    void size() {
        std::array sides{setup_.size.width, setup_.size.height};
        if (note(ImGui::DragInt2("Pixels", sides.data(), 4, 16, 8192, "%d", clamped)))
            setup_.size = {sides[0], sides[1]};
        for (const auto& [name, size] : {std::pair("HD", ImageSize{1920, 1080}),
                                         {"4K", {3840, 2160}},
                                         {"Square", {2048, 2048}},
                                         {"Tall", {1080, 1350}}}) {
            if (size.width != 1920) ImGui::SameLine(0, em(0.2f));
            if (note(ImGui::Button(name))) setup_.size = size;
        }
        note(ImGui::SliderInt("Samples", &setup_.samples, 4, 4096, "%d",
                              clamped | ImGuiSliderFlags_Logarithmic));
    }

    Workbench& bench_;
    Lighting lighting_;
    io::PictureSetup setup_;
    Camera camera_;
    bool changed_ = false;
};

}  // namespace

std::optional<float> fog_slider(float distance) {
    // From 0, which is none, to fog that hides all beyond 50 voxels.
    constexpr float thickest = 50;
    constexpr float thinnest = 100'000;
    float fog = distance > 0 ? std::log(thinnest / distance) / std::log(thinnest / thickest) : 0;
    const std::string label = distance > 0 ? fmt::format("{:.0f} voxels", distance) : "none";
    if (!ImGui::SliderFloat("Fog", &fog, 0, 1, label.c_str(), clamped | ImGuiSliderFlags_NoInput))
        return std::nullopt;
    return fog > 0 ? thinnest * std::pow(thickest / thinnest, fog) : 0;
}

void draw_render_page(Workbench& bench) {
    if (bench.still) {
        ImGui::ProgressBar(bench.still->progress(), {-em(3.4f), 0});
        ImGui::SameLine();
        if (ImGui::Button("Stop")) bench.still->stop();
    } else if (ImGui::Button("Save the picture...", {-FLT_MIN, 0})) {
        bench.attempt([&] { ask_to_save_picture(bench); });
    }
    ImGui::BeginDisabled(bench.document->locked());
    RenderPage(bench).draw();
    ImGui::EndDisabled();
}

void focus_at(Workbench& bench, glm::dvec2 point) {
    Document& document = *bench.document;
    const glm::dvec4 frame(bench.render_frame);
    const glm::dvec2 corner(frame.x, frame.y);
    io::PictureSetup setup = document.picture();
    Camera camera = with_lens(bench.navigator.camera(), setup);
    if (camera.aperture == 0)
        throw std::runtime_error("All is in focus until the lens has some Blur. Tab goes back to the tools.");
    const Ray ray = camera.ray_through(point + 0.5 - corner, glm::dvec2(frame.z, frame.w) - corner);
    const Hit hit = first_surface(document.voxels(), document.scene().materials, ray);
    if (!hit) return;
    camera.focus_distance = glm::dot(ray.at(hit.distance) - camera.eye, camera.axes().forward);
    setup.camera = camera;
    document.begin_step();
    document.change_picture(setup, document.scene().lighting);
}

}  // namespace karst::app::sandbox
