/* Words the findings about a class's members, and their evidence. */
#include "gc_members.h"

enum { MOST_NAMED = 5 };

static const char *joined(tt_check *check, const tt_strings *parts, const char *joint)
{
    tt_buffer text = {.arena = check->arena};
    for (size_t i = 0; i < parts->count; i++) {
        if (i && i + 1 == parts->count)
            tt_buffer_printf(&text, " %s ", joint);
        else if (i)
            tt_buffer_puts(&text, ", ");
        tt_buffer_puts(&text, parts->items[i]);
    }
    return tt_buffer_text(&text);
}

const char *tt_quoted_list(tt_check *check, const tt_strings *names, const char *joint)
{
    tt_strings parts = {0};
    TT_EACH (name, *names)
        TT_PUSH(check->arena, parts, tt_format(check->arena, "'%s'", *name));
    return joined(check, &parts, joint);
}

const char *tt_member_list(tt_check *check, const tt_members *members, const char *joint)
{
    tt_strings parts = {0};
    size_t named = members->count > MOST_NAMED ? MOST_NAMED - 1 : members->count;
    for (size_t i = 0; i < named; i++)
        TT_PUSH(check->arena, parts, tt_format(check->arena, "'%s'", members->items[i]->name));
    if (named < members->count)
        TT_PUSH(check->arena, parts, tt_format(check->arena, "%zu more", members->count - named));
    return joined(check, &parts, joint);
}

static const char *what_is_held(tt_check *check, const tt_member_facts *facts)
{
    switch (facts->holds) {
    case TT_HOLDS_ANY:
        return "can be given any object";
    case TT_HOLDS_SUBCLASS:
        return tt_format(check->arena, "can be given an instance of a subclass of %s",
                         facts->type ? facts->type : "its type");
    case TT_HOLDS_INSTANCE:
        return tt_format(check->arena, "is given a '%s'", facts->instance->name);
    case TT_HOLDS_CONTAINER:
        return tt_format(check->arena, "is given a %s", facts->type ? facts->type : "container");
    case TT_HOLDS_RESULT:
        return "is given what Python code returns";
    case TT_HOLDS_INERT:
        return tt_format(check->arena, "is given a '%s'", facts->type ? facts->type : "plain object");
    default:
        return "is given an object of unknown type";
    }
}

static void add_evidence(tt_check *check, tt_diagnostic *diagnostic, const tt_member *member)
{
    const tt_member_facts *facts = tt_facts_of_member(check->flow, diagnostic->owner, member);
    tt_steps *notes = &diagnostic->notes;
    if (diagnostic->rule == TT_RULE_GC_UNCLEARED_MEMBER) {
        const tt_node *store = facts->set_to_any ? facts->set_to_any : facts->set_again;
        tt_add_note(check, notes, store ? store : facts->refilled, "'%s' %s here, after the object is made",
                    member->name, what_is_held(check, facts));
        return;
    }
    tt_add_note(check, notes, facts->holds_node, "'%s' %s here", member->name, what_is_held(check, facts));
    if (facts->holds == TT_HOLDS_UNKNOWN && member->telling_use)
        tt_add_note(check, notes, member->telling_use, "'%s' is given to '%s' here, so it is no string or number",
                    member->name, tt_written_name(member->telling_use));
    if (facts->filled != facts->holds_node)
        tt_add_note(check, notes, facts->filled, "any object can be put into '%s' through this", member->name);
    if (facts->ownership_node != facts->holds_node)
        tt_add_note(check, notes, facts->ownership_node, "'%s' %s", member->name, facts->ownership_reason);
}

void tt_report_members(tt_check *check, tt_diagnostic diagnostic, const tt_members *members)
{
    diagnostic.members = *members;
    diagnostic.callee = members->items[0]->name;
    TT_EACH (member, *members)
        add_evidence(check, &diagnostic, *member);
    tt_report(check, &diagnostic);
}
