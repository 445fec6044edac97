// What the players have said, who has come and gone, and the line that the user types.
#pragma once

#include "karst/net/player.h"
#include "sandbox/workbench.h"

namespace karst::app::sandbox {

/// Draws a player's name in their colour, as plain text.
void draw_player_name(AuthorId player, const std::string& name);

class Chat {
public:
    /// `text` follows the name. A remark is not something that the player said.
    void add(AuthorId player, std::string name, std::string text, bool is_remark);

    /// Draws the latest lines, and while `Workbench::chats` the line to type in. `say` gets what was typed.
    void draw(Workbench& bench, const std::function<void(const std::string&)>& say);

private:
    struct Line {
        AuthorId player;
        std::string name, text;
        bool is_remark;
        double seconds_shown = 0;
    };

    std::deque<Line> lines_;
    std::string typed_;
};

}  // namespace karst::app::sandbox
