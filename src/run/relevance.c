/* A file can matter when its outline, or that of a project header that it may include, has a wanted name in a role
 * that could answer the need, or a macro that could expand to the name. Macros are taken by name from all headers,
 * whichever of them a file includes. Those of a source that nothing includes make only that source use a name. */
#include "relevance.h"

#include "joiners.h"
#include "traverse_tidy/extract.h"

#include <ctype.h>
#include <limits.h>
#include <string.h>

enum { WORD_BITS = 1 << 22 };

typedef struct {
    const char *name;
    const tt_outline *outline;
    bool is_library; /* Only its macros count. */
    bool is_shared;  /* Some job has it as another than its main file. */
    unsigned wanted; /* The last round in which it was not shared, and one of its macros had a wanted name. */
    unsigned study;  /* The round and the kind of job for which the next two were found. */
    bool matters;
    bool has_unfilled, may_fill; /* It has an object of root-types that a list could fill; it has such a list. */
    tt_need_list needs;
} file_text;

struct tt_job_text {
    TT_VEC(file_text *) files; /* The main file comes first. */
    bool complete;
    bool lacks_header;
    bool cxx;
    bool has_fragment; /* What looks like a declaration in one of the files may be a statement. */
};

/* What a name is looked for as. */
typedef enum {
    AS_USE,
    AS_BODY,
    AS_BODY_MACRO,
    AS_OBJECT,       /* One of root-types. */
    AS_SHORT_OBJECT, /* One of those that a short list can give a root. */
    AS_MAKER,        /* A macro with an object of root-types that has no root as it is written. */
    AS_UNFILLED,     /* A macro with one that has no initializer. */
    AS_GENERATOR,
    AS_LIST,
    PURPOSE_COUNT
} purpose;

typedef struct {
    file_text *file;
    const tt_outline_macro *macro;
    uint32_t roles;
} macro_use;
typedef TT_VEC(macro_use) macro_uses;

typedef struct {
    const char *glob;
    macro_uses uses;
    size_t index;
} paste;
typedef TT_VEC(paste *) paste_list;

struct tt_relevance {
    tt_arena *lasting; /* Through all rounds. */
    tt_project *project;
    uint32_t object_roles; /* In which a type of root-types can make a file matter. */
    tt_origins origins;
    tt_map files;
    tt_name_table users; /* For each name, the macro_uses of it. */
    tt_map paste_of;
    paste_list pastes;
    tt_map fitting; /* For a name, the paste_list of those that could form it. */
    macro_uses all, defining, listing;
    tt_map joiners;
    unsigned char *words; /* A bit for each name in any of the files, by its hash. */
    /* The round's. */
    unsigned round;
    tt_arena *arena;
    const tt_wanted *wanted;
    tt_name_table purposes; /* For each name, a bit for each purpose. */
    tt_name_table renamed;  /* For a macro, the tt_need_list of the wanted bodies that it names. */
};

tt_relevance *tt_relevance_new(tt_arena *arena, tt_project *project)
{
    tt_relevance *relevance = TT_NEW(arena, tt_relevance);
    relevance->lasting = arena;
    relevance->project = project;
    relevance->origins = (tt_origins){.arena = arena, .ownership = &project->ownership};
    relevance->object_roles =
        TT_ROLE_OBJECT | (tt_link_options_of(project).types ? TT_ROLE_NAMED_OBJECT | TT_ROLE_UNFILLED_OBJECT : 0);
    relevance->users.arena = arena;
    relevance->words = tt_alloc(arena, WORD_BITS / CHAR_BIT);
    return relevance;
}

static void index_words(tt_relevance *relevance, const tt_mentioned_names *names)
{
    TT_EACH (name, *names)
        relevance->words[name->hash % WORD_BITS / CHAR_BIT] |= 1 << name->hash % CHAR_BIT;
}

static void index_paste(tt_relevance *relevance, const char *glob, macro_use use)
{
    paste *same = tt_map_object(relevance->lasting, &relevance->paste_of, glob, strlen(glob), sizeof *same);
    if (!same->glob) {
        *same = (paste){.glob = glob, .index = relevance->pastes.count};
        TT_PUSH(relevance->lasting, relevance->pastes, same);
    }
    TT_PUSH(relevance->lasting, same->uses, use);
}

