#include "cubridge_settings.h"

#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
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

bool is_keyword(const std::string &word)
{
    return is_among(word, {"precision", "provider", "tf32", "graphs", "out_file", "out_freq",
                           "atomic", "relative", "relative_v"});
}

// Null unless the word is a keyword of DeePMD-kit's that has no counterpart here.
const char *why_unsupported(const std::string &word)
{
    if (is_among(word, {"fparam", "fparam_from_compute", "fparam_from_fix", "aparam",
                        "aparam_from_compute", "ttm", "charge_spin"}))
        return "models with frame or atom parameters are not";
    if (is_among(word, {"center_group", "environment_cutoff", "include_molecule"}))
        return "every atom of a mapped type is evaluated";
    if (is_among(word, {"virtual_len", "spin_norm"}))
        return "spin models are not";
    return nullptr;
}

// A missing file whose name looks like a path is left for the reader to explain.
bool is_model(const std::string &word)
{
    return !is_keyword(word) && !why_unsupported(word) &&
           (word.find_first_of("./") != std::string::npos || access(word.c_str(), F_OK) == 0);
}

std::string why_refused(const std::string &word)
{
    if (const char *reason = why_unsupported(word))
        return std::string("is not supported: ") + reason;
    if (is_model(word))
        return "looks like a model: name all models before the first keyword";
    return "is neither a file nor a keyword: there are precision, provider, tf32, graphs, "
           "out_file, out_freq, atomic, relative and relative_v";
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

double number_after(const std::vector<std::string> &words, size_t &at, bool is_whole)
{
    const std::string &text = value_after(words, at);
    char *end = nullptr;
    const double number = std::strtod(text.c_str(), &end);
    const bool fits =
        is_whole ? number == std::floor(number) && number < 9e18 : std::isfinite(number);
    if (text.empty() || *end || number < 0 || !fits)
        throw std::runtime_error("'" + words[at - 1] + "' takes a " + (is_whole ? "whole " : "") +
                                 "number that is not negative, not '" + text + "'");
    return number;
}

void parse_deviation_keyword(const std::vector<std::string> &words, size_t &at,
                             DeviationSettings &settings)
{
    const std::string &word = words[at];
    if (word == "atomic") {
        settings.each_atom = true;
    } else if (word == "out_file") {
        settings.file = value_after(words, at);
    } else if (word == "out_freq") {
        settings.interval = static_cast<int64_t>(number_after(words, at, true));
    } else {
        Level &level = word == "relative" ? settings.force_level : settings.virial_level;
        level.value = number_after(words, at, false);
        level.is_given = true;
    }
}

void parse_keyword(const std::vector<std::string> &words, size_t &at, Settings &settings)
{
    const std::string &word = words[at];
    if (!is_keyword(word))
        throw std::runtime_error("'" + word + "' " + why_refused(word));
    if (word == "provider")
        settings.provider = value_after(words, at);
    else if (word == "precision")
        settings.precision = choice_after(words, at, "f32", "f64");
    else if (word == "tf32")
        settings.tf32 = choice_after(words, at, "yes", "no") == "yes";
    else if (word == "graphs")
        settings.graphs = choice_after(words, at, "yes", "no") == "yes";
    else if (settings.models.size() > 1)
        parse_deviation_keyword(words, at, settings.deviation);
    else if (word != "atomic")
        value_after(words, at); // One model has no deviation, so any value will do.
}

} // namespace

Settings parse_settings(const std::vector<std::string> &words)
{
    if (words.empty())
        throw std::runtime_error("name a model: pair_style cubridge MODEL");
    Settings settings;
    size_t at = 0;
    for (; at < words.size() && (at == 0 || is_model(words[at])); at++)
        settings.models.push_back(words[at]);
    for (; at < words.size(); at++)
        parse_keyword(words, at, settings);
    return settings;
}

} // namespace cubridge_lammps
