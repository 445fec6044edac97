// Guesses what a material sounds like. Its name is split into words, and the last word that is known decides:
// "oak leaves" are leaves. With no such word, its metalness, opacity and state decide.
#include <array>
#include <optional>
#include <span>
#include <string>

#include "karst/audio/built_in.h"
#include "karst/voxel/material.h"

namespace karst {
namespace {

struct Vocabulary {
    Substance substance;
    std::string_view words;  ///< With a space on both sides of each.
};

using Vocabularies = std::span<const Vocabulary>;

constexpr std::array<Vocabulary, 10> stuffs{{
    {Substance::stone, " stone rock ore brick cobble concrete granite basalt marble slate plaster coal "},
    {Substance::gravel, " gravel pebble rubble scree "},
    {Substance::sand, " sand dune dust ash "},
    {Substance::soil, " soil dirt earth mud muddy clay loam peat farmland forest wool cloth carpet "},
    {Substance::grass, " grass turf sod moss meadow lawn tuft hay straw thatch "},
    {Substance::leaves, " leaf leaves needle foliage bush hedge fern vine flower plant "},
    {Substance::snow, " snow "},
    {Substance::wood, " wood wooden plank log bark timber trunk board oak pine birch "},
    {Substance::metal, " metal iron steel gold golden copper bronze brass silver tin "},
    {Substance::glass, " glass ice crystal "},
}};

// These only hint at a stuff, so they give way to one: an "iron fence" is metal.
constexpr std::array<Vocabulary, 4> hints{{
    {Substance::stone, " tile "},
    {Substance::leaves, " autumn blossom "},
    {Substance::wood, " crate barrel fence deck door post beam eaves "},
    {Substance::glass, " window "},
}};

std::optional<Substance> look_up(std::string_view word, Vocabularies vocabularies) {
    const std::string spaced = ' ' + std::string(word) + ' ';
    for (const Vocabulary& vocabulary : vocabularies) {
        if (vocabulary.words.find(spaced) != std::string_view::npos) return vocabulary.substance;
    }
    return std::nullopt;
}

std::optional<Substance> substance_of_word(std::string_view word, Vocabularies vocabularies) {
    if (const std::optional<Substance> found = look_up(word, vocabularies)) return found;
    if (word.ends_with("stone")) return Substance::stone;
    if (word.ends_with("wood")) return Substance::wood;
    if (word.ends_with('s') || word.ends_with('y'))
        return look_up(word.substr(0, word.size() - 1), vocabularies);
    return std::nullopt;
}

std::optional<Substance> substance_of_name(const std::string& name, Vocabularies vocabularies) {
    std::optional<Substance> last;
    std::string word;
    bool after_small = false;
    for (const char letter : name + ' ') {
        const bool small = letter >= 'a' && letter <= 'z';
        const bool capital = letter >= 'A' && letter <= 'Z';
        if (!small && (!capital || after_small) && !word.empty()) {
            if (const std::optional<Substance> found = substance_of_word(word, vocabularies)) last = found;
            word.clear();
        }
        if (small) word += letter;
        if (capital) word += static_cast<char>(letter - 'A' + 'a');
        after_small = small;
    }
    return last;
}

}  // namespace

Substance substance_of(const Material& material) {
    if (material.state == MatterState::liquid) return Substance::liquid;
    if (const std::optional<Substance> named = substance_of_name(material.name, stuffs)) return *named;
    if (material.metallic >= 0.5f) return Substance::metal;
    if (const std::optional<Substance> hinted = substance_of_name(material.name, hints)) return *hinted;
    if (material.state == MatterState::passable || material.opacity == Opacity::cut_out)
        return Substance::leaves;
    if (material.opacity == Opacity::translucent) return Substance::glass;
    return material.foliage.grass > 0 ? Substance::grass : Substance::stone;
}

}  // namespace karst