static void index_macro(tt_relevance *relevance, file_text *file, const tt_outline_macro *macro)
{
    tt_arena *arena = relevance->lasting;
    const macro_use whole = {.file = file, .macro = macro, .roles = TT_ROLE_ANY};
    index_words(relevance, &macro->names);
    TT_EACH (name, macro->names) {
        macro_uses *uses = tt_name_table_add(&relevance->users, name->hash, sizeof *uses);
        TT_PUSH(arena, *uses, (macro_use){.file = file, .macro = macro, .roles = name->roles});
    }
    TT_EACH (each, macro->pastes)
        index_paste(relevance, each->glob, (macro_use){.file = file, .macro = macro, .roles = each->roles});
    TT_PUSH(arena, relevance->all, whole);
    if (macro->defines)
        TT_PUSH(arena, relevance->defining, whole);
    if (macro->lists)
        TT_PUSH(arena, relevance->listing, whole);
}

static tt_source *definition_of(tt_arena *arena, const char *option)
{
    tt_source *source = TT_NEW(arena, tt_source);
    source->text = tt_format(arena, "#define %s", option + strlen("-D"));
    source->size = strlen(source->text);
    return source;
}

/* `name` is a real path, or the text itself of a -D option. */
static file_text *text_of(tt_relevance *relevance, const char *name)
{
    static const tt_outline unreadable = {.doubtful = true};
    tt_project *project = relevance->project;
    file_text *file = tt_map_object(relevance->lasting, &relevance->files, name, strlen(name), sizeof *file);
    if (file->outline)
        return file;
    tt_source *source = name[0] == '/' ? tt_sources_get(project->sources, name) : definition_of(project->arena, name);
    file->name = name;
    file->outline = source ? tt_outline_of(&project->outlines, source) : &unreadable;
    file->is_library = source && source->path && tt_origin_of(&relevance->origins, name) != TT_FROM_PROJECT;
    index_words(relevance, &file->outline->names);
    TT_EACH (macro, file->outline->macros)
        index_macro(relevance, file, macro);
    return file;
}

tt_job_text *tt_relevance_read(tt_relevance *relevance, const tt_job *job)
{
    tt_arena *arena = relevance->lasting;
    tt_job_text *text = TT_NEW(arena, tt_job_text);
    tt_job_files files = tt_project_job_files(arena, relevance->project, job);
    tt_strings paths = files.paths;
    text->lacks_header = files.lacks_header;
    text->complete =
        !files.has_computed_include && !(files.lacks_header && tt_project_uses_python(relevance->project, job->file));
    text->cxx = tt_job_is_cxx(job);
    TT_EACH (path, paths) {
        file_text *file = text_of(relevance, *path);
        file->is_shared |= path != paths.items || file->is_library;
        if (file->is_library)
            continue;
        TT_PUSH(arena, text->files, file);
        text->has_fragment |= file->outline->includes_fragment;
    }
    TT_EACH (argument, job->arguments)
        if (tt_starts_with(*argument, "-D"))
            text_of(relevance, *argument)->is_shared = true;
    return text;
}

bool tt_relevance_lacks_header(const tt_job_text *text)
{
    return text->lacks_header;
}

static const tt_text *tokens_of(const tt_relevance *relevance, const macro_use *use)
{
    return use->file->name[0] == '/' ? tt_text_of(relevance->project->sources, use->file->name) : NULL;
}

static bool all_join(const tt_relevance *relevance, const macro_uses *definitions)
{
    TT_EACH (each, *definitions) {
        const tt_text *text =
            each->macro->names.count + each->macro->pastes.count == 1 ? tokens_of(relevance, each) : NULL;
        if (!text || !tt_is_joiner(relevance->lasting, text, each->macro->name, &relevance->joiners))
            return false;
    }
    return true;
}

/* Gives the users of each joiner the pastes that they make through it. */
static void index_joiners(tt_relevance *relevance)
{
    tt_arena *arena = relevance->lasting;
    tt_map macros = {0};
    tt_strings work = {0};
    TT_EACH (use, relevance->all) {
        const char *name = use->macro->name;
        macro_uses *same = tt_map_object(arena, &macros, name, strlen(name), sizeof *same);
        TT_PUSH(arena, *same, *use);
        if (use->macro->pastes.count && tt_starts_with(use->macro->pastes.items[0].glob, "**"))
            TT_PUSH(arena, work, name);
    }
    for (size_t i = 0; i < work.count; i++) {
        const char *name = work.items[i];
        if (tt_map_get(&relevance->joiners, name) || !all_join(relevance, tt_map_get(&macros, name)))
            continue;
        tt_map_add(arena, &relevance->joiners, name);
        const macro_uses *uses = tt_name_table_find(&relevance->users, tt_name_hash(name));
        for (size_t j = 0; uses && j < uses->count; j++) {
            macro_use use = {.file = uses->items[j].file, .macro = uses->items[j].macro, .roles = TT_ROLE_ANY};
            const tt_text *text = tokens_of(relevance, &use);
            TT_PUSH(arena, work, use.macro->name);
            if (!text)
                index_paste(relevance, "**", use);
            TT_EACH (glob, text ? tt_joined_names(arena, text, use.macro->name, name, &macros) : (tt_strings){0})
                index_paste(relevance, *glob, use);
        }
    }
}

