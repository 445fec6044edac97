// The page of the right panel that lists the objects and the layers, and has the active object's place.
#include <fmt/core.h>

#include <algorithm>
#include <glm/common.hpp>
#include <ranges>

#include "sandbox/panels/panels.h"

namespace karst::app::sandbox {
namespace {

struct OutlineRow {
    ObjectRef ref, parent;
    InstanceId next_sibling{};  ///< Of a node.
    int depth = 0;
    bool has_children = false, is_open = false;
    Icon icon = Icon::box;
};

/// Lists what is in view, depth first. Nodes start open, and a world's instances shut.
class OutlineRows {
public:
    OutlineRows(const Document& document, const std::set<ObjectRef>& toggled)
        : document_(document), toggled_(toggled) {
        for (const auto& [id, instance] : document.scene().models.instances()) {
            if (!instance.transient) children_[{instance.parent}].push_back({id});
            ++uses_[{instance.model, whole_model}];
        }
        if (!document.asset()) rows.push_back({.icon = Icon::terrain});
        queue_children({document.root()}, 0);
        while (!pending_.empty()) {
            OutlineRow row = pending_.back();
            pending_.pop_back();
            describe(row);
            rows.push_back(row);
            if (row.is_open) queue_children(row.ref, row.depth + 1);
        }
    }

    std::vector<OutlineRow> rows;

private:
    static constexpr std::uint32_t whole_model = ~0U;

    void queue_children(ObjectRef parent, int depth) {
        const ModelSet* const model =
            parent.node == InstanceId() ? nodes_of(document_, parent.instance) : nullptr;
        for (std::uint32_t i = 0; model != nullptr && i < model->nodes.size(); ++i) {
            const Instance& node = model->nodes[i];
            children_[{parent.instance, node.parent}].push_back({parent.instance, {i + 1}});
            if (!node.models.empty()) ++uses_[{{parent.instance.number}, node.models[0].value}];
        }
        InstanceId next;
        for (const ObjectRef child : std::views::reverse(children_[parent]))
            pending_.push_back({child, parent, std::exchange(next, child.node), depth});
    }

    void describe(OutlineRow& row) {
        const Instance& object = *find_object(document_, row.ref);
        const bool is_node = row.ref.node != InstanceId();
        const ModelSet* const model = is_node ? nullptr : nodes_of(document_, row.ref.instance);
        row.has_children = children_.contains(row.ref) || (model != nullptr && model->nodes.size() > 1);
        row.is_open = row.has_children && is_node != toggled_.contains(row.ref);
        if (object.models.empty() && object.model == ModelId()) {
            row.icon = Icon::group;
        } else if (uses_[is_node ? Use{{row.ref.instance.number}, object.models[0].value}
                                 : Use{object.model, whole_model}] > 1) {
            row.icon = Icon::instance;
        }
    }

    /// A model and `whole_model`, or the number of an instance and one of its model's volumes.
    using Use = std::pair<ModelId, std::uint32_t>;

    const Document& document_;
    const std::set<ObjectRef>& toggled_;
    std::map<ObjectRef, std::vector<ObjectRef>> children_;
    std::map<Use, int> uses_;
    std::vector<OutlineRow> pending_;
};

float row_height() {
    return std::floor(em(1.3f));
}

/// A line of a list, with marks that can be clicked by themselves.
class ListLine {
public:
    ListLine(int id, bool is_chosen)
        : low_(ImGui::GetCursorScreenPos()), width_(ImGui::GetContentRegionAvail().x) {
        ImGui::PushID(id);
        ImGui::PushStyleColor(ImGuiCol_Header, {0.17f, 0.39f, 0.36f, 1});
        ImGui::PushStyleColor(ImGuiCol_HeaderHovered, is_chosen ? ImVec4(0.19f, 0.44f, 0.4f, 1)
                                                                : ImGui::GetStyleColorVec4(ImGuiCol_FrameBg));
        clicked_ =
            ImGui::Selectable("##line", is_chosen, ImGuiSelectableFlags_AllowDoubleClick, {0, row_height()});
        ImGui::PopStyleColor(2);
        ImGui::PopID();
    }

