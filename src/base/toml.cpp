// Converts what toml++ parses to Jansson values, and remembers where each was written.
#include "traverse_tidy/toml.h"

#define TOML_HEADER_ONLY 1
#define TOML_EXCEPTIONS 0
#define TOML_ENABLE_FORMATTERS 0
// toml++ asserts on some malformed input that it goes on to reject with a proper error, and NDEBUG would turn those
// assertions into assumptions.
#define TOML_ASSERT(condition) static_cast<void>(0)
#undef NDEBUG
#include <toml++/toml.h>

#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace
{

std::string position_key(const json_t *container, std::string_view member)
{
    return std::to_string(reinterpret_cast<uintptr_t>(container)).append(" ").append(member);
}

void remember(tt_toml *toml, tt_arena *arena, const std::string &key, const toml::source_region &region)
{
    auto *position = TT_NEW(arena, tt_toml_position);
    *position = {region.begin.line, region.begin.column};
    *tt_map_slot(arena, &toml->positions, key.data(), key.size()) = position;
}

tt_toml_position recall(const tt_toml *toml, const std::string &key)
{
    const auto *position = static_cast<tt_toml_position *>(tt_map_find(&toml->positions, key.data(), key.size()));
    return position ? *position : tt_toml_position{0, 0};
}

// A table or an array comes back empty.
json_t *convert(const toml::node &node)
{
    if (node.is_table())
        return json_object();
    if (node.is_array())
        return json_array();
    if (const auto *text = node.as_string())
        return json_stringn_nocheck(text->get().data(), text->get().size());
    if (const auto *integer = node.as_integer())
        return json_integer(integer->get());
    if (const auto *boolean = node.as_boolean())
        return json_boolean(boolean->get());
    // Jansson has no infinity, NaN or date.
    json_t *real = node.is_floating_point() ? json_real(node.as_floating_point()->get()) : nullptr;
    return real ? real : json_null();
}

// toml++ recurses once for each part of a dotted key, with no limit of its own. A key cannot span lines.
bool check_dots(tt_toml *toml, tt_arena *arena, std::string_view text)
{
    constexpr unsigned limit = 5000;
    unsigned line = 1;
    unsigned dots = 0;
    for (const char byte : text) {
        if (byte == '\n') {
            line++;
            dots = 0;
        } else if (byte == '.' && ++dots > limit) {
            toml->error = tt_format(arena, "a line may hold at most %u dots", limit);
            toml->error_position = {line, 1};
            return false;
        }
    }
    return true;
}

} // namespace

bool tt_toml_parse(tt_toml *toml, tt_arena *arena, const char *text, size_t size)
{
    *toml = {};
    const std::string_view document(text, size);
    if (!check_dots(toml, arena, document))
        return false;
    const toml::parse_result parsed = toml::parse(document);
    if (!parsed) {
        const toml::parse_error &error = parsed.error();
        toml->error = tt_strndup(arena, error.description().data(), error.description().size());
        toml->error_position = {error.source().begin.line, error.source().begin.column};
        return false;
    }
    toml->root = json_object();
    std::vector<std::pair<const toml::node *, json_t *>> pending{{&parsed.table(), toml->root}};
    while (!pending.empty()) {
        const auto [node, container] = pending.back();
        pending.pop_back();
        if (const toml::table *table = node->as_table()) {
            for (const auto &[key, member] : *table) {
                pending.emplace_back(&member, convert(member));
                json_object_setn_new_nocheck(container, key.data(), key.length(), pending.back().second);
                remember(toml, arena, position_key(container, key.str()), key.source());
            }
        } else if (const toml::array *array = node->as_array()) {
            for (const toml::node &element : *array) {
                remember(toml, arena, position_key(container, std::to_string(json_array_size(container))),
                         element.source());
                pending.emplace_back(&element, convert(element));
                json_array_append_new(container, pending.back().second);
            }
        }
    }
    return true;
}

tt_toml_position tt_toml_key_position(const tt_toml *toml, const json_t *table, const char *key)
{
    return recall(toml, position_key(table, key));
}

tt_toml_position tt_toml_element_position(const tt_toml *toml, const json_t *array, size_t index)
{
    return recall(toml, position_key(array, std::to_string(index)));
}
