/* Tells from names and text what a file is to the project, for files that are not parsed or do not parse. */
#include "roles.h"
#include "flags.h"
#include "state.h"
#include "traverse_tidy/ir.h"
#include "traverse_tidy/os.h"

#include <ctype.h>
#include <string.h>

bool tt_has_word(const char *text, tt_list_id list)
{
    char word[16];
    for (size_t length = 0;; text++) {
        if (isalnum((unsigned char)*text)) {
            if (length + 1 < sizeof word)
                word[length++] = (char)tolower((unsigned char)*text);
            continue;
        }
        word[length] = '\0';
        length = 0;
        if (tt_list_has(list, word) || !*text)
            return tt_list_has(list, word);
    }
}

bool tt_is_test_path(tt_project *project, const char *folder, const char *name)
{
    return tt_has_word(name, TT_LIST_TEST_WORDS) ||
           tt_has_word(tt_path_relative(project->arena, folder, project->root), TT_LIST_TEST_WORDS);
}

bool tt_project_is_foreign(tt_project *project, const char *path, const char *missing_header)
{
    char *header = tt_strdup(project->arena, missing_header ? missing_header : "");
    for (char *at = header; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    return tt_list_matches(TT_LIST_OTHER_PLATFORM_HEADERS, header) ||
           tt_has_word(tt_path_relative(project->arena, path, project->root), TT_LIST_OTHER_PLATFORMS);
}

bool tt_is_source(const tt_tree_file *file)
{
    tt_language language = tt_language_of(file->spelling);
    return language == TT_LANGUAGE_C || language == TT_LANGUAGE_CXX;
}

tt_tree_files tt_closure_of(tt_arena *arena, tt_tree *tree, tt_tree_file *file)
{
    tt_tree_files files = {0};
    TT_PUSH(arena, files, file);
    tt_includes_close(&files, arena, tree, TT_REACH_LIKELY);
    return files;
}

static bool any_included(tt_tree *tree, tt_tree_file *start, bool (*test)(tt_project *project, tt_tree_file *file))
{
    tt_arena *scratch = tt_arena_new();
    tt_tree_files files = tt_closure_of(scratch, tree, start);
    bool found = false;
    TT_EACH (file, files)
        found = found || test(tree->project, *file);
    tt_arena_free(scratch);
    return found;
}

static bool names_python_header(tt_project *project, tt_tree_file *file)
{
    (void)project;
    TT_EACH (include, file->includes)
        if (tt_equal(tt_path_name(include->name), "Python.h") ||
            tt_list_matches(TT_LIST_BINDING_HEADERS, include->name))
            return true;
    return false;
}

bool tt_includes_python(tt_tree *tree, tt_tree_file *start)
{
    return any_included(tree, start, names_python_header);
}

static bool names_python_api(tt_project *project, const char *path)
{
    const tt_text *text = tt_text_of(project->sources, path);
    for (size_t i = 0; text && i < text->tokens.count; i++) {
        const char *word = text->source->text + text->tokens.items[i].begin;
        word += *word == '_';
        if (text->tokens.items[i].kind == TT_TOKEN_WORD && tt_starts_with(word, "Py") &&
            (word[2] == '_' || isupper((unsigned char)word[2])))
            return true;
    }
    return false;
}

bool tt_project_uses_python(tt_project *project, const char *path)
{
    tt_tree *tree = project->state->tree;
    return tt_includes_python(tree, tt_tree_add(tree, path)) || names_python_api(project, path);
}

/* Whether an #if tests NDEBUG. With `exclusive`, only one that may have code for when it is defined. */
static bool text_tests_ndebug(tt_project *project, const char *path, bool exclusive)
{
    const tt_source *source = tt_sources_get(project->sources, path);
    const tt_text *text = source && strstr(source->text, "NDEBUG") ? tt_text_of(project->sources, path) : NULL;
    for (size_t i = 0; text && i < text->directives.count; i++) {
        const tt_directive *branch = text->directives.items[i];
        if ((branch->kind != TT_DIRECTIVE_IF && branch->kind != TT_DIRECTIVE_ELSE) ||
            !tt_token_find(text, branch->span, "NDEBUG"))
            continue;
        bool only_adds =
            tt_token_find(text, branch->span, "ifndef") && branch->next && branch->next->kind == TT_DIRECTIVE_ENDIF;
        if (!exclusive || !only_adds)
            return true;
    }
    return false;
}

/* Most headers test it only for their assertions, and would double the work on all that includes them. */
static bool has_release_code(tt_project *project, tt_tree_file *file)
{
    if (!file->asked_ndebug)
        file->has_release_code = tt_project_owns(project, file->path) &&
                                 text_tests_ndebug(project, file->path, !tt_is_source(file)) &&
                                 names_python_api(project, file->path);
    file->asked_ndebug = true;
    return file->has_release_code;
}

bool tt_tests_ndebug(tt_tree *tree, tt_tree_file *start)
{
    return any_included(tree, start, has_release_code);
}

static const tt_outline *outline_at(tt_project *project, const char *path)
{
    static const tt_outline empty;
    tt_source *source = tt_sources_get(project->sources, path);
    return source ? tt_outline_of(&project->outlines, source) : &empty;
}

static uint32_t roles_of(const tt_mentioned_names *names, uint32_t hash)
{
    uint32_t roles = 0;
    TT_EACH (name, *names)
        roles |= name->hash == hash ? name->roles : 0;
    return roles;
}

static bool mentions_any(const tt_mentioned_names *names, tt_list_id list)
{
    for (const char *const *name = tt_list(list); *name; name++)
        if (roles_of(names, tt_name_hash(*name)))
            return true;
    return false;
}

bool tt_project_defines(tt_project *project, const char *path, const char *function)
{
    const char *last = strrchr(function, ':');
    return roles_of(&outline_at(project, path)->names, tt_name_hash(last ? last + 1 : function)) &
           (TT_ROLE_DEFINED | TT_ROLE_MEMBER);
}

/* A header's word of `visitproc` or Py_VISIT counts only with a type that could be filled by position. */
bool tt_project_may_register(tt_project *project, const char *path, bool with_headers)
{
    tt_tree *tree = project->state->tree;
    const tt_mentioned_names *own = &outline_at(project, path)->names;
    bool has_type = with_headers && mentions_any(own, TT_LIST_ROOT_TYPES);
    tt_tree_files files = tt_closure_of(project->arena, tree, tt_tree_add(tree, path));
    tt_origins origins = {.arena = project->arena, .ownership = &project->ownership};
    TT_EACH (file, files) {
        if (tt_origin_of(&origins, (*file)->path) != TT_FROM_PROJECT)
            continue;
        const tt_outline *outline = outline_at(project, (*file)->path);
        bool is_part = file == files.items || tt_is_source(*file);
        if (((is_part || with_headers) && mentions_any(&outline->names, TT_LIST_ROOT_MENTIONS)) ||
            ((is_part || has_type) && mentions_any(&outline->names, TT_LIST_ROOT_HINTS)))
            return true;
        TT_EACH (macro, outline->macros)
            if (mentions_any(&macro->names, TT_LIST_ROOT_MENTIONS) && roles_of(own, tt_name_hash(macro->name)))
                return true;
    }
    return false;
}

bool tt_project_fills_by_position(tt_project *project, const char *path)
{
    for (const char *const *head = tt_list(TT_LIST_ROOT_HEADS); *head; head++)
        if (roles_of(&outline_at(project, path)->names, tt_name_hash(*head)) & TT_ROLE_OBJECT)
            return true;
    return false;
}

bool tt_project_calls_into_paths(tt_project *project, const char *path)
{
    const tt_mentioned_names *own = &outline_at(project, path)->names;
    TT_EACH (file, project->state->tree->files) {
        if (!(*file)->wanted || !tt_project_names(project, (*file)->path))
            continue;
        TT_EACH (name, outline_at(project, (*file)->path)->names) {
            uint32_t roles = name->roles & TT_ROLE_DEFINED ? roles_of(own, name->hash) : 0;
            if (roles & TT_ROLE_USED && !(roles & TT_ROLE_DEFINED))
                return true;
        }
    }
    return false;
}

bool tt_project_doubt(tt_project *project, const char *path, bool doubted)
{
    tt_strings *all = &project->state->doubted;
    if (tt_strings_contain(all, path) == doubted)
        return false;
    size_t kept = 0;
    TT_EACH (other, *all)
        if (!tt_equal(*other, path))
            all->items[kept++] = *other;
    all->count = kept;
    if (doubted)
        TT_PUSH(project->arena, *all, path);
    return true;
}

static bool is_doubted(tt_project *project, const char *name)
{
    const char *last = strrchr(name, ':');
    TT_EACH (path, project->state->doubted)
        if (roles_of(&outline_at(project, *path)->names, tt_name_hash(last ? last + 1 : name)))
            return true;
    return false;
}

bool tt_project_doubts(void *context, const char *name, tt_span extent)
{
    tt_project *project = context;
    if (!project->state->doubted.count)
        return false;
    /* Another file can know a struct's aliases only by including it. */
    const tt_tree_file *file = extent.file ? tt_tree_add(project->state->tree, extent.file) : NULL;
    const tt_text *text =
        file && (file->included || !tt_is_source(file)) ? tt_text_of(project->sources, file->path) : NULL;
    for (size_t i = 1; text && i + 1 < text->tokens.count; i++) {
        const tt_token *token = &text->tokens.items[i];
        bool is_alias = token[-1].end == extent.end || tt_token_is(text, token - 1, name);
        if (is_alias && token->kind == TT_TOKEN_WORD && TT_TOKEN_IN(text, token + 1, ";", ",") &&
            is_doubted(project, tt_token_text(project->arena, text, token)))
            return true;
    }
    return is_doubted(project, name);
}

bool tt_project_instantiates(tt_project *project, const char *source, const char *included)
{
    if (!included || !tt_project_names(project, source) || !tt_project_owns(project, included))
        return false;
    const char *suffix = strrchr(included, '.');
    return !suffix || tolower((unsigned char)suffix[1]) != 'h' || outline_at(project, source)->macros.count;
}

static bool registers_at(const tt_text *text, const tt_token *token)
{
    if (token->kind != TT_TOKEN_WORD || token->in_directive)
        return false;
    bool stores = TT_TOKEN_IN(text, token, "tp_traverse", "m_traverse") && tt_token_is(text, token + 1, "=") &&
                  !TT_TOKEN_IN(text, token + 2, "0", "NULL", "nullptr");
    bool is_slot =
        tt_token_is(text, token + 1, ",") && TT_TOKEN_IN(text, token, "Py_tp_traverse", "Py_mod_state_traverse");
    bool defines = token->scope == TT_SCOPE_FILE && tt_token_is(text, token, "PyTypeObject") &&
                   token[1].kind == TT_TOKEN_WORD && tt_token_is(text, token + 2, "=") &&
                   strstr(text->source->text, "Py_VISIT");
    return stores || is_slot || defines;
}

/* Whether the text registers a root by name. With `conditional`, only under an #if. */
static bool registers(const tt_text *text, bool conditional)
{
    TT_EACH (token, text->tokens)
        if (registers_at(text, token) && (!conditional || tt_branch_at(text, token->begin)))
            return true;
    return false;
}

tt_strings tt_root_switches(tt_project *project, const char *path)
{
    tt_strings words = {0};
    const tt_source *source = tt_sources_get(project->sources, path);
    const tt_text *text = source && strstr(source->text, "visitproc") ? tt_text_of(project->sources, path) : NULL;
    for (const tt_token *token = text ? text->tokens.items + 1 : NULL; token && token->kind; token++) {
        if (!registers_at(text, token))
            continue;
        const tt_directive *branch = tt_branch_at(text, token->begin);
        if (!branch)
            return (tt_strings){0};
        for (; branch; branch = branch->parent)
            for (const tt_token *word = tt_token_at(text, branch->span.begin);
                 word->kind && word->end <= branch->span.end; word++)
                if (word->kind == TT_TOKEN_WORD)
                    TT_PUSH(project->arena, words, tt_token_text(project->arena, text, word));
    }
    return words;
}

tt_strings tt_project_switched_off(tt_project *project, const tt_map *accounted)
{
    tt_strings found = {0};
    TT_EACH (each, project->state->tree->files) {
        const tt_tree_file *file = *each;
        if (!file->wanted || !file->scanned || !tt_is_source(file) || tt_map_get(accounted, file->path) ||
            !tt_project_names(project, file->path) || tt_project_excludes(project, file->path))
            continue;
        const tt_mentioned_names *names = &outline_at(project, file->path)->names;
        bool traverses = mentions_any(names, TT_LIST_ROOT_HINTS);
        const tt_text *text = traverses ? tt_text_of(project->sources, file->path) : NULL;
        if (text && registers(text, file->compiled || file->always_included))
            TT_PUSH(project->arena, found, file->path);
    }
    return found;
}
