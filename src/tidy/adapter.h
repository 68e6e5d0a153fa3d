/* All that the module's C++ sees of its C. No rule is named or counted here, so a new one recompiles no C++. */
#ifndef TRAVERSE_TIDY_TIDY_ADAPTER_H
#define TRAVERSE_TIDY_TIDY_ADAPTER_H

#include "traverse_tidy/front.h"

TT_BEGIN_DECLS

/* The name of a rule, or NULL past the last. */
const char *tt_tidy_rule(size_t index);

/* The keys of CheckOptions are this, a dot, and one of the names, which end in NULL. */
#define TT_TIDY_SECTION "traverse-tidy"
extern const char *const tt_tidy_option_names[];

typedef struct {
    const char *key, *value;
} tt_tidy_option;

/* What clang-tidy asks for one translation unit. */
typedef struct {
    const char *file;               /* The main file: absolute, but as it was named. */
    const char *start_folder;       /* Where clang-tidy was started, as a real path. */
    const char *checks;             /* Its list of globs. */
    tt_strings enabled;             /* The rules that those choose. */
    TT_VEC(tt_tidy_option) options; /* Those of all checks. */
} tt_tidy_request;

typedef struct {
    tt_span span;
    const char *text;
} tt_tidy_edit;

/* A finding, one of its notes, or with no rule an error. */
typedef struct {
    const char *rule;
    bool note;
    tt_span span;
    const char *message;
    TT_VEC(tt_tidy_edit) edits;
} tt_tidy_diagnostic;
typedef TT_VEC(tt_tidy_diagnostic) tt_tidy_diagnostics;

/* The check of one unit. It lives in the arena of `sources`. */
typedef struct tt_tidy_session tt_tidy_session;
tt_tidy_session *tt_tidy_begin(const tt_tidy_request *request, tt_sources *sources);
/* For the front end, which is not asked anything after a bad setting. */
tt_classifier tt_tidy_classifier(tt_tidy_session *session);
tt_tidy_diagnostics tt_tidy_finish(tt_tidy_session *session, tt_front *front);

TT_END_DECLS

#endif