    /// `x` is its middle. A negative one counts from the right. Returns whether the click was on it, and then
    /// takes that.
    bool mark(Icon icon, float x, float strength) {
        const ImVec2 middle(low_.x + (x < 0 ? width_ + x : x), low_.y + row_height() / 2);
        draw_icon(icon, middle, em(0.9f), ImGui::GetColorU32(ImGuiCol_Text, strength));
        return std::abs(ImGui::GetMousePos().x - middle.x) < em(0.6f) && std::exchange(clicked_, false);
    }
    void icon(Icon icon, float x, ImU32 color) const {
        draw_icon(icon, {low_.x + x, low_.y + row_height() / 2}, em(0.85f), color);
    }

    /// Returns the flag that was clicked: that for hiding, or that for locking.
    bool* switches(bool& hidden, bool& locked) {
        const bool is_hovered = ImGui::IsItemHovered();
        const bool on_eye =
            mark(hidden ? Icon::hidden : Icon::eye, -em(1.8f), hidden || is_hovered ? 1 : 0.45f);
        const float unlocked_strength = is_hovered ? 0.7f : 0.18f;
        const bool on_lock =
            mark(locked ? Icon::locked : Icon::unlocked, -em(0.6f), locked ? 1 : unlocked_strength);
        if (!on_eye && !on_lock) return nullptr;
        return on_eye ? &hidden : &locked;
    }

    void text(const std::string& text, float x, bool is_dim) const {
        const ImVec4 clip(low_.x, low_.y, low_.x + width_ - em(2.5f), low_.y + row_height());
        ImGui::GetWindowDrawList()->AddText(
            ImGui::GetFont(), em(1), {std::floor(low_.x + x), std::floor(low_.y + em(0.14f))},
            ImGui::GetColorU32(is_dim ? ImGuiCol_TextDisabled : ImGuiCol_Text), text.c_str(), nullptr, 0,
            &clip);
        if (x + ImGui::CalcTextSize(text.c_str()).x > width_ - em(2.5f)) tooltip(text);
    }

