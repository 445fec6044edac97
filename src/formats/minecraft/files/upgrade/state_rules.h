// Tables that rewrite a block of another age or game as a block state of Java Edition.
//
// A rule is `NAMES[CONDITIONS] ACTION...`, and a line that starts with a blank continues it. Every rule that
// fits applies, in order, and sees the name that the earlier ones left.
//
//   a|b_*          Names. One `*` stands for any text.
//   [k=a/b,j=*,i=] The input k is a or b, there is an input j, and there is no input i.
//   name=TEXT      Renames the block.
//   k=TEXT         Sets a property, or removes it if the text is empty.
//   @k=TEXT        Sets an input, for later rules.
//   %list a b c    Makes `%list` stand for `a|b|c`.
//
// In a text, these take a value from the inputs. If there is none, the rest of the rule is skipped.
//
//   {k}            The input k. `{*}` is the text that the name's `*` stood for.
//   {k#a|b|c}      The choice that the number k gives, counting round. `{k/4#a|b}` divides it first.
//   {k:a=x|b|*}    x for a, b for b, and with `*` any other value as it is.
#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "formats/minecraft/blocks/block_state.h"

namespace karst::minecraft {

using Properties = decltype(BlockState::properties);

class StateRules {
public:
    /// The tables are Karst's own, so they are not checked. All may use the lists of state_lists.txt.
    StateRules(std::initializer_list<std::string_view> tables);

    /// The rules read `inputs`, and write to the name and the properties of `state`.
    [[nodiscard]] BlockState apply(BlockState state, Properties inputs) const;

private:
    struct Rule {
        std::vector<std::string> names;
        Properties conditions;
        std::vector<std::pair<std::string, std::string>> actions;
    };

    void add(std::string_view line);

    std::vector<Rule> rules_;
};

}  // namespace karst::minecraft
