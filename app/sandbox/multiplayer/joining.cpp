// Joins a server: from the command line, before there is a window, or through a dialog.
#include <thread>

#include "platform.h"
#include "sandbox/files/file_actions.h"
#include "sandbox/multiplayer/guest.h"
#include "sandbox/panels/panels.h"
#include "terminal.h"

namespace karst::app::sandbox {
namespace {

struct JoinForm {
    std::string invitation, name, error;
    std::shared_ptr<Guest> guest;  ///< While it connects. To close the dialog drops it.
};

/// Takes a step of joining. The open document is given up only once the server has let the user in.
void advance_joining(Workbench& bench, JoinForm& form, bool submitted) {
    if (submitted && !form.guest) {
        form.error.clear();
        // A line that was copied from a message often has spaces around it.
        std::erase(form.invitation, ' ');
        form.guest = std::make_shared<Guest>(bench, form.invitation, form.name);
        bench.joining = form.guest;
    }
    if (!form.guest || !form.guest->admitted()) return;
    bench.player_name = form.name;
    bench.form = nullptr;
    bench.attempt([&] {
        before_leaving(bench, [guest = form.guest] {
            if (guest->admitted()) guest->enter();
        });
    });
}

void draw_join_form(Workbench& bench, JoinForm& form) {
    constexpr std::size_t longest_invitation = 1024;
    paragraph("Join a shared world. Paste the invitation that its host gave you.");
    ImGui::BeginDisabled(form.guest != nullptr);
    ImGui::PushItemWidth(-em(6));
    keep_focus_on_next();
    bool submitted = text_field("Invitation", "karst://...", form.invitation, longest_invitation);
    submitted |= text_field("Your name", "", form.name, net::max_name_bytes);
    ImGui::PopItemWidth();
    submitted |= ImGui::Button("Join (Enter)");
    ImGui::EndDisabled();
    ImGui::SameLine();
    if (ImGui::Button("Cancel (Esc)")) {
        bench.form = nullptr;
        return;
    }
    try {
        advance_joining(bench, form, submitted);
    } catch (const std::exception& error) {
        form.error = std::string("Could not join: ") + error.what();
        form.guest.reset();
    }
    if (form.guest) paragraph("Connecting...", true);
    draw_error(form.error);
}

}  // namespace

void join_and_wait(Workbench& bench, const std::string& invitation, const std::string& name) {
    const auto guest = std::make_shared<Guest>(bench, invitation, name);
    if (errors_go_to_a_terminal()) note("connecting...");
    for (Clock::time_point last = Clock::now(); !guest->admitted();) {
        std::this_thread::sleep_for(std::chrono::milliseconds(5));
        const Clock::time_point now = Clock::now();
        guest->update(std::chrono::duration<double>(now - std::exchange(last, now)).count());
    }
    guest->enter();
}

void ask_to_join(Workbench& bench) {
    if (bench.document->hosted()) throw std::runtime_error("Stop hosting before you join another world.");
    const auto form = std::make_shared<JoinForm>(JoinForm{.name = bench.player_name.value_or("Player")});
    bench.form = [&bench, form] { draw_join_form(bench, *form); };
}

}  // namespace karst::app::sandbox