    [[nodiscard]] bool clicked() const { return clicked_; }
    /// Where the pointer is, from 0 at its top to 1 at its bottom.
    [[nodiscard]] float pointer_share() const { return (ImGui::GetMousePos().y - low_.y) / row_height(); }
    void underline(float share) const {
        const float y = low_.y + share * row_height();
        ImGui::GetWindowDrawList()->AddLine({low_.x, y}, {low_.x + width_, y},
                                            ImGui::GetColorU32(ImGuiCol_CheckMark), 2);
    }

private:
    ImVec2 low_;
    float width_;
    bool clicked_;
};

/// The chosen objects go before or after the row that they are dropped on, or into it if it is a group.
void take_drop(Workbench& bench, const OutlineRow& row, const ListLine& line) {
    const float share = line.pointer_share();
    const bool goes_inside =
        row.ref == ObjectRef() || (row.icon == Icon::group && share > 0.3f && (share < 0.7f || row.is_open));
    if (!ImGui::BeginDragDropTarget()) return;
    const ImGuiPayload* const payload = ImGui::AcceptDragDropPayload(
        "objects", ImGuiDragDropFlags_AcceptBeforeDelivery |
                       (goes_inside ? 0 : ImGuiDragDropFlags_AcceptNoDrawDefaultRect));
    if (payload != nullptr && !goes_inside) line.underline(std::round(share));
    if (payload != nullptr && payload->IsDelivery()) {
        const InstanceId before = share < 0.5f ? row.ref.node : row.next_sibling;
        bench.defer_step([&bench, row, goes_inside, before] {
            bench.editor->objects.move_into(goes_inside ? row.ref : row.parent,
                                            goes_inside ? InstanceId() : before);
        });
    }
    ImGui::EndDragDropTarget();
}

void draw_object_row(Workbench& bench, const OutlineRow& row, int index) {
    Objects& objects = bench.editor->objects;
    const Document& document = *bench.document;
    const Instance* const object = find_object(document, row.ref);
    const bool is_chosen = object != nullptr ? objects.is_chosen(row.ref) : objects.chosen().empty();
    ListLine line(index, is_chosen);
    const float indent = em(0.7f) * static_cast<float>(std::min(row.depth, 7));
    if (row.has_children && line.mark(row.is_open ? Icon::open : Icon::closed, indent + em(0.4f), 0.7f) &&
        bench.toggled_rows.erase(row.ref) == 0)
        bench.toggled_rows.insert(row.ref);
    line.icon(row.icon, indent + em(1.35f), ImGui::GetColorU32(ImGuiCol_Text, 0.7f));
    const bool is_unseen =
        object != nullptr &&
        must(locate(document.scene().models, row.ref.instance, row.ref.node, document.frame())).hidden;
    line.text(label_of(document, row.ref), indent + em(2.1f), is_unseen);
    if (object != nullptr) {
        Instance flags{.hidden = object->hidden, .locked = object->locked};
        if (bool* const flag = line.switches(flags.hidden, flags.locked)) {
            *flag = !*flag;
            bench.defer_step([&objects, ref = row.ref, flags] {
                objects.change(ref, [&](Instance& changed) {
                    std::tie(changed.hidden, changed.locked) = std::tie(flags.hidden, flags.locked);
                });
            });
        }
    }
    if (line.clicked()) {
        const bool renames = ImGui::IsMouseDoubleClicked(0) && object != nullptr;
        bench.deferred.emplace_back([&bench, &objects, ref = row.ref, renames,
                                     adds = ImGui::GetIO().KeyShift || ImGui::GetIO().KeyCtrl] {
            objects.choose(ref, adds);
            if (renames && !adds) ask_to_rename_object(bench);
        });
    }
    if (object != nullptr && ImGui::BeginDragDropSource()) {
        if (!is_chosen) bench.deferred.emplace_back([&objects, ref = row.ref] { objects.choose(ref); });
        ImGui::SetDragDropPayload("objects", nullptr, 0);
        ImGui::TextUnformatted(label_of(document, row.ref).c_str());
        ImGui::EndDragDropSource();
    }
    take_drop(bench, row, line);
}

void draw_objects(Workbench& bench, float height) {
    const std::vector<OutlineRow> rows = OutlineRows(*bench.document, bench.toggled_rows).rows;
    const float lines = std::clamp(static_cast<float>(rows.size() + 1), 4.0f,
                                   std::max(std::floor(height / row_height()), 4.0f));
    ImGui::BeginChild("objects", {0, lines * row_height()}, false, ImGuiWindowFlags_NoNav);
    if (const auto active = std::ranges::find(rows, bench.editor->objects.active(), &OutlineRow::ref);
        active != rows.end())
        scroll_to_new_choice(static_cast<int>(active - rows.begin()), row_height());
    ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {0, 0});
    ImGuiListClipper clipper;
    clipper.Begin(static_cast<int>(rows.size()), row_height());
    while (clipper.Step()) {
        for (int i = clipper.DisplayStart; i < clipper.DisplayEnd; ++i) draw_object_row(bench, rows[i], i);
    }
    // What is dropped under the last row leaves its group.
    if (const ImVec2 rest = ImGui::GetContentRegionAvail(); static_cast<float>(rows.size()) < lines) {
        ImGui::Dummy(rest);
        if (ImGui::BeginDragDropTarget()) {
            if (ImGui::AcceptDragDropPayload("objects") != nullptr)
                bench.defer_step([&objects = bench.editor->objects] {
                    objects.move_into(
                        {objects.chosen_nodes().empty() ? InstanceId() : objects.active().instance});
                });
            ImGui::EndDragDropTarget();
        }
    }
    ImGui::PopStyleVar();
    ImGui::EndChild();
}

std::string layer_label(int key, const Layer& layer) {
    return layer.name.empty() ? fmt::format("layer {}", std::int64_t{key} + 1) : layer.name;
}

void change_layer(Workbench& bench, int key, const std::function<void(Layer&)>& change) {
    bench.editor->objects.change_model([&](ModelSet& model) { change(model.layers.at(key)); });
}

void draw_layer_row(Workbench& bench, int key, Layer layer, bool is_active) {
    Objects& objects = bench.editor->objects;
    ListLine line(key, is_active);
    const Srgb8 color = layer.color.value_or(Srgb8{150, 156, 162});
    line.icon(Icon::key, em(0.6f), IM_COL32(color.r, color.g, color.b, 255));
    line.text(layer_label(key, layer), em(1.4f), layer.hidden);
    if (bool* const flag = line.switches(layer.hidden, layer.locked)) {
        *flag = !*flag;
        bench.defer_step(
            [&bench, key, layer] { change_layer(bench, key, [&](Layer& changed) { changed = layer; }); });
    }
    const auto rename = [&] {
        ask_for_new_name(bench, layer.name, [&bench, key](const std::string& name) {
            change_layer(bench, key, [&](Layer& changed) { changed.name = name; });
        });
    };
    if (line.clicked() && ImGui::IsMouseDoubleClicked(0)) rename();
    if (line.clicked()) bench.deferred.emplace_back([&objects, key] { objects.choose_layer(key); });
    if (ImGui::BeginDragDropSource()) {
        ImGui::SetDragDropPayload("layer", &key, sizeof key);
        ImGui::TextUnformatted(layer_label(key, layer).c_str());
        ImGui::EndDragDropSource();
    }
    if (ImGui::BeginDragDropTarget()) {
        if (ImGui::AcceptDragDropPayload("objects") != nullptr)
            bench.defer_step([&objects, key] { objects.put_on_layer(key); });
        if (const ImGuiPayload* const other = ImGui::AcceptDragDropPayload("layer"))
            bench.defer_step([&objects, key, from = *static_cast<const int*>(other->Data)] {
                objects.swap_layers(from, key);
            });
        ImGui::EndDragDropTarget();
    }
    if (!ImGui::BeginPopupContextItem()) return;
    ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {em(0.4f), em(0.4f)});
    if (ImGui::MenuItem("Move the chosen objects here"))
        bench.defer_step([&objects, key] { objects.put_on_layer(key); });
    if (ImGui::MenuItem("Rename...")) rename();
    if (ImGui::MenuItem("Remove the layer, and keep its objects"))
        bench.defer_step([&objects, key] { objects.remove_layer(key); });
    if (bench.closes_popup) ImGui::CloseCurrentPopup();
    ImGui::PopStyleVar();
    ImGui::EndPopup();
}

