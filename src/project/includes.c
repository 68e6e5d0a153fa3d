/* Finds the #include directives of a file without preprocessing it, and follows them within the project. */
#include "plan.h"
#include "state.h"
#include "traverse_tidy/os.h"
#include "tree.h"

#include <ctype.h>
#include <string.h>

typedef struct {
    tt_tree *tree;
    tt_tree_file *file;
    const char *folder;
    const char *text;    /* After any BOM. */
    unsigned directives; /* Seen so far. */
    unsigned depth;      /* Of #if, without the include guard. */
} scanner;

static const char *skip_blanks(const char *at)
{
    for (;;) {
        const char *end = at[0] == '/' && at[1] == '*' ? strstr(at + 2, "*/") : NULL;
        if (end)
            at = end + 2;
        else if (*at == ' ' || *at == '\t')
            at++;
        else if (at[0] == '\\' && (at[1] == '\n' || at[1] == '\r'))
            at += at[1] == '\r' && at[2] == '\n' ? 3 : 2;
        else
            return at;
    }
}

/* What follows the name of a directive that reads a file, or NULL for any other. */
static const char *after_include(const char *name)
{
    static const char *const names[] = {"include_next", "include", "import"};
    for (size_t i = 0; *name == 'i' && i < TT_COUNT(names); i++)
        if (tt_starts_with(name, names[i]))
            return skip_blanks(name + strlen(names[i]));
    return NULL;
}

/* Most of a file lies after its last #include, and memchr crosses that far faster than the lexer below. */
static const char *last_include(const char *text, size_t size)
{
    for (const char *at = NULL; (at = memrchr(text, '#', size)); size = (size_t)(at - text))
        if (after_include(skip_blanks(at + 1)))
            return at;
    return NULL;
}

static bool starts_line(const scanner *self, const char *at)
{
    while (at > self->text && (at[-1] == ' ' || at[-1] == '\t' || at[-1] == '\f'))
        at--;
    return at == self->text || at[-1] == '\n' || at[-1] == '\r' ||
           (at - self->text > 1 && tt_starts_with(at - 2, "*/"));
}

static void resolve(scanner *self, tt_include *include)
{
    tt_tree *tree = self->tree;
    if (include->quoted || include->name[0] == '/') {
        const char *path = tt_path_join(tree->project->arena, self->folder, include->name);
        bool listed = !strchr(include->name, '/') && tt_map_get(&tree->folders, self->folder);
        include->beside = tt_map_get(&tree->by_path, path);
        if (!include->beside && !listed && tt_is_file(path))
            include->beside = tt_tree_add(tree, path);
    }
    if (!include->beside)
        include->matches = tt_tree_matches(tree, include->name);
}

/* Returns where to go on. */
static const char *read_include(scanner *self, const char *at)
{
    tt_arena *arena = self->tree->project->arena;
    if (*at != '"' && *at != '<') {
        self->file->computed_include = true;
        return at;
    }
    size_t length = strcspn(at + 1, *at == '"' ? "\"\r\n" : ">\r\n");
    tt_include include = {.name = tt_strndup(arena, at + 1, length), .quoted = *at == '"', .conditional = self->depth};
    resolve(self, &include);
    TT_PUSH(arena, self->file->includes, include);
    at += 1 + length;
    return at + (*at == '"');
}

/* "#ifndef NAME" or "#if !defined(NAME)", when the next directive defines NAME. */
static bool opens_guard(const char *condition)
{
    const char *name = strstr(condition, "def");
    if (!name || (!tt_starts_with(condition, "ifndef") && *skip_blanks(condition + 2) != '!'))
        return false;
    while (isalpha((unsigned char)*name))
        name++;
    name += strspn(name, " \t(");
    const char *next = strchr(name, '#');
    if (!next)
        return false;
    next = skip_blanks(next + 1);
    return tt_starts_with(next, "define") &&
           strncmp(skip_blanks(next + strlen("define")), name, strcspn(name, " \t\r\n)/")) == 0;
}

