#include "cubridge_settings.h"

#include <algorithm>
#include <initializer_list>
#include <stdexcept>

namespace cubridge_lammps
{
namespace
{

bool is_among(const std::string &word, std::initializer_list<const char *> choices)
{
    return std::find(choices.begin(), choices.end(), word) != choices.end();
}

std::string why_refused(const std::string &word)
{
    if (is_among(word, {"fparam", "fparam_from_compute", "fparam_from_fix", "aparam",
                        "aparam_from_compute", "ttm", "charge_spin"}))
        return "is not supported: models with frame or atom parameters are not";
    if (is_among(word, {"center_group", "environment_cutoff", "include_molecule"}))
        return "is not supported: every atom of a mapped type is evaluated";
    if (is_among(word, {"virtual_len", "spin_norm"}))
        return "is not supported: spin models are not";
    if (word.find_first_of("./") != std::string::npos)
        return "looks like a second model: model deviation is not supported";
    return "is not a keyword: there are precision, provider and tf32";
}

const std::string &value_after(const std::vector<std::string> &words, size_t &at)
{
    if (++at == words.size())
        throw std::runtime_error("'" + words.back() + "' needs a value");
    return words[at];
}

const std::string &choice_after(const std::vector<std::string> &words, size_t &at,
                                const char *first, const char *second)
{
    const std::string &value = value_after(words, at);
    if (!is_among(value, {first, second}))
        throw std::runtime_error("'" + words[at - 1] + "' takes " + first + " or " + second +
                                 ", not '" + value + "'");
    return value;
}

} // namespace

Settings parse_settings(const std::vector<std::string> &words)
{
    if (words.empty())
        throw std::runtime_error("name a model: pair_style cubridge MODEL");
    Settings settings;
    settings.model = words[0];
    for (size_t at = 1; at < words.size(); at++) {
        const std::string &word = words[at];
        if (word == "provider")
            settings.provider = value_after(words, at);
        else if (word == "precision")
            settings.precision = choice_after(words, at, "f32", "f64");
        else if (word == "tf32")
            settings.tf32 = choice_after(words, at, "yes", "no") == "yes";
        // These and "atomic" shape the report of how models deviate, which one model never has.
        else if (is_among(word, {"out_file", "out_freq", "relative", "relative_v"}))
            value_after(words, at);
        else if (word != "atomic")
            throw std::runtime_error("'" + word + "' " + why_refused(word));
    }
    return settings;
}

} // namespace cubridge_lammps