/* True when that is new. */
static bool look_for(tt_relevance *relevance, const char *name, purpose as)
{
    unsigned *purposes = tt_name_table_add(&relevance->purposes, tt_name_hash(name), sizeof *purposes);
    bool is_new = !(*purposes & 1U << as);
    *purposes |= 1U << as;
    return is_new;
}

static void add_macros(tt_relevance *relevance, tt_strings *work, const macro_uses *uses, uint32_t roles, purpose as)
{
    for (size_t i = 0; uses && i < uses->count; i++) {
        const macro_use *use = &uses->items[i];
        if (!(use->roles & roles))
            continue;
        if (as == AS_USE && !use->file->is_shared)
            use->file->wanted = relevance->round;
        else if (look_for(relevance, use->macro->name, as))
            TT_PUSH(relevance->arena, *work, use->macro->name);
    }
}

static bool has_one_argument(const char *glob)
{
    return strchr(glob, '*') && strchr(glob, '*') == strrchr(glob, '*');
}

/* The argument that a paste would need must be a number, a word in some file, or be pasted itself. That other paste
 * need not count if it is found in its own right, as one of several arguments is whenever it fits the name. */
static bool can_paste(const tt_relevance *relevance, const char *glob, const char *name)
{
    if (!tt_glob(glob, name))
        return false;
    if (!has_one_argument(glob))
        return true;
    const char *argument = tt_strndup(relevance->arena, name + strcspn(glob, "*"), strlen(name) + 1 - strlen(glob));
    uint32_t bit = tt_name_hash(argument) % WORD_BITS;
    if (!*argument || isdigit((unsigned char)*argument) || relevance->words[bit / CHAR_BIT] & 1 << bit % CHAR_BIT)
        return true;
    TT_EACH (other, relevance->pastes)
        if (tt_glob((*other)->glob, argument) && (has_one_argument((*other)->glob) || !tt_glob((*other)->glob, name)))
            return true;
    return false;
}

static paste_list pastes_for(tt_relevance *relevance, const char *name)
{
    void **known = tt_map_slot(relevance->lasting, &relevance->fitting, name, strlen(name));
    if (*known)
        return *(paste_list *)*known;
    paste_list *fitting = *known = TT_NEW(relevance->lasting, paste_list);
    TT_EACH (each, relevance->pastes)
        if ((*(*each)->glob == *name || *(*each)->glob == '*') && can_paste(relevance, (*each)->glob, name))
            TT_PUSH(relevance->lasting, *fitting, *each);
    return *fitting;
}

/* Looks for every macro that could expand to one of the names, where that name has one of the roles. */
static void look_for_macros(tt_relevance *relevance, tt_strings names, uint32_t roles, purpose as)
{
    uint32_t *pasted = TT_ARRAY(relevance->arena, uint32_t, relevance->pastes.count); /* In these roles so far. */
    size_t given = names.count;
    for (size_t next = 0; next < names.count; next++) {
        const char *name = names.items[next];
        if (!tt_map_get(&relevance->joiners, name))
            add_macros(relevance, &names, tt_name_table_find(&relevance->users, tt_name_hash(name)),
                       next < given ? roles : TT_ROLE_ANY, as);
        uint32_t wanted = next < given && roles ? roles : TT_ROLE_ANY;
        TT_EACH (each, pastes_for(relevance, name)) {
            uint32_t fresh = wanted & ~pasted[(*each)->index];
            pasted[(*each)->index] |= wanted;
            add_macros(relevance, &names, fresh ? &(*each)->uses : NULL, fresh, as);
        }
    }
}

/* A file that defines a function under a macro's name is then asked for that body at once. */
static void note_renamed(tt_relevance *relevance)
{
    relevance->renamed = (tt_name_table){.arena = relevance->arena};
    TT_EACH (need, *relevance->wanted->all) {
        bool is_body = need->kind == TT_NEED_BODY && !need->file;
        const macro_uses *uses = is_body ? tt_name_table_find(&relevance->users, tt_name_hash(need->name)) : NULL;
        for (size_t i = 0; uses && i < uses->count; i++) {
            const tt_outline_macro *macro = uses->items[i].macro;
            if (macro->names.count != 1)
                continue;
            tt_need_list *needs = tt_name_table_add(&relevance->renamed, tt_name_hash(macro->name), sizeof *needs);
            TT_PUSH(relevance->arena, *needs, need);
        }
    }
}