static const char *read_directive(scanner *self, const char *name)
{
    const char *operand = after_include(name);
    bool first = self->directives++ == 0;
    if (operand)
        return read_include(self, operand);
    if (tt_starts_with(name, "if") && !(first && opens_guard(name)))
        self->depth++;
    else if (tt_starts_with(name, "endif") && self->depth)
        self->depth--;
    return name;
}

/* A literal that is not closed ends with its line, as an apostrophe in skipped text does. */
static const char *skip_literal(const char *at)
{
    char quote = *at++;
    for (; *at && *at != quote && *at != '\n' && *at != '\r'; at++)
        if (at[0] == '\\' && at[1])
            at++;
    return at + (*at == quote);
}

static const char *skip_raw_string(const char *quote, const char *end)
{
    enum { LONGEST_DELIMITER = 16 };
    size_t length = strcspn(quote + 1, "()\\ \"\r\n");
    if (length > LONGEST_DELIMITER || quote[1 + length] != '(')
        return skip_literal(quote);
    for (const char *at = quote; (at = strchr(at + 1, ')'));)
        if (strncmp(at + 1, quote + 1, length) == 0 && at[1 + length] == '"')
            return at + length + 2;
    return end;
}

static const char *skip_comment(const char *slash, const char *end)
{
    if (slash[1] == '/')
        return slash + strcspn(slash, "\r\n");
    if (slash[1] != '*')
        return slash + 1;
    const char *close = strstr(slash + 2, "*/");
    return close ? close + 2 : end;
}

void tt_includes_scan(tt_tree *tree, tt_tree_file *file)
{
    static const char bom[] = "\xEF\xBB\xBF";
    if (file->scanned)
        return;
    file->scanned = true;
    const tt_source *source = tt_sources_get(tree->project->sources, file->path);
    const char *last = source ? last_include(source->text, source->size) : NULL;
    if (!last)
        return;
    scanner self = {tree, file, tt_path_parent(tree->project->arena, file->spelling),
                    source->text + (tt_starts_with(source->text, bom) ? strlen(bom) : 0)};
    const char *end = source->text + source->size;
    for (const char *at = self.text; at <= last && (at += strcspn(at, "#/\"'")) <= last;) {
        if (*at == '#' && starts_line(&self, at))
            at = read_directive(&self, skip_blanks(at + 1));
        else if (*at == '/')
            at = skip_comment(at, end);
        else if (*at == '"' && at > self.text && at[-1] == 'R')
            at = skip_raw_string(at, end);
        else if (*at == '"' || *at == '\'')
            at = skip_literal(at);
        else
            at++;
    }
}

tt_tree_file *tt_include_target(const tt_include *include, const tt_tree_file *includer)
{
    const tt_tree_entry *nearest = tt_tree_nearest(&include->matches, includer->spelling);
    return nearest ? nearest->file : include->beside;
}

static void visit(tt_tree_files *files, tt_arena *arena, const tt_tree *tree, tt_tree_file *file)
{
    if (file && file->visit != tree->visits) {
        file->visit = tree->visits;
        TT_PUSH(arena, *files, file);
    }
}

void tt_includes_close(tt_tree_files *files, tt_arena *arena, tt_tree *tree, tt_reach reach)
{
    tree->visits++;
    TT_EACH (file, *files)
        (*file)->visit = tree->visits;
    for (size_t i = 0; i < files->count; i++) {
        tt_tree_file *file = files->items[i];
        tt_includes_scan(tree, file);
        TT_EACH (include, file->includes) {
            if (reach == TT_REACH_POSSIBLE && !include->beside) {
                TT_EACH (match, include->matches)
                    visit(files, arena, tree, match->file);
            } else if (reach != TT_REACH_CERTAIN || !include->conditional) {
                visit(files, arena, tree, tt_include_target(include, file));
            }
        }
    }
}

