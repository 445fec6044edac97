// Starts to host, and has the two dialogs for that: its options, and the invitations.
#include <SDL.h>
#include <fmt/core.h>

#include "sandbox/multiplayer/host.h"
#include "sandbox/panels/panels.h"

namespace karst::app::sandbox {
namespace {

struct HostForm {
    HostOptions options;
    std::string error{};
};

Host& begin_hosting(Workbench& bench, const HostOptions& options) {
    bench.stop_playing();
    const auto host = std::make_shared<Host>(bench, options);
    bench.session = host;
    return *host;
}

void draw_invitation(Workbench& bench, Host& host, net::Access access, const char* title) {
    std::string invitation = host.invitation(access);
    ImGui::PushID(title);
    ImGui::Spacing();
    ImGui::TextUnformatted(title);
    ImGui::SetNextItemWidth(-em(9));
    ImGui::InputText("##invitation", invitation.data(), invitation.size() + 1,
                     ImGuiInputTextFlags_ReadOnly | ImGuiInputTextFlags_AutoSelectAll);
    ImGui::SameLine();
    if (ImGui::Button("Copy")) {
        SDL_SetClipboardText(invitation.c_str());
        bench.say("Copied the invitation.");
    }
    ImGui::SameLine();
    const bool revokes = ImGui::Button("Revoke...");
    ImGui::PopID();
    if (!revokes) return;
    const auto renew = [&bench, &host, access] {
        host.renew_invitation(access);
        bench.say("The old invitation is revoked, and this is a new one.");
    };
    bench.question = {"All who came with this invitation will be disconnected, and need the new one.",
                      {{"Revoke it", renew, true}}};
}

void draw_invitations(Workbench& bench, Host& host) {
    paragraph("Anyone who has an invitation can join, so send it privately.");
    draw_invitation(bench, host, net::Access::edit, "To edit and play");
    draw_invitation(bench, host, net::Access::look, "Only to look");
    ImGui::Spacing();
    if (!host.is_reachable()) paragraph("At this address, only programs on this computer can connect.", true);
    if (ImGui::Button("Close (Esc)")) bench.form = nullptr;
}

void draw_host_form(Workbench& bench, HostForm& form) {
    constexpr std::size_t longest_address = 300;
    const Document& document = *bench.document;
    HostOptions& options = form.options;
    paragraph(fmt::format("Share {} with other players. Physics and liquids will run all the time{}.",
                          document.name(),
                          document.has_file() ? ", and its file will be saved as it goes" : ""));
    ImGui::PushItemWidth(-em(8));
    keep_focus_on_next();
    bool submitted = text_field("Your name", "", options.name, net::max_name_bytes);
    submitted |= text_field("Listen on", "ADDRESS:PORT", options.address, longest_address);
    submitted |=
        text_field("Public address", "HOST:PORT, if that differs", options.public_address, longest_address);
    ImGui::PopItemWidth();
    paragraph(
        "127.0.0.1 is for this computer alone. For others, give its address on your network. Port 0 "
        "takes a free one.",
        true);
    submitted |= ImGui::Button("Host (Enter)");
    ImGui::SameLine();
    if (ImGui::Button("Cancel (Esc)")) bench.form = nullptr;
    draw_error(form.error);
    if (!submitted) return;
    try {
        if (options.name.empty()) throw std::runtime_error("your name is empty");
        show_invitations(bench, begin_hosting(bench, options));
        bench.player_name = options.name;
    } catch (const std::exception& error) {
        form.error = std::string("Could not host: ") + error.what();
    }
}

}  // namespace

void show_invitations(Workbench& bench, Host& host) {
    bench.form = [&bench, &host] { draw_invitations(bench, host); };
}

std::string start_hosting(Workbench& bench, const HostOptions& options) {
    return begin_hosting(bench, options).invitation(net::Access::edit);
}

void ask_to_host(Workbench& bench) {
    if (auto* const host = dynamic_cast<Host*>(bench.session.get())) {
        show_invitations(bench, *host);
        return;
    }
    if (bench.session) throw std::runtime_error("This world has a host already.");
    const auto form = std::make_shared<HostForm>();
    form->options.name = bench.player_name.value_or(form->options.name);
    bench.form = [&bench, form] { draw_host_form(bench, *form); };
}

}  // namespace karst::app::sandbox