/// Without the blank ones that MagicaVoxel writes into every file.
std::vector<int> layers_to_show(const ModelSet& model) {
    std::set<int> used;
    for (const Instance& node : model.nodes) used.insert(node.layer);
    std::vector<int> keys;
    for (const auto& [key, layer] : model.layers) {
        if (used.contains(key) || layer.hidden || (!layer.name.empty() && layer.name != std::to_string(key)))
            keys.push_back(key);
    }
    return keys;
}

void draw_layers(Workbench& bench, const ModelSet& model, const std::vector<int>& keys, float height) {
    ImGui::Separator();
    command_button(bench, Icon::add, "Ctrl+Shift+L");
    ImGui::SameLine();
    ImGui::TextDisabled("Layers");
    if (keys.empty()) return;
    const Objects& objects = bench.editor->objects;
    const int active =
        objects.active().node != InstanceId() ? find_object(*bench.document, objects.active())->layer : -1;
    ImGui::BeginChild("layers", {0, height}, false, ImGuiWindowFlags_NoNav);
    ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {0, 0});
    for (const int key : keys) draw_layer_row(bench, key, model.layers.at(key), key == active);
    ImGui::PopStyleVar();
    ImGui::EndChild();
}

/// Angles that are read back from a rotation jump about, so these turn it by how far they are dragged.
void draw_free_pose(Workbench& bench, const ObjectPlace& place, const Pose& pose) {
    const auto apply_about_origin = [&bench, origin = place.own.origin](const Pose& change) {
        const glm::dmat3 axes = placement_of(change).axes;
        bench.deferred.emplace_back([&bench, map = Placement{axes, origin - axes * origin}] {
            bench.editor->objects.transform(map);
        });
    };
    glm::vec3 degrees(0);
    if (edited(bench, ImGui::DragFloat3("Turn", &degrees.x, 1, 0, 0, "drag")))
        apply_about_origin({.rotation = rotation_from_degrees(degrees.x, degrees.y, degrees.z)});
    auto scale = static_cast<float>(std::abs(pose.scale.y));
    if (edited(bench, ImGui::SliderFloat("Scale", &scale, 0.02f, 50, "%.2f",
                                         ImGuiSliderFlags_Logarithmic | clamped)))
        apply_about_origin({.scale = glm::dvec3(scale / std::abs(pose.scale.y))});
    if (ImGui::Button("Stand upright")) {
        bench.defer_step([&objects = bench.editor->objects] {
            objects.change(objects.active(),
                           [](Instance& instance) { instance.pose.rotation = Pose().rotation; });
        });
    }
}