/* The file of an -include or -imacros. */
static void add_forced(tt_tree_files *files, tt_arena *arena, tt_tree *tree, const char *name)
{
    if (*name == '/') {
        TT_PUSH(arena, *files, tt_tree_add(tree, name));
        return;
    }
    tt_tree_entries matches = tt_tree_matches(tree, name);
    TT_EACH (match, matches)
        TT_PUSH(arena, *files, match->file);
}

/* The job's include folders that are neither the project's nor an interpreter's. */
static tt_strings foreign_folders(tt_arena *arena, tt_project *project, const tt_job *job)
{
    tt_strings folders = {0};
    TT_EACH (argument, job->arguments) {
        const char *folder = tt_flag_include_folder(*argument);
        folder = folder ? tt_tree_real_folder(project->state->tree, folder) : NULL;
        if (folder && !tt_project_owns(project, folder) && !tt_strings_contain(&project->ownership.libraries, folder) &&
            !tt_plan_has(project, folder, "Python.h"))
            TT_PUSH(arena, folders, folder);
    }
    return folders;
}

/* Adds the header if a foreign folder has it. False when it is surely missing. */
static bool follow_outside(tt_tree_files *files, tt_arena *arena, tt_project *project, const tt_job *job,
                           const tt_strings *foreign, const tt_include *include)
{
    tt_tree *tree = project->state->tree;
    TT_EACH (folder, *foreign)
        if (tt_plan_has(project, *folder, include->name))
            visit(files, arena, tree, tt_tree_add(tree, tt_path_join(project->arena, *folder, include->name)));
    return !include->quoted || include->conditional || tt_plan_lookup(project, &job->arguments, include->name) ||
           tt_plan_has(project, "/usr/include", include->name);
}

bool tt_project_job_files(tt_strings *files, tt_project *project, const tt_job *job)
{
    tt_tree *tree = project->state->tree;
    tt_arena *scratch = tt_arena_new();
    tt_tree_files reached = {0};
    TT_PUSH(scratch, reached, tt_tree_add(tree, job->file));
    for (size_t i = 0; i < job->arguments.count; i++) {
        const char *argument = job->arguments.items[i];
        if (tt_equal(argument, "-include") && i + 2 < job->arguments.count)
            add_forced(&reached, scratch, tree, job->arguments.items[i + 2]);
        else if (tt_starts_with(argument, "-imacros"))
            add_forced(&reached, scratch, tree, argument + strlen("-imacros"));
    }
    tt_strings foreign = foreign_folders(scratch, project, job);
    bool complete = true;
    for (size_t done = 0; done < reached.count;) {
        tt_includes_close(&reached, scratch, tree, TT_REACH_POSSIBLE);
        for (size_t end = reached.count; done < end; done++)
            TT_EACH (include, reached.items[done]->includes)
                if (!include->beside && !include->matches.count)
                    complete &= follow_outside(&reached, scratch, project, job, &foreign, include);
    }
    TT_EACH (file, reached) {
        TT_PUSH(project->arena, *files, (*file)->path);
        complete = complete && !(*file)->computed_include;
    }
    tt_arena_free(scratch);
    return complete;
}

void tt_project_sure_includes(tt_strings *files, tt_arena *arena, tt_project *project, const char *header)
{
    tt_tree *tree = project->state->tree;
    tt_tree_files reached = {0};
    tree->visits++;
    visit(&reached, arena, tree, tt_tree_add(tree, header));
    for (size_t i = 0; i < reached.count; i++) {
        tt_includes_scan(tree, reached.items[i]);
        TT_PUSH(arena, *files, reached.items[i]->path);
        TT_EACH (include, reached.items[i]->includes)
            visit(&reached, arena, tree, include->conditional ? NULL : include->beside);
    }
}

tt_strings tt_project_files(tt_project *project)
{
    tt_strings files = {0};
    TT_EACH (file, project->state->tree->files)
        if ((*file)->wanted)
            TT_PUSH(project->arena, files, (*file)->path);
    return files;
}