static tt_strings look_for_needs(tt_relevance *relevance, tt_need_kind kind)
{
    tt_strings names = {0};
    TT_EACH (need, *relevance->wanted->all) {
        if (need->file || need->kind != kind || (kind == TT_NEED_USES && need->shallow))
            continue;
        const char *name = tt_strndup(relevance->arena, need->name, strcspn(need->name, TT_STORE_SUFFIX));
        if (look_for(relevance, name, kind == TT_NEED_BODY ? AS_BODY : AS_USE))
            TT_PUSH(relevance->arena, names, name);
    }
    return names;
}

static void look_for_type(tt_relevance *relevance, const char *name)
{
    bool is_long = tt_list_has(TT_LIST_LONG_ROOT_TYPES, name);
    look_for(relevance, name, AS_OBJECT);
    if (!is_long)
        look_for(relevance, name, AS_SHORT_OBJECT);
    tt_strings names = {.items = &name, .count = 1};
    look_for_macros(relevance, names, relevance->object_roles | (is_long ? 0 : TT_ROLE_UNFILLED_OBJECT), AS_USE);
    look_for_macros(relevance, names, TT_ROLE_MOVABLE_OBJECT, AS_MAKER);
    look_for_macros(relevance, names, TT_ROLE_UNFILLED_OBJECT, AS_UNFILLED);
}

void tt_relevance_aim(tt_relevance *relevance, tt_arena *arena, const tt_wanted *wanted)
{
    if (!relevance->round++)
        index_joiners(relevance);
    relevance->arena = arena;
    relevance->wanted = wanted;
    relevance->purposes = (tt_name_table){.arena = arena};
    note_renamed(relevance);
    tt_strings generators = {0};
    add_macros(relevance, &generators, &relevance->defining, TT_ROLE_ANY, AS_GENERATOR);
    look_for_macros(relevance, generators, TT_ROLE_ANY, AS_GENERATOR);
    tt_strings lists = {0};
    add_macros(relevance, &lists, &relevance->listing, TT_ROLE_ANY, AS_LIST);
    look_for_macros(relevance, lists, TT_ROLE_ANY, AS_LIST);
    look_for_macros(relevance, look_for_needs(relevance, TT_NEED_BODY), TT_ROLE_ANY, AS_BODY_MACRO);
    look_for_macros(relevance, look_for_needs(relevance, TT_NEED_USES), TT_ROLE_ANY, AS_USE);
    tt_strings pasted = {0};
    TT_EACH (need, *wanted->all)
        if (!need->file && need->kind == TT_NEED_USES && need->shallow)
            TT_PUSH(arena, pasted, need->name);
    look_for_macros(relevance, pasted, 0, AS_USE);
    for (const char *const *name = tt_list(TT_LIST_ROOT_TYPES); *name; name++)
        look_for_type(relevance, *name);
    for (const char *const *name = tt_list(TT_LIST_ROOT_HEADS); *name; name++)
        look_for_type(relevance, *name);
}

static unsigned purposes_of(const tt_relevance *relevance, const tt_mentioned_name *name)
{
    const unsigned *purposes = tt_name_table_find(&relevance->purposes, name->hash);
    return purposes ? *purposes : 0;
}

/* The roles in which a name of the file could serve each purpose. */
static void find_roles(uint32_t roles[PURPOSE_COUNT], const tt_relevance *relevance, const tt_outline *outline,
                       const tt_job_text *job)
{
    const uint32_t declaration = TT_ROLE_PROTOTYPE | TT_ROLE_DECLARED;
    uint32_t generators = 0;
    uint32_t objects = 0;
    TT_EACH (name, outline->names) {
        unsigned purposes = purposes_of(relevance, name);
        generators |= purposes & 1U << AS_GENERATOR ? name->roles : 0;
        objects |= purposes & 1U << AS_OBJECT ? name->roles : 0;
    }
    bool generates = generators & declaration;
    /* In C++ a declaration can instantiate a template or run a constructor. */
    roles[AS_USE] =
        TT_ROLE_USED | (job->cxx ? TT_ROLE_DECLARED : 0) | (generates || job->has_fragment ? declaration : 0);
    roles[AS_OBJECT] =
        relevance->object_roles | (generates || job->has_fragment || job->cxx ? TT_ROLE_DECLARED_OBJECT : 0);
    roles[AS_OBJECT] |= job->cxx ? 0 : TT_ROLE_UNFILLED_OBJECT;
    roles[AS_UNFILLED] = job->cxx ? 0 : roles[AS_USE];
    roles[AS_SHORT_OBJECT] = TT_ROLE_UNFILLED_OBJECT;
    roles[AS_LIST] = objects & TT_ROLE_NAMED_OBJECT ? TT_ROLE_VALUE : 0;
    roles[AS_BODY] = TT_ROLE_DEFINED | (generates ? declaration : 0);
    if (job->cxx)
        roles[AS_BODY] |= TT_ROLE_MEMBER | (generators ? TT_ROLE_ARGUMENT : 0);
    roles[AS_BODY_MACRO] = roles[AS_BODY] | (job->cxx ? roles[AS_USE] : 0);
}