void draw_place(Workbench& bench) {
    const ObjectRef active = bench.editor->objects.active();
    const ObjectPlace place =
        must(locate(bench.document->scene().models, active.instance, active.node, bench.document->frame()));
    const glm::dvec3 was = place.parent.inverse()(place.own.origin) + 0.0;
    glm::dvec3 position = was;
    ImGui::BeginDisabled(place.locked);
    ImGui::PushItemWidth(-em(3));
    if (edited(bench, ImGui::DragScalarN("At", ImGuiDataType_Double, &position.x, 3, 0.1f, nullptr, nullptr,
                                         active.node != InstanceId() ? "%.0f" : "%.1f")))
        bench.deferred.emplace_back([&bench, by = place.parent.axes * (position - was)] {
            bench.editor->objects.transform({.origin = by});
        });
    if (active.node == InstanceId()) draw_free_pose(bench, place, find_object(*bench.document, active)->pose);
    ImGui::PopItemWidth();
    ImGui::EndDisabled();
}

}  // namespace

void draw_outliner(Workbench& bench, float height) {
    const Objects& objects = bench.editor->objects;
    for (const auto& [icon, keys] : {std::pair(Icon::add, "Ctrl+Shift+N"),
                                     {Icon::duplicate, "Ctrl+D"},
                                     {Icon::instance, "Ctrl+Shift+D"},
                                     {Icon::group, "Ctrl+Shift+G"},
                                     {Icon::remove, "Ctrl+Shift+Delete"}}) {
        if (icon != Icon::add) ImGui::SameLine();
        command_button(bench, icon, keys);
    }
    const ModelSet* const model = objects.model();
    const std::vector<int> layers = model != nullptr ? layers_to_show(*model) : std::vector<int>();
    const float layers_height =
        static_cast<float>(std::min<std::size_t>(layers.size(), height > em(30) ? 8 : 4)) * row_height();
    const float other_lines = objects.chosen().empty() || objects.active().node != InstanceId() ? 3.4f : 6.4f;
    draw_objects(bench, height - layers_height - other_lines * ImGui::GetFrameHeightWithSpacing());
    if (!objects.chosen().empty()) draw_place(bench);
    if (model != nullptr) draw_layers(bench, *model, layers, layers_height);
}

void ask_to_rename_object(Workbench& bench) {
    Objects& objects = bench.editor->objects;
    if (objects.chosen().empty())
        throw std::runtime_error("Choose an object first: Ctrl+click it, or click its name.");
    ask_for_new_name(
        bench, find_object(*bench.document, objects.active())->name, [&objects](const std::string& name) {
            if (!objects.chosen().empty())
                objects.change(objects.active(), [&](Instance& instance) { instance.name = name; });
        });
}

}  // namespace karst::app::sandbox
