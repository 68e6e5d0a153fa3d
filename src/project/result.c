/* Puts a result in order, and merges what several builds or units found alike. */
#include "traverse_tidy/result.h"

#include <string.h>

static int compare_text(const char *left, const char *right)
{
    return strcmp(left ? left : "", right ? right : "");
}

int tt_finding_compare(const tt_finding *left, const tt_finding *right)
{
    int order = tt_span_compare(left->span, right->span);
    return order ? order : (int)left->rule - (int)right->rule;
}

static int compare_roots(const void *left_pointer, const void *right_pointer)
{
    const tt_root *left = left_pointer;
    const tt_root *right = right_pointer;
    int order = tt_span_compare(left->span, right->span);
    return order ? order : compare_text(left->function, right->function);
}

static int compare_findings(const void *left, const void *right)
{
    return tt_finding_compare(left, right);
}

static int compare_errors(const void *left_pointer, const void *right_pointer)
{
    const tt_error *left = left_pointer;
    const tt_error *right = right_pointer;
    int order = compare_text(left->file, right->file);
    return order ? order : compare_text(left->message, right->message);
}

static int compare_calls(const void *left_pointer, const void *right_pointer)
{
    const tt_call_edge *left = left_pointer;
    const tt_call_edge *right = right_pointer;
    int order = tt_span_compare(left->caller_span, right->caller_span);
    order = order ? order : tt_span_compare(left->callee_span, right->callee_span);
    order = order ? order : compare_text(left->caller, right->caller);
    return order ? order : compare_text(left->callee, right->callee);
}

static int compare_types(const void *left_pointer, const void *right_pointer)
{
    const tt_type_summary *left = left_pointer;
    const tt_type_summary *right = right_pointer;
    int order = tt_span_compare(left->span, right->span);
    return order ? order : compare_text(left->name, right->name);
}

static int trust_in(const tt_fix *fix)
{
    return fix ? 1 + fix->safe : 0;
}

/* Code that one set of flags leaves out was checked after all if another has a finding there. `findings` is sorted. */
static bool was_checked(const tt_findings *findings, const tt_finding *note)
{
    const tt_finding *end = findings->items + findings->count;
    while (note > findings->items && tt_span_compare(note[-1].span, note->span) == 0)
        note--;
    for (const tt_finding *other = note; other < end && tt_span_compare(other->span, note->span) == 0; other++)
        if (other->rule != TT_RULE_UNCHECKED_CODE)
            return true;
    return false;
}

void tt_result_finish(tt_result *result, tt_arena *arena)
{
    TT_SORT_UNIQUE(result->types, compare_types);
    TT_SORT_UNIQUE(result->roots, compare_roots);
    TT_SORT_UNIQUE(result->errors, compare_errors);
    TT_SORT_UNIQUE(result->left_out, compare_errors);
    TT_SORT_UNIQUE(result->undeclared, compare_errors);
    TT_SORT_UNIQUE(result->calls, compare_calls);
    tt_strings_sort(&result->remarks);

    TT_SORT(result->findings, compare_findings);
    size_t kept = 0;
    TT_EACH (finding, result->findings) {
        if (finding->rule == TT_RULE_UNCHECKED_CODE && was_checked(&result->findings, finding))
            continue;
        tt_finding *last = kept ? &result->findings.items[kept - 1] : NULL;
        /* Another build has checked that code. */
        if (last && finding->rule == TT_RULE_UNCHECKED_CODE && last->rule != finding->rule &&
            !tt_span_compare(last->span, finding->span) && finding->builds.count)
            continue;
        if (!last || tt_finding_compare(last, finding)) {
            result->findings.items[kept++] = *finding;
            continue;
        }
        /* A fix is as safe as in the build that trusts it least. */
        if (trust_in(finding->fix) < trust_in(last->fix)) {
            last->fix = finding->fix;
            last->notes = finding->notes;
        }
        TT_EACH (build, finding->builds)
            TT_PUSH(arena, last->builds, *build);
    }
    result->findings.count = kept;
}