static void add_needs(const tt_relevance *relevance, file_text *file, const tt_need_list *needs,
                      const tt_mentioned_name *name, const uint32_t roles[PURPOSE_COUNT])
{
    for (size_t i = 0; needs && i < needs->count; i++)
        if (name->roles & roles[needs->items[i]->kind == TT_NEED_BODY ? AS_BODY : AS_USE])
            TT_PUSH(relevance->arena, file->needs, needs->items[i]);
}

static void study(tt_relevance *relevance, file_text *file, const tt_job_text *job)
{
    uint32_t roles[PURPOSE_COUNT] = {0};
    find_roles(roles, relevance, file->outline, job);
    file->needs = (tt_need_list){0};
    const tt_need_list *of_readers = tt_map_get(&relevance->wanted->in_file, file->name);
    for (size_t i = 0; of_readers && i < of_readers->count; i++)
        if (of_readers->items[i]->kind == TT_NEED_USES)
            TT_PUSH(relevance->arena, file->needs, of_readers->items[i]);
    file->matters = file->outline->doubtful || file->needs.count || file->wanted == relevance->round;
    file->has_unfilled = false;
    file->may_fill = file->outline->has_long_list;
    bool has_list = false;
    bool has_maker = false;
    TT_EACH (name, file->outline->names) {
        unsigned purposes = purposes_of(relevance, name);
        if (!purposes)
            continue;
        for (purpose as = 0; as < PURPOSE_COUNT; as++)
            file->matters |= purposes & 1U << as && name->roles & roles[as];
        has_list |= purposes & 1U << AS_LIST;
        has_maker |= purposes & 1U << AS_MAKER;
        file->may_fill |= purposes & 1U << AS_LIST && name->roles & TT_ROLE_ELEMENT;
        file->has_unfilled |=
            purposes & 1U << AS_UNFILLED || (purposes & 1U << AS_OBJECT && name->roles & TT_ROLE_UNFILLED_OBJECT);
        add_needs(relevance, file, tt_name_table_find(&relevance->wanted->anywhere, name->hash), name, roles);
        add_needs(relevance, file, tt_name_table_find(&relevance->renamed, name->hash), name, roles);
    }
    /* A list among a macro's arguments could move the values of its object. */
    file->matters |= has_maker && has_list;
}

/* Such a file is likely to be needed later, and a round that parses more keeps the workers busy. */
static bool has_hint(const tt_outline *outline)
{
    for (const char *const *hint = tt_list(TT_LIST_ROOT_HINTS); *hint; hint++) {
        uint32_t hash = tt_name_hash(*hint);
        TT_EACH (name, outline->names)
            if (name->hash == hash && name->roles & TT_ROLE_USED)
                return true;
    }
    return false;
}

bool tt_relevance_test(tt_need_list *needs, tt_relevance *relevance, const tt_job_text *text)
{
    /* Destructors and operators have no name of their own in the text. */
    const tt_name_table *anywhere = &relevance->wanted->anywhere;
    bool matters = !text->complete || (text->cxx && (tt_name_table_find(anywhere, tt_name_hash("~")) ||
                                                     tt_name_table_find(anywhere, tt_name_hash("operator"))));
    bool has_unfilled = false;
    bool may_fill = false;
    TT_EACH (each, text->files) {
        file_text *file = *each;
        unsigned this_study = (relevance->round * 4) + (text->cxx * 2U) + text->has_fragment;
        if (file->study != this_study)
            study(relevance, file, text);
        file->study = this_study;
        matters |= file->matters;
        has_unfilled |= file->has_unfilled;
        may_fill |= file->may_fill;
        TT_EACH (need, file->needs)
            TT_PUSH(relevance->arena, *needs, *need);
    }
    return matters || (has_unfilled && may_fill) || (text->files.count && has_hint(text->files.items[0]->outline));
}
